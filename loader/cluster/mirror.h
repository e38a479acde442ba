/* The catalog that hbulk keeps of a cluster: a store whose tables have no files. It remembers what
 * the cluster cannot, which is the loads and the layouts, and follows the cluster in all else. So
 * turns, repeats, --skip-loaded and history work there just as they do in any store. */
#pragma once

#include "loader/cluster/cluster.h"
#include "loader/store.h"

/* Whether the table is still the one that was last marked, and not one that has taken its place by
 * truncation or by being made again. Gives 0 too if it was never marked. */
int mirror_recognises(struct store *store, struct cluster *cluster, const char *name,
                      struct error *err);

/* Marks a table that is about to take those files, or has. Fails if it was replaced meanwhile. */
int mirror_mark(struct store *store, struct cluster *cluster, const struct manifest_table *table,
                int64_t timestamp, struct error *err);

/* Brings the catalog into line with the tables as cluster_describe has just given them, one for
 * each of the store's turns; the caller may have filled in `index_of`. A table that was dropped or
 * replaced loses its loads. Keys and columns are forgotten where Phoenix's own catalog has them,
 * and with `forget_layouts` wherever no index depends on them. */
int mirror_refresh(struct store *store, struct cluster *cluster, const struct existing_table *live,
                   bool forget_layouts, struct error *err);
