#include "pipeline/foreign.h"

#include "base/clock.h"
#include "reader/folder.h"
#include "reader/verify.h"
#include "schema/splits.h"

#include <inttypes.h>
#include <stdlib.h>

/* The part of a listed path below the source, which must be <family>/<file>; else NULL. */
static const char *family_and_file(const char *source, const char *path)
{
    const char *below = path + bytes_shared(bytes_of_string(source), bytes_of_string(path));
    below += strspn(below, "/");
    const char *slash = strchr(below, '/');
    return slash && !strchr(slash + 1, '/') ? below : NULL;
}

static int list_files(const char *source, const struct load_options *options, struct arena *arena,
                      struct verify_file **files, size_t *count, struct error *err)
{
    struct folder_listing listing;
    if (folder_list(source, arena, &listing, err) < 0)
        return -1;
    if (!listing.file_count)
        return error_set(err, ERROR_REFUSED, "%s has neither " MANIFEST_NAME " nor any HFile",
                         source);
    for (size_t i = 0; i < listing.ignored_count; i++)
        writer_notify(&options->store, NOTICE_WARNING, "%s is not an HFile, and is left out",
                      listing.ignored[i]);

    *count = listing.file_count;
    *files = ARENA_ARRAY(arena, struct verify_file, *count);
    for (size_t i = 0; i < *count; i++) {
        const char *below = family_and_file(source, listing.files[i]);
        if (!below)
            return error_set(err, ERROR_USAGE,
                             "%s has no " MANIFEST_NAME ", so it must hold <family>/<file>, and %s "
                             "does not fit that; name the folder that holds the families",
                             source, listing.files[i]);
        (*files)[i].path = listing.files[i];
        (*files)[i].family = arena_format(arena, "%.*s", (int)strcspn(below, "/"), below);
    }
    return 0;
}

static int compare_first_rows(const void *a, const void *b)
{
    return bytes_compare(((const struct file_record *)a)->first_row,
                         ((const struct file_record *)b)->first_row);
}

/* A region for each group of files that overlaps no other. */
static void infer_splits(struct manifest_table *table, struct arena *arena)
{
    qsort(table->files, table->file_count, sizeof *table->files, compare_first_rows);
    struct bytes reach = table->files[0].last_row;
    for (size_t i = 1; i < table->file_count; i++) {
        struct file_record *file = &table->files[i];
        if (bytes_compare(file->first_row, reach) > 0 &&
            table->splits.count + 1 < SPLITS_MAX_REGIONS)
            *ARENA_PUSH(arena, table->splits.keys, table->splits.count) = file->first_row;
        if (bytes_compare(file->last_row, reach) > 0)
            reach = file->last_row;
        file->region = table->splits.count;
    }
}

static int compare_larger_first(const void *left, const void *right)
{
    const struct file_record *a = left;
    const struct file_record *b = right;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : strcmp(a->path, b->path);
}

/* Of equal keys in one load, HBase serves that of the smaller file. */
static void rank_files(struct manifest_table *table)
{
    qsort(table->files, table->file_count, sizeof *table->files, compare_larger_first);
    for (size_t i = 0; i < table->file_count; i++)
        table->files[i].sequence = (int64_t)i;
}

/* Of the content alone: file names are random, and a family is named in each of its cells. */
static struct digest identify(const struct manifest_table *table)
{
    struct hasher *hasher = hasher_new();
    for (size_t i = 0; i < table->file_count; i++)
        hasher_add(hasher, bytes_of(&table->files[i].digest, sizeof(struct digest)));
    struct digest identity = hasher_digest(hasher);
    hasher_free(hasher);
    return identity;
}

static int take_file(struct manifest *manifest, struct table_layout *layout, const char *source,
                     const struct verify_file *file, const struct verify_result *result,
                     struct error *err)
{
    struct arena *arena = &manifest->arena;
    if (result->problem)
        return error_set(err, ERROR_FAILED, "%s: at byte %" PRIu64 ": %s; nothing was loaded",
                         file->path, result->offset, result->problem);
    struct file_record record = result->found;
    *ARENA_PUSH(arena, manifest->inputs, manifest->input_count) =
        (struct input_record){file->path, record.size, record.digest};
    if (!record.cells)
        return 0;

    struct family_layout family = family_defaults(file->family);
    if (!layout_add_family(layout, &family, arena, err))
        return error_wrap(err, "%s", file->path);
    struct manifest_table *table = manifest->tables;
    record.path = family_and_file(source, file->path);
    record.family = file->family;
    *ARENA_PUSH(arena, table->files, table->file_count) = record;
    manifest->cells.written += record.cells;
    return 0;
}

/* Exact for families that each have all rows, or the largest of which has. */
static uint64_t count_rows(const struct manifest_table *table)
{
    uint64_t most = 0;
    for (size_t f = 0; f < table->layout->family_count; f++) {
        uint64_t rows = 0;
        for (size_t i = 0; i < table->file_count; i++)
            if (!strcmp(table->files[i].family, table->layout->families[f].name))
                rows += table->files[i].rows;
        most = rows > most ? rows : most;
    }
    return most;
}

int foreign_describe(const char *source, const struct load_options *options,
                     const struct resources *resources, struct manifest *manifest,
                     struct error *err)
{
    struct arena *arena = &manifest->arena;
    struct verify_file *files;
    size_t count;
    if (list_files(source, options, arena, &files, &count, err) < 0)
        return -1;
    if (!options->table)
        return error_set(err, ERROR_USAGE,
                         "%s has no " MANIFEST_NAME " to name its table; give --table NAME",
                         source);
    struct table_layout *layout = ARENA_NEW(arena, struct table_layout);
    struct verify_result *results = ARENA_ARRAY(arena, struct verify_result, count);
    if (table_name_parse(options->table, arena, &layout->name, err) < 0 ||
        verify_files(files, count, resources, arena, results, err) < 0)
        return -1;

    struct manifest_table *table = ARENA_PUSH(arena, manifest->tables, manifest->table_count);
    table->layout = layout;
    for (size_t i = 0; i < count; i++)
        if (take_file(manifest, layout, source, &files[i], &results[i], err) < 0)
            return -1;
    if (!table->file_count)
        return error_set(err, ERROR_REFUSED, "the HFiles in %s have no cells", source);
    infer_splits(table, arena);
    rank_files(table);
    table->rows = count_rows(table);
    manifest->identity = identify(table);
    manifest->timestamp = clock_millis();
    return 0;
}

int foreign_take_settings(struct store *store, struct manifest *manifest, struct error *err)
{
    struct manifest_table *incoming = manifest->tables;
    const struct stored_table *table;
    if (store_find_table(store, incoming->layout->name.full, &table, err) < 0)
        return -1;
    if (!table)
        return 0;
    struct table_layout *layout = layout_copy(table->content.layout, &manifest->arena);
    layout->index_of = NULL; /* which is refused later, if it was an index */
    for (size_t i = 0; i < incoming->layout->family_count; i++) {
        const struct family_layout *family = &incoming->layout->families[i];
        if (!layout_find_family(layout, bytes_of_string(family->name)) &&
            !layout_add_family(layout, family, &manifest->arena, err))
            return -1;
    }
    incoming->layout = layout;
    return 0;
}
