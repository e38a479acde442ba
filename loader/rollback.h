/* Putting tables back as they were before a change. A rollback is a change like any other: it ends
 * the rows of the catalog that hold now and repeats those that held then, so it can be rolled back
 * in its turn. No file is written or removed. */
#pragma once

#include "loader/history.h"
#include "loader/store.h"

struct restore_point {
    const char *table;
    int64_t before; /* the table's first change that is undone */
};

struct rollback_plan {
    /* What is undone, in order: the change asked for, the later ones to its tables, and so on to
     * any other tables of those, since a change is never kept in part. None if it is undone
     * already. */
    const struct history_entry **changes;
    size_t change_count;
    struct restore_point *points;
    size_t point_count;
};

/* Takes the turns of all the tables concerned. ERROR_USAGE if there is no such change, or it is
 * past the retention. The plan lives as long as the store. */
int rollback_prepare(struct store *store, int64_t id, struct rollback_plan *plan,
                     struct error *err);

/* Commits a plan that has changes, and gives the rollback's own number. */
int rollback_commit(struct store *store, const struct rollback_plan *plan, int64_t *id,
                    struct error *err);
