#include "pipeline/flow/settler.h"

#include "base/memory.h"
#include "pipeline/flow/describe.h"
#include "pipeline/flow/slices.h"

#include <stdlib.h>

struct table_work {
    struct settling settling;
    struct table_cuts cuts;
    struct settler **settlers;
};

static struct phrase describe_origin(const struct settler *s, uint64_t origin)
{
    const struct origins *origins = &s->settling->options->origins;
    return origins->describe(origins->context, origin);
}

int settler_end_row(struct settler *s, struct error *err)
{
    s->rows++;
    if (!s->indexer || indexer_end_row(s->indexer, err) == 0)
        return 0;
    if (err->code == ERROR_REFUSED)
        error_wrap(err, "%s", describe_origin(s, indexer_origin(s->indexer)).text);
    return -1;
}

int settler_refuse(const struct settler *s, const struct settled_cell *a,
                   const struct settled_cell *b, const char *advice, struct error *err)
{
    const struct settled_cell *earlier = a->origin <= b->origin ? a : b;
    const struct settled_cell *later = earlier == a ? b : a;
    const struct table_layout *layout = s->settling->table.target->layout;
    return error_set(
        err, ERROR_REFUSED, "table %s: row %s: column %s has %s at %s, but %s at %s; %s",
        layout->name.full, describe_row(layout, b->cell.row).text,
        describe_column(layout, &b->cell).text, describe_content(layout, &earlier->cell).text,
        describe_origin(s, earlier->origin).text,
        describe_unlike(layout, &later->cell, &earlier->cell).text,
        describe_origin(s, later->origin).text, advice);
}

static struct settler *settler_new(const struct settling *settling, int worker, struct error *err)
{
    const struct indexing_options *indexing = settling->options->indexing;
    struct indexer *indexer = NULL;
    if (indexing && target_has_indexes(indexing, settling->table.target) &&
        !(indexer = indexer_new(indexing, settling->table.target,
                                settling->options->sink->whole_rows, worker, err)))
        return NULL;
    struct settler *s = NEW(struct settler);
    s->settling = settling;
    s->worker = worker;
    s->indexer = indexer;
    s->merge = sorter_merge(settling->options->sorting->sorter);
    return s;
}

static int settle_slice(void *context, struct task *task, struct error *err)
{
    struct table_work *work = context;
    const struct settle_options *options = work->settling.options;
    const struct sorted_slice *slice = &work->cuts.slices[task->index];
    struct settler **own = &work->settlers[task->worker];
    if (!*own && !(*own = settler_new(&work->settling, task->worker, err)))
        return -1;

    struct settler *s = *own;
    bool cells = work->settling.table.target->shape == PACKED_CELLS;
    s->taken_bytes = 0;
    if (options->sink->begin_slice(options->sink, task, &slice->slice, err) < 0 ||
        merge_seek(s->merge, slice->keys, err) < 0 || merge_next(s->merge, &s->entry, err) < 0 ||
        merge_next(s->merge, &s->next, err) < 0 || (cells ? settle_cells : settle_rows)(s, err) < 0)
        return -1;
    progress_add(options->budget.merge.progress, s->taken_bytes);
    return options->sink->end_slice(options->sink, task, err);
}

/* Collects what a worker counted, and frees it. `rc` is the outcome so far. */
static int settler_close(struct settler *s, int rc, struct error *err)
{
    if (!s)
        return rc;
    if (rc == 0 && s->indexer)
        rc = indexer_flush(s->indexer, err);
    sorting_taken(s->settling->options->sorting, s->taken);
    s->settling->table.record->rows += s->rows;
    struct cell_counts *counts = &s->settling->options->manifest->cells;
    counts->written += s->counts.written;
    counts->duplicates += s->counts.duplicates;
    counts->surplus_versions += s->counts.surplus_versions;
    indexer_free(s->indexer);
    merge_free(s->merge);
    free(s);
    return rc;
}

static int compare_slots(const void *left, const void *right, void *slots)
{
    const struct slot *a = (const struct slot *)slots + *(const uint32_t *)left;
    const struct slot *b = (const struct slot *)slots + *(const uint32_t *)right;
    if (a->family != b->family)
        return a->family < b->family ? -1 : 1;
    return bytes_compare(a->qualifier, b->qualifier);
}

/* Slots are packed in the order of the input, and written in HBase's. */
static void order_slots(struct settling *settling, struct arena *arena)
{
    const struct target *target = settling->table.target;
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, target->slot_count);
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, target->slot_count);
    struct slot *slots = ARENA_ARRAY(arena, struct slot, target->slot_count);
    for (uint32_t i = 0; i < target->slot_count; i++)
        order[i] = i;
    qsort_r(order, target->slot_count, sizeof *order, compare_slots, (void *)target->slots);
    for (uint32_t i = 0; i < target->slot_count; i++) {
        slots[i] = target->slots[order[i]];
        places[order[i]] = i;
    }
    settling->table.slots = slots;
    settling->places = places;
}

static const struct bytes *list_family_names(const struct table_layout *layout, struct arena *arena)
{
    struct bytes *names = ARENA_ARRAY(arena, struct bytes, layout->family_count);
    for (size_t i = 0; i < layout->family_count; i++)
        names[i] = bytes_of_string(layout->families[i].name);
    return names;
}

static struct manifest_table *record_table(struct manifest *manifest, const struct target *target,
                                           struct splits splits)
{
    struct arena *arena = &manifest->arena;
    struct manifest_table *record = ARENA_PUSH(arena, manifest->tables, manifest->table_count);
    record->layout = layout_copy(target->layout, arena);
    for (size_t i = 0; i < splits.count; i++)
        *ARENA_PUSH(arena, record->splits.keys, record->splits.count) =
            arena_bytes(arena, splits.keys[i]);
    return record;
}

int settle_table(const struct settle_options *options, const struct target *target, size_t table,
                 struct error *err)
{
    struct arena arena = {0};
    int threads = options->budget.merge.threads;
    struct table_work work = {
        .settling.options = options,
        .settling.table = {.target = target,
                           .timestamp = options->timestamp,
                           .threads = threads,
                           .worker_memory = options->budget.worker_memory},
        .settling.family_names = list_family_names(target->layout, &arena),
        .settlers = ARENA_ARRAY(&arena, struct settler *, (size_t)threads),
    };
    order_slots(&work.settling, &arena);

    int rc = cut_table(options->sorting->sorter, target, table, threads, &arena, &work.cuts, err);
    if (rc == 0) {
        work.settling.table.record = record_table(options->manifest, target, work.cuts.splits);
        rc = options->sink->begin_table(options->sink, &work.settling.table, err);
    }
    if (rc == 0)
        rc = parallel_run(&(struct parallel_work){.threads = threads,
                                                  .context = &work,
                                                  .count = work.cuts.slice_count,
                                                  .run = settle_slice},
                          err);
    for (int worker = 0; worker < threads; worker++)
        rc = settler_close(work.settlers[worker], rc, err);
    if (rc == 0 && options->sink->end_table)
        rc = options->sink->end_table(options->sink, err);
    arena_release(&arena);
    return rc;
}
