/* Sorts one batch in memory, without moving its entries. */
#pragma once

#include "base/entry.h"

struct sort_item {
    uint64_t word;
    const struct entry *entry;
};

/* Scratch space that one worker reuses. All zeros is an empty one. */
struct batch_sorter {
    struct sort_item *items;
    size_t capacity;
    struct buffer groups;
};

/* Gives the batch's entries in order; valid until the next call. */
const struct sort_item *batch_sort(struct batch_sorter *sorter, const struct batch *batch);
void batch_sorter_release(struct batch_sorter *sorter);
