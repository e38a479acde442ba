#include "formats/packed.h"

#define TERMINATOR_SIZE 2
#define TIME_AND_TYPE_SIZE 9

static size_t terminated_room(struct bytes part)
{
    return 2 * part.len + TERMINATOR_SIZE;
}

static uint8_t *store_terminated(uint8_t *at, struct bytes part)
{
    for (const uint8_t *zero; part.len && (zero = memchr(part.data, 0, part.len));) {
        size_t through_zero = (size_t)(zero - part.data) + 1;
        at = store_bytes(at, bytes_of(part.data, through_zero));
        *at++ = 0xFF;
        part = bytes_after(part, through_zero);
    }
    return store_be16(store_bytes(at, part), 0);
}

/* The size of the terminated part at `at`, terminator included. */
static size_t terminated_size(const uint8_t *at)
{
    const uint8_t *zero = rawmemchr(at, 0);
    while (zero[1])
        zero = rawmemchr(zero + 2, 0);
    return (size_t)(zero - at) + TERMINATOR_SIZE;
}

/* Reads the part at *at and steps past it. Only a part that holds a zero is copied, to `scratch`,
 * which must have room reserved. */
static struct bytes load_terminated(const uint8_t **at, struct buffer *scratch)
{
    const uint8_t *from = *at;
    const uint8_t *zero = rawmemchr(from, 0);
    struct bytes part = bytes_of(from, (size_t)(zero - from));
    if (zero[1]) {
        uint8_t *start = scratch->data + scratch->len;
        uint8_t *out = start;
        for (; zero[1]; from = zero + 2, zero = rawmemchr(from, 0))
            out = store_bytes(out, bytes_of(from, (size_t)(zero - from) + 1));
        out = store_bytes(out, bytes_of(from, (size_t)(zero - from)));
        buffer_commit(scratch, out);
        part = bytes_of(start, (size_t)(out - start));
    }
    *at = zero + TERMINATOR_SIZE;
    return part;
}

void packed_row_start(struct buffer *key, size_t table, enum packed_shape shape, struct bytes row)
{
    buffer_append_byte(key, (uint8_t)table);
    if (shape == PACKED_CELLS)
        buffer_commit(key, store_terminated(buffer_reserve(key, terminated_room(row)), row));
    else
        buffer_append(key, row);
}

size_t packed_row_part(struct bytes key, enum packed_shape shape)
{
    return shape == PACKED_CELLS ? 1 + terminated_size(key.data + 1) : key.len;
}

struct bytes packed_row(struct bytes key, enum packed_shape shape, struct buffer *scratch)
{
    if (shape != PACKED_CELLS)
        return bytes_after(key, 1);
    const uint8_t *at = key.data + 1;
    scratch->len = 0;
    buffer_reserve(scratch, key.len);
    return load_terminated(&at, scratch);
}

void unpack_slots(struct bytes packed, const uint32_t *places, size_t count,
                  struct slot_value *values)
{
    const uint8_t *at = packed.data;
    const uint8_t *end = at + packed.len;
    size_t slot = 0;
    for (uint64_t mark; slot < count && (at = load_varint(at, end, &mark)); slot++) {
        struct slot_value *value = &values[places[slot]];
        if (__builtin_expect(mark >= PACKED_VALUE, 1)) {
            *value = (struct slot_value){at, (uint32_t)(mark - PACKED_VALUE), CELL_PUT};
            at += value->len;
        } else {
            *value = (struct slot_value){at, 0, mark ? CELL_DELETE_COLUMN : CELL_NONE};
        }
    }
    for (; slot < count; slot++)
        values[places[slot]] = (struct slot_value){end, 0, CELL_NONE};
}

void pack_cell(struct batch *batch, uint64_t origin, size_t table, size_t family,
               const struct cell *cell)
{
    size_t key_room =
        1 + terminated_room(cell->row) + 1 + terminated_room(cell->qualifier) + TIME_AND_TYPE_SIZE;
    size_t value_room = VARINT_MAX_SIZE + cell->tags.len + cell->value.len;
    uint8_t *at = batch_begin_entry(batch, key_room + value_room);
    *at++ = (uint8_t)table;
    at = store_terminated(at, cell->row);
    *at++ = (uint8_t)family;
    at = store_terminated(at, cell->qualifier);
    at = store_be64(at, ~(uint64_t)cell->timestamp);
    *at++ = (uint8_t)~cell->type;

    const uint8_t *key_end = at;
    at = store_bytes(store_varint(at, cell->tags.len), cell->tags);
    batch_end_entry(batch, origin, key_end, store_bytes(at, cell->value));
}

void unpack_cell(const struct entry *entry, struct buffer *scratch, size_t *family,
                 struct cell *cell)
{
    scratch->len = 0;
    buffer_reserve(scratch, entry->key_len);
    const uint8_t *at = entry->bytes + 1;
    cell->row = load_terminated(&at, scratch);
    *family = *at++;
    cell->qualifier = load_terminated(&at, scratch);
    cell->timestamp = (int64_t)~load_be64(at);
    cell->type = (uint8_t)~at[8];

    struct bytes value = entry_value(entry);
    const uint8_t *end = value.data + value.len;
    uint64_t tags_len = 0;
    at = load_varint(value.data, end, &tags_len);
    cell->tags = bytes_of(at, tags_len);
    cell->value = bytes_of(at + tags_len, (size_t)(end - at) - tags_len);
}
