#include "pipeline/dry_run.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "pipeline/flow/existing.h"
#include "pipeline/flow/flow.h"
#include "pipeline/skip_loaded.h"

/* Two lengths, the lengths of row and family, the timestamp and the type. */
#define CELL_OVERHEAD 20

/* A preview shows the start of a large value, and no more is kept. */
#define PREVIEW_VALUE_SIZE (4 * KIB)

/* What a worker has seen of its slice. */
struct slice_preview {
    size_t region;
    struct region_preview seen;
    struct buffer row;
    struct arena arena;
    struct cell *cells;
    size_t cell_count;
};

struct preview_sink {
    struct sink sink;
    struct dry_run_result *result;
    size_t table_count;
    struct table_preview *table;
    size_t rows_shown;
    struct slice_preview *slices; /* for each worker */
    size_t slice_count;
};

static void keep_cell(const struct cell *cell, struct arena *arena, struct cell **cells,
                      size_t *count)
{
    struct cell *kept = ARENA_PUSH(arena, *cells, *count);
    *kept = *cell;
    kept->value.len = size_min(kept->value.len, PREVIEW_VALUE_SIZE);
    struct bytes *parts[] = {&kept->row, &kept->family, &kept->qualifier, &kept->value,
                             &kept->tags};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = arena_bytes(arena, *parts[i]);
}

static int begin_table(struct sink *sink, const struct sink_table *table, struct error *err)
{
    (void)err;
    struct preview_sink *self = (struct preview_sink *)sink;
    struct arena *arena = &self->result->manifest.arena;
    const struct key_layout *key = layout_key(table->record->layout);
    self->table = ARENA_PUSH(arena, self->result->tables, self->table_count);
    self->table->regions =
        ARENA_ARRAY(arena, struct region_preview, table->record->splits.count + 1);
    self->table->leading_time = key ? key_leading_time(key) : NULL;
    self->rows_shown = 0;
    self->slice_count = (size_t)table->threads;
    self->slices = ARENA_ARRAY(arena, struct slice_preview, self->slice_count);
    return 0;
}

static int begin_slice(struct sink *sink, struct task *task, const struct slice *slice,
                       struct error *err)
{
    (void)err;
    ((struct preview_sink *)sink)->slices[task->worker].region = slice->region;
    return 0;
}

static int add_cell(struct sink *sink, int worker, const struct settled_cell *settled,
                    struct error *err)
{
    (void)err;
    struct slice_preview *slice = &((struct preview_sink *)sink)->slices[worker];
    const struct cell *cell = &settled->cell;
    if (!bytes_equal(cell->row, buffer_bytes(&slice->row))) {
        buffer_assign(&slice->row, cell->row);
        slice->seen.rows++;
    }
    slice->seen.bytes += CELL_OVERHEAD + cell->row.len + cell->family.len + cell->qualifier.len +
                         cell->value.len + cell->tags.len;
    if (slice->seen.rows <= DRY_RUN_ROWS && slice->cell_count < DRY_RUN_CELLS)
        keep_cell(cell, &slice->arena, &slice->cells, &slice->cell_count);
    return 0;
}

static void forget_slice(struct slice_preview *slice)
{
    buffer_release(&slice->row);
    arena_release(&slice->arena);
    *slice = (struct slice_preview){0};
}

static int end_slice(struct sink *sink, struct task *task, struct error *err)
{
    struct preview_sink *self = (struct preview_sink *)sink;
    struct slice_preview *slice = &self->slices[task->worker];
    struct table_preview *table = self->table;
    if (task_begin_turn(task, err) < 0)
        return -1;
    table->regions[slice->region].rows += slice->seen.rows;
    table->regions[slice->region].bytes += slice->seen.bytes;
    for (size_t i = 0; i < slice->cell_count && table->cell_count < DRY_RUN_CELLS; i++) {
        self->rows_shown += !i || !bytes_equal(slice->cells[i].row, slice->cells[i - 1].row);
        if (self->rows_shown > DRY_RUN_ROWS)
            break;
        keep_cell(&slice->cells[i], &self->result->manifest.arena, &table->cells,
                  &table->cell_count);
    }
    forget_slice(slice);
    return 0;
}

int dry_run_for(const struct build_request *request, const struct plan_options *target,
                struct dry_run_result *result, struct error *err)
{
    struct flow_options options = {.request = request,
                                   .target = target,
                                   .tmp = path_temp_dir(),
                                   .phase = "checking",
                                   .writes_nothing = true};
    struct preview_sink self = {
        .sink = {begin_table, begin_slice, add_cell, .end_slice = end_slice},
        .result = result,
    };
    struct flow *flow = flow_open(&options, err);
    int rc = flow ? flow_run(flow, &self.sink, &result->manifest, err) : -1;
    for (size_t worker = 0; worker < self.slice_count; worker++)
        forget_slice(&self.slices[worker]);
    flow_free(flow);
    return rc;
}

static int preview_for_store(struct build_request request, struct snapshot *snapshot,
                             bool skip_loaded, struct dry_run_result *result, struct error *err)
{
    struct plan_options target = {.now = clock_millis()};
    struct load_result passed_over = {0};
    bool failed = existing_in_snapshot(snapshot, &result->manifest.arena, &target, err) < 0 ||
                  (skip_loaded && skip_loaded_inputs(snapshot_catalog(snapshot), &target, &request,
                                                     &passed_over, err) < 0) ||
                  dry_run_for(&request, &target, result, err) < 0;
    load_result_release(&passed_over);
    return failed ? -1 : 0;
}

int dry_run(const struct build_request *request, const char *store, bool skip_loaded,
            struct dry_run_result *result, struct error *err)
{
    if (!store || !store_exists(store))
        return dry_run_for(request, &(struct plan_options){.now = clock_millis()}, result, err);
    struct snapshot *snapshot = snapshot_open(store, err);
    int rc = snapshot ? preview_for_store(*request, snapshot, skip_loaded, result, err) : -1;
    snapshot_close(snapshot);
    return rc;
}
