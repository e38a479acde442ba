/* A store as it was at one moment, for readers. Whatever is loaded, compacted or dropped meanwhile,
 * the snapshot does not change, and its files stay on the disk until it is closed. It makes no
 * writer wait, and works on a store that cannot be written. For one thread at a time. */
#pragma once

#include "loader/history.h"
#include "loader/store_dir.h"

struct snapshot;

struct snapshot *snapshot_open(const char *dir, struct error *err);
void snapshot_close(struct snapshot *snapshot);

/* What these give lives as long as the snapshot. */

/* The full names of all tables, in bytewise order. */
int snapshot_table_names(struct snapshot *snapshot, const char ***names, size_t *count,
                         struct error *err);

/* `name` is as a user gives it. ERROR_USAGE, with a near miss, if there is no such table. */
const struct stored_table *snapshot_table(struct snapshot *snapshot, const char *name,
                                          struct error *err);

/* As history_list, as far as the catalog has come by now. `filter->table` is as a user gives it. */
int snapshot_history(struct snapshot *snapshot, const struct history_filter *filter,
                     struct history_entry **entries, size_t *count, struct error *err);

int snapshot_settings(struct snapshot *snapshot, struct catalog_settings *settings,
                      struct error *err);

/* For reading what has no call here; it may have come further than the snapshot. */
struct database *snapshot_catalog(struct snapshot *snapshot);

/* Checks the catalog's own pages and indexes, which takes time in proportion to its size. */
int snapshot_check_catalog(struct snapshot *snapshot, struct error *err);
