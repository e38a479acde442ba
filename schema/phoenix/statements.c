#include "schema/phoenix/statements.h"

#include <stdlib.h>
#include <strings.h>

struct parser {
    struct tokens in;
    struct table_def *table;
    struct arena *arena;
    struct error *err;
    bool has_quoted_scheme;
};

#define fail(p, ...)                                   \
    (error_record((p)->err, ERROR_USAGE, __VA_ARGS__), \
     error_wrap((p)->err, "line %zu", (p)->in.at->line))

static int expected(struct parser *p, const char *what)
{
    if (p->in.at == p->in.end)
        return fail(p, "the statement ends where %s should come", what);
    return fail(p, "%s should come where %s is", what,
                text_quote(bytes_of_string(p->in.at->text)).text);
}

static int expect(struct parser *p, const char *words)
{
    return tokens_take(&p->in, words) ? 0 : expected(p, arena_format(p->arena, "\"%s\"", words));
}

static bool parse_count(const char *text, int64_t most, int64_t *out)
{
    char *end = NULL;
    *out = strtoll(text, &end, 10);
    return *text && !*end && *out >= 0 && *out <= most;
}

static bool parse_flag(const char *text, bool *out)
{
    *out = !strcasecmp(text, "true");
    return *out || !strcasecmp(text, "false");
}

static int read_count(struct parser *p, int64_t *out)
{
    if (p->in.at->kind != TOKEN_NUMBER || !parse_count(p->in.at->text, INT32_MAX, out))
        return expected(p, "a whole number");
    p->in.at++;
    return 0;
}

static int read_column_name(struct parser *p, struct column_def *column)
{
    column->name = tokens_take_name(&p->in);
    if (column->name && tokens_take(&p->in, ".")) {
        column->family = column->name;
        column->name = tokens_take_name(&p->in);
    }
    return column->name ? 0 : expected(p, "the name of a column");
}

static bool find_type(const char *name, struct sql_type *type)
{
    const char *prefix = "UNSIGNED_";
    bool is_unsigned = !strncmp(name, prefix, strlen(prefix));
    name += is_unsigned ? strlen(prefix) : 0;
    if (is_unsigned)
        name = !strcmp(name, "INT") ? "INTEGER" : !strcmp(name, "LONG") ? "BIGINT" : name;
    *type = sql_type_of(sql_kind_named(name));
    type->is_unsigned = is_unsigned;
    return is_unsigned ? type->kind >= SQL_TINYINT && type->kind != SQL_DECIMAL
                       : type->kind != SQL_NONE;
}

static int read_type(struct parser *p, struct column_def *column)
{
    struct sql_type *type = &column->sql.type;
    const char *name = tokens_take_kind(&p->in, TOKEN_WORD);
    if (!name)
        return expected(p, "a type");
    if (!strcmp(column->name, "PRIMARY") && !strcmp(name, "KEY"))
        return fail(p, "Phoenix needs CONSTRAINT and a name before a PRIMARY KEY of its own");
    if (!strcmp(name, "INT"))
        return fail(p, "column %s has the type INT, which Phoenix calls INTEGER", column->name);
    if (!find_type(name, type))
        return fail(p, "column %s has the type %s, which hbulk does not write", column->name, name);
    int64_t size = 0;
    int64_t scale = 0;
    if (tokens_take(&p->in, "(") &&
        (read_count(p, &size) < 0 || (tokens_take(&p->in, ",") && read_count(p, &scale) < 0) ||
         expect(p, ")") < 0))
        return -1;
    sql_type_declare(type, (int32_t)size, (int32_t)scale);
    type->is_array = tokens_take(&p->in, "ARRAY");
    if (!tokens_take(&p->in, "["))
        return 0;
    type->is_array = true;
    tokens_take_kind(&p->in, TOKEN_NUMBER);
    return expect(p, "]");
}

static void read_key_order(struct parser *p, struct column_def *column, size_t place)
{
    column->key_place = place;
    column->descending = !tokens_take(&p->in, "ASC") && tokens_take(&p->in, "DESC");
    column->is_row_timestamp = tokens_take(&p->in, "ROW_TIMESTAMP");
}

static int read_column(struct parser *p)
{
    struct column_def *column = ARENA_PUSH(p->arena, p->table->columns, p->table->column_count);
    if (read_column_name(p, column) < 0 || read_type(p, column) < 0)
        return -1;
    column->sql.nullable = tokens_take(&p->in, "NULL") || !tokens_take(&p->in, "NOT NULL");
    if (tokens_take(&p->in, "DEFAULT"))
        sql_set_default(&column->sql,
                        tokens_take_until(
                            &p->in, WORDS(",", ")", "PRIMARY", "CONSTRAINT", "ENCODED_QUALIFIER")),
                        p->arena);
    if (tokens_take(&p->in, "PRIMARY KEY"))
        read_key_order(p, column, 1);
    return tokens_take(&p->in, "ENCODED_QUALIFIER") ? read_count(p, &column->number) : 0;
}

static int read_primary_key(struct parser *p)
{
    if (!tokens_take_name(&p->in))
        return expected(p, "the name of the constraint");
    if (expect(p, "PRIMARY KEY (") < 0)
        return -1;
    const struct column_def *end = p->table->columns + p->table->column_count;
    size_t place = 1;
    do {
        const char *name = tokens_take_name(&p->in);
        if (!name)
            return expected(p, "the name of a column");
        struct column_def *column = p->table->columns;
        while (column < end && (column->key_place || strcmp(column->name, name) != 0))
            column++;
        if (column == end)
            return fail(p, "the key names %s, which is no column, or is in it already", name);
        read_key_order(p, column, place++);
    } while (tokens_take(&p->in, ","));
    return expect(p, ")");
}

static int find_word(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (!strcasecmp(word, words[i]))
            return i;
    return -1;
}

/* Gives whether the value suits the option. A name that quotes keep in small letters is no option
 * to Phoenix, and of two values it takes the last. */
static bool set_option(struct parser *p, struct family_option option)
{
    struct table_def *t = p->table;
    if (!strcmp(option.name, "IMMUTABLE_ROWS"))
        return parse_flag(option.value, &t->immutable);
    if (!strcmp(option.name, "STORE_NULLS"))
        return parse_flag(option.value, &t->store_nulls);
    if (!strcmp(option.name, "MULTI_TENANT"))
        return parse_flag(option.value, &t->multi_tenant);
    if (!strcmp(option.name, "APPEND_ONLY_SCHEMA"))
        return parse_flag(option.value, &t->append_only);
    if (!strcmp(option.name, "SALT_BUCKETS"))
        return parse_count(option.value, KEY_MAX_SALT, &t->salt);
    if (!strcmp(option.name, "COLUMN_ENCODED_BYTES"))
        return parse_count(option.value, 4, &t->qualifier_size) ||
               !strcasecmp(option.value, "NONE");
    if (!strcmp(option.name, "IMMUTABLE_STORAGE_SCHEME")) {
        t->scheme = 1 + find_word(option.value,
                                  WORDS("ONE_CELL_PER_COLUMN", "SINGLE_CELL_ARRAY_WITH_OFFSETS"));
        return t->scheme != SCHEME_UNSTATED;
    }
    if (!strcmp(option.name, "DEFAULT_COLUMN_FAMILY"))
        t->default_family = option.value;
    else
        *ARENA_PUSH(p->arena, t->options, t->option_count) = option;
    return true;
}

static int refuse_shown(struct parser *p)
{
    return fail(p, "this looks like the output of SHOW CREATE TABLE, which leaves out settings "
                   "that change the bytes; give the statements that created the table (if these "
                   "are they, state COLUMN_ENCODED_BYTES), or " CATALOG_ADVICE);
}

static int read_option(struct parser *p)
{
    struct column_def named = {0};
    if (read_column_name(p, &named) < 0 || expect(p, "=") < 0)
        return -1;
    const char *sign = tokens_take(&p->in, "-") ? "-" : "";
    if (p->in.at == p->in.end || p->in.at->kind == TOKEN_SYMBOL)
        return expected(p, "a value");
    /* A word keeps its letter case here, unlike anywhere else. */
    const struct token *given = p->in.at;
    struct bytes value = given->kind == TOKEN_WORD ? given->spelling : bytes_of_string(given->text);
    struct family_option option = {
        named.family, named.name,
        arena_format(p->arena, "%s%.*s", sign, (int)value.len, value.data)};
    if (!strcmp(option.name, "DEFAULT_COLUMN_FAMILY") && given->kind == TOKEN_QUOTED)
        return fail(p, "Phoenix would keep the double quotes in the name of the "
                       "DEFAULT_COLUMN_FAMILY; use single ones, or " CATALOG_ADVICE);
    if (!strcmp(option.name, "PHYSICAL_TABLE_NAME"))
        return fail(
            p,
            "with PHYSICAL_TABLE_NAME, only the catalog says where %s is stored; " CATALOG_ADVICE,
            p->table->name);
    if (!strcmp(option.name, "TRANSACTION_PROVIDER") ||
        (!strcmp(option.name, "TRANSACTIONAL") && strcasecmp(option.value, "false") != 0))
        return fail(p, TRANSACTIONAL_MESSAGE, p->table->name);
    if (!strcmp(option.name, "ENCODING_SCHEME")) /* people write COLUMN_ENCODED_BYTES */
        return refuse_shown(p);
    p->has_quoted_scheme |=
        !strcmp(option.name, "IMMUTABLE_STORAGE_SCHEME") && p->in.at->kind == TOKEN_STRING;
    if (!set_option(p, option))
        return fail(p, "%s cannot be %s", option.name,
                    text_quote(bytes_of_string(option.value)).text);
    p->in.at++;
    return 0;
}

static int read_splits(struct parser *p)
{
    struct splits *splits = &p->table->splits;
    if (expect(p, "(") < 0)
        return -1;
    do {
        struct buffer key = {0};
        bool is_literal =
            sql_append_split(&key, tokens_take_until(&p->in, WORDS(",", ")")), p->arena);
        *ARENA_PUSH(p->arena, splits->keys, splits->count) =
            arena_bytes(p->arena, buffer_bytes(&key));
        buffer_release(&key);
        if (!is_literal)
            return fail(
                p, "hbulk reads only literals in SPLIT ON; take the clause out, and use --splits");
    } while (tokens_take(&p->in, ","));
    return expect(p, ")");
}

static int read_tail(struct parser *p)
{
    while (p->in.at < p->in.end && !tokens_see(p->in, "SPLIT ON") &&
           !tokens_see(p->in, "COLUMN_QUALIFIER_COUNTER (")) {
        if (read_option(p) < 0)
            return -1;
        tokens_take(&p->in, ",");
    }
    if (tokens_take(&p->in, "SPLIT ON") && read_splits(p) < 0)
        return -1;
    /* It numbers only the columns that are added later, if these have their numbers. */
    if (tokens_take(&p->in, "COLUMN_QUALIFIER_COUNTER (")) {
        for (size_t i = 0; i < p->table->column_count; i++)
            if (!p->table->columns[i].key_place && !p->table->columns[i].number)
                return fail(p, "with COLUMN_QUALIFIER_COUNTER, %s needs an ENCODED_QUALIFIER",
                            p->table->columns[i].name);
        tokens_take_until(&p->in, WORDS(")"));
        tokens_take(&p->in, ")");
    }
    return p->in.at == p->in.end ? 0 : expected(p, "\";\"");
}

int read_create_table(struct tokens in, struct table_def *table, struct arena *arena,
                      struct error *err)
{
    struct parser p = {in, table, arena, err, false};
    if (expect(&p, "(") < 0)
        return -1;
    do {
        if (read_column(&p) < 0)
            return -1;
    } while (tokens_take(&p.in, ",") && !tokens_see(p.in, "CONSTRAINT"));
    if ((tokens_take(&p.in, "CONSTRAINT") && read_primary_key(&p) < 0) || expect(&p, ")") < 0)
        return -1;
    tokens_take(&p.in, "NOVERIFY");
    if (read_tail(&p) < 0)
        return -1;
    /* SHOW CREATE TABLE has this spelling, and gives the scheme even of a mutable table. */
    bool is_shown = in.at->touches && p.has_quoted_scheme &&
                    table->scheme == SCHEME_CELL_PER_COLUMN && table->qualifier_size == UNSTATED;
    return is_shown ? refuse_shown(&p) : 0;
}

static int read_index_columns(struct parser *p, bool of_key)
{
    struct table_def *index = p->table;
    if (expect(p, "(") < 0)
        return -1;
    do {
        struct column_def *column = ARENA_PUSH(p->arena, index->columns, index->column_count);
        int rc = read_column_name(p, column);
        if (of_key)
            read_key_order(p, column, index->column_count);
        bool goes_on = p->in.at < p->in.end && !tokens_see(p->in, ",") && !tokens_see(p->in, ")");
        if (of_key && (rc < 0 || goes_on))
            return fail(p, FUNCTIONAL_MESSAGE, index->name);
        if (rc < 0)
            return -1;
    } while (tokens_take(&p->in, ","));
    return expect(p, ")");
}

int read_create_index(struct tokens in, struct table_def *index, struct arena *arena,
                      struct error *err)
{
    struct parser p = {in, index, arena, err, false};
    if (read_index_columns(&p, true) < 0 ||
        (tokens_take(&p.in, "INCLUDE") && read_index_columns(&p, false) < 0))
        return -1;
    if (tokens_see(p.in, "WHERE"))
        return fail(&p, PARTIAL_MESSAGE, index->name);
    tokens_take(&p.in, "ASYNC");
    return read_tail(&p);
}
