#include "loader/output_folder.h"

#include "base/hash.h"
#include "base/interrupt.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *parent_of(const char *path, struct arena *arena)
{
    return dirname(arena_string(arena, path));
}

/* `status` is that of the folder, if there is one. */
static int check_replaceable(struct output_folder *folder, const char *path,
                             const struct stat *status, struct error *err)
{
    char **names;
    size_t count = 0;
    if (S_ISDIR(status->st_mode) && path_list(path, &folder->arena, &names, &count, err) < 0)
        return -1;
    if (!S_ISDIR(status->st_mode) || count)
        return error_set(
            err, ERROR_USAGE,
            "%s is there already, and is not an empty folder; remove it or name another", path);

    /* A link to an empty folder stays, and the folder is replaced. */
    char real[PATH_MAX];
    struct stat parent;
    struct stat current;
    if (!realpath(path, real) || stat(parent_of(real, &folder->arena), &parent) < 0)
        return error_system(err, "cannot examine %s", path);
    bool is_current = stat(".", &current) == 0 && current.st_dev == status->st_dev &&
                      current.st_ino == status->st_ino;
    if (is_current || parent.st_dev != status->st_dev)
        return error_set(err, ERROR_USAGE,
                         "%s is %s, which a rename cannot replace; name a new folder inside it",
                         path, is_current ? "the current folder" : "a mount point");
    folder->place = arena_string(&folder->arena, real);
    return 0;
}

int output_folder_open(struct output_folder *folder, const char *path, struct error *err)
{
    struct arena *arena = &folder->arena;
    folder->place = arena_string(arena, path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return error_system(err, "cannot create the folder \"%s\"", path);
    if (exists && check_replaceable(folder, path, &status, err) < 0)
        return -1;

    const char *parent = parent_of(folder->place, arena);
    struct digest name = digest_of(bytes_of_string(basename(arena_string(arena, folder->place))));
    const char *work = arena_format(arena, "%s/.hbulk-%.16s", parent, digest_hex(name).text);
    if (path_make_dirs(parent, err) < 0)
        return -1;
    int held = lock_try(&folder->lock, arena_format(arena, "%s.lock", work), err);
    if (held <= 0)
        return held < 0 ? -1 : error_set(err, ERROR_USAGE, "another hbulk is writing %s", path);

    folder->work = work;
    if (path_remove_tree(work, err) < 0)
        return -1;
    if (mkdir(work, 0777) < 0)
        return error_system(err, "cannot create the folder %s", work);
    /* Whoever made the empty folder chose who may read it. */
    if (exists && chmod(work, status.st_mode & ALLPERMS) < 0)
        return error_system(err, "cannot set the permissions of %s", work);
    return 0;
}

int output_folder_publish(struct output_folder *folder, struct error *err)
{
    /* The first sync guards against a folder that shows but lacks files, the second against one
     * that is gone again after success was reported. */
    if (path_sync_dirs(folder->work, err) < 0 || interrupt_check(err) < 0 ||
        path_rename(folder->work, folder->place, err) < 0)
        return -1;
    if (path_sync_dir(parent_of(folder->place, &folder->arena), err) == 0)
        return 0;
    struct error stuck;
    if (path_rename(folder->place, folder->work, &stuck) < 0)
        err->code = ERROR_IN_DOUBT;
    return -1;
}

void output_folder_close(struct output_folder *folder)
{
    /* The next attempt tries again. */
    struct error ignored;
    if (folder->work)
        path_remove_tree(folder->work, &ignored);
    lock_release(&folder->lock);
    arena_release(&folder->arena);
    *folder = (struct output_folder){0};
}
