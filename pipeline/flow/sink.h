/* Where the settled cells of a load go: into files, a preview, or a comparison.
 *
 * Tables come one after another. Each is cut into slices, which together cover all possible rows,
 * and each slice is one task of a parallel run, so calls for different workers come at once. The
 * task's turn is the sink's to use. */
#pragma once

#include "base/parallel.h"
#include "loader/manifest.h"
#include "reader/table.h"
#include "schema/target.h"

struct sink_table {
    const struct target *target;
    struct manifest_table *record; /* with the layout and splits; the sink may add files */
    int64_t timestamp;             /* of cells that bring none of their own */
    const struct slot *slots;      /* the target's, ordered by family and qualifier */
    int threads;
    size_t worker_memory;
};

/* Whole rows of one region. It may turn out to have none. */
struct slice {
    size_t region;
    struct row_range rows;
};

struct settled_cell {
    struct cell cell;
    size_t family;
    uint64_t origin;
    /* A Put that a scan would give: no marker of this load hides it, and its family keeps that many
     * versions. */
    bool live;
};

struct sink {
    /* The table stays valid until end_table. After a failure there are no more calls. */
    int (*begin_table)(struct sink *self, const struct sink_table *table, struct error *err);
    int (*begin_slice)(struct sink *self, struct task *task, const struct slice *slice,
                       struct error *err);
    /* In HBase's order. What they are given is borrowed for the call. add_row is the quick way for
     * tables of the row shapes; where it is NULL their rows come as cells too. */
    int (*add_cell)(struct sink *self, int worker, const struct settled_cell *cell,
                    struct error *err);
    int (*add_row)(struct sink *self, int worker, struct bytes row, int64_t timestamp,
                   const struct slot_value *values, struct error *err);
    int (*end_slice)(struct sink *self, struct task *task, struct error *err);
    int (*end_table)(struct sink *self, struct error *err); /* may be NULL */

    /* begin_table may set this to a table that has the cells already, among others. Index entries
     * are then made of its rows, of which the inputs may give only a part. */
    struct table_reader *whole_rows;
};
