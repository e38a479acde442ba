#include "base/file.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_with(struct file *file, const char *path, int flags, struct error *err)
{
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_system(err, "cannot %s %s", flags & O_CREAT ? "create" : "open", path);
    *file = (struct file){fd, memory_string(path)};
    return 0;
}

int file_open(struct file *file, const char *path, struct error *err)
{
    return open_with(file, path, O_RDONLY, err);
}

int file_create(struct file *file, const char *path, struct error *err)
{
    return open_with(file, path, O_RDWR | O_CREAT | O_EXCL, err);
}

int file_create_unnamed(struct file *file, const char *dir, struct error *err)
{
    /* O_TMPFILE would do, but NFS lacks it. */
    char *path = memory_format("%s/.hbulk-XXXXXX", dir);
    int fd = mkostemp(path, O_CLOEXEC);
    int rc = fd < 0 || unlink(path) < 0 ? error_system(err, "cannot create a file in %s", dir) : 0;
    free(path);
    if (rc == 0)
        *file = (struct file){fd, memory_format("a temporary file in %s", dir)};
    else if (fd >= 0)
        close(fd);
    return rc;
}

void file_close(struct file *file)
{
    if (file->path)
        close(file->fd);
    free(file->path);
    *file = (struct file){0};
}

int file_size(const struct file *file, uint64_t *size, struct error *err)
{
    struct stat status;
    if (fstat(file->fd, &status) < 0)
        return error_system(err, "cannot examine %s", file->path);
    *size = (uint64_t)status.st_size;
    return 0;
}

ssize_t file_read(const struct file *file, void *out, size_t len, struct error *err)
{
    size_t done = 0;
    while (done < len) {
        /* A pipe can stay silent for ever, so waiting on one must heed a signal. */
        if (interrupt_wait_readable(file->fd, err) < 0)
            return -1;
        ssize_t got = read(file->fd, (char *)out + done, len - done);
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR && errno != EAGAIN)
            return error_system(err, "cannot read %s", file->path);
    }
    return (ssize_t)done;
}

int file_read_at(const struct file *file, uint64_t offset, void *out, size_t len, struct error *err)
{
    for (size_t done = 0; done < len;) {
        ssize_t got = pread(file->fd, (char *)out + done, len - done, (off_t)(offset + done));
        if (got == 0)
            return error_set(err, ERROR_FAILED, "%s ends at byte %" PRIu64 ", which is too soon",
                             file->path, offset + done);
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return error_system(err, "cannot read %s", file->path);
    }
    return 0;
}

int file_write_at(const struct file *file, uint64_t offset, struct bytes data, struct error *err)
{
    for (size_t done = 0; done < data.len;) {
        ssize_t put = pwrite(file->fd, data.data + done, data.len - done, (off_t)(offset + done));
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return error_system(err, "cannot write %s", file->path);
    }
    return 0;
}

void file_start_writeback(const struct file *file, uint64_t offset, uint64_t len)
{
    /* Only a hint: the sync reports whatever goes wrong. */
    sync_file_range(file->fd, (off_t)offset, (off_t)len, SYNC_FILE_RANGE_WRITE);
}

void file_discard(const struct file *file, uint64_t offset, uint64_t len)
{
    fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)len);
}

int file_sync(const struct file *file, struct error *err)
{
    return fsync(file->fd) < 0 ? error_system(err, "cannot sync %s", file->path) : 0;
}

int path_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
    struct file file = {0};
    if (file_open(&file, path, err) < 0)
        return -1;
    const size_t step = 64 * KIB;
    size_t total = 0;
    ssize_t got;
    while ((got = file_read(&file, buffer_reserve(out, step), step, err)) > 0) {
        out->len += (size_t)got;
        total += (size_t)got;
        if (total > limit) {
            got = error_set(err, ERROR_FAILED, "%s is larger than %zu bytes", path, limit);
            break;
        }
    }
    file_close(&file);
    return (int)got;
}

int path_write(const char *path, struct bytes content, struct error *err)
{
    struct file file = {0};
    bool failed = file_create(&file, path, err) < 0 || file_write_at(&file, 0, content, err) < 0 ||
                  file_sync(&file, err) < 0;
    file_close(&file);
    return failed ? -1 : 0;
}

static int make_dirs(const char *path, bool durably, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return 0;
    char *parent = path_parent(path);
    int rc = strcmp(parent, path) != 0 ? make_dirs(parent, durably, err) : 0;
    /* Another process may be making the same directory. */
    if (rc == 0 && mkdir(path, 0777) < 0 &&
        (errno != EEXIST || stat(path, &status) < 0 || !S_ISDIR(status.st_mode)))
        rc = error_system(err, "cannot create the folder %s", path);
    if (rc == 0 && durably)
        rc = path_sync_dir(parent, err);
    free(parent);
    return rc;
}

int path_make_dirs(const char *path, struct error *err)
{
    return make_dirs(path, true, err);
}

int path_make_work_dirs(const char *path, struct error *err)
{
    return make_dirs(path, false, err);
}

int path_sync_dir(const char *path, struct error *err)
{
    struct file dir = {0};
    int rc = open_with(&dir, path, O_RDONLY | O_DIRECTORY, err) < 0 ? -1 : file_sync(&dir, err);
    file_close(&dir);
    return rc;
}

int path_sync_dirs(const char *path, struct error *err)
{
    struct arena arena = {0};
    char **names;
    size_t count;
    int rc = path_list(path, &arena, &names, &count, err);
    for (size_t i = 0; i < count && rc == 0; i++) {
        const char *inner = arena_format(&arena, "%s/%s", path, names[i]);
        struct stat status;
        if (lstat(inner, &status) < 0)
            rc = error_system(err, "cannot examine %s", inner);
        else if (S_ISDIR(status.st_mode))
            rc = path_sync_dirs(inner, err);
    }
    arena_release(&arena);
    return rc < 0 ? -1 : path_sync_dir(path, err);
}

int path_rename(const char *from, const char *to, struct error *err)
{
    return rename(from, to) < 0 ? error_system(err, "cannot rename %s to %s", from, to) : 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int path_remove_tree(const char *path, struct error *err)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return error_system(err, "cannot remove %s", path);
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int path_list(const char *dir, struct arena *arena, char ***names, size_t *count, struct error *err)
{
    *names = NULL;
    *count = 0;
    DIR *stream = opendir(dir);
    if (!stream)
        return error_system(err, "cannot open the folder %s", dir);
    for (struct dirent *entry; errno = 0, entry = readdir(stream);)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            *ARENA_PUSH(arena, *names, *count) = arena_string(arena, entry->d_name);
    int rc = errno ? error_system(err, "cannot read the folder %s", dir) : 0;
    closedir(stream);
    if (*count)
        qsort(*names, *count, sizeof **names, compare_names);
    return rc;
}

char *path_parent(const char *path)
{
    char *scratch = memory_string(path);
    char *parent = memory_string(dirname(scratch));
    free(scratch);
    return parent;
}

const char *path_temp_dir(void)
{
    const char *dir = getenv("TMPDIR");
    return dir && *dir ? dir : "/tmp";
}

const char *path_as_named(const char *path)
{
    const char *scheme = strstr(path, "://");
    while (scheme && scheme > path && scheme[-1] != '/')
        scheme--;
    return scheme ? scheme : path;
}
