/* One change to any number of tables, and its entry in a catalog. */
#pragma once

#include "loader/catalog.h"

enum change_kind {
    CHANGE_LOAD,
    CHANGE_REPLACE,
    CHANGE_CREATE,
    CHANGE_TRUNCATE,
    CHANGE_DROP,
    CHANGE_SPLIT,
    CHANGE_MERGE,
    CHANGE_COMPACT,
    CHANGE_ROLLBACK,
    CHANGE_KIND_COUNT,
};

extern const char *const change_kind_names[CHANGE_KIND_COUNT];

/* A file is the same in both states if its path is. A `filled_since` of 0 in the new state stands
 * for this change, whose number is not known until it is recorded. */
struct table_change {
    const struct stored_table *before; /* NULL for a new table */
    struct stored_table *after;        /* NULL for one that is dropped */
};

struct change {
    enum change_kind kind;
    bool automatic; /* upkeep that nobody asked for */
    const char *command;
    const struct manifest *load; /* for its identity, inputs and counts; may be NULL */
    struct table_change *tables;
    size_t table_count;
};

/* These write within the caller's transaction, and keep their failure in the database. */

/* Gives the number of the change. */
int64_t change_record(struct database *db, const struct change *change);

/* Enters that a change bears on a table. change_record does it for the tables that it is given. */
void change_record_touch(struct database *db, int64_t id, const char *name);
