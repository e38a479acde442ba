#include "pipeline/source.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "pipeline/rewrite.h"
#include "reader/folder.h"

#include <stdlib.h>
#include <sys/stat.h>

#define BUILD_DEPTH 4 /* <namespace>/<table>/<family>/<file> */
#define STORE_DEPTH 5 /* data/<namespace>/<table>/<region>/<family> */

static const struct source_table *add_table(struct source *source, struct source_table opened)
{
    struct source_table *table = ARENA_NEW(&source->arena, struct source_table);
    *table = opened;
    *ARENA_PUSH(&source->arena, source->opened, source->opened_count) = table;
    return table;
}

/* Only the files at or under the relative path `within` count; "" takes all. */
static bool lies_within(const char *path, const char *within)
{
    size_t len = strlen(within);
    return !len || (!strncmp(path, within, len) && (!path[len] || path[len] == '/'));
}

static const struct source_table *
add_recorded(struct source *source, const struct manifest_table *table, const char *within)
{
    struct file_record *files = table->files;
    size_t count = table->file_count;
    if (*within) {
        files = NULL;
        count = 0;
        for (size_t i = 0; i < table->file_count; i++)
            if (lies_within(table->files[i].path, within))
                *ARENA_PUSH(&source->arena, files, count) = table->files[i];
    }
    struct table_reader *reader =
        read_recorded_files(source->dir, files, count, table->layout, source->now, &source->arena);
    return add_table(source, (struct source_table){.layout = table->layout, .reader = reader});
}

const struct source_table *source_sibling(struct source *source, const char *name,
                                          struct error *err)
{
    if (source->snapshot) {
        const struct stored_table *table = snapshot_table(source->snapshot, name, err);
        return table ? add_recorded(source, &table->content, "") : NULL;
    }
    for (size_t i = 0; source->manifest && i < source->manifest->table_count; i++)
        if (!strcmp(source->manifest->tables[i].layout->name.full, name))
            return add_recorded(source, &source->manifest->tables[i], "");
    error_record(err, ERROR_USAGE, "%s has no table %s", source->dir, name);
    return NULL;
}

static bool has_file_within(const struct manifest_table *table, const char *within)
{
    for (size_t i = 0; i < table->file_count; i++)
        if (lies_within(table->files[i].path, within))
            return true;
    return !*within;
}

/* Gives 0, with no table, if the build has nothing there. */
static int open_build(struct source *source, const char *path, const char *within,
                      struct error *err)
{
    source->manifest = ARENA_NEW(&source->arena, struct manifest);
    if (manifest_read(source->dir, source->manifest, err) < 0)
        return -1;
    const struct manifest_table *chosen = NULL;
    for (size_t i = 0; i < source->manifest->table_count; i++) {
        const struct manifest_table *table = &source->manifest->tables[i];
        if (!has_file_within(table, within) || (chosen && table->layout->index_of))
            continue;
        if (chosen && !chosen->layout->index_of)
            return error_set(err, ERROR_USAGE,
                             "%s holds several tables; give the folder of one, such as %s/%s/%s",
                             path, source->dir, chosen->layout->name.space,
                             chosen->layout->name.table);
        chosen = table;
    }
    source->table = chosen ? add_recorded(source, chosen, within) : NULL;
    return 0;
}

/* The nearest of `path` and the `depth` folders above it that passes the test, or NULL. */
static char *find_above(const char *path, int depth, bool (*test)(const char *),
                        struct arena *arena)
{
    char *dir = arena_string(arena, path);
    for (char *end = strchr(dir, '\0'); end && end > dir && depth-- >= 0; end = strrchr(dir, '/')) {
        *end = '\0';
        if (test(dir))
            return dir;
    }
    return NULL;
}

static bool has_catalog(const char *dir)
{
    char *catalog = memory_format("%s/catalog.db", dir);
    bool found = stat(catalog, &(struct stat){0}) == 0;
    free(catalog);
    return found;
}

/* Beside the live files, a store's folders hold replaced ones and those of unfinished loads. */
static int refuse_store(const char *path, const char *real, struct arena *arena, struct error *err)
{
    const char *store = find_above(real, STORE_DEPTH, has_catalog, arena);
    const char *inside = store ? real + strlen(store) : NULL;
    if (!store || (*inside && !lies_within(inside, "/data")))
        return 0;
    return error_set(err, ERROR_USAGE,
                     "%s leads into a store; give the name of a table, and --store %s", path,
                     store);
}

/* The folder above <region>/<family>/<file>, or `top` if the file lies less deep under that. */
static struct bytes table_folder(const char *file, const char *top)
{
    size_t len = strlen(file);
    for (int slashes = 0; len > strlen(top) && slashes < 3;)
        slashes += file[--len] == '/';
    return bytes_of(file, len);
}

static int check_one_table(const char *path, const struct folder_listing *listing,
                           struct arena *arena, struct error *err)
{
    if (!listing->file_count)
        return error_set(err, ERROR_FAILED, "%s holds no HFile", path);
    struct bytes first = table_folder(listing->files[0], path);
    for (size_t i = 1; i < listing->file_count; i++)
        if (!bytes_equal(first, table_folder(listing->files[i], path)))
            return error_set(err, ERROR_USAGE,
                             "%s holds several tables; give the folder of one, such as %.*s", path,
                             (int)first.len, listing->files[0]);
    if (first.len <= strlen(path))
        return 0;
    return refuse_store(path, (const char *)arena_bytes(arena, first).data, arena, err);
}

static int open_bare(struct source *source, const char *path, struct error *err)
{
    struct folder_listing listing;
    struct table_source found = {.now = source->now};
    if (folder_list(path, &source->arena, &listing, err) < 0 ||
        check_one_table(path, &listing, &source->arena, err) < 0 ||
        folder_describe(&listing, &source->arena, &found, err) < 0)
        return -1;
    struct table_layout *layout = ARENA_NEW(&source->arena, struct table_layout);
    layout->name.full = path;
    source->table = add_table(source, (struct source_table){layout, table_reader_new(&found),
                                                            found.files, found.file_count});
    return 0;
}

static int open_path(struct source *source, const char *path, struct error *err)
{
    struct stat status;
    char *found = stat(path, &status) == 0 ? realpath(path, NULL) : NULL;
    if (!found)
        return error_system(err, "cannot open %s", path);
    const char *real = arena_string(&source->arena, found);
    free(found);

    if (S_ISDIR(status.st_mode) && refuse_store(path, real, &source->arena, err) < 0)
        return -1;

    source->dir = find_above(real, BUILD_DEPTH, manifest_exists, &source->arena);
    if (source->dir) {
        const char *within = real + strlen(source->dir);
        if (open_build(source, path, within + (*within == '/'), err) < 0)
            return -1;
    }
    return source->table ? 0 : open_bare(source, path, err);
}

int source_open(struct source *source, const char *store, const char *name, struct error *err)
{
    *source = (struct source){.now = clock_millis()};

    bool is_there = stat(name, &(struct stat){0}) == 0;
    if (strchr(name, '/') || (is_there && !(store && store_exists(store))))
        return open_path(source, name, err);
    if (!store)
        return error_set(
            err, ERROR_USAGE,
            "%s is no file or folder; for a table, give --store DIR or set HBULK_STORE",
            text_quote(bytes_of_string(name)).text);

    source->dir = store;
    source->snapshot = snapshot_open(store, err);
    source->table = source->snapshot ? source_sibling(source, name, err) : NULL;
    if (source->table || !is_there || err->code != ERROR_USAGE)
        return source->table ? 0 : -1;
    snapshot_close(source->snapshot);
    source->snapshot = NULL;
    return open_path(source, name, err);
}

void source_close(struct source *source)
{
    for (size_t i = 0; i < source->opened_count; i++)
        table_reader_free(source->opened[i]->reader);
    if (source->snapshot)
        snapshot_close(source->snapshot);
    if (source->manifest)
        arena_release(&source->manifest->arena);
    arena_release(&source->arena);
    *source = (struct source){0};
}
