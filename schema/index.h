/* Indexes. Their entries are derived from nothing but a row's key and stored cells, so that any
 * job, or a row read back from a table, gives the same ones.
 *
 * An entry's value is the key of its row, in the column d:row. Two rows never share an entry: a
 * list gets the fields of the row's key that it lacks, and under a template that lacks some, the
 * row's key is the qualifier as well. A row that has no value for a field has no entry. */
#pragma once

#include "schema/target.h"

/* An index as a job states it. */
struct index_request {
    struct table_name name;
    /* With its parts or template and any salt, but no types, and not bound. Its fields are those of
     * the table's key, those that columns hold, columns as "family:qualifier", or "$key". */
    struct key_layout key;
    const char *const *covered; /* columns to copy into each entry, named likewise */
    size_t covered_count;
};

/* The layout must have its key and the columns that the index names. Mistakes are ERROR_USAGE. */
int layout_add_index(struct table_layout *layout, const struct index_request *request,
                     struct arena *arena, struct error *err);

/* By the full name of its table; NULL if there is none. */
const struct index_layout *layout_find_index(const struct table_layout *layout, const char *name);

/* Whether both make the same entries of the same rows. */
bool index_same_entries(const struct index_layout *a, const struct index_layout *b);

/* For people: its key, and any covered columns. */
const char *index_describe(const struct index_layout *index, struct arena *arena);

/* The fields that indexes take from a template key, as a bit for each. Unless this is 0, each
 * record must pass key_check_reads_back with it. */
uint64_t index_key_fields(const struct table_layout *layout);

/* The target for an index of `indexed`. A salted one has fixed splits. If the index's table exists,
 * the caller gives its layout, for the settings, and then sets its splits; otherwise NULL. */
struct target index_target(const struct target *indexed, const struct index_layout *index,
                           const struct table_layout *existing, struct arena *arena);

/* For lookups: the key of the row that a cell of the index's table refers to, appended to `row`.
 * False if this cell is not the one of its entry that does so. */
bool index_referred_row(const struct table_layout *layout, const struct index_layout *index,
                        const struct cell *cell, struct buffer *row);

/* For one thread at a time. */
struct index_maker;

/* Makes entries for targets[table], an index table, from rows of the target that it indexes.
 * `timestamp` is that of the load. */
struct index_maker *index_maker_new(const struct target *targets, size_t table, int64_t timestamp,
                                    struct error *err);
void index_maker_free(struct index_maker *maker);

/* Whether entries depend on that column. A caller may leave out the cells of other columns. */
bool index_maker_reads(const struct index_maker *maker, struct bytes family,
                       struct bytes qualifier);

/* Adds the row's entry, if it has one, to the batch. `cells` are the newest live cell of each
 * column, in order; a row with no live cell must not be given. Fails with ERROR_REFUSED if the row
 * cannot be indexed. */
int index_maker_add(struct index_maker *maker, struct bytes row, const struct cell *cells,
                    size_t count, uint64_t origin, struct batch *batch, struct error *err);

/* A row's cells, as for index_maker_add. */
struct row_state {
    bool exists;
    const struct cell *cells;
    size_t count;
};

/* For a row that the table may have already: adds the entry that it has `after`, and delete markers
 * for whatever of its entry `before` that one does not overwrite. */
int index_maker_change(struct index_maker *maker, struct bytes row, struct row_state before,
                       struct row_state after, uint64_t origin, struct batch *batch,
                       struct error *err);
