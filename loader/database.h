/* SQLite, as the catalog uses it. A database keeps its first failure, after which statements do
 * nothing and queries give no rows. So a caller runs all that it needs, and checks once. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "loader/private_copy.h"

/* All zeros is a closed database, which database_close accepts. */
struct database {
    struct sqlite3 *handle;
    char *path;
    bool failed;
    struct error failure;

    /* During a read from a private copy, `handle` is the copy's, and the original's waits here. */
    struct sqlite3 *set_aside;
    struct private_copy copy;
};

void database_open(struct database *db, const char *path, bool create);
/* A file that could not be opened for writing, whatever the cause, is open for reading only. */
int database_require_writable(const struct database *db, struct error *err);
/* Rolls back a transaction that is open. */
void database_close(struct database *db);

/* Hands the failure over, if there is one. It rolls back any transaction then, and the database can
 * be used again. */
int database_check(struct database *db, struct error *err);
/* Records a failure, for content that makes no sense. */
void database_reject(struct database *db, const char *format, ...) PRINTF_LIKE(2);

/* A user who may not write can read after a writer's death only between these two. */
void database_begin_read(struct database *db);
int database_end_read(struct database *db, struct error *err);
void database_begin_write(struct database *db);
/* The error is ERROR_IN_DOUBT if the transaction may have been committed all the same. */
int database_commit(struct database *db, struct error *err);
void database_roll_back(struct database *db);

/* Parameters, as in database_run(db, "... ?1 ... ?2", SQL_ARGS(sql_text(name), sql_int(id))).
 * NULL stands for none. Their bytes are borrowed until the statement has ended. */
struct sql_value {
    enum {
        SQL_END,
        SQL_INT,
        SQL_TEXT,
        SQL_BLOB,
    } type;
    int64_t number;
    struct bytes bytes;
};

#define SQL_ARGS(...) ((const struct sql_value[]){__VA_ARGS__, {0}})

static inline struct sql_value sql_int(int64_t number)
{
    return (struct sql_value){.type = SQL_INT, .number = number};
}

static inline struct sql_value sql_text(const char *text)
{
    return (struct sql_value){.type = SQL_TEXT, .bytes = bytes_of_string(text)};
}

static inline struct sql_value sql_blob(struct bytes bytes)
{
    return (struct sql_value){.type = SQL_BLOB, .bytes = bytes};
}

static inline struct sql_value sql_digest(const struct digest *digest)
{
    return sql_blob(bytes_of(digest->bytes, sizeof digest->bytes));
}

void database_run_script(struct database *db, const char *statements);
void database_run(struct database *db, const char *sql, const struct sql_value *args);
/* The first column of the first row; 0 if there is none. */
int64_t database_number(struct database *db, const char *sql, const struct sql_value *args);

/* A query ends by itself when query_next gives false, and must be run to there.
 * Each query_ call after that function takes the next column of the row. */
struct query {
    struct database *db;
    struct sqlite3_stmt *statement;
    int column;
};

struct query database_query(struct database *db, const char *sql, const struct sql_value *args);
bool query_next(struct query *query);
int64_t query_int(struct query *query);
struct bytes query_bytes(struct query *query, struct arena *arena);
const char *query_text(struct query *query, struct arena *arena);
struct digest query_digest(struct query *query);
