/* What the makers of plain and of Phoenix index entries share. */
#pragma once

#include "schema/index.h"

/* A row's entry. Its values point into the row's cells, or into `room`. */
struct index_entry {
    bool exists;
    struct buffer key;
    int64_t timestamp;         /* if the target is of timed rows */
    struct slot_value *values; /* one for each of the target's slots */
    struct buffer room;
};

/* Most names that differ do so in their last byte, and are too short for memcmp to pay. */
static inline bool is_same_column(struct bytes family, struct bytes qualifier,
                                  const char *other_family, struct bytes other)
{
    return qualifier.len == other.len &&
           (!other.len || qualifier.data[other.len - 1] == other.data[other.len - 1]) &&
           bytes_shared(qualifier, other) == other.len &&
           bytes_shared(family, bytes_of_string(other_family)) == family.len &&
           !other_family[family.len];
}

static inline const struct cell *row_find_cell(struct row_state row, const char *family,
                                               struct bytes qualifier)
{
    for (size_t i = 0; i < row.count; i++)
        if (is_same_column(row.cells[i].family, row.cells[i].qualifier, family, qualifier))
            return &row.cells[i];
    return NULL;
}
