/* Elements of one width are simply joined. All else is
 *
 *     values   an offset for each   where the offsets start (4)   count (4)   version (1)
 *
 * with offsets of two bytes, or of four and the count negated. In an array each value is followed
 * by 00 and the last by two more, a run of NULLs is written so that it sorts, and short offsets are
 * less 32767. In a cell values touch, and the offset of an absent one is negated. */
#include "formats/sql_array.h"

#include <stdlib.h>

#define ARRAY_VERSION 1
#define CELL_VERSION 3
#define TRAILER_SIZE 9
#define ARRAY_END_SIZE 2

static uint8_t *store_offset(uint8_t *at, int32_t offset, bool is_long)
{
    return is_long ? store_be32(at, (uint32_t)offset) : store_be16(at, (uint16_t)offset);
}

static uint8_t *store_trailer(uint8_t *at, size_t table_start, size_t count, bool is_long,
                              uint8_t version)
{
    at = store_be32(store_be32(at, (uint32_t)table_start), (uint32_t)(is_long ? -count : count));
    *at = version;
    return at + 1;
}

static void append_nulls(struct buffer *out, size_t count)
{
    if (count)
        buffer_append_byte(out, 0);
    for (; count >= 255; count -= 255)
        buffer_append_byte(out, 1);
    if (count)
        buffer_append_byte(out, (uint8_t)(256 - count));
}

int array_writer_add(struct array_writer *w, const struct value *value, struct error *err)
{
    struct sql_type element = sql_element_type(w->type);
    const struct value zero = {.type = value->type};
    bool varies = !sql_width(&element);
    if (value->missing && !varies) {
        if (type_is_string(value->type) || value->type == TYPE_TIMESTAMP)
            return error_set(err, ERROR_REFUSED, "an element is empty, which %s cannot hold",
                             sql_type_name(w->type).text);
        value = &zero;
    }
    if (varies && !value->missing) {
        append_nulls(w->out, w->nulls);
        w->nulls = 0;
    }
    if (varies)
        buffer_append(&w->offsets, bytes_of(&(int32_t){(int32_t)w->out->len}, sizeof(int32_t)));
    w->nulls += value->missing;
    if (value->missing)
        return 0;

    uint8_t *at = buffer_reserve(w->out, sql_room(&element, value) + 1);
    uint8_t *end = sql_store(at, &element, value, err);
    if (!end)
        return -1;
    if (varies && memchr(at, 0, (size_t)(end - at)))
        return error_set(err, ERROR_REFUSED, "%s holds a zero byte, which in an array ends a value",
                         value_quote(value).text);
    *end = 0;
    buffer_commit(w->out, end + varies);
    return 0;
}

void array_writer_finish(struct array_writer *w)
{
    const int32_t *offsets = (const int32_t *)w->offsets.data;
    size_t count = w->offsets.len / sizeof *offsets;
    if (count) {
        bool is_long = offsets[count - 1] > 2 * INT16_MAX;
        uint8_t *at =
            store_be16(buffer_reserve(w->out, ARRAY_END_SIZE + 4 * count + TRAILER_SIZE), 0);
        size_t table_start = (size_t)(at - w->out->data);
        for (size_t i = 0; i < count; i++)
            at = store_offset(at, offsets[i] - (is_long ? 0 : INT16_MAX), is_long);
        buffer_commit(w->out, store_trailer(at, table_start, count, is_long, ARRAY_VERSION));
    }
    buffer_release(&w->offsets);
}

size_t single_cell_overhead(size_t count)
{
    return 4 * count + TRAILER_SIZE;
}

uint8_t *single_cell_store(uint8_t *at, const struct slot_value *const *columns, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += columns[i]->len;
    bool is_long = size - columns[count - 1]->len > INT16_MAX;

    for (size_t i = 0; i < count; i++)
        at = store_bytes(at, bytes_of(columns[i]->data, columns[i]->len));
    int32_t offset = 0;
    for (size_t i = 0; i < count; offset += (int32_t)columns[i++]->len)
        at = store_offset(at, columns[i]->type == CELL_PUT ? offset : -offset, is_long);
    return store_trailer(at, size, count, is_long, CELL_VERSION);
}

static int64_t offset_at(const struct value_table *table, size_t place)
{
    if (place == table->count)
        return (int64_t)table->table_start - (table->is_cell ? 0 : ARRAY_END_SIZE);
    const uint8_t *at = table->data + table->table_start + place * table->offset_size;
    if (table->offset_size == 4)
        return (int32_t)load_be32(at);
    return (int16_t)load_be16(at) + (table->is_cell ? 0 : INT16_MAX);
}

static bool open_table(struct value_table *table, struct bytes stored, uint8_t version)
{
    if (stored.len < TRAILER_SIZE || stored.data[stored.len - 1] != version)
        return false;
    const uint8_t *trailer = stored.data + stored.len - TRAILER_SIZE;
    int64_t count = (int32_t)load_be32(trailer + 4);
    *table = (struct value_table){
        .data = stored.data,
        .count = (size_t)llabs(count),
        .table_start = load_be32(trailer),
        .offset_size = count < 0 ? 4 : 2,
        .is_cell = version == CELL_VERSION,
    };
    if (table->table_start + table->count * table->offset_size + TRAILER_SIZE != stored.len ||
        offset_at(table, table->count) < 0)
        return false;
    for (size_t i = 0; i < table->count; i++)
        if (llabs(offset_at(table, i)) > llabs(offset_at(table, i + 1)))
            return false;
    return true;
}

bool array_open(struct value_table *table, const struct sql_type *type, struct bytes stored)
{
    size_t width = sql_element_width(type);
    if (!width)
        return open_table(table, stored, ARRAY_VERSION);
    *table = (struct value_table){.data = stored.data, .count = stored.len / width, .width = width};
    return stored.len % width == 0;
}

bool single_cell_open(struct value_table *table, struct bytes stored)
{
    return open_table(table, stored, CELL_VERSION);
}

struct slot_value value_table_get(const struct value_table *table, size_t place)
{
    if (place >= table->count)
        return (struct slot_value){table->data, 0, CELL_NONE};
    if (table->width)
        return (struct slot_value){table->data + place * table->width, (uint32_t)table->width,
                                   CELL_PUT};
    int64_t start = offset_at(table, place);
    if (start < 0)
        return (struct slot_value){table->data, 0, CELL_NONE};
    int64_t len = llabs(offset_at(table, place + 1)) - start;
    if (len && !table->is_cell)
        len = table->data[start] ? len - 1 : 0;
    return (struct slot_value){table->data + start, (uint32_t)len, CELL_PUT};
}

bool array_invert(const struct sql_type *type, uint8_t *at, size_t len)
{
    struct value_table table;
    if (!array_open(&table, type, bytes_of(at, len)))
        return false;
    if (table.width) {
        invert_bytes(at, at + len);
        return true;
    }
    for (size_t i = 0; i < table.count; i++) {
        struct slot_value element = value_table_get(&table, i);
        uint8_t *start = at + (element.data - at);
        invert_bytes(start, start + element.len + (element.len > 0));
    }
    invert_bytes(at + table.table_start - ARRAY_END_SIZE, at + table.table_start);
    return true;
}
