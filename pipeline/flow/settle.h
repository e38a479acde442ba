/* The one step after the sort: settles duplicates, and gives the cells that remain to a sink. */
#pragma once

#include "base/text.h"
#include "mapper/plan.h"
#include "pipeline/flow/budget.h"
#include "pipeline/flow/indexing.h"

/* Says where an entry came from, for messages. */
struct origins {
    struct phrase (*describe)(const void *context, uint64_t origin);
    const void *context;
};

struct settle_options {
    struct sorting *sorting; /* finished */
    struct writing_budget budget;
    int64_t timestamp; /* of PACKED_ROWS */
    enum duplicate_rule rule;
    struct origins origins;
    const struct indexing_options *indexing; /* NULL to make no index entries */
    struct sink *sink;
    struct manifest *manifest;
};

/* Settles the target whose number in the entries' keys is `table`, on all workers. Adds the table
 * and its counts to the manifest, whose list of tables must have grown by ARENA_PUSH. A conflict
 * that the rule does not settle is ERROR_REFUSED; the one reported is the first in key order. */
int settle_table(const struct settle_options *options, const struct target *target, size_t table,
                 struct error *err);
