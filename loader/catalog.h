/* The catalog: a target's tables, regions and files, and the numbered changes that made them so.
 *
 * A change overwrites nothing. Each row says for which changes it holds: from `since`, up to but
 * not including `until`. So the state after any recent change can be read, which is all that
 * snapshots and rollback need. The catalog knows nothing of locks, and never touches a data file.
 *
 * Calls that take no error keep their failure in the database. */
#pragma once

#include "loader/database.h"
#include "loader/stored_table.h"

#define CATALOG_NAME "catalog.db"

/* The `until` of rows that still hold, and a moment at which only they do. */
#define CATALOG_OPEN_END INT64_MAX
#define CATALOG_NOW (INT64_MAX - 1)

/* `is_blank` tells of a file that catalog_format has yet to fill. Close the database either way. */
int catalog_open(struct database *db, const char *path, bool create, bool *is_blank,
                 struct error *err);
int catalog_format(struct database *db, struct error *err);

/* The number of the latest change; 0 before the first. */
int64_t catalog_last_change(struct database *db);

/* These read the state after the change `moment`. */
void catalog_table_names(struct database *db, int64_t moment, struct arena *arena,
                         const char ***names, size_t *count);
/* Gives NULL if there is no table of that full name. */
struct stored_table *catalog_table(struct database *db, int64_t moment, const char *name,
                                   struct arena *arena);
/* The error for a table that is not there: ERROR_USAGE, with a near miss. */
void catalog_explain_absence(struct database *db, int64_t moment, const char *name,
                             struct error *err);

/* Just the layout that a table has now; NULL if there is no such table. */
const struct table_layout *catalog_layout(struct database *db, const char *name,
                                          struct arena *arena);

/* As query_text, for a file's path; one that leads out of the store is a failure. */
const char *catalog_query_path(struct query *query, struct arena *arena);

struct catalog_settings {
    int64_t retention;     /* for how many seconds a change can be rolled back */
    int64_t region_size;   /* a region of more bytes is split */
    int64_t compact_after; /* this many files of like size are merged; 0 for never */
};

struct catalog_settings catalog_settings(struct database *db);
void catalog_put_settings(struct database *db, const struct catalog_settings *settings);
