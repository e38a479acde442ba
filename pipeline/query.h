/* Runs a read over a table, in pieces on all workers where the order of work cannot matter. */
#pragma once

#include "base/parallel.h"
#include "base/resources.h"
#include "pipeline/key_ranges.h"
#include "pipeline/source.h"

#define NO_LIMIT INT64_MAX

/* All parts are borrowed. */
struct table_query {
    const struct source_table *table;
    struct scan scan; /* its rows are not used */
    struct key_ranges rows;
    const char *filter; /* in the syntax of the HBase shell; may be NULL */
    int64_t limit;      /* of rows */

    /* To look up through an index: `rows` are then those of its table, and give the order. */
    const struct index_layout *index;
    const struct source_table *index_table;
};

struct query_sink {
    /* Reads one piece to its end. Pieces are whole rows, and their tasks are in the order of the
     * result, so whatever must be in that order is done in the task's turn. */
    int (*take)(void *context, struct task *task, struct cursor *cells, struct error *err);
    void *context;
    bool in_one_piece;
};

/* There is at least one piece. Reports progress as the phase "scanning". */
int query_run(const struct table_query *query, const struct query_sink *sink,
              const struct resources *resources, struct error *err);
