/* Cursors over a live table. Each is for one thread, and any number can be open at once. */
#pragma once

#include "loader/cluster/bridge.h"
#include "reader/cursor.h"
#include "reader/scan.h"

struct live_table {
    struct bridge *bridge;
    const char *name;
    int64_t since; /* for live_rows_of and live_has_cells: older cells do not count */
};

/* Every live version in the range, which must outlive the cursor. */
struct cursor *live_scan(const struct live_table *table, struct row_range rows);

/* All that the table stores, with delete markers, of the rows that `cells` has. Takes that cursor
 * over. `table` is a struct live_table, so that this fits a rewrite. */
struct cursor *live_rows_of(const void *table, struct cursor *cells);

/* Gives 1 if the table stores any cell or marker at all. */
int live_has_cells(const struct live_table *table, struct error *err);
