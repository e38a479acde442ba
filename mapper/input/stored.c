#include "mapper/input/stored.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t stored_fill(struct stream *self, uint8_t *out, size_t len, struct error *err)
{
    struct stored *stored = self->state;
    ssize_t got = (ssize_t)size_min(len, stored->size - stored->passed);
    if (!stored->seekable)
        got = file_read(&stored->file, out, len, err);
    else if (file_read_at(&stored->file, stored->passed, out, (size_t)got, err) < 0)
        got = -1;
    if (got > 0)
        stored_pass(stored, bytes_of(out, (size_t)got));
    return got;
}

static void stored_free(void *state)
{
    struct stored *stored = state;
    file_close(&stored->file);
    hasher_free(stored->hasher);
    free(stored);
}

static int open_path(struct file *file, const char *path, struct error *err)
{
    /* Without O_NONBLOCK, a named pipe with no writer yet would wait here, deaf to signals. */
    int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                    : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_system(err, "cannot open it");
    *file = (struct file){fd, memory_string("the file")};
    return 0;
}

static int examine(const struct stored *stored, struct stat *status, int64_t *modified,
                   struct error *err)
{
    if (fstat(stored->file.fd, status) < 0)
        return error_system(err, "cannot examine it");
    *modified = status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
    return 0;
}

struct stored *stored_open(struct stream *stream, const char *path, struct progress *progress,
                           struct error *err)
{
    struct stored *stored = NEW(struct stored);
    stored->hasher = hasher_new();
    stored->progress = progress;
    stream->fill = stored_fill;
    stream->free_state = stored_free;
    stream->state = stored;

    struct stat status;
    int64_t modified;
    if (open_path(&stored->file, path, err) < 0 || examine(stored, &status, &modified, err) < 0)
        return NULL;
    int fd = stored->file.fd;
    /* Files under /proc claim to be empty, and a shell may have read part of the standard input. */
    stored->seekable = S_ISREG(status.st_mode) && status.st_size && lseek(fd, 0, SEEK_CUR) == 0;
    stored->size = (uint64_t)status.st_size;
    stored->modified = S_ISREG(status.st_mode) ? modified : 0;
    if (S_ISFIFO(status.st_mode))
        fcntl(fd, F_SETPIPE_SZ, (int)MIB); /* fewer switches between us and the writer */
    return stored;
}

void stored_pass(struct stored *stored, struct bytes data)
{
    hasher_add(stored->hasher, data);
    stored->passed += data.len;
    progress_add(stored->progress, data.len);
}

int stored_finish(struct stream *stream, struct input_record *record, struct error *err)
{
    struct stored *stored = stream->state;
    struct stat status;
    int64_t modified;
    if (stream_drain(stream, UINT64_MAX, err) < 0 || examine(stored, &status, &modified, err) < 0)
        return -1;
    if (stored->seekable &&
        ((uint64_t)status.st_size != stored->passed || modified != stored->modified))
        return error_set(err, ERROR_FAILED,
                         "the file changed while it was read; load it once it is complete");
    record->size = stored->passed;
    record->digest = hasher_digest(stored->hasher);
    return 0;
}
