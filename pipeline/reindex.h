/* Keeps an index true when a load changes rows that its table may have already. */
#pragma once

#include "base/resources.h"
#include "loader/store.h"

struct reindex_request {
    /* The table after the load, with the files that the index knows of first. */
    const struct manifest_table *table;
    size_t old_file_count;
    const struct index_layout *index;
    struct stored_table *index_table; /* gains the corrections, in a staging folder */
    int64_t timestamp;                /* of the corrections */
};

/* For each row of the other files: writes the entry of the merged row, and delete markers for what
 * the old row's entry would leave behind. */
int reindex(struct store *store, const struct reindex_request *request,
            const struct resources *resources, struct error *err);
