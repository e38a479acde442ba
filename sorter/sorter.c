/* An external sort in which every worker does all parts of the job.
 *
 * A batch is sorted while it is still in the cache, and compacted into a run in memory.
 * A worker that finds the budget used up merges some of the oldest runs into one in its own
 * temporary file, while the others carry on; so spilling is as parallel as parsing, and what fits
 * never touches the disk. The final merge is not done here at all: readers merge the key ranges
 * that they want, from runs of both kinds alike.
 *
 * The price is that a spilled run is only one worker's share of the budget. When there are too many
 * to read at once, sorter_finish merges just enough of them into longer ones. */
#include "sorter/sorter.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "sorter/quantiles.h"

#include <pthread.h>
#include <stdlib.h>

#define SPILLED_PAGE_SIZE (64 * KIB)

struct worker {
    struct batch_sorter scratch;
    struct buffer draft;
    struct spill_file file;
};

struct sorter {
    struct sorter_options options;
    struct worker *workers;

    pthread_mutex_t lock;
    pthread_cond_t memory_changed;
    struct run_list runs; /* but for those that a worker is making or merging */
    int busy_workers;     /* that is, those that will bring a run to the list */
    size_t held;          /* by all runs, listed or not */
    size_t held_by_spilled;
    uint64_t spilled_held; /* the memory that spills have freed in all */
    size_t largest_entry;
};

struct sorter *sorter_new(const struct sorter_options *options)
{
    struct sorter *sorter = NEW(struct sorter);
    sorter->options = *options;
    sorter->workers = NEW_ARRAY(struct worker, (size_t)options->threads);
    pthread_mutex_init(&sorter->lock, NULL);
    pthread_cond_init(&sorter->memory_changed, NULL);
    return sorter;
}

static void free_runs(struct run_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        run_free(list->runs[i]);
    free(list->runs);
    *list = (struct run_list){0};
}

static void release_scratch(struct sorter *sorter)
{
    for (int i = 0; i < sorter->options.threads; i++) {
        batch_sorter_release(&sorter->workers[i].scratch);
        buffer_release(&sorter->workers[i].draft);
    }
}

void sorter_free(struct sorter *sorter)
{
    if (!sorter)
        return;
    free_runs(&sorter->runs);
    release_scratch(sorter);
    for (int i = 0; i < sorter->options.threads; i++)
        file_close(&sorter->workers[i].file.file);
    pthread_cond_destroy(&sorter->memory_changed);
    pthread_mutex_destroy(&sorter->lock);
    free(sorter->workers);
    free(sorter);
}

/* Takes the oldest runs of one kind off the list, until they reach either limit. */
static struct run_list take_runs(struct sorter *sorter, bool spilled, size_t count, size_t held)
{
    struct run_list taken = {0};
    size_t kept = 0;
    size_t taken_held = 0;
    for (size_t i = 0; i < sorter->runs.count; i++) {
        struct run *run = sorter->runs.runs[i];
        if (!run->memory == spilled && taken.count < count && taken_held < held) {
            *ARRAY_PUSH(taken.runs, taken.count) = run;
            taken_held += run->held;
        } else {
            sorter->runs.runs[kept++] = run;
        }
    }
    sorter->runs.count = kept;
    return taken;
}

/* The first keys of spilled pages stay in memory. Doubling the pages each time that those take
 * another sixteenth of the budget keeps them to a small part of it, whatever the input's size. */
static size_t spilled_page_size(const struct sorter *sorter)
{
    size_t memory = sorter->options.memory;
    size_t first =
        size_clamp(memory / (size_t)sorter->options.threads / 64, KIB, SPILLED_PAGE_SIZE);
    return first << size_min(sorter->held_by_spilled / (memory / 16 + 1), 8);
}

static struct run *merge_to_file(struct run_list inputs, struct spill_file *file, size_t page_size,
                                 struct error *err)
{
    struct merge *merge = merge_new(inputs);
    struct run_writer *writer = run_writer_new(file, page_size);
    const struct entry *entry = NULL;
    int rc = merge_seek(merge, (struct key_range){0}, err);
    while (rc == 0 && (rc = merge_next(merge, &entry, err)) == 0 && entry)
        rc = run_writer_add(writer, entry, err);
    struct run *run = rc == 0 ? run_writer_finish(writer, err) : NULL;
    run_writer_free(writer);
    merge_free(merge);
    return run;
}

/* Replaces the taken runs by one on the disk. Called with the lock, which it drops meanwhile. */
static int spill(struct sorter *sorter, int worker, struct run_list taken, struct error *err)
{
    size_t page_size = spilled_page_size(sorter);
    size_t freed = 0;
    for (size_t i = 0; i < taken.count; i++) {
        freed += taken.runs[i]->held;
        sorter->held_by_spilled -= taken.runs[i]->memory ? 0 : taken.runs[i]->held;
    }
    sorter->busy_workers++;
    pthread_mutex_unlock(&sorter->lock);

    struct spill_file *file = &sorter->workers[worker].file;
    struct run *run = NULL;
    if (file->file.path || file_create_unnamed(&file->file, sorter->options.tmp, err) == 0)
        run = merge_to_file(taken, file, page_size, err);
    free_runs(&taken);

    pthread_mutex_lock(&sorter->lock);
    sorter->busy_workers--;
    sorter->held -= freed;
    pthread_cond_broadcast(&sorter->memory_changed);
    if (!run)
        return -1;
    *ARRAY_PUSH(sorter->runs.runs, sorter->runs.count) = run;
    sorter->held += run->held;
    sorter->held_by_spilled += run->held;
    sorter->spilled_held += freed;
    return 0;
}

/* Called with the lock. A batch that is larger than the whole budget is let in alone. */
static int make_room(struct sorter *sorter, int worker, size_t needed, struct error *err)
{
    size_t share = sorter->options.memory / (size_t)sorter->options.threads;
    while (sorter->held + needed > sorter->options.memory) {
        /* Spills start small and grow, so an input that almost fits mostly stays in memory. */
        size_t so_far = (size_t)(sorter->spilled_held / (size_t)sorter->options.threads);
        struct run_list taken =
            take_runs(sorter, false, SIZE_MAX, size_clamp(so_far, share / 8 + 1, share));
        if (taken.count) {
            if (spill(sorter, worker, taken, err) < 0)
                return -1;
        } else if (sorter->busy_workers) {
            pthread_cond_wait(&sorter->memory_changed, &sorter->lock);
        } else {
            break;
        }
    }
    sorter->held += needed;
    sorter->busy_workers++;
    return 0;
}

int sorter_add(struct sorter *sorter, int worker, const struct batch *batch, struct error *err)
{
    if (!batch->count)
        return 0;
    struct worker *own = &sorter->workers[worker];
    struct run *run = run_draft(batch_sort(&own->scratch, batch), batch->count, &own->draft);

    pthread_mutex_lock(&sorter->lock);
    int rc = make_room(sorter, worker, run->held, err);
    pthread_mutex_unlock(&sorter->lock);
    if (rc < 0) {
        run_free(run);
        return -1;
    }
    run_place(run, &own->draft);

    pthread_mutex_lock(&sorter->lock);
    *ARRAY_PUSH(sorter->runs.runs, sorter->runs.count) = run;
    sorter->largest_entry = size_max(sorter->largest_entry, run->largest_page);
    sorter->busy_workers--;
    pthread_cond_broadcast(&sorter->memory_changed);
    pthread_mutex_unlock(&sorter->lock);
    return 0;
}

/* One round of sorter_finish: each task merges some runs of one kind into one on the disk. */
struct round {
    struct sorter *sorter;
    bool spilled;
    size_t runs_each;
    size_t held_each;
    struct progress *progress;
};

static int merge_group(void *context, struct task *task, struct error *err)
{
    struct round *round = context;
    struct sorter *sorter = round->sorter;
    pthread_mutex_lock(&sorter->lock);
    struct run_list taken = take_runs(sorter, round->spilled, round->runs_each, round->held_each);
    for (size_t i = 0; i < taken.count; i++)
        progress_add(round->progress, taken.runs[i]->size);
    int rc = taken.count ? spill(sorter, task->worker, taken, err) : 0;
    pthread_mutex_unlock(&sorter->lock);
    return rc;
}

static int run_round(struct round round, size_t tasks, int threads, struct error *err)
{
    progress_begin(round.progress, "merging", 0);
    struct parallel_work work = {
        .threads = threads, .context = &round, .count = tasks, .run = merge_group};
    return parallel_run(&work, err);
}

int sorter_finish(struct sorter *sorter, const struct merge_budget *budget, struct error *err)
{
    size_t threads = (size_t)budget->threads;
    release_scratch(sorter);

    if (sorter->held > budget->kept) {
        size_t excess = divide_up(sorter->held - budget->kept, threads);
        struct round round = {sorter, false, SIZE_MAX, excess, budget->progress};
        if (run_round(round, threads, budget->threads, err) < 0)
            return -1;
    }

    for (;;) {
        size_t spilled = 0;
        size_t largest_page = 1;
        for (size_t i = 0; i < sorter->runs.count; i++) {
            const struct run *run = sorter->runs.runs[i];
            spilled += !run->memory;
            largest_page = size_max(largest_page, run->memory ? 0 : run->largest_page);
        }
        size_t for_pages = budget->merges / threads / 2;
        for_pages -= size_min(for_pages / 2, (sorter->runs.count - spilled) * MEMORY_PAGE_SIZE);
        size_t width = size_max(2, for_pages / largest_page);
        if (spilled <= width)
            return 0;

        /* A merge of n runs does away with n - 1. Spread the least work over all workers. */
        size_t excess = spilled - width;
        size_t runs_each = size_min(width, divide_up(excess, threads) + 1);
        size_t tasks = size_min(spilled / runs_each, divide_up(excess, runs_each - 1));
        struct round round = {sorter, true, runs_each, SIZE_MAX, budget->progress};
        if (run_round(round, tasks, budget->threads, err) < 0)
            return -1;
    }
}

size_t sorter_largest_entry(const struct sorter *sorter)
{
    return sorter->largest_entry;
}

uint64_t sorter_spilled(const struct sorter *sorter)
{
    uint64_t size = 0;
    for (int i = 0; i < sorter->options.threads; i++)
        size += sorter->workers[i].file.size;
    return size;
}

size_t sorter_held(const struct sorter *sorter)
{
    return sorter->held;
}

size_t sorter_resolution(const struct sorter *sorter)
{
    return runs_resolution(sorter->runs);
}

uint64_t sorter_estimate(const struct sorter *sorter, struct key_range range)
{
    return runs_estimate(sorter->runs, range);
}

int sorter_quantiles(const struct sorter *sorter, struct key_range range, size_t parts,
                     struct arena *arena, struct bytes **keys, size_t *count, struct error *err)
{
    return runs_quantiles(sorter->runs, range, parts, arena, keys, count, err);
}

struct merge *sorter_merge(const struct sorter *sorter)
{
    return merge_new(sorter->runs);
}
