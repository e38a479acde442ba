/* The commands that change a store's tables without loading anything.
 *
 * Each takes names as a user gives them, waits for its turns, and makes one change, whose number it
 * gives. It gives 0 if the table is as asked already, so that a command is safe to repeat. */
#pragma once

#include "base/resources.h"
#include "loader/store.h"
#include "schema/target.h"

/* A table that is there must have these families, settings and boundaries, or it is ERROR_USAGE. */
int table_create(struct store *store, const struct existing_table *tables, size_t count,
                 int64_t *id, struct error *err);

/* Both take the table's indexes along. An index can be dropped by itself, but not truncated. */
int table_truncate(struct store *store, const char *name, int64_t *id, struct error *err);
int table_drop(struct store *store, const char *name, int64_t *id, struct error *err);

/* Adds boundaries; with none, halves each region that has more than one block. */
int table_split(struct store *store, const char *name, const struct splits *at,
                const struct resources *resources, int64_t *id, struct error *err);

/* Takes boundaries away; with none, all of them. A key that is no boundary is ERROR_USAGE. */
int table_merge(struct store *store, const char *name, const struct splits *at,
                const struct resources *resources, int64_t *id, struct error *err);

/* HBase's major compaction, of the table and its indexes. */
int table_compact(struct store *store, const char *name, const struct resources *resources,
                  int64_t *id, struct error *err);
