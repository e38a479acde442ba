#include "sorter/quantiles.h"

#include "base/memory.h"

#include <stdlib.h>

/* A range below this size is simply read, which gives the same cuts however the runs fell. */
#define ALWAYS_EXACT_SIZE MIB

#define LEAST_SAMPLES 2048
#define SAMPLES_PER_PART 32

/* Takes keys in order, each with a weight, and keeps those at which a new part begins. */
struct cutter {
    uint64_t total;
    uint64_t seen;
    size_t parts;
    struct arena *arena;
    struct bytes *keys;
    size_t count;
};

static void cutter_add(struct cutter *cutter, struct bytes key, uint64_t weight)
{
    double next_cut = (double)cutter->total * (double)(cutter->count + 1) / (double)cutter->parts;
    bool nearest = (double)cutter->seen + (double)weight / 2 > next_cut;
    if (cutter->seen && nearest && cutter->count + 1 < cutter->parts)
        *ARENA_PUSH(cutter->arena, cutter->keys, cutter->count) = arena_bytes(cutter->arena, key);
    cutter->seen += weight;
}

size_t runs_resolution(struct run_list runs)
{
    size_t resolution = 0;
    for (size_t i = 0; i < runs.count; i++)
        resolution += runs.runs[i]->size / runs.runs[i]->page_count;
    return resolution;
}

uint64_t runs_estimate(struct run_list runs, struct key_range range)
{
    uint64_t size = 0;
    for (size_t i = 0; i < runs.count; i++) {
        size_t page, end;
        for (pages_in_range(runs.runs[i], range, &page, &end); page < end; page++)
            size += runs.runs[i]->pages[page].size;
    }
    return size;
}

static int read_into(struct merge *merge, struct key_range range, struct cutter *cutter,
                     struct error *err)
{
    const struct entry *entry = NULL;
    int rc = merge_seek(merge, range, err);
    while (rc == 0 && (rc = merge_next(merge, &entry, err)) == 0 && entry)
        cutter_add(cutter, entry_key(entry), entry_size(entry));
    return rc;
}

static int cut_exactly(struct run_list runs, struct key_range range, struct cutter *cutter,
                       struct error *err)
{
    struct merge *merge = merge_new(runs);
    struct cutter scale = {.parts = 1};
    int rc = read_into(merge, range, &scale, err);
    cutter->total = scale.seen;
    if (rc == 0)
        rc = read_into(merge, range, cutter, err);
    merge_free(merge);
    return rc;
}

struct sample {
    struct bytes key;
    uint64_t weight;
};

static int compare_samples(const void *a, const void *b)
{
    return bytes_compare(((const struct sample *)a)->key, ((const struct sample *)b)->key);
}

/* Takes a page's first key after every `stride` bytes of each run. */
static void cut_by_samples(struct run_list runs, struct key_range range, uint64_t stride,
                           struct cutter *cutter)
{
    struct sample *samples = NULL;
    size_t count = 0;
    for (size_t i = 0; i < runs.count; i++) {
        /* Runs tend to look alike. In step, they would all give the same few keys. */
        uint64_t passed = (i * 0x9E3779B97F4A7C15U >> 16) % stride;
        size_t page, end;
        for (pages_in_range(runs.runs[i], range, &page, &end); page < end; page++) {
            const struct page *p = &runs.runs[i]->pages[page];
            passed += p->size;
            if (passed >= stride && bytes_compare(p->first_key, range.start) >= 0) {
                *ARRAY_PUSH(samples, count) = (struct sample){p->first_key, passed / stride};
                cutter->total += passed / stride;
            }
            passed %= stride;
        }
    }
    if (count)
        qsort(samples, count, sizeof *samples, compare_samples);
    for (size_t i = 0; i < count; i++)
        cutter_add(cutter, samples[i].key, samples[i].weight);
    free(samples);
}

int runs_quantiles(struct run_list runs, struct key_range range, size_t parts, struct arena *arena,
                   struct bytes **keys, size_t *count, struct error *err)
{
    struct cutter cutter = {.parts = parts, .arena = arena};
    int rc = 0;
    if (parts > 1) {
        uint64_t size = runs_estimate(runs, range);
        if (size < ALWAYS_EXACT_SIZE || size / parts < 2 * runs_resolution(runs))
            rc = cut_exactly(runs, range, &cutter, err);
        else
            cut_by_samples(runs, range,
                           size / size_max(LEAST_SAMPLES, SAMPLES_PER_PART * parts) + 1, &cutter);
    }
    *keys = cutter.keys;
    *count = cutter.count;
    return rc;
}
