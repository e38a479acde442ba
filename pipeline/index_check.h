/* Tells whether an index's entry is still true of its row. Loads keep entries true, but a value can
 * also expire, and that leaves its entry behind. For one thread at a time. */
#pragma once

#include "reader/table.h"

struct index_check;

/* The layouts and the reader, which is of the indexed table, must outlive it. */
struct index_check *index_check_new(const struct table_layout *layout,
                                    const struct index_layout *index, struct table_reader *rows,
                                    struct error *err);
void index_check_free(struct index_check *check);

/* Gives 1 if `row` has an entry with that key now, and 0 if not. */
int index_check_entry(struct index_check *check, struct bytes entry_row, struct bytes row,
                      struct error *err);
