#include "loader/catalog.h"

#include "base/text.h"
#include "loader/placement.h"

#include <inttypes.h>

#define QUOTE(number) #number
#define SPELL(macro) QUOTE(macro)

#define CATALOG_FORMAT 1
#define APPLICATION_ID 0x48424C4B /* "HBLK" */

/* docs/store.md describes these tables. `name` is always a table's full name. */
static const char schema[] =
    "CREATE TABLE settings (retention INT, region_size INT, compact_after INT, horizon INT);"
    "INSERT INTO settings VALUES (7 * 24 * 3600, 10 << 30, 6, 0);"

    "CREATE TABLE changes (id INTEGER PRIMARY KEY, time INT, kind TEXT, automatic INT,"
    " command TEXT, job BLOB, identity BLOB, timestamp INT, read INT, loaded INT, rejected INT,"
    " skipped INT, cells INT, duplicates INT, surplus_versions INT);"
    "CREATE INDEX changes_by_time ON changes (time);"
    "CREATE TABLE touches (change INT, name TEXT, PRIMARY KEY (change, name)) WITHOUT ROWID;"
    "CREATE TABLE inputs (change INT, place INT, path TEXT, size INT, digest BLOB,"
    " PRIMARY KEY (change, place)) WITHOUT ROWID;"

    "CREATE TABLE tables (name TEXT, since INT, until INT, layout TEXT, last_timestamp INT,"
    " filled_since INT, last_load BLOB, has_one_load INT);"
    "CREATE INDEX tables_by_name ON tables (name, until);"
    "CREATE TABLE regions (name TEXT, since INT, until INT, start_row BLOB);"
    "CREATE INDEX regions_by_name ON regions (name, until);"
    "CREATE TABLE effects (name TEXT, since INT, until INT, change INT);"
    "CREATE INDEX effects_by_change ON effects (change, until);"
    "CREATE TABLE files (name TEXT, since INT, until INT, path TEXT, family TEXT, sequence INT,"
    " size INT, digest BLOB, cells INT, rows INT, first_row BLOB, last_row BLOB);"
    "CREATE INDEX files_by_end ON files (until, name);"
    "CREATE INDEX files_by_path ON files (path);"

    "PRAGMA application_id = " SPELL(APPLICATION_ID) ";"
                                                     "PRAGMA user_version = " SPELL(CATALOG_FORMAT);

int catalog_open(struct database *db, const char *path, bool create, bool *is_blank,
                 struct error *err)
{
    database_open(db, path, create);
    database_begin_read(db);
    *is_blank = database_number(db, "PRAGMA schema_version", NULL) == 0;
    int64_t application = database_number(db, "PRAGMA application_id", NULL);
    int64_t format = database_number(db, "PRAGMA user_version", NULL);
    if (database_end_read(db, err) < 0)
        return -1;
    if (*is_blank)
        return 0;
    if (application != APPLICATION_ID)
        return error_set(err, ERROR_FAILED, "%s is not a catalog of hbulk's", path);
    if (format != CATALOG_FORMAT)
        return error_set(err, ERROR_FAILED,
                         "%s has format %" PRId64 ", and this hbulk reads format %d; "
                         "use a newer hbulk",
                         path, format, CATALOG_FORMAT);
    return 0;
}

int catalog_format(struct database *db, struct error *err)
{
    database_begin_write(db);
    /* Another process may have got here first. */
    if (database_number(db, "PRAGMA schema_version", NULL) == 0)
        database_run_script(db, schema);
    if (database_commit(db, err) == 0)
        return 0;
    /* Blank or formatted, it has no tables, so nothing is in doubt. */
    if (err->code == ERROR_IN_DOUBT)
        err->code = ERROR_FAILED;
    return -1;
}

int64_t catalog_last_change(struct database *db)
{
    return database_number(db, "SELECT max(id) FROM changes", NULL);
}

void catalog_table_names(struct database *db, int64_t moment, struct arena *arena,
                         const char ***names, size_t *count)
{
    *names = NULL;
    *count = 0;
    struct query query =
        database_query(db, "SELECT name FROM tables WHERE until > ?1 AND since <= ?1 ORDER BY name",
                       SQL_ARGS(sql_int(moment)));
    while (query_next(&query))
        *ARENA_PUSH(arena, *names, *count) = query_text(&query, arena);
}

#define OF_TABLE_AT_MOMENT " WHERE name = ?1 AND until > ?2 AND since <= ?2"

static const struct table_layout *parse_layout(struct database *db, const char *json,
                                               struct arena *arena)
{
    struct json_reader r;
    struct error cause;
    if (json_reader_open(&r, json, arena, &cause) == 0) {
        const struct table_layout *layout = layout_read_json(&r, r.root);
        if (json_reader_close(&r, &cause) == 0)
            return layout;
    }
    database_reject(db, "a table's layout: %s", cause.text);
    return NULL;
}

static struct stored_table *read_state(struct database *db, const struct sql_value *which,
                                       struct arena *arena)
{
    struct stored_table *table = NULL;
    struct query query = database_query(db,
                                        "SELECT layout, last_timestamp, filled_since, last_load,"
                                        " has_one_load FROM tables" OF_TABLE_AT_MOMENT,
                                        which);
    while (query_next(&query)) {
        table = ARENA_NEW(arena, struct stored_table);
        table->content.layout = parse_layout(db, query_text(&query, arena), arena);
        table->last_timestamp = query_int(&query);
        table->filled_since = query_int(&query);
        table->last_load = query_digest(&query);
        table->has_one_load = query_int(&query);
    }
    return table;
}

static void read_splits(struct database *db, const struct sql_value *which, struct arena *arena,
                        struct splits *splits)
{
    struct query query = database_query(
        db, "SELECT start_row FROM regions" OF_TABLE_AT_MOMENT " ORDER BY start_row", which);
    while (query_next(&query))
        *ARENA_PUSH(arena, splits->keys, splits->count) = query_bytes(&query, arena);
}

const char *catalog_query_path(struct query *query, struct arena *arena)
{
    const char *path = query_text(query, arena);
    if (!path_stays_inside(path))
        database_reject(query->db, "the path %s leads out of the store", path);
    return path;
}

static void read_files(struct database *db, const struct sql_value *which, struct arena *arena,
                       struct manifest_table *content)
{
    struct query query = database_query(db,
                                        "SELECT path, family, sequence, size, digest, cells, rows,"
                                        " first_row, last_row FROM files" OF_TABLE_AT_MOMENT,
                                        which);
    while (query_next(&query)) {
        struct file_record *file = ARENA_PUSH(arena, content->files, content->file_count);
        file->path = catalog_query_path(&query, arena);
        file->family = query_text(&query, arena);
        file->sequence = query_int(&query);
        file->size = (uint64_t)query_int(&query);
        file->digest = query_digest(&query);
        file->cells = (uint64_t)query_int(&query);
        file->rows = (uint64_t)query_int(&query);
        file->first_row = query_bytes(&query, arena);
        file->last_row = query_bytes(&query, arena);
    }
}

struct stored_table *catalog_table(struct database *db, int64_t moment, const char *name,
                                   struct arena *arena)
{
    const struct sql_value *which = SQL_ARGS(sql_text(name), sql_int(moment));
    struct stored_table *table = read_state(db, which, arena);
    if (!table)
        return NULL;
    read_splits(db, which, arena, &table->content.splits);
    read_files(db, which, arena, &table->content);
    stored_table_arrange(table);
    return db->failed ? NULL : table;
}

const struct table_layout *catalog_layout(struct database *db, const char *name,
                                          struct arena *arena)
{
    const struct stored_table *table =
        read_state(db, SQL_ARGS(sql_text(name), sql_int(CATALOG_NOW)), arena);
    return table ? table->content.layout : NULL;
}

void catalog_explain_absence(struct database *db, int64_t moment, const char *name,
                             struct error *err)
{
    struct arena arena = {0};
    const char **names;
    size_t count;
    database_begin_read(db);
    catalog_table_names(db, moment, &arena, &names, &count);
    if (database_end_read(db, err) == 0) {
        struct phrase near = text_suggest(name, names, count);
        error_record(err, ERROR_USAGE, "the store has no table %s%s",
                     text_quote(bytes_of_string(name)).text,
                     *near.text ? near.text : "; `hbulk table list` shows those that it has");
    }
    arena_release(&arena);
}

struct catalog_settings catalog_settings(struct database *db)
{
    struct catalog_settings settings = {0};
    struct query query =
        database_query(db, "SELECT retention, region_size, compact_after FROM settings", NULL);
    while (query_next(&query)) {
        settings.retention = query_int(&query);
        settings.region_size = query_int(&query);
        settings.compact_after = query_int(&query);
    }
    if (settings.region_size <= 0 || settings.retention < 0)
        database_reject(db, "its settings make no sense");
    return settings;
}

void catalog_put_settings(struct database *db, const struct catalog_settings *settings)
{
    database_run(db, "UPDATE settings SET retention = ?1, region_size = ?2, compact_after = ?3",
                 SQL_ARGS(sql_int(settings->retention), sql_int(settings->region_size),
                          sql_int(settings->compact_after)));
}
