#include "loader/database.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Others hold SQLite's locks only for the moments of a query or a commit. */
#define BUSY_LIMIT_MS (10 * 60 * 1000)

static int wait_while_busy(void *context, int tries)
{
    (void)context;
    if (tries >= BUSY_LIMIT_MS || interrupt_signal())
        return 0;
    sqlite3_sleep(1);
    return 1;
}

static void describe_failure(struct database *db, int status)
{
    struct error *err = &db->failure;
    int primary = status & 0xFF;
    if (primary == SQLITE_BUSY && interrupt_check(err) < 0)
        return;
    int cause = sqlite3_system_errno(db->handle);
    if (primary == SQLITE_CORRUPT || primary == SQLITE_NOTADB)
        error_record(err, ERROR_FAILED, "%s is damaged (%s); restore the store from a backup",
                     db->path, sqlite3_errmsg(db->handle));
    else if (cause && (primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN))
        error_record(err, ERROR_FAILED, "%s: %s: %s", db->path, sqlite3_errmsg(db->handle),
                     strerror(cause));
    else
        error_record(err, ERROR_FAILED, "%s: %s", db->path, sqlite3_errmsg(db->handle));
}

static void note_status(struct database *db, int status)
{
    if (db->failed || status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return;
    db->failed = true;
    describe_failure(db, status);
}

/* SQLite would make it writable by its owner alone, whatever the umask of a group that shares it.
 */
static int create_file(const char *path, struct error *err)
{
    struct file file = {0};
    int rc = file_create(&file, path, err);
    file_close(&file);
    return rc < 0 && err->sys_errno != EEXIST ? -1 : 0;
}

static void connect_to(struct database *db, const char *path)
{
    /* Where the file cannot be written, READWRITE opens it for reading. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    /* SQLite would take a path that starts with "file:" for a URI. */
    char *plain = memory_format("%s%s", *path == '/' ? "" : "./", path);
    note_status(db, sqlite3_open_v2(plain, &db->handle, flags, NULL));
    free(plain);
    if (db->failed)
        return;
    sqlite3_extended_result_codes(db->handle, true);
    sqlite3_busy_handler(db->handle, wait_while_busy, NULL);
    database_run_script(db, "PRAGMA temp_store = MEMORY");
}

static bool is_read_only(const struct database *db)
{
    return !db->failed && sqlite3_db_readonly(db->handle, "main");
}

void database_open(struct database *db, const char *path, bool create)
{
    *db = (struct database){.path = memory_string(path)};
    if (create && create_file(path, &db->failure) < 0) {
        db->failed = true;
        return;
    }
    connect_to(db, path);
    /* A commit is the removal of the journal, and only EXTRA syncs that. Spilling the cache in the
     * middle of a transaction would shut readers out until its end. */
    if (!is_read_only(db))
        database_run_script(db, "PRAGMA synchronous = EXTRA; PRAGMA cache_spill = OFF");
}

int database_require_writable(const struct database *db, struct error *err)
{
    if (is_read_only(db))
        return error_set(err, ERROR_FAILED, "cannot open %s for writing", db->path);
    return 0;
}

static void read_from_copy(struct database *db)
{
    database_roll_back(db);
    db->failed = private_copy_make(&db->copy, db->path, &db->failure) < 0;
    if (db->failed)
        return;
    db->set_aside = db->handle;
    connect_to(db, db->copy.path);
    database_run_script(db, "BEGIN");
}

static void leave_copy(struct database *db)
{
    if (db->set_aside) {
        sqlite3_close(db->handle);
        db->handle = db->set_aside;
        db->set_aside = NULL;
    }
    private_copy_release(&db->copy);
}

void database_close(struct database *db)
{
    leave_copy(db);
    sqlite3_close(db->handle);
    free(db->path);
    *db = (struct database){0};
}

void database_roll_back(struct database *db)
{
    /* Should this fail, the journal stays, and whoever comes next plays it back. */
    if (db->handle && !sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
}

int database_check(struct database *db, struct error *err)
{
    if (!db->failed)
        return 0;
    *err = db->failure;
    db->failed = false;
    database_roll_back(db);
    return -1;
}

void database_reject(struct database *db, const char *format, ...)
{
    if (db->failed)
        return;
    char what[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    db->failed = true;
    error_record(&db->failure, ERROR_FAILED, "%s is damaged (%s); restore the store from a backup",
                 db->path, what);
}

void database_begin_read(struct database *db)
{
    database_run_script(db, "BEGIN");
    if (!is_read_only(db))
        return;
    /* The first read is what finds the journal of a writer that died in its commit. */
    int status = sqlite3_exec(db->handle, "PRAGMA schema_version", NULL, NULL, NULL);
    if (status == SQLITE_READONLY_ROLLBACK)
        read_from_copy(db);
    else
        note_status(db, status);
}

int database_end_read(struct database *db, struct error *err)
{
    database_run_script(db, "END");
    leave_copy(db);
    return database_check(db, err);
}

void database_begin_write(struct database *db)
{
    database_run_script(db, "BEGIN IMMEDIATE");
}

int database_commit(struct database *db, struct error *err)
{
    if (database_check(db, err) < 0)
        return -1;
    int status = sqlite3_exec(db->handle, "COMMIT", NULL, NULL, NULL);
    note_status(db, status);
    if (database_check(db, err) == 0)
        return 0;
    /* Only a commit that never got its lock has surely not happened. */
    if ((status & 0xFF) != SQLITE_BUSY)
        err->code = ERROR_IN_DOUBT;
    return -1;
}

void database_run_script(struct database *db, const char *statements)
{
    if (!db->failed)
        note_status(db, sqlite3_exec(db->handle, statements, NULL, NULL, NULL));
}

static int bind_value(sqlite3_stmt *statement, int place, const struct sql_value *value)
{
    /* A null pointer would be bound as NULL, not as no bytes. */
    const char *data = value->bytes.data ? (const char *)value->bytes.data : "";
    if (value->type == SQL_TEXT)
        return sqlite3_bind_text64(statement, place, data, value->bytes.len, NULL, SQLITE_UTF8);
    if (value->type == SQL_BLOB)
        return sqlite3_bind_blob64(statement, place, data, value->bytes.len, NULL);
    return sqlite3_bind_int64(statement, place, value->number);
}

struct query database_query(struct database *db, const char *sql, const struct sql_value *args)
{
    struct query query = {.db = db};
    if (!db->failed)
        note_status(db, sqlite3_prepare_v2(db->handle, sql, -1, &query.statement, NULL));
    for (int i = 0; args && args[i].type != SQL_END && !db->failed; i++)
        note_status(db, bind_value(query.statement, i + 1, &args[i]));
    return query;
}

bool query_next(struct query *query)
{
    query->column = 0;
    if (!query->db->failed) {
        int status = sqlite3_step(query->statement);
        if (status == SQLITE_ROW)
            return true;
        note_status(query->db, status);
    }
    sqlite3_finalize(query->statement);
    query->statement = NULL;
    return false;
}

int64_t query_int(struct query *query)
{
    return sqlite3_column_int64(query->statement, query->column++);
}

static struct bytes borrow_column(struct query *query)
{
    int column = query->column++;
    const void *data = sqlite3_column_blob(query->statement, column);
    return bytes_of(data, (size_t)sqlite3_column_bytes(query->statement, column));
}

struct bytes query_bytes(struct query *query, struct arena *arena)
{
    return arena_bytes(arena, borrow_column(query));
}

const char *query_text(struct query *query, struct arena *arena)
{
    return (const char *)query_bytes(query, arena).data;
}

struct digest query_digest(struct query *query)
{
    struct digest digest = {0};
    struct bytes stored = borrow_column(query);
    if (stored.len == sizeof digest.bytes)
        store_bytes(digest.bytes, stored);
    else
        database_reject(query->db, "a digest has %zu bytes", stored.len);
    return digest;
}

void database_run(struct database *db, const char *sql, const struct sql_value *args)
{
    for (struct query query = database_query(db, sql, args); query_next(&query);)
        continue;
}

int64_t database_number(struct database *db, const char *sql, const struct sql_value *args)
{
    struct query query = database_query(db, sql, args);
    int64_t number = query_next(&query) ? query_int(&query) : 0;
    sqlite3_finalize(query.statement);
    return number;
}
