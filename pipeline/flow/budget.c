#include "pipeline/flow/budget.h"

#include "base/memory.h"

/* Code, libraries, stacks, the catalog's cache and what the allocator keeps to itself. */
#define PROGRAM_SIZE (16 * MIB)

#define LEAST_WORKER_SIZE (4 * MIB)

/* Two pages of two runs, a compressed page, and a block before and after compression. */
#define COPIES_OF_AN_ENTRY 8

static size_t usable(const struct resources *resources)
{
    return size_max(resources->memory, PROGRAM_SIZE + LEAST_WORKER_SIZE) - PROGRAM_SIZE;
}

static size_t working(const struct resources *resources)
{
    return usable(resources) / 4;
}

static size_t workers(const struct resources *resources)
{
    return size_clamp(working(resources) / LEAST_WORKER_SIZE, 1, (size_t)resources->threads);
}

struct reading_budget budget_for_reading(const struct resources *resources)
{
    size_t threads = workers(resources);
    size_t sorter = usable(resources) - working(resources);

    /* A batch should fit the processor's last cache, but there should not be thousands of them to
     * merge. Sorting one of the smallest entries takes twice its size again. */
    size_t batch = size_clamp(sorter / 256, 8 * MIB, 64 * MIB);
    batch = size_min(batch, working(resources) / threads / 5);
    if (batch > HUGE_PAGE_SIZE) /* so that a full one ends just inside a huge page */
        batch = batch / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE - 16 * KIB;

    return (struct reading_budget){
        .threads = (int)threads,
        .mapper = working(resources) - threads * 2 * batch,
        .batch_size = batch,
        .batches = threads * 4 * batch,
        .record_limit = size_min(usable(resources) / (2 * (size_t)COPIES_OF_AN_ENTRY), GIB),
        .sorter = sorter,
    };
}

struct writing_budget budget_for_writing(const struct resources *resources, size_t largest_entry)
{
    size_t copies = COPIES_OF_AN_ENTRY * size_max(largest_entry, 1);
    size_t threads = size_clamp(usable(resources) / 2 / copies, 1, workers(resources));
    size_t for_copies = size_min(threads * copies, usable(resources) / 2);
    return (struct writing_budget){
        .merge.threads = (int)threads,
        .merge.kept = usable(resources) - working(resources) - for_copies,
        .merge.merges = working(resources) / 3 + for_copies / 2,
        .merge.progress = resources->progress,
        .worker_memory = working(resources) / 4 / threads,
    };
}
