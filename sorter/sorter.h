/* Entries into order, within a memory budget. The order is by key, then by origin; nothing is
 * dropped, so the result is the same at any budget and thread count.
 *
 * First workers add batches, at the same time. Then one thread calls sorter_finish. After that the
 * sorter is read-only: any number of workers merge key ranges of it, each as often as it likes. */
#pragma once

#include "base/arena.h"
#include "base/entry.h"
#include "base/progress.h"

/* From `start` up to but not including `end`. An empty `end` is beyond every key. */
struct key_range {
    struct bytes start;
    struct bytes end;
};

struct sorter_options {
    int threads;
    /* For the entries that it keeps. While it adds, each worker also needs scratch space of up to
     * twice its batch, and two pages of each run that it merges. */
    size_t memory;
    const char *tmp; /* the folder for what does not fit; nothing there outlives the process */
};

struct sorter;

struct sorter *sorter_new(const struct sorter_options *options);
void sorter_free(struct sorter *sorter);

/* Copies the batch, which must be under 4 GiB. */
int sorter_add(struct sorter *sorter, int worker, const struct batch *batch, struct error *err);

/* No entry is larger than this, which is at most a few KiB above the largest. */
size_t sorter_largest_entry(const struct sorter *sorter);

struct merge_budget {
    int threads;   /* how many merges will be open at once; no more than the sorter's threads */
    size_t kept;   /* what the sorter may go on holding */
    size_t merges; /* for all open merges together */
    struct progress *progress;
};

/* Ends the adding, and spills and merges runs until reading fits the budget. */
int sorter_finish(struct sorter *sorter, const struct merge_budget *budget, struct error *err);

/* The bytes that it has written to temporary files. */
uint64_t sorter_spilled(const struct sorter *sorter);
/* The memory that it holds now. */
size_t sorter_held(const struct sorter *sorter);

/* Opening a merge reads about this many bytes, so a range should be several times larger. */
size_t sorter_resolution(const struct sorter *sorter);

/* The bytes of the entries in a range, give or take the resolution. It is 0 only if there are no
 * entries. */
uint64_t sorter_estimate(const struct sorter *sorter, struct key_range range);

/* Finds up to `parts` - 1 ascending keys that cut the range into parts of about equal bytes. Each
 * is the key of an entry. A key that repeats can take up several parts, and so repeat here. */
int sorter_quantiles(const struct sorter *sorter, struct key_range range, size_t parts,
                     struct arena *arena, struct bytes **keys, size_t *count, struct error *err);

/* Reads one range after another, reusing its buffers. For one thread at a time. */
struct merge;
struct merge *sorter_merge(const struct sorter *sorter);
void merge_free(struct merge *merge);

/* The range's keys must stay valid while it is read. */
int merge_seek(struct merge *merge, struct key_range range, struct error *err);

/* Sets *entry to the next one, or to NULL at the end. An entry stays valid through the following
 * call, so a caller can look one ahead. */
int merge_next(struct merge *merge, const struct entry **entry, struct error *err);
