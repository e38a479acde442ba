#include "pipeline/reshape.h"

#include "loader/placement.h"
#include "pipeline/rewrite.h"

/* The reader cuts by size before compression, which no record has. So cut finely, and choose. */
#define FINE_CUTS_PER_PART 64

int reshape_cut_region(struct store *store, const struct stored_table *table, size_t region,
                       size_t parts, struct splits *splits, struct error *err)
{
    size_t count;
    const struct file_record *files = files_of_region(&table->content, region, &count);
    struct row_range rows = row_range_piece((struct row_range){0}, &table->content.splits, region);
    uint64_t piece_size = total_size(files, count) / parts / FINE_CUTS_PER_PART + 1;

    struct arena scratch = {0};
    struct table_reader *reader = read_recorded_files(store_options(store)->dir, files, count,
                                                      table->content.layout, 0, &scratch);
    struct splits cuts = {0};
    int rc = table_reader_cut(reader, rows, piece_size, &scratch, &cuts, err);
    size_t pieces = cuts.count + 1;
    struct arena *arena = store_arena(store);
    for (size_t i = 1; i < pieces && rc == 0; i++)
        if (i * parts / pieces != (i - 1) * parts / pieces)
            *ARENA_PUSH(arena, splits->keys, splits->count) = arena_bytes(arena, cuts.keys[i - 1]);
    table_reader_free(reader);
    arena_release(&scratch);
    return rc;
}

static bool region_stays(const struct splits *old, size_t region, const struct splits *new)
{
    struct row_range was = row_range_piece((struct row_range){0}, old, region);
    struct row_range is =
        row_range_piece((struct row_range){0}, new, region_of_row(new, was.start));
    return bytes_equal(was.start, is.start) && bytes_equal(was.stop, is.stop);
}

struct stored_table *reshape(struct store *store, const struct stored_table *table,
                             struct splits splits, const struct resources *resources,
                             struct error *err)
{
    struct arena *arena = store_arena(store);
    struct stored_table *after = stored_table_without_files(table, arena);
    after->content.splits = splits;

    struct file_record *moved = NULL;
    size_t moved_count = 0;
    for (size_t i = 0; i < table->content.file_count; i++) {
        const struct file_record *file = &table->content.files[i];
        if (region_stays(&table->content.splits, file->region, &splits))
            stored_table_add(after, file, arena);
        else
            *ARENA_PUSH(arena, moved, moved_count) = *file;
    }
    if (rewrite_into_table(store, moved, moved_count, VIEW_MINOR_COMPACTION, after, resources,
                           err) < 0)
        return NULL;
    return after;
}
