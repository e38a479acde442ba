/* Freeing what only a rollback could want, once it is too late for one.
 *
 * The catalog's horizon is the latest change that can no longer be rolled back. It moves first, in
 * a transaction of its own; then the files go, and last their rows. So a crash anywhere leaves work
 * for the next writer, and never a rollback to files that are gone. */
#pragma once

#include "loader/catalog.h"

/* The latest change that is past rolling back; 0 if none is. Failures are kept by the database. */
int64_t retention_horizon(struct database *catalog);

/* Spares what a reader has pinned. It removes data files, so their rule of one process holds. */
int retention_free(const char *store_dir, struct database *catalog, struct error *err);
