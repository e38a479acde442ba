/* How the process's memory is shared out between the stages of a load.
 *
 * After a fixed part for the program itself, a quarter is working space: first the mapper's, then
 * that of merging and encoding. The rest holds sorted rows. Workers are left out rather than
 * starved. */
#pragma once

#include "base/resources.h"
#include "sorter/sorter.h"

struct reading_budget {
    int threads;
    size_t mapper;
    size_t batch_size;
    size_t batches; /* for all workers to fill and sort one each */
    size_t record_limit;
    size_t sorter;
};

struct reading_budget budget_for_reading(const struct resources *resources);

struct writing_budget {
    struct merge_budget merge;
    size_t worker_memory; /* for each worker's output */
};

/* Large entries are copied several times on their way out, at the expense of the sorted rows. */
struct writing_budget budget_for_writing(const struct resources *resources, size_t largest_entry);
