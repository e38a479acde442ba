/* Makes the index entries of one table from its settled cells, and feeds them to a second sort. */
#pragma once

#include "pipeline/flow/sink.h"
#include "pipeline/flow/sorting.h"

struct indexing_options {
    const struct target *targets;
    size_t target_count;
    int64_t timestamp;
    struct sorting *sorting;
    size_t batch_size;
};

/* One worker's. */
struct indexer;

bool target_has_indexes(const struct indexing_options *options, const struct target *target);

/* `whole_rows` is the sink's, and may be NULL. */
struct indexer *indexer_new(const struct indexing_options *options, const struct target *target,
                            struct table_reader *whole_rows, int worker, struct error *err);
void indexer_free(struct indexer *indexer);

/* Takes rows, and their cells, in order. Entries have the origin of the first cell that counts. */
void indexer_add(struct indexer *indexer, const struct settled_cell *cell, bool is_read);

/* Whether entries are made from that column. `is_read` says so of its newest live cell. Of the
 * other cells of a row, a caller may leave out all after the first that is live. */
bool indexer_reads(const struct indexer *indexer, struct bytes family, struct bytes qualifier);
int indexer_end_row(struct indexer *indexer, struct error *err);

/* The origin of the row at which indexer_end_row failed. */
uint64_t indexer_origin(const struct indexer *indexer);

/* Hands over what is left. */
int indexer_flush(struct indexer *indexer, struct error *err);
