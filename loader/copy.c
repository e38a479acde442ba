#include "loader/copy.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define PIECE_SIZE MIB

struct copying {
    const struct file_copy *copies;
    struct progress *progress;
};

/* Reads `from` for its digest, and writes what it read if there is a `to`. */
static int pass_through(const struct file *from, const struct file *to, uint64_t size,
                        struct progress *progress, struct digest *digest, struct error *err)
{
    uint8_t *piece = memory_resize(NULL, 1, PIECE_SIZE);
    struct hasher *hasher = hasher_new();
    int rc = 0;
    for (uint64_t offset = 0; offset < size; offset += PIECE_SIZE) {
        struct bytes part = bytes_of(piece, size_min(PIECE_SIZE, size - offset));
        if (interrupt_check(err) < 0 || file_read_at(from, offset, piece, part.len, err) < 0 ||
            (to && file_write_at(to, offset, part, err) < 0)) {
            rc = -1;
            break;
        }
        if (to)
            file_start_writeback(to, offset, part.len);
        hasher_add(hasher, part);
        progress_add(progress, part.len);
    }
    *digest = hasher_digest(hasher);
    hasher_free(hasher);
    free(piece);
    return rc;
}

static int copy_content(const struct file *from, const struct file *to,
                        const struct file_record *record, struct progress *progress,
                        struct error *err)
{
    /* It is the clone that is read, since the original could still change. */
    bool cloned = ioctl(to->fd, FICLONE, from->fd) == 0;
    const struct file *source = cloned ? to : from;
    uint64_t size;
    struct digest digest;
    if (file_size(source, &size, err) < 0)
        return -1;
    if (size != record->size)
        return error_set(err, ERROR_FAILED,
                         "%s has %" PRIu64 " bytes, and was written with %" PRIu64
                         "; copy or build it again",
                         from->path, size, record->size);
    if (pass_through(source, cloned ? NULL : to, size, progress, &digest, err) < 0)
        return -1;
    if (!digest_equal(digest, record->digest))
        return error_set(
            err, ERROR_FAILED,
            "%s is damaged: its digest is not the one recorded; copy or build it again",
            from->path);
    return file_sync(to, err);
}

static int copy_file(void *context, struct task *task, struct error *err)
{
    const struct copying *copying = context;
    const struct file_copy *copy = &copying->copies[task->index];
    struct file from = {0};
    struct file to = {0};
    bool failed = file_open(&from, copy->from, err) < 0 || file_create(&to, copy->to, err) < 0 ||
                  copy_content(&from, &to, copy->record, copying->progress, err) < 0;
    file_close(&from);
    file_close(&to);
    return failed ? -1 : 0;
}

int copy_files(const struct file_copy *copies, size_t count, const struct resources *resources,
               struct error *err)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += copies[i].record->size;
    progress_begin(resources->progress, "copying", total);
    struct copying copying = {copies, resources->progress};
    struct parallel_work work = {
        .threads = resources->threads, .context = &copying, .count = count, .run = copy_file};
    return parallel_run(&work, err);
}
