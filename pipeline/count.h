/* Counts the rows and cells that a query gives, and adds up columns. */
#pragma once

#include "pipeline/query.h"

/* Integers, decimals and numbers that are stored as text add up exactly. Floats and doubles count
 * as the decimals that a scan shows, and are exact too while the sum has at most 38 digits. */
struct sum {
    struct decimal exact;
    long double rounded; /* whatever did not fit there */
    bool is_rounded;
    uint64_t count;
};

struct summed_column {
    const struct column_layout *column; /* one of the layout's columns, and no pattern */
    struct sum sum;
    uint64_t last_row; /* while counting: the number of the last row that had the column */
};

struct tally {
    uint64_t rows;
    uint64_t cells;
    struct summed_column *columns;
    size_t column_count;
};

/* The caller zeroes the tally, but for the columns to add up. `layout` says how to read them: as
 * numbers, as text, or for TYPE_BYTES as 8-byte counters or else text. Any other value is an error
 * that names its row. */
int count_query(const struct table_query *query, const struct table_layout *layout,
                const struct resources *resources, struct tally *tally, struct error *err);

void sum_show(struct buffer *out, const struct sum *sum);

/* Whether bytes of no known type are most likely one of HBase's counters: a long that is so near
 * zero that it is neither text nor a double that anyone would store. */
static inline bool is_counter(struct bytes value)
{
    return value.len == 8 && (value.data[0] == 0 || load_be16(value.data) == 0xFFFF);
}
