/* Locks between processes, which die with their holder. A lock is a file that says who holds it,
 * and that is removed on release. One that a dead holder left is simply taken over. */
#pragma once

#include "base/file.h"
#include "loader/writer_options.h"

/* All zeros is not held, which lock_release accepts. */
struct lock {
    struct file file;
};

/* Gives 1 if it took the lock, and 0 if another holds it. */
int lock_try(struct lock *lock, const char *path, struct error *err);

/* Waits for the lock until a stop is requested. If that takes long enough to notice, it tells the
 * user that `what` is in use, and by whom. */
int lock_take(struct lock *lock, const char *path, const char *what,
              const struct writer_options *writer, struct error *err);

void lock_release(struct lock *lock);
