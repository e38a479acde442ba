/* Reads rows of SYSTEM.CATALOG. A table has a row of its own, one for each column, and links. The
 * catalog's columns vary by release, so any may be absent. */
#include "base/memory.h"
#include "formats/binary_text.h"
#include "schema/phoenix/definition.h"
#include "schema/phoenix/tokens.h"

#include <stdlib.h>

#define ARRAY_TYPE_BASE 3000

enum {
    SORT_DESCENDING = 1,
    LINK_TO_INDEX = 1,
    INDEX_LOCAL = 2,
    INDEX_UNCOVERED = 3,
};

struct catalog {
    yajl_val *rows;
    size_t count;
    struct arena *arena;
    struct error *err;
};

/* NULL for null. */
static const char *text_of(yajl_val row, const char *column)
{
    yajl_val value = json_find(row, column);
    if (YAJL_IS_STRING(value))
        return *value->u.string ? value->u.string : NULL;
    return YAJL_IS_NUMBER(value) ? value->u.number.r : YAJL_IS_TRUE(value) ? "true" : NULL;
}

static const char *copy_of(const struct catalog *c, yajl_val row, const char *column)
{
    return text_of(row, column) ? arena_string(c->arena, text_of(row, column)) : NULL;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

static bool is(yajl_val row, const char *column, const char *text)
{
    return same_text(text_of(row, column), text);
}

static int32_t number_of(yajl_val row, const char *column)
{
    long number = text_of(row, column) ? strtol(text_of(row, column), NULL, 10) : 0;
    return number >= INT32_MIN && number <= INT32_MAX ? (int32_t)number : 0;
}

static bool is_header(yajl_val row)
{
    return is(row, "COLUMN_NAME", NULL) && is(row, "COLUMN_FAMILY", NULL) &&
           text_of(row, "TABLE_NAME");
}

static bool is_about(yajl_val row, yajl_val header, const char *name)
{
    return is(row, "TABLE_NAME", name) && is(row, "TABLE_SCHEM", text_of(header, "TABLE_SCHEM")) &&
           is(row, "TENANT_ID", text_of(header, "TENANT_ID"));
}

static bool find_type(int32_t code, struct sql_type *type)
{
    /* Those of java.sql.Types, and Phoenix's own for the unsigned ones. */
    static const int32_t codes[SQL_KIND_COUNT][2] = {
        [SQL_VARCHAR] = {12},     [SQL_CHAR] = {1},       [SQL_VARBINARY] = {-3},
        [SQL_BINARY] = {-2},      [SQL_BOOLEAN] = {16},   [SQL_TINYINT] = {-6, 11},
        [SQL_SMALLINT] = {5, 13}, [SQL_INTEGER] = {4, 9}, [SQL_BIGINT] = {-5, 10},
        [SQL_FLOAT] = {6, 14},    [SQL_DOUBLE] = {8, 15}, [SQL_DECIMAL] = {3},
        [SQL_DATE] = {91, 19},    [SQL_TIME] = {92, 18},  [SQL_TIMESTAMP] = {93, 20},
    };
    bool is_array = code > ARRAY_TYPE_BASE - 100 && code < ARRAY_TYPE_BASE + 100;
    code -= is_array ? ARRAY_TYPE_BASE : 0;
    for (enum sql_kind kind = 0; code && kind < SQL_KIND_COUNT; kind++) {
        *type = sql_type_of(kind);
        type->is_array = is_array;
        type->is_unsigned = code == codes[kind][1];
        if (code == codes[kind][0] || type->is_unsigned)
            return true;
    }
    return false;
}

static int read_type(const struct catalog *c, yajl_val row, struct column_def *column)
{
    struct sql_column *sql = &column->sql;
    if (!find_type(number_of(row, "DATA_TYPE"), &sql->type))
        return error_set(c->err, ERROR_USAGE,
                         "column %s has type number %d, which hbulk does not write", column->name,
                         number_of(row, "DATA_TYPE"));
    sql_type_declare(&sql->type, number_of(row, "COLUMN_SIZE"), number_of(row, "DECIMAL_DIGITS"));
    sql->nullable = number_of(row, "NULLABLE") != 0;
    struct tokens expression;
    if (!text_of(row, "COLUMN_DEF"))
        return 0;
    if (tokens_of(text_of(row, "COLUMN_DEF"), c->arena, &expression, c->err) < 0)
        return error_wrap(c->err, "the default of %s", column->name);
    sql_set_default(sql, expression, c->arena);
    return 0;
}

/* An index calls its columns FAMILY:NAME, or :NAME for those of its table's key. */
static void read_source(const struct catalog *c, struct column_def *column)
{
    char *name = arena_string(c->arena, column->name);
    char *colon = strchr(name, ':');
    if (!colon)
        return;
    *colon = 0;
    column->family = *name ? name : NULL;
    column->name = colon + 1;
}

static int read_column(const struct catalog *c, yajl_val row, bool of_index,
                       struct column_def *column)
{
    int32_t key_place = number_of(row, "KEY_SEQ");
    *column = (struct column_def){
        .family = copy_of(c, row, "COLUMN_FAMILY"),
        .name = copy_of(c, row, "COLUMN_NAME"),
        .key_place = key_place > 0 ? (size_t)key_place : 0,
        .descending = number_of(row, "SORT_ORDER") == SORT_DESCENDING,
        .is_row_timestamp = is(row, "IS_ROW_TIMESTAMP", "true"),
    };
    const char *hex = text_of(row, "COLUMN_QUALIFIER");
    struct buffer raw = {0};
    bool is_hex = !hex || binary_decode(&raw, BINARY_HEX, bytes_of_string(hex));
    column->qualifier = arena_bytes(c->arena, buffer_bytes(&raw));
    buffer_release(&raw);
    if (!is_hex)
        return error_set(c->err, ERROR_USAGE, "the COLUMN_QUALIFIER of %s is not hex digits",
                         column->name);
    if (!of_index)
        return read_type(c, row, column);
    read_source(c, column);
    return 0;
}

static int compare_positions(const void *a, const void *b)
{
    int32_t x = number_of(*(const yajl_val *)a, "ORDINAL_POSITION");
    int32_t y = number_of(*(const yajl_val *)b, "ORDINAL_POSITION");
    return (x > y) - (x < y);
}

static int read_columns(const struct catalog *c, yajl_val header, struct table_def *table)
{
    for (size_t i = 0; i < c->count; i++) {
        yajl_val row = c->rows[i];
        if (!is_about(row, header, table->name) || !text_of(row, "COLUMN_NAME"))
            continue;
        struct column_def *column = ARENA_PUSH(c->arena, table->columns, table->column_count);
        if (read_column(c, row, is(header, "TABLE_TYPE", "i"), column) < 0)
            return -1;
        if (table->qualifier_size && !column->key_place &&
            column->qualifier.len != (size_t)table->qualifier_size)
            return error_set(c->err, ERROR_USAGE,
                             "column %s lacks its COLUMN_QUALIFIER; " CATALOG_ADVICE, column->name);
    }
    int32_t count = number_of(header, "COLUMN_COUNT") - (table->salt > 0);
    if (table->column_count && (int64_t)table->column_count >= count)
        return 0;
    return error_set(c->err, ERROR_USAGE,
                     "it has only %zu of the %d columns of %s; " CATALOG_ADVICE,
                     table->column_count, count, table->name);
}

static int read_definition(const struct catalog *c, yajl_val header, struct table_def *table)
{
    *table = (struct table_def){
        .schema = copy_of(c, header, "TABLE_SCHEM"),
        .name = copy_of(c, header, "TABLE_NAME"),
        .physical_name = copy_of(c, header, "PHYSICAL_TABLE_NAME"),
        .is_mapped = is(header, "IS_NAMESPACE_MAPPED", "true"),
        .default_family = copy_of(c, header, "DEFAULT_COLUMN_FAMILY"),
        .salt = number_of(header, "SALT_BUCKETS"),
        .qualifier_size = number_of(header, "ENCODING_SCHEME"),
        .scheme = number_of(header, "IMMUTABLE_STORAGE_SCHEME") == SCHEME_SINGLE_CELL
                      ? SCHEME_SINGLE_CELL
                      : SCHEME_CELL_PER_COLUMN,
        .immutable = is(header, "IMMUTABLE_ROWS", "true"),
        .store_nulls = is(header, "STORE_NULLS", "true"),
        .multi_tenant = is(header, "MULTI_TENANT", "true"),
        .uncovered = number_of(header, "INDEX_TYPE") == INDEX_UNCOVERED,
        .is_as_stored = true,
    };
    if (!yajl_tree_get(header, (const char *[]){"SALT_BUCKETS", NULL}, yajl_t_any) ||
        table->qualifier_size < 0 || table->qualifier_size > 4 || table->salt < 0)
        return error_set(c->err, ERROR_USAGE, "the row of %s is not a whole one; " CATALOG_ADVICE,
                         table->name);
    if (is(header, "TABLE_TYPE", "v"))
        return error_set(c->err, ERROR_USAGE, VIEW_MESSAGE, table->name);
    if (number_of(header, "TRANSACTION_PROVIDER") || is(header, "TRANSACTIONAL", "true"))
        return error_set(c->err, ERROR_USAGE, TRANSACTIONAL_MESSAGE, table->name);
    if (number_of(header, "INDEX_TYPE") == INDEX_LOCAL)
        return error_set(c->err, ERROR_USAGE, LOCAL_MESSAGE, table->name);
    if (text_of(header, "INDEX_WHERE"))
        return error_set(c->err, ERROR_USAGE, PARTIAL_MESSAGE, table->name);
    return read_columns(c, header, table);
}

/* The table's own links tell of every index, whatever else was exported. */
static int read_indexes(const struct catalog *c, yajl_val header, struct table_def *table)
{
    for (size_t i = 0; i < c->count; i++) {
        const char *name = text_of(c->rows[i], "COLUMN_FAMILY");
        if (!is_about(c->rows[i], header, table->name) ||
            number_of(c->rows[i], "LINK_TYPE") != LINK_TO_INDEX)
            continue;
        size_t at = 0;
        while (at < c->count && !(is_header(c->rows[at]) && is_about(c->rows[at], header, name)))
            at++;
        if (at == c->count)
            return error_set(c->err, ERROR_USAGE,
                             "it lacks the rows of the index %s; " CATALOG_ADVICE,
                             name ? name : "");
        if (read_definition(c, c->rows[at],
                            ARENA_PUSH(c->arena, table->indexes, table->index_count)) < 0)
            return -1;
    }
    return 0;
}

/* Indexes that the export shows but the table's links do not: those of its views, which all link to
 * one table in HBase, and its own if the links were filtered out. */
static int check_no_other_index(const struct catalog *c, const struct table_def *table)
{
    struct table_name name;
    if (name_of_definition(table, c->arena, &name, c->err) < 0)
        return -1;
    const char *shared = phoenix_view_index_table(&name, c->arena);
    size_t own = 0;
    for (size_t i = 0; i < c->count; i++) {
        yajl_val row = c->rows[i];
        if (is(row, "COLUMN_FAMILY", shared) && text_of(row, "TABLE_NAME"))
            return error_set(c->err, ERROR_USAGE, VIEW_INDEX_MESSAGE, text_of(row, "TABLE_NAME"));
        own += is_header(row) && is(row, "TABLE_TYPE", "i") && is(row, "TENANT_ID", NULL) &&
               is(row, "TABLE_SCHEM", table->schema) && is(row, "DATA_TABLE_NAME", table->name);
    }
    if (own > table->index_count)
        return error_set(c->err, ERROR_USAGE,
                         "it lacks the rows that link %s to its indexes; " CATALOG_ADVICE,
                         table->name);
    return 0;
}

static int read_chosen(const struct catalog *c, const char *wanted, struct table_def *table)
{
    const char **names = ARENA_ARRAY(c->arena, const char *, c->count);
    yajl_val *headers = ARENA_ARRAY(c->arena, yajl_val, c->count);
    size_t count = 0;
    for (size_t i = 0; i < c->count; i++) {
        yajl_val row = c->rows[i];
        if (!is_header(row) || is(row, "TABLE_TYPE", "i") || is(row, "TABLE_TYPE", "s"))
            continue;
        headers[count] = row;
        names[count++] =
            sql_full_name(text_of(row, "TABLE_SCHEM"), text_of(row, "TABLE_NAME"), c->arena);
    }
    size_t chosen;
    if (choose_table(names, count, wanted, c->arena, &chosen, c->err) < 0 ||
        read_definition(c, headers[chosen], table) < 0 ||
        read_indexes(c, headers[chosen], table) < 0)
        return -1;
    return check_no_other_index(c, table);
}

int catalog_read(const struct phoenix_request *request, const char *text, struct arena *arena,
                 struct table_def *table, struct error *err)
{
    const char *last = strrchr(text, '}');
    struct bytes json = arena_bytes(arena, bytes_of(text, last ? (size_t)(last + 1 - text) : 1));
    struct json_reader r;
    if (json_reader_open(&r, (const char *)json.data, arena, err) < 0)
        return -1;
    struct catalog c = {.arena = arena, .err = err};
    c.rows = json_get_array(&r, r.root, "resultset", &c.count);
    if (c.count)
        qsort((void *)c.rows, c.count, sizeof(yajl_val), compare_positions);
    int rc = read_chosen(&c, request->table, table);
    return json_reader_close(&r, err) < 0 ? -1 : rc;
}
