/* The layout of a Phoenix table, from its DDL or from its rows of SYSTEM.CATALOG. */
#pragma once

#include "schema/layout.h"

struct phoenix_request {
    const char *path;     /* SQL statements, or the catalog's rows as sqlline's JSON */
    const char *table;    /* as in SQL; may be NULL if the file has only one */
    bool maps_namespaces; /* schemas are HBase namespaces; a catalog says so itself */
};

/* With all the table's indexes. Whatever hbulk cannot write exactly is ERROR_USAGE, as are
 * mistakes. */
struct table_layout *phoenix_read_layout(const struct phoenix_request *request, struct arena *arena,
                                         struct error *err);

/* The same for a file that is in memory; the request's path only names it. */
struct table_layout *phoenix_parse_layout(const struct phoenix_request *request, const char *text,
                                          struct arena *arena, struct error *err);

/* The HBase table that the indexes of all a table's views share. In the catalog, each of them has
 * a link to it. */
const char *phoenix_view_index_table(const struct table_name *table, struct arena *arena);

/* ERROR_USAGE, naming the first difference, unless the two would store every row in the same cells,
 * in the table and in all its indexes. The settings of families and the regions do not count. */
int phoenix_check_same(const struct table_layout *stated, const struct table_layout *live,
                       struct error *err);
