/* Where the bytes of a list of runs lie in key space. sorter.h has the contracts. */
#pragma once

#include "sorter/merge.h"

size_t runs_resolution(struct run_list runs);
uint64_t runs_estimate(struct run_list runs, struct key_range range);
int runs_quantiles(struct run_list runs, struct key_range range, size_t parts, struct arena *arena,
                   struct bytes **keys, size_t *count, struct error *err);
