#include "schema/decoder.h"

#include "base/memory.h"
#include "formats/sql_array.h"
#include "formats/sql_text.h"
#include "schema/phoenix/rows.h"

#include <stdlib.h>

struct named_column {
    struct bytes family;
    struct bytes qualifier;
    const struct column_layout *column;
    struct named_column *next; /* the one that came after it last time */
};

struct decoder {
    struct arena arena;
    const struct table_layout *layout;

    const struct key_layout *key; /* NULL if rows are only shown whole */
    bool shows_row;
    uint64_t readable;
    struct field fields[1 + KEY_MAX_FIELDS];
    struct value values[1 + KEY_MAX_FIELDS];
    size_t field_count;
    struct buffer key_room;

    struct named_column *columns; /* in the order of cells, without patterns */
    size_t column_count;
    struct named_column *last;    /* that was found; at first a blank */
    struct column_value *results; /* room for every column */
    struct buffer
        *rooms; /* for text made of Phoenix's values: one for each column, then key field */
    size_t room_count;
};

static int compare_columns(const void *left, const void *right)
{
    const struct named_column *a = left;
    const struct named_column *b = right;
    int order = bytes_compare(a->family, b->family);
    return order ? order : bytes_compare(a->qualifier, b->qualifier);
}

static void list_key_fields(struct decoder *d)
{
    const struct key_layout *key = d->layout ? layout_key(d->layout) : NULL;
    d->readable = key ? key_readable_fields(key) : 0;
    d->key = d->readable ? key : NULL;
    /* A template that is one field and no more would be shown twice. */
    bool is_bare = key && key->joined && key->joined->piece_count == 1 && !key->joined->end.len &&
                   !key->joined->pieces->before.len && !key->joined->pieces->filter_count;
    d->shows_row = !d->key || (d->key->joined && !is_bare);
    if (d->shows_row)
        d->fields[d->field_count++] = (struct field){"row", TYPE_TEXT};
    for (size_t i = 0; d->key && i < d->key->field_count; i++)
        if (d->readable >> i & 1)
            d->fields[d->field_count++] = d->key->fields[i];
}

struct decoder *decoder_new(const struct table_layout *layout)
{
    struct decoder *d = NEW(struct decoder);
    d->layout = layout;
    d->last = ARENA_NEW(&d->arena, struct named_column);
    list_key_fields(d);
    size_t column_count = layout ? layout->column_count : 0;
    d->results = ARENA_ARRAY(&d->arena, struct column_value, column_count + 1);
    d->room_count = layout && layout->phoenix ? column_count + d->field_count : 0;
    d->rooms = ARENA_ARRAY(&d->arena, struct buffer, d->room_count);
    for (size_t i = 0; layout && i < layout->column_count; i++) {
        const struct column_layout *column = &layout->columns[i];
        if (!column->is_pattern)
            *ARENA_PUSH(&d->arena, d->columns, d->column_count) = (struct named_column){
                bytes_of_string(column->family), column->qualifier, column, NULL};
    }
    if (d->column_count)
        qsort(d->columns, d->column_count, sizeof *d->columns, compare_columns);
    return d;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->room_count; i++)
        buffer_release(&decoder->rooms[i]);
    arena_release(&decoder->arena);
    buffer_release(&decoder->key_room);
    free(decoder);
}

const struct field *decoder_key_fields(const struct decoder *decoder, size_t *count)
{
    *count = decoder->field_count;
    return decoder->fields;
}

static struct value text_or_bytes(struct bytes raw)
{
    bool printable = text_utf8_prefix(raw) == raw.len;
    for (size_t i = 0; printable && i < raw.len; i++)
        printable = raw.data[i] >= ' ' && raw.data[i] != 0x7F;
    return value_of_string(printable ? TYPE_TEXT : TYPE_BYTES, raw);
}

const struct value *decoder_read_key(struct decoder *decoder, struct bytes row)
{
    struct decoder *d = decoder;
    struct value *fields = d->values + d->shows_row;
    if (d->key && key_decode(d->key, row, &d->key_room, fields)) {
        for (size_t i = 0, kept = 0; d->shows_row && i < d->key->field_count; i++)
            if (d->readable >> i & 1)
                fields[kept++] = fields[i];
        for (size_t i = 0; d->room_count && i < d->key->field_count; i++)
            if (fields[i].type == TYPE_BYTES)
                fields[i] = sql_present(&d->key->parts[i].sql.type, fields[i].bytes,
                                        &d->rooms[d->layout->column_count + i]);
    } else {
        for (size_t i = 0; i < d->field_count; i++)
            d->values[i] = (struct value){.type = d->fields[i].type, .missing = true};
        d->values[0] = value_of_string(TYPE_BYTES, row);
    }
    if (d->shows_row)
        d->values[0] = text_or_bytes(row);
    return d->values;
}

/* Names are too short for a call of memcmp to pay. The last word of one overlaps the one before. */
static inline bool same_name(struct bytes a, struct bytes b)
{
    size_t len = a.len;
    if (len != b.len)
        return false;
    if (len < 4)
        return !len || (a.data[0] == b.data[0] && a.data[len / 2] == b.data[len / 2] &&
                        a.data[len - 1] == b.data[len - 1]);
    if (len < 8)
        return load_le32(a.data) == load_le32(b.data) &&
               load_le32(a.data + len - 4) == load_le32(b.data + len - 4);
    for (size_t at = 0; at + 8 < len; at += 8)
        if (load_le64(a.data + at) != load_le64(b.data + at))
            return false;
    return load_le64(a.data + len - 8) == load_le64(b.data + len - 8);
}

static const struct column_layout *search_column(struct decoder *d, const struct cell *cell)
{
    const struct named_column wanted = {.family = cell->family, .qualifier = cell->qualifier};
    struct named_column *found = d->column_count ? bsearch(&wanted, d->columns, d->column_count,
                                                           sizeof wanted, compare_columns)
                                                 : NULL;
    if (!found)
        return d->layout ? layout_find_column(d->layout, cell->family, cell->qualifier) : NULL;
    d->last->next = found;
    d->last = found;
    return found->column;
}

/* Rows are alike, so a column is nearly always followed by the one that followed it last time. */
static inline const struct column_layout *find_column(struct decoder *d, const struct cell *cell)
{
    struct named_column *next = d->last->next;
    if (!next || !same_name(next->qualifier, cell->qualifier) ||
        !same_name(next->family, cell->family))
        return search_column(d, cell);
    d->last = next;
    return next->column;
}

static struct column_value present(struct decoder *d, const struct column_layout *column,
                                   struct bytes stored)
{
    return (struct column_value){
        column, sql_present(&column->sql.type, stored, &d->rooms[column - d->layout->columns])};
}

static size_t read_single_cell(struct decoder *d, const struct cell *cell)
{
    struct value_table table;
    if (!single_cell_open(&table, cell->value)) {
        *d->results = (struct column_value){NULL, value_of_string(TYPE_BYTES, cell->value)};
        return 1;
    }
    size_t count = 0;
    for (size_t i = 0; i < d->column_count; i++) {
        const struct column_layout *column = d->columns[i].column;
        if (!same_name(d->columns[i].family, cell->family))
            continue;
        struct slot_value stored = value_table_get(&table, phoenix_column_place(column));
        if (stored.type == CELL_PUT)
            d->results[count++] = present(d, column, bytes_of(stored.data, stored.len));
    }
    return count;
}

/* Like SELECT, it passes over the marker, and over what is left of a dropped column. */
__attribute__((noinline)) static size_t read_phoenix_cell(struct decoder *d,
                                                          const struct cell *cell)
{
    if (d->layout->phoenix->single_cell)
        return same_name(cell->qualifier, bytes_of_string(SINGLE_CELL_QUALIFIER))
                   ? read_single_cell(d, cell)
                   : 0;
    if (same_name(cell->qualifier, phoenix_marker_qualifier(d->layout)))
        return 0;
    const struct column_layout *column = find_column(d, cell);
    if (column)
        *d->results = present(d, column, cell->value);
    return column != NULL;
}

struct value decoder_default(struct decoder *decoder, const struct column_layout *column)
{
    return present(decoder, column, column->sql.fallback).value;
}

const struct column_value *decoder_read_cell(struct decoder *decoder, const struct cell *cell,
                                             size_t *count)
{
    struct column_value *result = decoder->results;
    if (decoder->room_count) {
        *count = read_phoenix_cell(decoder, cell);
        return result;
    }
    result->column = find_column(decoder, cell);
    if (!result->column)
        result->value = text_or_bytes(cell->value);
    else if (!value_load_java(result->column->type, cell->value, &result->value))
        result->value = value_of_string(TYPE_BYTES, cell->value);
    *count = 1;
    return result;
}
