#include "loader/data_files.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "loader/store_dir.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below the data folder: namespace, table, region and family. */
#define FOLDER_DEPTH 4

struct placing {
    const char *store_dir;
    struct file_namer *namer;
    struct arena *arena;
    const char *last_path;
    const char **folders; /* all on the way to a new file */
    size_t folder_count;
};

/* Named for its bounds, so a region has one folder for as long as it lasts. */
static struct digest_text region_folder(const struct splits *splits, size_t region)
{
    struct buffer bounds = {0};
    if (region > 0)
        text_escape(&bounds, splits->keys[region - 1]);
    buffer_append_byte(&bounds, '\n');
    if (region < splits->count)
        text_escape(&bounds, splits->keys[region]);
    struct digest digest = digest_of(buffer_bytes(&bounds));
    buffer_release(&bounds);
    return digest_hex(digest);
}

/* Folders that are there already are synced too, since their maker may have died before it did. */
static int make_folders(struct placing *p, const char *path, struct error *err)
{
    size_t known = bytes_shared(bytes_of_string(path), bytes_of_string(p->last_path));
    p->last_path = path;
    for (const char *end = strchr(path + known, '/'); end; end = strchr(end + 1, '/')) {
        const char *folder =
            arena_format(p->arena, "%s/%.*s", p->store_dir, (int)(end - path), path);
        if (mkdir(folder, 0777) < 0 && errno != EEXIST)
            return error_system(err, "cannot create the folder %s", folder);
        *ARENA_PUSH(p->arena, p->folders, p->folder_count) = folder;
    }
    return 0;
}

static int place_file(struct placing *p, const struct manifest_table *table,
                      struct file_record *file, struct error *err)
{
    const struct table_name *name = &table->layout->name;
    const char *path = arena_format(p->arena, STORE_DATA "/%s/%s/%s/%s/%s%08" PRIx32, name->space,
                                    name->table, region_folder(&table->splits, file->region).text,
                                    file->family, p->namer->writer_id, p->namer->placed++);
    const char *from = arena_format(p->arena, "%s/%s", p->store_dir, file->path);
    const char *to = arena_format(p->arena, "%s/%s", p->store_dir, path);
    file->path = path;
    return make_folders(p, path, err) < 0 ? -1 : path_rename(from, to, err);
}

static bool is_staged(const struct file_record *file)
{
    return bytes_has_prefix(bytes_of_string(file->path), bytes_of_string(STORE_STAGING "/"));
}

int data_files_place(const char *store_dir, struct change *change, struct file_namer *namer,
                     struct arena *arena, struct error *err)
{
    struct placing p = {.store_dir = store_dir, .namer = namer, .arena = arena, .last_path = ""};
    for (size_t t = 0; t < change->table_count; t++) {
        struct stored_table *table = change->tables[t].after;
        for (size_t i = 0; table && i < table->content.file_count; i++)
            if (is_staged(&table->content.files[i]) &&
                place_file(&p, &table->content, &table->content.files[i], err) < 0)
                return -1;
    }
    /* Against a power cut after the commit, which would leave the catalog naming lost files. */
    for (size_t i = 0; i < p.folder_count; i++)
        if (path_sync_dir(p.folders[i], err) < 0)
            return -1;
    return p.folder_count ? path_sync_dir(store_dir, err) : 0;
}

static int remove_file(const char *path, struct error *err)
{
    return unlink(path) < 0 && errno != ENOENT ? error_system(err, "cannot remove %s", path) : 0;
}

/* Gives 1 if the folder is gone, and 0 if it has to stay. */
static int prune_folder(const char *path, struct error *err)
{
    if (rmdir(path) == 0 || errno == ENOENT)
        return 1;
    if (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR)
        return 0;
    return error_system(err, "cannot remove the folder %s", path);
}

struct stray_search {
    const char *store_dir;
    const char *writer_id;
    struct database *catalog;
};

static int remove_if_stray(const struct stray_search *search, const char *name, const char *path,
                           struct error *err)
{
    if (strncmp(name, search->writer_id, WRITER_ID_LEN) != 0)
        return 0;
    const char *in_store = path + strlen(search->store_dir) + 1;
    bool is_named = database_number(search->catalog, "SELECT 1 FROM files WHERE path = ?",
                                    SQL_ARGS(sql_text(in_store)));
    if (database_check(search->catalog, err) < 0)
        return -1;
    return is_named ? 0 : remove_file(path, err);
}

static int remove_strays_in(const struct stray_search *search, const char *folder, int depth,
                            struct error *err)
{
    struct arena arena = {0};
    char **names;
    size_t count;
    int rc = path_list(folder, &arena, &names, &count, err);
    if (rc < 0 && (err->sys_errno == ENOENT || err->sys_errno == ENOTDIR))
        rc = 0;
    for (size_t i = 0; i < count && rc == 0; i++) {
        const char *path = arena_format(&arena, "%s/%s", folder, names[i]);
        rc = depth < FOLDER_DEPTH ? remove_strays_in(search, path, depth + 1, err)
                                  : remove_if_stray(search, names[i], path, err);
    }
    arena_release(&arena);
    return rc < 0 || (depth > 0 && prune_folder(folder, err) < 0) ? -1 : 0;
}

int data_files_remove_strays(const char *store_dir, const char *writer_id, struct database *catalog,
                             struct error *err)
{
    char *data = memory_format("%s/" STORE_DATA, store_dir);
    int rc = remove_strays_in(&(struct stray_search){store_dir, writer_id, catalog}, data, 0, err);
    free(data);
    return rc;
}

int data_file_remove(const char *store_dir, const char *path, struct error *err)
{
    char *full = memory_format("%s/%s", store_dir, path);
    int gone = remove_file(full, err) < 0 ? -1 : 1;
    for (int depth = 0; depth < FOLDER_DEPTH && gone > 0; depth++) {
        char *slash = strrchr(full + strlen(store_dir) + 1, '/');
        if (!slash)
            break;
        *slash = '\0';
        gone = prune_folder(full, err);
    }
    free(full);
    return gone < 0 ? -1 : 0;
}
