#include "pipeline/rewrite.h"

#include "base/clock.h"
#include "base/memory.h"
#include "hfile-writer/table_writer.h"
#include "loader/placement.h"
#include "pipeline/flow/budget.h"

/* Before compression. Each piece costs a seek in every file, and ends with a short block. */
#define PIECE_SIZE (8 * MIB)

struct piece {
    size_t region;
    struct row_range rows;
};

struct rewriting {
    const struct rewrite *rewrite;
    struct progress *progress;
    struct arena arena;
    struct table_reader *reader;
    struct table_writer *writer;
    struct piece *pieces;
    size_t piece_count;
    uint64_t total_size;
    _Atomic uint64_t rows;
};

struct table_reader *read_recorded_files(const char *root, const struct file_record *files,
                                         size_t count, const struct table_layout *layout,
                                         int64_t now, struct arena *arena)
{
    struct table_file *list = ARENA_ARRAY(arena, struct table_file, count);
    for (size_t i = 0; i < count; i++)
        list[i] = (struct table_file){
            .path = arena_format(arena, "%s/%s", root, files[i].path),
            .family = files[i].family,
            .first_row = files[i].first_row,
            .last_row = files[i].last_row,
            .sequence = files[i].sequence,
        };
    struct table_source *source = ARENA_NEW(arena, struct table_source);
    *source =
        (struct table_source){list, count, layout->families, layout->family_count, .now = now};
    return table_reader_new(source);
}

static int cut_region(struct rewriting *r, size_t region, struct error *err)
{
    struct row_range rows = row_range_piece((struct row_range){0}, r->rewrite->splits, region);
    struct splits cuts;
    if (table_reader_cut(r->reader, rows, PIECE_SIZE, &r->arena, &cuts, err) < 0)
        return -1;
    for (size_t i = 0; i <= cuts.count; i++)
        *ARENA_PUSH(&r->arena, r->pieces, r->piece_count) =
            (struct piece){region, row_range_piece(rows, &cuts, i)};
    return 0;
}

static int cut_pieces(struct rewriting *r, struct error *err)
{
    const struct rewrite *rewrite = r->rewrite;
    bool *has_rows = ARENA_ARRAY(&r->arena, bool, rewrite->splits->count + 1);
    for (size_t i = 0; i < rewrite->file_count; i++) {
        const struct file_record *file = &rewrite->files[i];
        size_t last = region_of_row(rewrite->splits, file->last_row);
        for (size_t region = region_of_row(rewrite->splits, file->first_row); region <= last;)
            has_rows[region++] = true;
    }
    for (size_t region = 0; region <= rewrite->splits->count; region++)
        if (has_rows[region] && cut_region(r, region, err) < 0)
            return -1;
    return 0;
}

static const struct family_layout *find_family(const struct table_layout *layout, struct bytes name,
                                               struct error *err)
{
    const struct family_layout *family = layout_find_family(layout, name);
    if (!family)
        error_record(err, ERROR_FAILED, "a file has cells of a family that %s lacks",
                     layout->name.full);
    return family;
}

static int copy_cells(struct rewriting *r, struct cursor *cursor, struct slice_writer *slice,
                      struct error *err)
{
    const struct table_layout *layout = r->rewrite->layout;
    const struct family_layout *family = NULL;
    struct bytes family_name = {0};
    struct buffer row = {0};
    uint64_t rows = 0;
    struct cell cell;
    int more;
    while ((more = cursor->next(cursor, &cell, err)) > 0) {
        if (!bytes_equal(cell.row, buffer_bytes(&row))) {
            buffer_assign(&row, cell.row);
            rows++;
        }
        if (!bytes_equal(cell.family, family_name) &&
            (family = find_family(layout, cell.family, err)))
            family_name = bytes_of_string(family->name);
        more =
            family ? slice_writer_add(slice, (size_t)(family - layout->families), &cell, err) : -1;
        if (more < 0)
            break;
    }
    buffer_release(&row);
    r->rows += rows;
    return more;
}

static int rewrite_piece(void *context, struct task *task, struct error *err)
{
    struct rewriting *r = context;
    const struct piece *piece = &r->pieces[task->index];
    struct slice_writer *slice = table_writer_begin_slice(r->writer, task, piece->region);
    struct scan scan = {.rows = piece->rows, .view = r->rewrite->view};
    struct cursor *cursor = table_reader_scan(r->reader, &scan);
    if (r->rewrite->substitute)
        cursor = r->rewrite->substitute(r->rewrite->context, cursor);
    int rc = copy_cells(r, cursor, slice, err);
    cursor->close(cursor);
    progress_add(r->progress, r->total_size / r->piece_count);
    return rc < 0 ? -1 : slice_writer_end(slice, err);
}

static int write_pieces(struct rewriting *r, const struct resources *resources, struct arena *arena,
                        struct manifest_table *made, struct error *err)
{
    const struct table_layout *layout = r->rewrite->layout;
    struct writer_family *families =
        ARENA_ARRAY(&r->arena, struct writer_family, layout->family_count);
    for (size_t i = 0; i < layout->family_count; i++)
        families[i] = (struct writer_family){layout->families[i].name, layout->families[i].files};
    struct writing_budget budget = budget_for_writing(resources, 0);
    struct table_writer_options *options = ARENA_NEW(&r->arena, struct table_writer_options);
    *options = (struct table_writer_options){
        .root = r->rewrite->to_root,
        .dir = r->rewrite->dir,
        .families = families,
        .family_count = layout->family_count,
        .load_time = clock_millis(),
        .threads = (int)size_min((size_t)budget.merge.threads, r->piece_count),
        .worker_memory = budget.worker_memory,
    };
    if (table_reader_has_tags(r->reader, &options->has_tags, err) < 0)
        return -1;
    r->writer = table_writer_new(options);

    progress_begin(r->progress, "rewriting", r->total_size);
    struct parallel_work work = {
        .threads = options->threads, .context = r, .count = r->piece_count, .run = rewrite_piece};
    if (parallel_run(&work, err) < 0)
        return -1;
    made->rows = r->rows;
    return table_writer_finish(r->writer, arena, &made->files, &made->file_count, err);
}

int rewrite_files(const struct rewrite *rewrite, const struct resources *resources,
                  struct arena *arena, struct manifest_table *made, struct error *err)
{
    if (!rewrite->file_count)
        return 0;
    struct rewriting r = {.rewrite = rewrite, .progress = resources->progress};
    r.total_size = total_size(rewrite->files, rewrite->file_count);
    r.reader = read_recorded_files(rewrite->from_root, rewrite->files, rewrite->file_count,
                                   rewrite->layout, clock_millis(), &r.arena);
    int rc = cut_pieces(&r, err) < 0 ? -1 : write_pieces(&r, resources, arena, made, err);
    table_writer_free(r.writer);
    table_reader_free(r.reader);
    arena_release(&r.arena);
    return rc;
}

int rewrite_into_table(struct store *store, const struct file_record *files, size_t count,
                       enum scan_view view, struct stored_table *table,
                       const struct resources *resources, struct error *err)
{
    const char *root = store_options(store)->dir;
    struct rewrite rewrite = {
        .from_root = root,
        .files = files,
        .file_count = count,
        .view = view,
        .layout = table->content.layout,
        .splits = &table->content.splits,
        .to_root = root,
        .dir = store_name_staging(store),
    };
    struct manifest_table made = {0};
    if (rewrite_files(&rewrite, resources, store_arena(store), &made, err) < 0)
        return -1;
    int64_t sequence = highest_sequence(files, count);
    for (size_t i = 0; i < made.file_count; i++) {
        made.files[i].sequence = sequence;
        stored_table_add(table, &made.files[i], store_arena(store));
    }
    return 0;
}
