#include "loader/retention.h"

#include "base/clock.h"
#include "loader/data_files.h"
#include "loader/pin.h"

int64_t retention_horizon(struct database *catalog)
{
    return database_number(
        catalog,
        "SELECT max(horizon, ifnull((SELECT id FROM changes"
        " WHERE time <= ? - 1000 * retention ORDER BY time DESC, id DESC LIMIT 1), 0))"
        " FROM settings",
        SQL_ARGS(sql_int(clock_millis())));
}

static int move_horizon(struct database *catalog, int64_t horizon, struct error *err)
{
    database_begin_write(catalog);
    database_run(catalog, "UPDATE settings SET horizon = ?1 WHERE horizon < ?1",
                 SQL_ARGS(sql_int(horizon)));
    return database_commit(catalog, err);
}

static int remove_files(const char *store_dir, struct database *catalog, int64_t limit,
                        struct error *err)
{
    /* A rollback gives a file a second row. */
    struct query query =
        database_query(catalog,
                       "SELECT path FROM files AS old WHERE until <= ?1 AND NOT EXISTS"
                       " (SELECT 1 FROM files WHERE path = old.path AND +until > ?1)",
                       SQL_ARGS(sql_int(limit)));
    struct arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    while (query_next(&query))
        *ARENA_PUSH(&arena, paths, count) = catalog_query_path(&query, &arena);
    int rc = database_check(catalog, err);
    for (size_t i = 0; i < count && rc == 0; i++)
        rc = data_file_remove(store_dir, paths[i], err);
    arena_release(&arena);
    return rc;
}

static int forget_rows(struct database *catalog, int64_t limit, struct error *err)
{
    const struct sql_value *args = SQL_ARGS(sql_int(limit));
    database_begin_write(catalog);
    database_run(catalog, "DELETE FROM files WHERE until <= ?", args);
    database_run(catalog, "DELETE FROM tables WHERE until <= ?", args);
    database_run(catalog, "DELETE FROM regions WHERE until <= ?", args);
    database_run(catalog, "DELETE FROM effects WHERE until <= ?", args);
    return database_commit(catalog, err);
}

int retention_free(const char *store_dir, struct database *catalog, struct error *err)
{
    int64_t limit = retention_horizon(catalog);
    if (database_check(catalog, err) < 0 || pins_find_oldest(store_dir, &limit, err) < 0)
        return -1;
    bool has_expired_files =
        database_number(catalog, "SELECT 1 FROM files WHERE until <= ?", SQL_ARGS(sql_int(limit)));
    if (!has_expired_files)
        return database_check(catalog, err);
    if (move_horizon(catalog, limit, err) < 0 || remove_files(store_dir, catalog, limit, err) < 0)
        return -1;
    return forget_rows(catalog, limit, err);
}
