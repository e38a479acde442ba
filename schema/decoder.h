/* Stored rows back into named, typed values, by a table's layout. Nothing fails: what does not fit
 * the layout comes back as bytes. Results are valid until the next call of the same function, and
 * no longer than the cell. */
#pragma once

#include "schema/layout.h"

/* For one thread at a time. */
struct decoder;

/* The layout must outlive the decoder. NULL stands for a table of which nothing is known. */
struct decoder *decoder_new(const struct table_layout *layout);
void decoder_free(struct decoder *decoder);

/* What every row key is shown as: the parts of a list. Any other key is shown whole, as "row",
 * followed by those fields of a template that can be read back. */
const struct field *decoder_key_fields(const struct decoder *decoder, size_t *count);

/* One value for each of those. If the row does not fit, the first is all of it, as bytes, and the
 * others are missing. */
const struct value *decoder_read_key(struct decoder *decoder, struct bytes row);

struct column_value {
    const struct column_layout *column; /* its column or pattern in the layout; NULL if none */
    struct value value;
};

/* The values in a Put: one, except in Phoenix tables, whose marker cells hold none and whose cells
 * may hold a whole family. A value in no known column is text if it is printable, or else bytes.
 * Text and bytes point into the cell, so they have only the slack that it has. */
const struct column_value *decoder_read_cell(struct decoder *decoder, const struct cell *cell,
                                             size_t *count);

/* What a row has in a Phoenix column with a DEFAULT, if none of its cells gave a value for it. */
struct value decoder_default(struct decoder *decoder, const struct column_layout *column);
