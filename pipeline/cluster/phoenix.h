/* Phoenix on a live cluster. Its catalog is read as the HBase table that it is, so this takes no
 * Phoenix client and no SQL. */
#pragma once

#include "loader/cluster/cluster.h"
#include "reader/cursor.h"

/* It lives as long as the cluster. */
struct phoenix_table {
    const char
        *catalog; /* its rows and those of its indexes, as schema/phoenix/source.h reads them */
    const struct table_layout *layout;
    const char **columns; /* as a job names them, in the order that SELECT * gives them */
    size_t column_count;
};

/* `name` is TABLE or SCHEMA.TABLE as in SQL: in capitals, but for what stands in double quotes. */
int phoenix_find_table(struct cluster *cluster, const char *name, struct phoenix_table *table,
                       struct error *err);

/* ERROR_USAGE if the layout is of a Phoenix table, and the live one or its indexes differ from it.
 */
int phoenix_check_live(struct cluster *cluster, const struct table_layout *layout,
                       struct error *err);

/* For a rewrite of files of an index with that layout: gives for each row one cell, by which
 * Phoenix takes the row for unverified, and so checks it against the table before a query uses it.
 */
struct cursor *phoenix_doubts(const void *layout, struct cursor *cells);
