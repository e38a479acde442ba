/* What the sorter's own files share about merging; the rest of it is in sorter.h. */
#pragma once

#include "sorter/run.h"
#include "sorter/sorter.h"

struct run_list {
    struct run **runs;
    size_t count;
};

/* The runs must outlive the merge. It holds two pages of each. */
struct merge *merge_new(struct run_list runs);

/* The pages of a run that may hold keys of the range: from *first up to *end. */
void pages_in_range(const struct run *run, struct key_range range, size_t *first, size_t *end);
