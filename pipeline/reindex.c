/* Three readers walk the table side by side: the new files say which rows to look at, the old files
 * what each was, and all files together what it is now. So versions, delete markers and older
 * timestamps mean here exactly what they mean to a scan. The corrections come out in no useful
 * order, and go through a sort like any other entries. */
#include "pipeline/reindex.h"

#include "base/clock.h"
#include "base/memory.h"
#include "pipeline/flow/describe.h"
#include "pipeline/flow/file_sink.h"
#include "pipeline/flow/settle.h"
#include "pipeline/rewrite.h"
#include "pipeline/row_finder.h"

#define PIECE_SIZE (8 * MIB)

struct reindexing {
    struct arena arena;
    struct target targets[2]; /* the table and the index */
    int64_t timestamp;
    size_t batch_size;
    struct progress *progress;
    struct table_reader *added, *before, *after;
    struct splits cuts;
    uint64_t added_size;
    struct sorting sorting;
};

struct corrector {
    struct reindexing *shared;
    int worker;
    struct index_maker *maker;
    struct row_finder before, after;
    struct batch batch;
};

static int hand_over(struct corrector *c, struct error *err)
{
    int rc = sorting_add(&c->shared->sorting, c->worker, &c->batch, err);
    batch_clear(&c->batch);
    return rc;
}

static int correct_row(struct corrector *c, struct bytes row, struct error *err)
{
    struct row_state before;
    struct row_state after;
    if (row_finder_next(&c->before, row, c->maker, &before, err) < 0 ||
        row_finder_next(&c->after, row, c->maker, &after, err) < 0)
        return -1;
    if (index_maker_change(c->maker, row, before, after, 0, &c->batch, err) < 0)
        return error_wrap(err, "row %s", describe_row(c->shared->targets[0].layout, row).text);
    return c->batch.entries.len < c->shared->batch_size ? 0 : hand_over(c, err);
}

static int correct_rows(struct corrector *c, struct row_range rows, struct error *err)
{
    struct scan scan = {.rows = rows, .view = VIEW_STORED};
    struct cursor *added = table_reader_scan(c->shared->added, &scan);
    struct buffer row = {0};
    struct cell cell;
    int more;
    while ((more = added->next(added, &cell, err)) > 0) {
        if (bytes_equal(cell.row, buffer_bytes(&row)))
            continue;
        buffer_assign(&row, cell.row);
        if ((more = correct_row(c, buffer_bytes(&row), err)) < 0)
            break;
    }
    added->close(added);
    buffer_release(&row);
    return more < 0 ? -1 : hand_over(c, err);
}

static int correct_piece(void *context, struct task *task, struct error *err)
{
    struct reindexing *r = context;
    struct row_range rows = row_range_piece((struct row_range){0}, &r->cuts, task->index);
    struct corrector c = {
        .shared = r,
        .worker = task->worker,
        .maker = index_maker_new(r->targets, 1, r->timestamp, err),
        .before = {.reader = r->before, .scan.rows = rows},
        .after = {.reader = r->after, .scan.rows = rows},
    };
    int rc = c.maker ? correct_rows(&c, rows, err) : -1;
    row_finder_release(&c.before);
    row_finder_release(&c.after);
    buffer_release(&c.batch.entries);
    index_maker_free(c.maker);
    progress_add(r->progress, r->added_size / (r->cuts.count + 1));
    return rc;
}

static void open_readers(struct reindexing *r, const char *root,
                         const struct reindex_request *request)
{
    const struct manifest_table *table = request->table;
    const struct file_record *added = table->files + request->old_file_count;
    size_t added_count = table->file_count - request->old_file_count;
    r->added_size = total_size(added, added_count);
    r->added = read_recorded_files(root, added, added_count, table->layout, 0, &r->arena);
    /* With nothing expired, since the entry of a value may outlive it. */
    r->before = read_recorded_files(root, table->files, request->old_file_count, table->layout, 0,
                                    &r->arena);
    r->after = read_recorded_files(root, table->files, table->file_count, table->layout,
                                   clock_millis(), &r->arena);
}

static int sort_corrections(struct reindexing *r, const struct resources *resources,
                            const char *dir, struct error *err)
{
    struct reading_budget budget = budget_for_reading(resources);
    r->batch_size = budget.batch_size;
    r->sorting.sorter = sorter_new(&(struct sorter_options){budget.threads, budget.sorter,
                                                            resources->tmp ? resources->tmp : dir});
    if (table_reader_cut(r->added, (struct row_range){0}, PIECE_SIZE, &r->arena, &r->cuts, err) < 0)
        return -1;
    progress_begin(r->progress, "indexing", r->added_size);
    struct parallel_work work = {
        .threads = budget.threads, .context = r, .count = r->cuts.count + 1, .run = correct_piece};
    return parallel_run(&work, err);
}

static struct phrase describe_origin(const void *context, uint64_t origin)
{
    (void)context, (void)origin;
    return (struct phrase){"a row of the table"};
}

static int write_corrections(struct reindexing *r, const struct resources *resources,
                             const char *dir, struct manifest *written, struct error *err)
{
    struct settle_options options = {
        .sorting = &r->sorting,
        .budget = budget_for_writing(resources, sorter_largest_entry(r->sorting.sorter)),
        .timestamp = r->timestamp,
        .rule = DUPLICATES_ERROR,
        .origins = {describe_origin, NULL},
        .sink = file_sink_new(dir, clock_millis(), &written->arena),
        .manifest = written,
    };
    progress_begin(r->progress, "indexing",
                   sorter_estimate(r->sorting.sorter, (struct key_range){0}));
    bool failed = sorter_finish(r->sorting.sorter, &options.budget.merge, err) < 0 ||
                  settle_table(&options, &r->targets[1], 1, err) < 0 ||
                  sorting_check(&r->sorting, err) < 0;
    file_sink_free(options.sink);
    return failed ? -1 : 0;
}

static void add_corrections(struct stored_table *index, const struct manifest_table *written,
                            const char *staging, struct arena *arena)
{
    int64_t sequence = highest_sequence(index->content.files, index->content.file_count) + 1;
    for (size_t i = 0; i < written->file_count; i++) {
        struct file_record file = written->files[i];
        file.path = arena_format(arena, "%s/%s", staging, file.path);
        file.family = arena_string(arena, file.family);
        file.first_row = arena_bytes(arena, file.first_row);
        file.last_row = arena_bytes(arena, file.last_row);
        file.sequence = sequence;
        stored_table_add(index, &file, arena);
    }
}

int reindex(struct store *store, const struct reindex_request *request,
            const struct resources *resources, struct error *err)
{
    if (request->table->file_count == request->old_file_count)
        return 0;
    struct stored_table *index = request->index_table;
    struct reindexing r = {.timestamp = request->timestamp, .progress = resources->progress};
    r.targets[0] = (struct target){.layout = request->table->layout, .shape = PACKED_CELLS};
    r.targets[1] = index_target(&r.targets[0], request->index, index->content.layout, &r.arena);
    r.targets[1].splits_fixed = true;
    r.targets[1].splits = index->content.splits;
    open_readers(&r, store_options(store)->dir, request);

    const char *staging = store_name_staging(store);
    const char *dir = store_path(store, staging);
    struct manifest written = {0};
    bool failed = path_make_work_dirs(dir, err) < 0 ||
                  sort_corrections(&r, resources, dir, err) < 0 ||
                  write_corrections(&r, resources, dir, &written, err) < 0;
    if (!failed) {
        add_corrections(index, written.tables, staging, store_arena(store));
        index->last_timestamp = request->timestamp;
    }
    arena_release(&written.arena);
    sorter_free(r.sorting.sorter);
    table_reader_free(r.added);
    table_reader_free(r.before);
    table_reader_free(r.after);
    arena_release(&r.arena);
    return failed ? -1 : 0;
}
