#include "pipeline/verify.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/region_info.h"
#include "loader/snapshot.h"
#include "reader/table.h"

#include <stdlib.h>
#include <unistd.h>

struct checklist {
    struct verification *result;
    const char *dir;
    struct verify_file *files;
    size_t count;
};

static void add_problem(struct verification *result, const char *path, uint64_t offset,
                        const char *cause)
{
    *ARENA_PUSH(&result->arena, result->problems, result->problem_count) =
        (struct problem){path, offset, cause};
}

static void list_table(struct checklist *list, const struct manifest_table *table)
{
    struct arena *arena = &list->result->arena;
    const struct row_range all_rows = {0};
    list->result->tables++;
    for (const struct file_record *f = table->files; f < table->files + table->file_count; f++) {
        *ARENA_PUSH(arena, list->files, list->count) = (struct verify_file){
            .path = arena_format(arena, "%s/%s", list->dir, f->path),
            .family = f->family,
            .region = row_range_piece(all_rows, &table->splits, f->region),
            .record = f,
        };
    }
}

static int check_files(const struct checklist *list, const struct resources *resources,
                       struct error *err)
{
    struct verification *result = list->result;
    struct verify_result *checked = ARENA_ARRAY(&result->arena, struct verify_result, list->count);
    if (verify_files(list->files, list->count, resources, &result->arena, checked, err) < 0)
        return -1;
    result->files += list->count;
    for (size_t i = 0; i < list->count; i++) {
        if (checked[i].problem) {
            add_problem(result, list->files[i].path, checked[i].offset, checked[i].problem);
        } else {
            result->bytes += checked[i].found.size;
            result->cells += checked[i].found.cells;
        }
    }
    return 0;
}

static int list_store(struct checklist *list, struct snapshot *snapshot, struct error *err)
{
    const char **names;
    size_t count;
    if (snapshot_check_catalog(snapshot, err) < 0 ||
        snapshot_table_names(snapshot, &names, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const struct stored_table *table = snapshot_table(snapshot, names[i], err);
        if (!table)
            return -1;
        list_table(list, &table->content);
    }
    return 0;
}

static int verify_store(struct checklist *list, const struct resources *resources,
                        struct error *err)
{
    struct snapshot *snapshot = snapshot_open(list->dir, err);
    if (!snapshot)
        return -1;
    int rc = list_store(list, snapshot, err) < 0 ? -1 : check_files(list, resources, err);
    snapshot_close(snapshot);
    return rc;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct verify_file *)a)->path, ((const struct verify_file *)b)->path);
}

/* HBase's loader would take in such a file along with ours. */
static int find_strangers(struct checklist *list, struct error *err)
{
    struct folder_listing listing;
    if (folder_list(list->dir, &list->result->arena, &listing, err) < 0)
        return -1;
    if (list->count)
        qsort(list->files, list->count, sizeof *list->files, compare_paths);
    for (size_t i = 0; i < listing.file_count; i++) {
        struct verify_file file = {.path = listing.files[i]};
        if (list->count && bsearch(&file, list->files, list->count, sizeof file, compare_paths))
            continue;
        list->result->files++;
        add_problem(list->result, file.path, 0, "it is not part of the build");
    }
    list->result->ignored = listing.ignored;
    list->result->ignored_count = listing.ignored_count;
    return 0;
}

static int verify_build(struct checklist *list, const struct resources *resources,
                        struct error *err)
{
    struct manifest manifest = {0};
    int rc = manifest_read(list->dir, &manifest, err);
    for (size_t i = 0; rc == 0 && i < manifest.table_count; i++)
        list_table(list, &manifest.tables[i]);
    if (rc == 0)
        rc = check_files(list, resources, err) < 0 ? -1 : find_strangers(list, err);
    arena_release(&manifest.arena);
    return rc;
}

/* An HBase table's folder holds <region>/<family>/<file>. Without a record, any row is in place. */
static struct row_range read_region(const char *folder, struct verification *result)
{
    const char *path = arena_format(&result->arena, "%s/" REGION_INFO_NAME, folder);
    struct row_range rows = {0};
    struct buffer content = {0};
    if (access(path, F_OK) == 0 &&
        (path_read(path, MIB, &content, &(struct error){0}) < 0 ||
         !region_info_decode(buffer_bytes(&content), &result->arena, &rows.start, &rows.stop)))
        *ARENA_PUSH(&result->arena, result->ignored, result->ignored_count) = path;
    buffer_release(&content);
    return rows;
}

static void list_bare(struct checklist *list, const struct folder_listing *listing)
{
    struct row_range rows = {0};
    char *last_region = NULL;
    for (size_t i = 0; i < listing->file_count; i++) {
        char *family = path_parent(listing->files[i]);
        char *region = path_parent(family);
        if (!last_region || strcmp(region, last_region) != 0)
            rows = read_region(region, list->result);
        *ARENA_PUSH(&list->result->arena, list->files, list->count) =
            (struct verify_file){.path = listing->files[i], .region = rows};
        free(family);
        free(last_region);
        last_region = region;
    }
    free(last_region);
}

static int verify_bare(struct checklist *list, const struct resources *resources, struct error *err)
{
    struct verification *result = list->result;
    struct folder_listing listing;
    if (folder_list(list->dir, &result->arena, &listing, err) < 0)
        return -1;
    if (!listing.file_count)
        return error_set(err, ERROR_FAILED, "%s is no store or build, and holds no HFile",
                         list->dir);
    result->ignored = listing.ignored;
    result->ignored_count = listing.ignored_count;
    list_bare(list, &listing);
    return check_files(list, resources, err);
}

int verify_path(const char *path, const struct resources *resources, struct verification *result,
                struct error *err)
{
    char *dir = arena_string(&result->arena, path);
    for (size_t len = strlen(dir); len > 1 && dir[len - 1] == '/'; len--)
        dir[len - 1] = '\0';
    struct checklist list = {.result = result, .dir = dir};
    if (manifest_exists(dir)) {
        result->kind = VERIFIED_BUILD;
        return verify_build(&list, resources, err);
    }
    if (store_exists(dir)) {
        result->kind = VERIFIED_STORE;
        return verify_store(&list, resources, err);
    }
    result->kind = VERIFIED_FILES;
    return verify_bare(&list, resources, err);
}
