#include "pipeline/export.h"

#include "loader/output_folder.h"
#include "loader/snapshot.h"
#include "pipeline/rewrite.h"

struct exporting {
    const char *store_dir;
    const char *dir;
    const struct resources *resources;
    struct manifest *manifest;
    struct hasher *identity;
};

static int export_table(struct exporting *e, const struct stored_table *table, struct error *err)
{
    struct manifest *manifest = e->manifest;
    struct arena *arena = &manifest->arena;
    const struct manifest_table *from = &table->content;
    struct manifest_table *to = ARENA_PUSH(arena, manifest->tables, manifest->table_count);
    to->layout = layout_copy(from->layout, arena);
    for (size_t i = 0; i < from->splits.count; i++)
        *ARENA_PUSH(arena, to->splits.keys, to->splits.count) =
            arena_bytes(arena, from->splits.keys[i]);

    struct rewrite rewrite = {
        .from_root = e->store_dir,
        .files = from->files,
        .file_count = from->file_count,
        .view = VIEW_MAJOR_COMPACTION,
        .layout = to->layout,
        .splits = &to->splits,
        .to_root = e->dir,
        .dir = arena_format(arena, "%s/%s", to->layout->name.space, to->layout->name.table),
    };
    if (rewrite_files(&rewrite, e->resources, arena, to, err) < 0)
        return -1;

    for (size_t i = 0; i < to->file_count; i++)
        manifest->cells.written += to->files[i].cells;
    /* Of the old files, since the new ones have the time in them. */
    for (size_t i = 0; i < from->file_count; i++)
        hasher_add(e->identity, bytes_of(&from->files[i].digest, sizeof(struct digest)));
    if (manifest->timestamp < table->last_timestamp)
        manifest->timestamp = table->last_timestamp;
    return 0;
}

static int export_with_indexes(struct exporting *e, struct snapshot *snapshot,
                               const struct stored_table *table, struct error *err)
{
    if (export_table(e, table, err) < 0)
        return -1;
    const struct table_layout *layout = table->content.layout;
    for (size_t i = 0; i < layout->index_count; i++) {
        const struct stored_table *index =
            snapshot_table(snapshot, layout->indexes[i].table->name.full, err);
        if (!index || export_table(e, index, err) < 0)
            return -1;
    }
    e->manifest->identity = hasher_digest(e->identity);
    return 0;
}

static int export(struct snapshot *snapshot, const char *name, const char *out, struct exporting *e,
                  struct error *err)
{
    const struct stored_table *table = snapshot_table(snapshot, name, err);
    if (!table)
        return -1;
    if (table->content.layout->index_of)
        return error_set(err, ERROR_USAGE, "%s is an index; name %s, which takes its indexes along",
                         stored_table_name(table), table->content.layout->index_of);
    struct output_folder folder = {0};
    int rc = output_folder_open(&folder, out, err);
    e->dir = folder.work;
    if (rc < 0 || export_with_indexes(e, snapshot, table, err) < 0 ||
        manifest_write(e->manifest, folder.work, err) < 0 ||
        output_folder_publish(&folder, err) < 0)
        rc = -1;
    output_folder_close(&folder);
    return rc;
}

int build_from_store(const char *store_dir, const char *table, const char *out,
                     const struct resources *resources, struct load_result *result,
                     struct error *err)
{
    struct snapshot *snapshot = snapshot_open(store_dir, err);
    if (!snapshot)
        return -1;
    struct exporting e = {.store_dir = store_dir,
                          .resources = resources,
                          .manifest = &result->manifest,
                          .identity = hasher_new()};
    int rc = export(snapshot, table, out, &e, err);
    hasher_free(e.identity);
    snapshot_close(snapshot);
    return rc;
}
