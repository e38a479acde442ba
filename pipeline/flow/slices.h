/* Cuts one table's share of a finished sort into regions, and those into slices for the workers. */
#pragma once

#include "pipeline/flow/sink.h"
#include "sorter/sorter.h"

struct sorted_slice {
    struct slice slice;
    struct key_range keys;
};

struct table_cuts {
    struct splits splits;
    struct sorted_slice *slices;
    size_t slice_count;
};

/* `table` is the target's number in the entries' keys. The cuts live in the arena. */
int cut_table(const struct sorter *sorter, const struct target *target, size_t table, int threads,
              struct arena *arena, struct table_cuts *cuts, struct error *err);
