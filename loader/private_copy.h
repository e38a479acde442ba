/* A writer that dies in its commit leaves a database that must be mended from its journal. A user
 * who may not write to it has SQLite mend a copy of the two, and reads that. */
#pragma once

#include "base/file.h"

/* All zeros is no copy, which private_copy_release accepts. */
struct private_copy {
    struct file original; /* locked as by a read transaction, so no commit can happen */
    char *folder;
    char *path;
};

/* Release it after a failure too. SQLite must hold no lock on the original. */
int private_copy_make(struct private_copy *copy, const char *database, struct error *err);
/* Removes the copy, and lets writers at the original. */
void private_copy_release(struct private_copy *copy);
