/* Which line of a file is its header, and what separates its fields, as the job's names tell. */
#pragma once

#include "mapper/input/rows.h"

/* One way to read one line as the header. */
struct header_line {
    struct dialect dialect;
    size_t start;       /* in the text */
    size_t first_field; /* after `start` if the line stands behind a '#' */
    size_t number;      /* lines before it */
    size_t width;       /* not counting empty fields at its end; 0 if it cannot be read */
    size_t found;       /* fields that have a wanted name */
    bool complete;      /* no name that must be there is missing */
};

/* Whether files have to have a header. Others may have one that repeats the spec's names. */
bool header_is_needed(const struct input_spec *spec);

/* Gives the header in `text`, which is whole lines; or else the line that came nearest to being
 * one, which is not `complete`. */
struct header_line header_search(const struct input_spec *spec, struct bytes text,
                                 struct rows *rows);

/* Splits such a line, unless it has no end. */
bool header_line_split(const struct header_line *line, struct bytes text, struct rows *rows,
                       struct row *row);

/* For a file with no header: the separator that gives as many fields as the spec has names. */
int header_choose_dialect(const struct input_spec *spec, struct bytes text, struct rows *rows,
                          struct dialect *chosen, struct error *err);

/* Text without the '#' that may stand before a header, and the spaces after that. */
struct bytes header_uncomment(struct bytes text);
