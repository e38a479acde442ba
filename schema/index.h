/* Index entries. They are derived from nothing but a row's key and stored cells, so that any job,
 * or a row read back from a table, gives the same ones. */
#pragma once

#include "schema/target.h"

/* For one thread at a time. */
struct index_maker;

/* Makes entries for targets[table], an index table, from rows of the target that it indexes. */
struct index_maker *index_maker_new(const struct target *targets, size_t table, struct error *err);
void index_maker_free(struct index_maker *maker);

/* Whether entries depend on that column. A caller may leave out the cells of other columns. */
bool index_maker_reads(const struct index_maker *maker, struct bytes family,
                       struct bytes qualifier);

/* Adds the row's entry, if it has one, to the batch. `cells` are the newest live cell of each
 * column, in order; a row with no live cell must not be given. Fails with ERROR_REFUSED if the row
 * cannot be indexed. */
int index_maker_add(struct index_maker *maker, struct bytes row, const struct cell *cells,
                    size_t count, uint64_t origin, struct batch *batch, struct error *err);
