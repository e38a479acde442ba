/* What is recorded of an HFile when it is written, so that it can be found, placed and checked. */
#pragma once

#include "base/hash.h"

struct file_record {
    const char *path; /* relative to the folder of the build or store */
    const char *family;
    size_t region; /* an index into the table's regions */
    uint64_t size;
    struct digest digest;
    uint64_t cells;
    uint64_t rows;
    struct bytes first_row;
    struct bytes last_row;
    int64_t sequence; /* in a store, where of two equal keys the higher file's wins; else 0 */
};

/* Where a table's regions meet: the first row of each region but the first, ascending. */
struct splits {
    struct bytes *keys;
    size_t count;
};
