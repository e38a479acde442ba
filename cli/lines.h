/* Cells as lines of named, decoded fields: what the formats table, csv and jsonl all print.
 *
 * A line is a row where its columns are known beforehand and each has one value. Otherwise it is a
 * cell: the row's key, then the column, the timestamp, the type and the value. */
#pragma once

#include "reader/cursor.h"
#include "reader/scan.h"
#include "schema/layout.h"

struct line_wishes {
    bool per_cell;    /* even where a line could be a row */
    bool for_people;  /* fewer fields, dates for timestamps, and counters as numbers */
    bool for_import;  /* no field that repeats another */
    bool is_filtered; /* rows may come with only some of their cells */
};

#define NO_FIELD SIZE_MAX

/* It never changes, so threads may share it. */
struct line_shape {
    const char **names;
    size_t count;

    const struct table_layout *layout;
    bool per_cell;
    bool for_people;
    size_t *key_fields; /* which of the decoder's are shown; they come first */
    size_t key_count;
    bool has_timestamp;
    bool has_type;
    struct scan_column *columns; /* for lines that are rows: one for each field after the key */
    size_t *field_of_column;     /* for each of the layout's columns, or NO_FIELD */
};

/* `layout` is how to decode, and `stored` what the table says of itself. */
struct line_shape line_shape_for(const struct table_layout *layout,
                                 const struct table_layout *stored, const struct scan *scan,
                                 struct line_wishes wishes, struct arena *arena);

enum field_kind {
    FIELD_ABSENT,
    FIELD_TEXT,
    FIELD_LITERAL, /* a finite number, true or false */
};

struct line_field {
    size_t start; /* in the line's text */
    size_t len;
    enum field_kind kind;
};

struct line {
    struct buffer text;
    struct line_field *fields; /* as many as the shape has names */
};

static inline struct bytes line_field_text(const struct line *line, size_t field)
{
    return bytes_of(line->text.data + line->fields[field].start, line->fields[field].len);
}

/* For one thread at a time. The shape and the cursor must outlive it. */
struct line_reader;
struct line_reader *line_reader_new(const struct line_shape *shape, struct cursor *cells);
void line_reader_free(struct line_reader *reader);

/* Returns 1 for a line, which is valid until the next call, and 0 at the end. */
int line_reader_next(struct line_reader *reader, const struct line **line, struct error *err);
