#include "loader/pin.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

static int open_pins(struct file *file, const char *store_dir, struct error *err)
{
    char *path = memory_format("%s/readers", store_dir);
    int rc = file_open(file, path, err);
    if (rc < 0 && err->sys_errno == ENOENT) {
        rc = file_create(file, path, err);
        if (rc < 0 && err->sys_errno == EEXIST)
            rc = file_open(file, path, err);
    }
    free(path);
    return rc;
}

int pins_prepare(const char *store_dir, struct error *err)
{
    struct file file = {0};
    int rc = open_pins(&file, store_dir, err);
    file_close(&file);
    return rc;
}

int pin_take(struct file *pin, const char *store_dir, int64_t change, struct error *err)
{
    /* A copy of a store may lack the empty file and be read-only. It has no writers then. */
    if (open_pins(pin, store_dir, err) < 0)
        return err->sys_errno == EROFS || err->sys_errno == EACCES ? 0 : -1;
    struct flock range = {.l_type = F_RDLCK, .l_start = change, .l_len = 1};
    if (fcntl(pin->fd, F_OFD_SETLK, &range) < 0)
        return error_system(err, "cannot lock %s", pin->path);
    return 0;
}

int pins_find_oldest(const char *store_dir, int64_t *change, struct error *err)
{
    struct file file = {0};
    int rc = open_pins(&file, store_dir, err);
    /* The kernel names any one lock in a range, not the first. */
    while (rc == 0 && *change > 0) {
        struct flock range = {.l_type = F_WRLCK, .l_len = *change};
        if (fcntl(file.fd, F_OFD_GETLK, &range) < 0)
            rc = error_system(err, "cannot examine the locks on %s", file.path);
        else if (range.l_type == F_UNLCK)
            break;
        else
            *change = range.l_start;
    }
    file_close(&file);
    return rc;
}
