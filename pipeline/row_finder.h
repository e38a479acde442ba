/* Reads rows of a table as an index sees them: whether each is there, and the cells that it reads.
 */
#pragma once

#include "reader/table.h"
#include "schema/index.h"

/* All zeros but the reader, and any end of the scan's rows, is a fresh one. For one thread. */
struct row_finder {
    struct table_reader *reader;
    struct scan scan;
    struct buffer start;
    struct cursor *cursor;
    struct cell next;
    int has_next;

    struct buffer cells; /* an array, of the row found, with their bytes in `copies` */
    struct buffer copies;
};

/* Both give a state that is valid until the next call; a finder serves only one of them.
 * The first is for rows that ascend, and is quick whether they lie close together or far apart. */
int row_finder_next(struct row_finder *finder, struct bytes row, const struct index_maker *maker,
                    struct row_state *state, struct error *err);
int row_finder_get(struct row_finder *finder, struct bytes row, const struct index_maker *maker,
                   struct row_state *state, struct error *err);

void row_finder_release(struct row_finder *finder);
