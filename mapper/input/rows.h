/* Text into rows of fields. For one thread at a time. */
#pragma once

#include "mapper/input/scan.h"
#include "mapper/record.h"

struct row {
    struct bytes raw;         /* without its line end */
    struct raw_field *fields; /* with room for MAX_FIELDS */
    size_t count;             /* 0 only for blanks that were split by blanks */
    uint64_t line;            /* on which it starts */
    bool spans_lines;
    size_t misquoted; /* the first field with text after its closing quote, from 1; or 0 */
};

struct rows {
    struct dialect dialect;
    struct bytes text;
    size_t window;
    const uint8_t *at; /* where the next row starts */
    uint64_t line;     /* and its line */

    struct marks marks;
    const uint8_t *marked; /* what the marks count from */
    size_t next_row, next_field;
    struct raw_field *fields;
    struct buffer unquoted;
};

void rows_init(struct rows *rows);
void rows_release(struct rows *rows);

/* The text is left as it is. A caller that wants only a row or two passes a small `window`. */
void rows_start(struct rows *rows, struct dialect dialect, struct bytes text, size_t window,
                uint64_t line);

/* Gives the next row that is not empty, valid until the next call. If it gives none with `at` short
 * of the text's end, the row there has no end or more than MAX_FIELDS fields. */
bool rows_next(struct rows *rows, struct row *row);

static inline bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline struct bytes trim_blanks(struct bytes text)
{
    while (text.len && is_blank(text.data[0]))
        text = bytes_after(text, 1);
    while (text.len && is_blank(text.data[text.len - 1]))
        text.len--;
    return text;
}

static inline struct bytes without_bom(struct bytes text)
{
    return bytes_has_prefix(text, bytes_of("\xEF\xBB\xBF", 3)) ? bytes_after(text, 3) : text;
}

static inline struct raw_field field_of(struct bytes text, enum field_form form)
{
    return (struct raw_field){text.data, (uint32_t)text.len, form};
}

struct raw_field field_absent(void);

/* How many fields a row has, not counting blank ones at its end. */
size_t row_width(const struct row *row);
