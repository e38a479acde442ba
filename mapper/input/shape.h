/* What the top of a file says about the rest: where its records start, and how to split them. */
#pragma once

#include "mapper/input/header.h"

struct shape {
    struct source source; /* but for its name and time, which the caller knows */
    struct dialect dialect;
    size_t fewest_fields, most_fields; /* in a row; those past the columns must be blank */

    struct bytes head; /* all that comes before the records, as it came */
    uint64_t first_line;

    /* For knowing a line of the head when it comes again, as in files joined with cat. */
    struct header header;
    struct name_table head_lines;
    uint64_t line_filter[256], name_filter[256];
};

/* `start` is the first MAX_HEAD_SIZE bytes of a file, or all of it if `whole`; the bytes after it
 * are overwritten. Names are spelled as in `model`, which may be NULL. The shape is all zeros, and
 * the arena holds what it comes to point to. */
int shape_read(struct shape *shape, const struct input_spec *spec, struct bytes start, bool whole,
               const struct shape *model, struct rows *rows, struct arena *arena,
               struct error *err);

/* A filter knows some texts by their first byte and length, and so rules most others out. */
static inline bool filter_admits(const uint64_t *filter, struct bytes text)
{
    return filter[text.data[0]] >> (text.len & 63) & 1;
}

static inline bool shape_has_head_line(const struct shape *shape, struct bytes line)
{
    return filter_admits(shape->line_filter, line) &&
           name_table_find(&shape->head_lines, line) != NAME_UNKNOWN;
}

/* The label that starts the line, among those that the preamble gave a value; or NULL. */
const char *shape_label_of(const struct shape *shape, const struct input_spec *spec,
                           struct bytes line);
