/* The entries of a global Phoenix index. Callers make them through schema/index.h. */
#pragma once

#include "schema/index_entry.h"
#include "schema/phoenix/rows.h"

/* For one thread at a time. */
struct phoenix_indexer;

struct phoenix_indexer *phoenix_indexer_new(const struct table_layout *layout,
                                            const struct index_layout *index);
void phoenix_indexer_free(struct phoenix_indexer *indexer);

bool phoenix_indexer_reads(const struct phoenix_indexer *indexer, struct bytes family,
                           struct bytes qualifier);

/* Every row that exists has an entry, whatever is NULL in it. */
int phoenix_make_entry(struct phoenix_indexer *indexer, struct bytes key, struct row_state row,
                       struct index_entry *entry, struct error *err);

/* ERROR_REFUSED unless every index of the table can make a key for a row with these values, one for
 * each column. Entries are made after the sort, when it is too late to reject a record. */
int phoenix_check_indexable(const struct phoenix_rows *rows, struct bytes key,
                            const struct slot_value *values, struct error *err);

/* An index holds nullable dates, booleans and numbers as decimals. Given a value of the table's
 * column as a user types it, this spells it as that part of the index's key. NULL after
 * ERROR_USAGE. */
const char *phoenix_index_word(const struct table_layout *layout, const struct index_layout *index,
                               size_t part, const char *word, struct arena *arena,
                               struct error *err);

bool phoenix_referred_row(const struct table_layout *layout, const struct index_layout *index,
                          const struct cell *cell, struct buffer *row);
