#include "pipeline/cluster/phoenix.h"

#include "base/memory.h"
#include "pipeline/cluster/rows.h"
#include "schema/phoenix/rows.h"
#include "schema/phoenix/source.h"

#include <ctype.h>
#include <stdlib.h>

/* A row's key is these, joined by zero bytes; its cells have the names of the other columns. */
static const char *const key_columns[] = {"TENANT_ID", "TABLE_SCHEM", "TABLE_NAME", "COLUMN_NAME",
                                          "COLUMN_FAMILY"};
enum {
    KEY_TABLE = 2,
    KEY_COLUMN,
    KEY_FAMILY
};

struct catalog_row {
    const char *key[COUNT_OF(key_columns)]; /* "" for NULL */
    struct cell *cells;
    size_t cell_count;
};

struct catalog_rows {
    struct catalog_row *rows;
    size_t count;
};

struct catalog {
    struct live_table table;
    struct arena *arena;
};

static void add_row(const struct catalog *c, struct catalog_rows *rows, struct bytes key)
{
    struct catalog_row *row = ARENA_PUSH(c->arena, rows->rows, rows->count);
    for (size_t i = 0, at = 0; i < COUNT_OF(key_columns); i++) {
        row->key[i] = at < key.len ? (const char *)key.data + at : "";
        at += strlen(row->key[i]) + 1;
    }
}

static int read_rows(const struct catalog *c, struct row_range range, struct catalog_rows *rows,
                     struct error *err)
{
    struct cursor *cursor = live_scan(&c->table, range);
    struct bytes key = {0};
    struct cell cell;
    int more;
    while ((more = cursor->next(cursor, &cell, err)) > 0) {
        if (!rows->count || !bytes_equal(cell.row, key))
            add_row(c, rows, key = arena_bytes(c->arena, cell.row));
        struct catalog_row *row = &rows->rows[rows->count - 1];
        *ARENA_PUSH(c->arena, row->cells, row->cell_count) =
            (struct cell){.qualifier = arena_bytes(c->arena, cell.qualifier),
                          .value = arena_bytes(c->arena, cell.value)};
    }
    cursor->close(cursor);
    return more;
}

static int read_table(const struct catalog *c, const char *schema, const char *name,
                      struct catalog_rows *rows, struct error *err)
{
    const char *stop = arena_format(c->arena, "%c%s%c%s\x01", 0, schema, 0, name);
    size_t len = 2 + strlen(schema) + strlen(name);
    return read_rows(c, (struct row_range){bytes_of(stop, len), bytes_of(stop, len + 1)}, rows,
                     err);
}

/* The newest version, which comes first; empty for NULL. */
static struct bytes value_of(const struct catalog_row *row, const char *column)
{
    for (size_t i = 0; i < row->cell_count; i++)
        if (bytes_equal(row->cells[i].qualifier, bytes_of_string(column)))
            return row->cells[i].value;
    return (struct bytes){0};
}

static int64_t unsigned_of(struct bytes value)
{
    uint64_t number = 0;
    for (size_t i = 0; i < value.len; i++)
        number = number << 8 | value.data[i];
    return (int64_t)number;
}

static int64_t signed_of(struct bytes value)
{
    uint64_t sign = value.len ? (uint64_t)1 << (8 * size_min(value.len, 8) - 1) : 0;
    return (int64_t)((uint64_t)unsigned_of(value) - sign);
}

/* The types are numbered as in java.sql.Types, with Phoenix's own for the unsigned ones. */
static void put_value(struct json_writer *w, const char *column, int64_t type, struct bytes value)
{
    struct buffer hex = {0};
    if (!value.len || type == 1 || type == 12)
        json_put_string(w, column, (const char *)(value.len ? value.data : NULL));
    else if (type == 16)
        json_put_bool(w, column, value.data[0]);
    else if (type == -6 || type == 5 || type == 4 || type == -5)
        json_put_int(w, column, signed_of(value));
    else if (type == 11 || type == 13 || type == 9 || type == 10)
        json_put_int(w, column, unsigned_of(value));
    else
        for (size_t i = 0; i < value.len; i++)
            buffer_printf(&hex, "%02x", value.data[i]);
    if (hex.len)
        json_put_string(w, column, buffer_string(&hex));
    buffer_release(&hex);
}

/* The catalog's columns vary by release, and `own`, its rows about itself, say what they are. */
static const char *as_json(const struct catalog *c, const struct catalog_rows *rows,
                           const struct catalog_rows *own)
{
    struct buffer text = {0};
    struct json_writer *w = json_writer_new(&text, false);
    json_begin_object(w, NULL);
    json_begin_array(w, "resultset");
    for (const struct catalog_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        json_begin_object(w, NULL);
        for (size_t i = 0; i < COUNT_OF(key_columns); i++)
            json_put_string(w, key_columns[i], *row->key[i] ? row->key[i] : NULL);
        for (const struct catalog_row *of = own->rows; of < own->rows + own->count; of++)
            if (*of->key[KEY_COLUMN] && *of->key[KEY_FAMILY])
                put_value(w, of->key[KEY_COLUMN], signed_of(value_of(of, "DATA_TYPE")),
                          value_of(row, of->key[KEY_COLUMN]));
        json_end_object(w);
    }
    json_end_array(w);
    json_end_object(w);
    json_writer_free(w);
    const char *kept = arena_string(c->arena, buffer_string(&text));
    buffer_release(&text);
    return kept;
}

static int open_catalog(struct cluster *cluster, struct catalog *c, struct error *err)
{
    static const char *const names[] = {"SYSTEM:CATALOG", "SYSTEM.CATALOG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct existing_table table;
        *c = (struct catalog){{cluster->bridge, names[i], 0}, &cluster->arena};
        if (cluster_describe(cluster, names[i], &table, err) < 0)
            return -1;
        if (table.layout)
            return 0;
    }
    return error_set(err, ERROR_USAGE,
                     "the cluster has no SYSTEM.CATALOG, and so no Phoenix table");
}

static int check_no_view_index(struct cluster *cluster, const struct catalog *c,
                               const struct table_name *name, struct error *err)
{
    const char *shared = phoenix_view_index_table(name, c->arena);
    struct existing_table table;
    struct catalog_rows all = {0};
    if (cluster_describe(cluster, shared, &table, err) < 0 ||
        (table.layout && read_rows(c, (struct row_range){0}, &all, err) < 0))
        return -1;
    for (size_t i = 0; i < all.count; i++)
        if (!strcmp(all.rows[i].key[KEY_FAMILY], shared))
            return error_set(err, ERROR_USAGE,
                             "%s has a view with the index %s, which hbulk does not write and "
                             "would leave wrong; drop it, and create it again after the load",
                             name->full, all.rows[i].key[KEY_TABLE]);
    return 0;
}

static void list_columns(const struct catalog *c, const struct catalog_rows *rows, size_t count,
                         struct phoenix_table *table)
{
    const char **by_position = ARENA_ARRAY(c->arena, const char *, count + 2);
    for (const struct catalog_row *row = rows->rows; row < rows->rows + count; row++) {
        size_t position = (size_t)signed_of(value_of(row, "ORDINAL_POSITION"));
        if (!*row->key[KEY_COLUMN] || position >= count + 2)
            continue;
        by_position[position] = row->key[KEY_COLUMN];
        for (size_t i = 0; i < table->layout->column_count; i++) {
            const struct column_layout *column = &table->layout->columns[i];
            if (!strcmp(column->field, row->key[KEY_COLUMN]) &&
                !strcmp(column->family, row->key[KEY_FAMILY]))
                by_position[position] = phoenix_column_name(table->layout, column, c->arena);
        }
    }
    for (size_t i = 0; i < count + 2; i++)
        if (by_position[i])
            *ARENA_PUSH(c->arena, table->columns, table->column_count) = by_position[i];
}

static int find_table(struct cluster *cluster, const char *schema, const char *name,
                      struct phoenix_table *table, struct error *err)
{
    struct catalog c;
    struct catalog_rows rows = {0};
    struct catalog_rows own = {0};
    const char *full = arena_format(&cluster->arena, "%s%s%s", schema, *schema ? "." : "", name);
    if (open_catalog(cluster, &c, err) < 0 || read_table(&c, schema, name, &rows, err) < 0 ||
        read_table(&c, "SYSTEM", "CATALOG", &own, err) < 0)
        return -1;
    size_t count = rows.count;
    if (!count)
        return error_set(err, ERROR_USAGE,
                         "Phoenix has no table %s; run its CREATE TABLE there first, or if it was "
                         "named in double quotes, name it so here",
                         full);
    for (size_t i = 0; i < count; i++) {
        bool links_index = unsigned_of(value_of(&rows.rows[i], "LINK_TYPE")) == 1;
        if (links_index && read_table(&c, schema, rows.rows[i].key[KEY_FAMILY], &rows, err) < 0)
            return -1;
    }
    *table = (struct phoenix_table){.catalog = as_json(&c, &rows, &own)};
    table->layout =
        phoenix_parse_layout(&(struct phoenix_request){.path = full}, table->catalog, c.arena, err);
    if (!table->layout)
        return -1;
    list_columns(&c, &rows, count, table);
    return check_no_view_index(cluster, &c, &table->layout->name, err);
}

int phoenix_find_table(struct cluster *cluster, const char *name, struct phoenix_table *table,
                       struct error *err)
{
    char *parts = arena_string(&cluster->arena, name);
    char *last = parts, *out = parts;
    for (bool quoted = false; *name; name++) {
        if (*name == '"') {
            quoted = !quoted;
        } else if (!quoted && last == parts && (*name == '.' || *name == ':')) {
            *out++ = 0;
            last = out;
        } else {
            *out++ = (char)(quoted ? *name : toupper((uint8_t)*name));
        }
    }
    *out = 0;
    return find_table(cluster, last == parts ? "" : parts, last, table, err);
}

int phoenix_check_live(struct cluster *cluster, const struct table_layout *layout,
                       struct error *err)
{
    const struct phoenix_layout *names = layout->phoenix;
    struct phoenix_table live;
    if (!names || layout->index_of)
        return 0;
    if (find_table(cluster, names->schema ? names->schema : "", names->name, &live, err) < 0)
        return -1;
    if (phoenix_check_same(layout, live.layout, err) < 0)
        return error_wrap(err, "the live table differs (--phoenix-table takes its own layout)");
    return 0;
}

struct doubts {
    struct cursor cursor;
    struct cursor *cells;
    const struct table_layout *index;
    struct buffer row;
};

static int next_doubt(struct cursor *cursor, struct cell *cell, struct error *err)
{
    static const uint8_t unverified[1 + BYTES_SLACK] = {2};
    struct doubts *self = (struct doubts *)cursor;
    int more;
    do
        more = self->cells->next(self->cells, cell, err);
    while (more > 0 && bytes_equal(cell->row, buffer_bytes(&self->row)));
    if (more <= 0)
        return more;
    /* The qualifier goes behind the row, so that it has slack after it too. */
    struct bytes qualifier = phoenix_marker_qualifier(self->index);
    buffer_assign(&self->row, cell->row);
    uint8_t *copy = buffer_reserve(&self->row, qualifier.len);
    store_bytes(copy, qualifier);
    *cell = (struct cell){.row = buffer_bytes(&self->row),
                          .family = bytes_of_string(self->index->phoenix->marker_family),
                          .qualifier = bytes_of(copy, qualifier.len),
                          .timestamp = cell->timestamp,
                          .type = CELL_PUT,
                          .value = bytes_of(unverified, 1)};
    return 1;
}

static void close_doubts(struct cursor *cursor)
{
    struct doubts *self = (struct doubts *)cursor;
    self->cells->close(self->cells);
    buffer_release(&self->row);
    free(self);
}

struct cursor *phoenix_doubts(const void *layout, struct cursor *cells)
{
    struct doubts *self = NEW(struct doubts);
    *self = (struct doubts){{next_doubt, close_doubts}, cells, .index = layout};
    return &self->cursor;
}
