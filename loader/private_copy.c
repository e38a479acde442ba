#include "loader/private_copy.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

static int copy_file(const char *from, const char *to, const char *suffix, struct error *err)
{
    struct arena arena = {0};
    struct buffer content = {0};
    struct file copy = {0};
    bool failed =
        path_read(arena_format(&arena, "%s%s", from, suffix), SIZE_MAX, &content, err) < 0 ||
        file_create(&copy, arena_format(&arena, "%s%s", to, suffix), err) < 0 ||
        file_write_at(&copy, 0, buffer_bytes(&content), err) < 0;
    file_close(&copy);
    buffer_release(&content);
    arena_release(&arena);
    return failed ? -1 : 0;
}

int private_copy_make(struct private_copy *copy, const char *database, struct error *err)
{
    if (file_open(&copy->original, database, err) < 0)
        return -1;
    if (fcntl(copy->original.fd, F_OFD_SETLKW, &(struct flock){.l_type = F_RDLCK}) < 0)
        return error_system(err, "cannot lock %s", database);

    char *folder = memory_format("%s/hbulk-XXXXXX", path_temp_dir());
    if (!(copy->folder = mkdtemp(folder))) {
        int rc = error_system(err, "cannot create a folder in %s", path_temp_dir());
        free(folder);
        return rc;
    }
    copy->path = memory_format("%s/database", folder);
    if (copy_file(database, copy->path, "", err) < 0)
        return -1;
    /* Someone who may write can have mended the original before it was locked. */
    return copy_file(database, copy->path, "-journal", err) < 0 && err->sys_errno != ENOENT ? -1
                                                                                            : 0;
}

void private_copy_release(struct private_copy *copy)
{
    struct error ignored;
    if (copy->folder)
        path_remove_tree(copy->folder, &ignored);
    file_close(&copy->original);
    free(copy->folder);
    free(copy->path);
    *copy = (struct private_copy){0};
}
