/* Giving a store's table other boundaries. Results live in the store's arena. */
#pragma once

#include "base/resources.h"
#include "loader/store.h"

/* Appends to `splits`, by ARENA_PUSH, rows that cut a region into about
 * `parts` of even size. They come from the files' indexes, so a region of one block gives none. */
int reshape_cut_region(struct store *store, const struct stored_table *table, size_t region,
                       size_t parts, struct splits *splits, struct error *err);

/* What the table becomes with those boundaries, ready to commit. Only the files of regions whose
 * bounds change are rewritten; delete markers stay. */
struct stored_table *reshape(struct store *store, const struct stored_table *table,
                             struct splits splits, const struct resources *resources,
                             struct error *err);
