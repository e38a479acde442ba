/* Values go from the table to the index as the bytes that are stored, and are read only where the
 * index gives them another type. */
#include "schema/phoenix/index.h"

#include "base/memory.h"
#include "formats/java_double.h"
#include "formats/sql_array.h"
#include "formats/value_parser.h"

#include <math.h>
#include <stdlib.h>

struct phoenix_indexer {
    struct arena arena;
    const struct table_layout *layout;
    const struct index_layout *index;
    const struct phoenix_rows *rows; /* of the index */
    /* The table's column for each part of the index's key (NULL if it comes from the row's key),
     * and then for each covered column. */
    const struct column_layout **columns;
    size_t column_count;

    struct slot_value *values;
    struct buffer key_room;
    struct bytes parts[KEY_MAX_FIELDS];
    struct value fields[KEY_MAX_FIELDS];
    const struct value *pointers[KEY_MAX_FIELDS];
};

static const struct column_layout *find_covered(const struct table_layout *layout,
                                                const struct column_layout *copy)
{
    for (size_t i = 0; i < layout->column_count; i++)
        if (!strcmp(layout->columns[i].field, copy->field) &&
            !strcmp(layout->columns[i].family, copy->family))
            return &layout->columns[i];
    return NULL;
}

/* NULL for a part of the row's key. */
static const struct column_layout *find_source(const struct table_layout *layout,
                                               const struct index_source *source)
{
    return source->kind == SOURCE_COLUMN
               ? layout_find_column(layout, bytes_of_string(source->family), source->qualifier)
               : NULL;
}

struct phoenix_indexer *phoenix_indexer_new(const struct table_layout *layout,
                                            const struct index_layout *index)
{
    const struct table_layout *table = index->table;
    size_t part_count = table->keys->field_count;
    struct phoenix_indexer *x = NEW(struct phoenix_indexer);
    x->layout = layout;
    x->index = index;
    x->rows = phoenix_rows_new(table, &x->arena);
    x->values = ARENA_ARRAY(&x->arena, struct slot_value, table->column_count + 1);
    x->column_count = part_count + table->column_count;
    x->columns = ARENA_ARRAY(&x->arena, const struct column_layout *, x->column_count);
    for (size_t i = 0; i < part_count; i++) {
        x->pointers[i] = &x->fields[i];
        x->columns[i] = find_source(layout, &index->sources[i]);
    }
    for (size_t i = 0; i < table->column_count; i++)
        x->columns[part_count + i] = find_covered(layout, &table->columns[i]);
    return x;
}

void phoenix_indexer_free(struct phoenix_indexer *indexer)
{
    if (!indexer)
        return;
    buffer_release(&indexer->key_room);
    arena_release(&indexer->arena);
    free(indexer);
}

bool phoenix_indexer_reads(const struct phoenix_indexer *indexer, struct bytes family,
                           struct bytes qualifier)
{
    for (size_t i = 0; i < indexer->column_count; i++) {
        const struct column_layout *column = indexer->columns[i];
        if (column && is_same_column(family, qualifier, column->family,
                                     phoenix_cell_qualifier(indexer->layout, column)))
            return true;
    }
    return false;
}

static int refuse_value(const struct column_layout *column, struct bytes stored, struct error *err)
{
    return error_set(err, ERROR_REFUSED, "column %s holds %s, which is no %s", column->field,
                     text_quote(stored).text, sql_type_name(&column->sql.type).text);
}

static int read_column(const struct phoenix_indexer *x, const struct column_layout *column,
                       struct row_state row, struct slot_value *out, struct error *err)
{
    const struct cell *cell =
        column ? row_find_cell(row, column->family, phoenix_cell_qualifier(x->layout, column))
               : NULL;
    struct value_table table;
    if (!cell)
        *out = (struct slot_value){.type = CELL_NONE};
    else if (!x->layout->phoenix->single_cell)
        *out = (struct slot_value){cell->value.data, (uint32_t)cell->value.len, CELL_PUT};
    else if (single_cell_open(&table, cell->value))
        *out = value_table_get(&table, phoenix_column_place(column));
    else
        return refuse_value(column, cell->value, err);
    return 0;
}

/* A time counts as its milliseconds, with its nanoseconds as their fraction. */
static bool to_decimal(struct sql_type type, struct bytes stored, struct value *out)
{
    struct decimal fraction = {0, 6};
    if (stored.len != sql_width(&type))
        return false;
    if (type.kind >= SQL_DATE) {
        fraction.unscaled = type.kind == SQL_TIMESTAMP ? load_be32(stored.data + 8) : 0;
        type = (struct sql_type){.kind = SQL_BIGINT, .is_unsigned = type.is_unsigned};
        stored.len = 8;
    }
    struct value value;
    if (!sql_load(&type, stored, &value) || (type_is_real(value.type) && !isfinite(value.real)))
        return false;
    *out = (struct value){.type = TYPE_DECIMAL};
    out->decimal =
        type_is_real(value.type) ? java_decimal_of(value.real) : (struct decimal){value.integer, 0};
    return !fraction.unscaled || decimal_add(&out->decimal, &fraction, &out->decimal);
}

static bool converts(const struct index_layout *index, size_t part,
                     const struct column_layout *column)
{
    return index->table->keys->parts[part].sql.type.kind == SQL_DECIMAL &&
           column->sql.type.kind != SQL_DECIMAL;
}

static int set_part(struct phoenix_indexer *x, size_t part, struct slot_value found,
                    struct error *err)
{
    const struct column_layout *column = x->columns[part];
    if (!column) {
        x->fields[part] = value_of_string(TYPE_BYTES, x->parts[x->index->sources[part].key_field]);
        return 0;
    }
    struct bytes stored =
        found.type == CELL_PUT ? bytes_of(found.data, found.len) : column->sql.fallback;
    x->fields[part] = value_of_string(TYPE_BYTES, stored);
    if (stored.len && converts(x->index, part, column) &&
        !to_decimal(column->sql.type, stored, &x->fields[part]))
        return refuse_value(column, stored, err);
    return 0;
}

/* `found` has the row's value for each part that comes from a column. */
static int make_key(struct phoenix_indexer *x, struct bytes row, const struct slot_value *found,
                    struct buffer *key, struct error *err)
{
    const struct key_layout *index_key = x->index->table->keys;
    if (!key_split(x->layout->keys, row, &x->key_room, x->parts))
        return error_set(err, ERROR_REFUSED, "its key does not fit the table's");
    for (size_t i = 0; i < index_key->field_count; i++)
        if (set_part(x, i, found[i], err) < 0)
            return -1;
    key->len = 0;
    return key_append(index_key, x->pointers, key, err);
}

static int read_covered(struct phoenix_indexer *x, struct row_state row, struct error *err)
{
    const struct table_layout *table = x->index->table;
    for (size_t i = 0; i < table->column_count; i++) {
        if (read_column(x, x->columns[table->keys->field_count + i], row, &x->values[i], err) < 0)
            return -1;
        /* From one single cell to another, Phoenix loses the difference between absent and empty.
         */
        if (x->layout->phoenix->single_cell)
            x->values[i].type = CELL_PUT;
    }
    return 0;
}

int phoenix_make_entry(struct phoenix_indexer *indexer, struct bytes key, struct row_state row,
                       struct index_entry *entry, struct error *err)
{
    struct phoenix_indexer *x = indexer;
    const struct key_layout *index_key = x->index->table->keys;
    struct slot_value found[KEY_MAX_FIELDS];
    for (size_t i = 0; i < index_key->field_count; i++)
        if (read_column(x, x->columns[i], row, &found[i], err) < 0)
            return -1;
    if (make_key(x, key, found, &entry->key, err) < 0 || read_covered(x, row, err) < 0)
        return -1;

    size_t timed = x->rows->timestamp_part;
    if (timed != SIZE_MAX) {
        uint64_t sign = index_key->parts[timed].sql.type.is_unsigned ? 0 : (uint64_t)1 << 63;
        entry->timestamp = (int64_t)(load_be64(x->fields[timed].bytes.data) ^ sign);
    }
    phoenix_fill_slots(x->rows, x->values, &entry->room);
    memcpy(entry->values, x->values, x->rows->slot_count * sizeof *x->values);
    entry->exists = true;
    return 0;
}

/* A quick look that lets nearly all rows pass. A key can fail only by its length, by a zero in a
 * text, or by a double that is beyond a decimal. */
static bool is_surely_indexable(const struct phoenix_rows *rows, struct bytes key,
                                const struct slot_value *values)
{
    size_t size = key.len + (size_t)KEY_MAX_FIELDS * (SQL_VALUE_MAX_SIZE + 1);
    for (size_t i = 0; i < rows->indexed_count; i++) {
        const struct sql_column *sql = &rows->layout->columns[rows->indexed[i]].sql;
        const struct slot_value *value = &values[rows->indexed[i]];
        struct bytes stored =
            value->type == CELL_PUT ? bytes_of(value->data, value->len) : sql->fallback;
        struct value number;
        size += stored.len;
        if (!stored.len)
            continue;
        if (sql_holder(&sql->type) == TYPE_TEXT && memchr(stored.data, 0, stored.len))
            return false;
        if (sql_holder(&sql->type) == TYPE_DOUBLE && sql_load(&sql->type, stored, &number) &&
            number.real != 0 && (fabs(number.real) > 1e125 || fabs(number.real) < 1e-125))
            return false;
    }
    return size <= ROW_MAX_SIZE;
}

static int try_key(const struct table_layout *layout, const struct index_layout *index,
                   struct bytes row, const struct slot_value *values, struct error *err)
{
    struct phoenix_indexer *x = phoenix_indexer_new(layout, index);
    struct slot_value found[KEY_MAX_FIELDS] = {0};
    struct buffer key = {0};
    for (size_t i = 0; i < index->table->keys->field_count; i++)
        if (x->columns[i])
            found[i] = values[x->columns[i] - layout->columns];
    int rc = make_key(x, row, found, &key, err);
    buffer_release(&key);
    phoenix_indexer_free(x);
    return rc < 0 ? error_wrap(err, "index %s", index->table->name.full) : 0;
}

int phoenix_check_indexable(const struct phoenix_rows *rows, struct bytes key,
                            const struct slot_value *values, struct error *err)
{
    const struct table_layout *layout = rows->layout;
    if (!layout->index_count || is_surely_indexable(rows, key, values))
        return 0;
    for (size_t i = 0; i < layout->index_count; i++)
        if (try_key(layout, &layout->indexes[i], key, values, err) < 0)
            return -1;
    return 0;
}

const char *phoenix_index_word(const struct table_layout *layout, const struct index_layout *index,
                               size_t part, const char *word, struct arena *arena,
                               struct error *err)
{
    const struct column_layout *column =
        part < index->table->keys->field_count ? find_source(layout, &index->sources[part]) : NULL;
    if (!column || !converts(index, part, column))
        return word;
    const struct sql_type *type = &column->sql.type;
    struct value value;
    uint8_t bytes[VALUE_TEXT_MAX_SIZE + BYTES_SLACK];
    const uint8_t *end = NULL;
    if (value_parse_sql_word(type, word, arena, &value, err) == 0)
        end = value.missing ? bytes : sql_store(bytes, type, &value, err);
    if (!end) {
        err->code = ERROR_USAGE;
        error_wrap(err, "key field %s", column->field);
        return NULL;
    }
    if (!to_decimal(*type, bytes_of(bytes, (size_t)(end - bytes)), &value))
        return word; /* NULL is spelt alike in both */
    return arena_format(arena, "%.*s", (int)(value_store_text(bytes, &value) - bytes), bytes);
}

bool phoenix_referred_row(const struct table_layout *layout, const struct index_layout *index,
                          const struct cell *cell, struct buffer *row)
{
    const struct table_layout *table = index->table;
    if (!bytes_equal(cell->qualifier, phoenix_marker_qualifier(table)))
        return false;
    struct buffer room = {0};
    struct bytes parts[KEY_MAX_FIELDS];
    struct value values[KEY_MAX_FIELDS];
    const struct value *pointers[KEY_MAX_FIELDS];
    struct error ignored;
    bool fits = key_split(table->keys, cell->row, &room, parts);
    for (size_t i = 0; fits && i < table->keys->field_count; i++) {
        values[i] = value_of_string(TYPE_BYTES, parts[i]);
        if (index->sources[i].kind == SOURCE_KEY_FIELD)
            pointers[index->sources[i].key_field] = &values[i];
    }
    fits = fits && key_append(layout->keys, pointers, row, &ignored) == 0;
    buffer_release(&room);
    return fits;
}
