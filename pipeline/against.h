/* The proof that nothing was lost: the inputs are mapped and sorted again, and compared with what
 * is stored.
 *
 * A build must hold exactly the cells that the inputs call for. A store or another folder may hold
 * more, but a scan must give each of those cells, and nothing that the inputs delete. There, a cell
 * that took the time of its load must be the newest of its column. A store's indexes must have the
 * entry of each row that the inputs name, as that row now stands. */
#pragma once

#include "pipeline/build.h"
#include "reader/table.h"

#define AGAINST_LISTED 10

/* The first difference in a row. */
struct difference {
    const char *table;
    struct bytes row;
    const char *text; /* such as `column "d:temp" has "12.5", but ...` */
};

struct against_result {
    struct manifest manifest; /* the inputs' counts and layouts; its arena holds the rest too */
    uint64_t differing_rows;
    struct difference differences[AGAINST_LISTED]; /* the first ones, in order */
    size_t difference_count;
};

/* `path` is a store, a build, or the files of one table. Differences are no failure. The result
 * starts zeroed, and either way the caller releases the manifest's arena. */
int verify_against(const struct build_request *request, const char *path,
                   struct against_result *result, struct error *err);

/* Tables that are read through HBase, which gives a client no tags. */
struct remote_tables {
    struct plan_options target;
    struct table_reader **readers; /* one for each of the target's existing tables */
};

int verify_remote(const struct build_request *request, const struct remote_tables *remote,
                  struct against_result *result, struct error *err);
