/* Writers to one table take turns. A turn covers a table together with its indexes, and all of a
 * writer's turns are taken at once and in one order, so that no two can wait for each other. */
#pragma once

#include "loader/catalog.h"
#include "loader/lock.h"

/* All zeros holds none. */
struct turns {
    struct arena arena;
    const char **names; /* those asked for, their indexes, and the tables that they index */
    struct lock *locks;
    size_t count;
};

/* Gives up the turns held, and waits for those of the named tables, which need not exist. The locks
 * are files in `lock_dir`. Release the turns after a failure too. */
int turns_take(struct turns *turns, const char *const *names, size_t count, const char *lock_dir,
               struct database *catalog, const struct writer_options *writer, struct error *err);
void turns_release(struct turns *turns);

bool turns_cover(const struct turns *turns, const char *name);
