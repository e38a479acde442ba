#include "loader/lock.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_INTERVAL_US 5000
#define POLLS_BETWEEN_NOTICES 20
#define HOLDER_MAX_SIZE 512

/* A holder removes the file before it lets go, so the lock on a removed file is worth nothing. */
static int is_still_named(const struct file *file, struct error *err)
{
    struct stat held;
    struct stat named;
    if (fstat(file->fd, &held) == 0 && stat(file->path, &named) == 0)
        return held.st_ino == named.st_ino;
    return errno == ENOENT ? 0 : error_system(err, "cannot examine %s", file->path);
}

int lock_try(struct lock *lock, const char *path, struct error *err)
{
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_system(err, "cannot create %s", path);
    lock->file = (struct file){fd, memory_string(path)};
    int held;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        held = is_still_named(&lock->file, err);
    else
        held = errno == EWOULDBLOCK ? 0 : error_system(err, "cannot lock %s", path);
    if (held <= 0)
        file_close(&lock->file);
    return held;
}

static int sign(const struct lock *lock, const char *command, struct error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    char *holder = memory_format("process %d on %s (%.*s)", (int)getpid(), host,
                                 HOLDER_MAX_SIZE / 2, command ? command : "hbulk");
    /* With its NUL, since a dead holder may have left a longer text. */
    int rc = file_write_at(&lock->file, 0, bytes_of(holder, strlen(holder) + 1), err);
    free(holder);
    return rc;
}

/* Tells the user once of each holder; `told` keeps the last one. */
static void announce_holder(const char *path, const char *what, const struct writer_options *writer,
                            struct buffer *told)
{
    struct buffer holder = {0};
    struct error vanished;
    if (path_read(path, HOLDER_MAX_SIZE, &holder, &vanished) == 0 && holder.len &&
        !bytes_equal(buffer_bytes(&holder), buffer_bytes(told))) {
        writer_notify(writer, NOTICE_INFO, "waiting for %s, which is in use by %s", what,
                      buffer_string(&holder));
        buffer_assign(told, buffer_bytes(&holder));
    }
    buffer_release(&holder);
}

int lock_take(struct lock *lock, const char *path, const char *what,
              const struct writer_options *writer, struct error *err)
{
    struct buffer told = {0};
    int held;
    /* Polling, because a blocked flock would not notice a signal that went to another thread. */
    for (uint64_t polls = 1; (held = lock_try(lock, path, err)) == 0; polls++) {
        if ((held = interrupt_check(err)) < 0)
            break;
        if (polls % POLLS_BETWEEN_NOTICES == 0)
            announce_holder(path, what, writer, &told);
        usleep(POLL_INTERVAL_US);
    }
    buffer_release(&told);
    if (held > 0 && sign(lock, writer->command, err) == 0)
        return 0;
    lock_release(lock);
    return -1;
}

void lock_release(struct lock *lock)
{
    /* A file that stays does no harm. */
    if (lock->file.path)
        unlink(lock->file.path);
    file_close(&lock->file);
}
