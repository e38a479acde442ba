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

static inline const struct cell *row_find_cell(struct row_state row, const char *family,
                                               struct bytes qualifier)
{
    for (size_t i = 0; i < row.count; i++)
        if (bytes_equal(row.cells[i].qualifier, qualifier) &&
            bytes_equal(row.cells[i].family, bytes_of_string(family)))
            return &row.cells[i];
    return NULL;
}
