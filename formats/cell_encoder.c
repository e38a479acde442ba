/* Each encoding is one function from a cell and the one before it to bytes. FAST_DIFF, the default,
 * is inlined a second time into a loop over the columns of a row. There the compiler sees that row,
 * timestamp and type repeat, and little remains but two fixed-size copies for each cell. */
#include "formats/cell_encoder.h"

#include "base/memory.h"
#include "formats/cell_key.h"
#include "formats/encoding.h"

/* More than any encoding adds to the plain size of a cell. */
#define MAX_OVERHEAD 32

struct change {
    struct cell last; /* not used for the first cell of a block */
    struct cell cell;
    struct cell_step step;
    bool first;
    bool padded; /* BYTES_SLACK bytes after the qualifier and both values can be read */
};

static ALWAYS_INLINE uint8_t *store_part(uint8_t *at, struct bytes part, bool padded)
{
    return padded ? store_padded(at, part.data, part.len) : store_bytes(at, part);
}

static uint8_t *store_plain(uint8_t *at, const struct cell *cell)
{
    at = store_be32(at, (uint32_t)cell_key_size(cell));
    at = store_be32(at, (uint32_t)cell->value.len);
    return store_bytes(store_cell_key(at, cell), cell->value);
}

/* How many leading bytes the two keys share before their timestamps. */
static ALWAYS_INLINE size_t names_shared(const struct change *c)
{
    size_t row_len = c->cell.row.len;
    if (c->first)
        return 0;
    if (row_len != c->last.row.len)
        return row_len >> 8 == c->last.row.len >> 8;
    if (c->step.new_row)
        return KEY_ROW_LENGTH_SIZE + c->step.row_shared;
    return KEY_ROW_LENGTH_SIZE + row_len + KEY_FAMILY_LENGTH_SIZE + c->cell.family.len +
           c->step.qualifier_shared;
}

/* At most `limit`, which is 7 or 8. */
static ALWAYS_INLINE unsigned timestamp_shared(const struct change *c, unsigned limit)
{
    uint64_t difference = (uint64_t)(c->last.timestamp ^ c->cell.timestamp);
    return difference ? (unsigned)__builtin_clzll(difference) / 8 : limit;
}

static uint8_t *store_prefix(uint8_t *at, const struct change *c)
{
    size_t shared = names_shared(c);
    if (!c->first && !c->step.new_column)
        shared += timestamp_shared(c, 8) + (c->step.order == 0);
    size_t rest = cell_key_size(&c->cell) - shared;
    at = store_varint(store_varint(store_varint(at, rest), c->cell.value.len), shared);
    store_cell_key(at, &c->cell);
    memmove(at, at + shared, rest);
    return store_bytes(at + rest, c->cell.value);
}

static ALWAYS_INLINE bool same_key_length(const struct change *c)
{
    return !c->first && cell_key_size(&c->last) == cell_key_size(&c->cell);
}

static ALWAYS_INLINE bool same_value_length(const struct change *c)
{
    return !c->first && c->last.value.len == c->cell.value.len;
}

static ALWAYS_INLINE bool same_type(const struct change *c)
{
    return !c->first && c->last.type == c->cell.type;
}

static ALWAYS_INLINE bool same_value(const struct change *c)
{
    struct bytes last = c->last.value, value = c->cell.value;
    if (c->padded) {
        /* Short values often agree in length by chance, so a branch on that alone would be
         * mispredicted. The first bytes are taken into the same test. */
        uint64_t head = ((uint64_t)1 << 8 * size_min(value.len, 7)) - 1;
        if (((load_le64(last.data) ^ load_le64(value.data)) & head) | (last.len ^ value.len))
            return false;
        if (value.len <= 7)
            return true;
    }
    return !c->first && bytes_equal(last, value);
}

/* For the same reason a one-byte length is always stored, and stepped over only if it is due. */
static ALWAYS_INLINE uint8_t *store_changed_length(uint8_t *at, size_t len, bool same)
{
    if (__builtin_expect(len >= 0x80, 0))
        return same ? at : store_varint(at, len);
    *at = (uint8_t)len;
    return at + !same;
}

static ALWAYS_INLINE uint8_t *store_family(uint8_t *at, struct bytes family)
{
    *at = (uint8_t)family.len;
    return store_bytes(at + KEY_FAMILY_LENGTH_SIZE, family);
}

/* From the lengths to the qualifier, which both DIFF encodings have alike but for the family. */
static ALWAYS_INLINE uint8_t *store_names(uint8_t *at, const struct change *c, bool with_family)
{
    const struct cell *cell = &c->cell;
    size_t shared = names_shared(c);
    at = store_changed_length(at, cell_key_size(cell), same_key_length(c));
    at = store_changed_length(at, cell->value.len, same_value_length(c));
    at = store_varint(at, shared);

    size_t kept = c->step.qualifier_shared;
    if (c->first || c->step.new_row) {
        if (shared == 0)
            *at++ = (uint8_t)(cell->row.len >> 8);
        if (shared <= 1)
            *at++ = (uint8_t)cell->row.len;
        size_t row_kept = shared > KEY_ROW_LENGTH_SIZE ? c->step.row_shared : 0;
        at = store_bytes(at, bytes_after(cell->row, row_kept));
        if (with_family)
            at = store_family(at, cell->family);
        kept = 0;
    }
    return store_part(at, bytes_after(cell->qualifier, kept), c->padded);
}

static ALWAYS_INLINE uint8_t *store_fast_diff(uint8_t *at, const struct change *c)
{
    unsigned shared = c->first ? 0 : timestamp_shared(c, 7);
    bool repeated = same_value(c);
    *at++ = (uint8_t)(shared + same_key_length(c) * FAST_DIFF_SAME_KEY_LENGTH +
                      same_value_length(c) * FAST_DIFF_SAME_VALUE_LENGTH +
                      same_type(c) * FAST_DIFF_SAME_TYPE + repeated * FAST_DIFF_SAME_VALUE);
    at = store_names(at, c, c->first);
    at = store_be64(at, (uint64_t)c->cell.timestamp << 8 * shared) - shared;
    if (!same_type(c))
        *at++ = (uint8_t)c->cell.type;
    return repeated ? at : store_part(at, c->cell.value, c->padded);
}

/* A timestamp, or a difference of two, as DIFF has it. */
struct magnitude {
    uint64_t value;
    unsigned size;
    unsigned flags;
};

static struct magnitude magnitude_of(uint64_t number, unsigned flags)
{
    bool negative = number >> 63;
    uint64_t value = negative ? -number : number;
    unsigned size = 8 - (unsigned)__builtin_clzll(value | 1) / 8;
    flags |= (size - 1) << DIFF_TIMESTAMP_SIZE_SHIFT | (negative ? DIFF_TIMESTAMP_NEGATIVE : 0);
    return (struct magnitude){value, size, flags};
}

static uint8_t *store_diff(uint8_t *at, const struct change *c)
{
    uint64_t timestamp = (uint64_t)c->cell.timestamp;
    struct magnitude time = magnitude_of(timestamp, 0);
    struct magnitude delta =
        magnitude_of((uint64_t)c->last.timestamp - timestamp, DIFF_TIMESTAMP_IS_DELTA);
    if (c->first)
        at = store_family(at, c->cell.family);
    else if (delta.size < time.size)
        time = delta;
    *at++ =
        (uint8_t)(time.flags + same_key_length(c) * DIFF_SAME_KEY_LENGTH +
                  same_value_length(c) * DIFF_SAME_VALUE_LENGTH + same_type(c) * DIFF_SAME_TYPE);
    at = store_names(at, c, false);
    at = store_le64(at, time.value) - (8 - time.size);
    if (!same_type(c))
        *at++ = (uint8_t)c->cell.type;
    return store_bytes(at, c->cell.value);
}

static ALWAYS_INLINE uint8_t *store_tags(uint8_t *at, enum block_encoding encoding,
                                         struct bytes tags)
{
    at = encoding_is_delta(encoding) ? store_varint(at, tags.len)
                                     : store_be16(at, (uint16_t)tags.len);
    return store_bytes(at, tags);
}

static size_t plain_overhead(const struct cell_encoder *e)
{
    return PLAIN_LENGTHS_SIZE + (e->has_tags ? PLAIN_TAGS_LENGTH_SIZE : 0);
}

static void begin_block(struct cell_encoder *e)
{
    e->payload.len = 0;
    e->row_offsets.len = 0;
    e->last_value_at = 0;
    if (e->encoding != ENCODING_NONE)
        store_be16(buffer_extend(&e->payload, ENCODING_ID_SIZE), encoding_id(e->encoding));
    if (encoding_is_delta(e->encoding))
        buffer_extend(&e->payload, INT_SIZE);
}

static ALWAYS_INLINE void remember_key(struct cell_encoder *e, const struct cell *cell,
                                       const struct cell_step *step)
{
    if (step->new_row) {
        buffer_assign(&e->row, cell->row);
        e->last.row = buffer_bytes(&e->row);
    }
    if (step->new_column) {
        buffer_assign(&e->qualifier, cell->qualifier);
        e->last.qualifier = buffer_bytes(&e->qualifier);
    }
    e->last.family = cell->family;
    e->last.timestamp = cell->timestamp;
    e->last.type = cell->type;
}

void cell_encoder_add(struct cell_encoder *encoder, const struct cell *cell,
                      const struct cell_step *step)
{
    struct cell_encoder *e = encoder;
    bool first = e->plain_size == 0;
    if (first)
        begin_block(e);
    size_t key_size = cell_key_size(cell);
    size_t size = plain_overhead(e) + key_size + cell->value.len + cell->tags.len;
    uint8_t *at = buffer_reserve(&e->payload, size + MAX_OVERHEAD);
    e->last.value.data = e->payload.data + e->last_value_at;

    if (e->encoding == ENCODING_FAST_DIFF) {
        struct change change = {e->last, *cell, *step, first, false};
        at = store_fast_diff(at, &change);
        if (!(e->payload.data[e->payload.len] & FAST_DIFF_SAME_VALUE))
            e->last_value_at = (size_t)(at - e->payload.data) - cell->value.len;
    } else if (encoding_is_delta(e->encoding)) {
        struct change change = {e->last, *cell, *step, first, false};
        at = e->encoding == ENCODING_DIFF ? store_diff(at, &change) : store_prefix(at, &change);
    } else {
        if (e->encoding == ENCODING_ROW_INDEX_V1 && (first || step->new_row))
            store_be32(buffer_extend(&e->row_offsets, INT_SIZE), (uint32_t)e->plain_size);
        at = store_plain(at, cell);
    }
    buffer_commit(&e->payload, e->has_tags ? store_tags(at, e->encoding, cell->tags) : at);

    remember_key(e, cell, step);
    e->last.value.len = cell->value.len;
    e->plain_size += size;
    e->totals.cells++;
    e->totals.key_bytes += key_size;
    e->totals.value_bytes += cell->value.len;
}

size_t cell_encoder_add_columns(struct cell_encoder *encoder, const struct encoder_column *columns,
                                const struct slot_value *values, size_t next, size_t count)
{
    struct cell_encoder *e = encoder;
    if (e->encoding != ENCODING_FAST_DIFF || e->has_tags || e->last.type != CELL_PUT ||
        e->plain_size >= e->block_size)
        return next;

    /* A cell that continues a row is never larger than its plain form, so this is room enough. */
    size_t room = e->block_size - e->plain_size;
    uint8_t *at = buffer_reserve(&e->payload, room);
    uint8_t *value_at = e->payload.data + e->last_value_at;
    struct change c = {.cell = e->last, .step.new_column = true, .padded = true};
    c.cell.type = CELL_PUT;
    c.cell.qualifier = columns[next - 1].qualifier;
    c.cell.value = bytes_of(values[next - 1].data, values[next - 1].len);
    c.last = c.cell;

    size_t cells = 0, value_bytes = 0;
    /* Sorted names share the least of what the neighbours between them share. */
    for (size_t shared = SIZE_MAX; next < count; next++) {
        shared = size_min(shared, columns[next].shared);
        if (values[next].type == CELL_NONE)
            continue;
        c.cell.qualifier = columns[next].qualifier;
        c.cell.value = bytes_of(values[next].data, values[next].len);
        size_t size = PLAIN_LENGTHS_SIZE + cell_key_size(&c.cell) + c.cell.value.len;
        if (values[next].type != CELL_PUT || size > room)
            break;
        c.step.qualifier_shared = shared;
        uint8_t *flags = at;
        at = store_fast_diff(at, &c);
        if (!(*flags & FAST_DIFF_SAME_VALUE))
            value_at = at - c.cell.value.len;
        c.last.qualifier = c.cell.qualifier;
        c.last.value = c.cell.value;
        shared = SIZE_MAX;
        room -= size;
        cells++;
        value_bytes += c.cell.value.len;
    }

    size_t added = e->block_size - room - e->plain_size;
    buffer_commit(&e->payload, at);
    e->last.qualifier = c.last.qualifier;
    e->last.value.len = c.last.value.len;
    e->last_value_at = (size_t)(value_at - e->payload.data);
    e->plain_size += added;
    e->totals.cells += cells;
    e->totals.key_bytes += added - PLAIN_LENGTHS_SIZE * cells - value_bytes;
    e->totals.value_bytes += value_bytes;
    return next;
}

struct bytes cell_encoder_end_block(struct cell_encoder *encoder)
{
    struct buffer *payload = &encoder->payload;
    if (encoding_is_delta(encoder->encoding)) {
        store_be32(payload->data + ENCODING_ID_SIZE, (uint32_t)encoder->plain_size);
    } else if (encoder->encoding == ENCODING_ROW_INDEX_V1) {
        struct bytes offsets = buffer_bytes(&encoder->row_offsets);
        uint8_t *at = buffer_extend(payload, INT_SIZE + offsets.len + INT_SIZE);
        at = store_bytes(store_be32(at, (uint32_t)(offsets.len / INT_SIZE)), offsets);
        store_be32(at, (uint32_t)encoder->plain_size);
    }
    encoder->plain_size = 0;
    return buffer_bytes(payload);
}

void cell_encoder_reset(struct cell_encoder *encoder)
{
    encoder->last = (struct cell){0};
    encoder->plain_size = 0;
    encoder->totals = (struct cell_totals){0};
}

void cell_encoder_release(struct cell_encoder *encoder)
{
    cell_encoder_reset(encoder);
    buffer_release(&encoder->payload);
    buffer_release(&encoder->row);
    buffer_release(&encoder->qualifier);
    buffer_release(&encoder->row_offsets);
}
