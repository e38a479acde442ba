/* Each encoding is one function from a cell and the one before it to bytes.
 *
 * Most cells only take a row on to another column, and under FAST_DIFF, the default, all that comes
 * before their value is the same from row to row but for the value's length. For whole rows those
 * heads are made once, by that same function, and a cell then costs a few fixed-size copies. */
#include "formats/cell_encoder.h"

#include "base/memory.h"
#include "formats/cell_key.h"
#include "formats/encoding.h"

#include <stdlib.h>

/* More than any encoding adds to the plain size of a cell. */
#define MAX_OVERHEAD 32

/* FAST_DIFF can leave out a value that repeats the last, which takes a copy of that to know. */
#define MAX_REPEATED_VALUE (64 * KIB)

#define MAX_CACHED_HEADS 4096

struct change {
    const struct cell *last; /* for the first cell of a block, only its family counts */
    const struct cell *cell;
    const struct cell_step *step;
    bool first;
};

/* Gives an empty part, whose address may be NULL, slack like any other. */
static ALWAYS_INLINE struct bytes readable(struct bytes part)
{
    static const uint8_t nothing[BYTES_SLACK];
    return bytes_of(part.data ? part.data : nothing, part.len);
}

static ALWAYS_INLINE uint8_t *store_tail(uint8_t *at, struct bytes part, size_t skipped)
{
    return store_padded(at, readable(part).data + skipped, part.len - skipped);
}

static ALWAYS_INLINE size_t key_size(const struct change *c)
{
    return KEY_OVERHEAD + c->cell->row.len + c->last->family.len + c->cell->qualifier.len;
}

static uint8_t *store_key(uint8_t *at, const struct change *c)
{
    const struct cell *cell = c->cell;
    return store_cell_key(at, &(struct cell){cell->row, c->last->family, cell->qualifier,
                                             .timestamp = cell->timestamp, .type = cell->type});
}

static uint8_t *store_plain(uint8_t *at, const struct change *c)
{
    at = store_be32(store_be32(at, (uint32_t)key_size(c)), (uint32_t)c->cell->value.len);
    return store_tail(store_key(at, c), c->cell->value, 0);
}

/* How many leading bytes the two keys share before their timestamps. */
static ALWAYS_INLINE size_t names_shared(const struct change *c)
{
    size_t row_len = c->cell->row.len;
    if (c->first)
        return 0;
    if (c->step->new_row && row_len != c->last->row.len)
        return row_len >> 8 == c->last->row.len >> 8;
    if (c->step->new_row)
        return KEY_ROW_LENGTH_SIZE + c->step->row_shared;
    return KEY_ROW_LENGTH_SIZE + row_len + KEY_FAMILY_LENGTH_SIZE + c->last->family.len +
           c->step->qualifier_shared;
}

/* At most `limit`, which is 7 or 8. */
static ALWAYS_INLINE unsigned timestamp_shared(const struct change *c, unsigned limit)
{
    uint64_t difference = (uint64_t)(c->last->timestamp ^ c->cell->timestamp);
    return difference ? (unsigned)__builtin_clzll(difference) / 8 : limit;
}

static uint8_t *store_prefix(uint8_t *at, const struct change *c)
{
    size_t shared = names_shared(c);
    if (!c->first && !c->step->new_column)
        shared += timestamp_shared(c, 8) + (c->step->order == 0);
    size_t rest = key_size(c) - shared;
    at = store_varint(store_varint(store_varint(at, rest), c->cell->value.len), shared);
    store_key(at, c);
    memmove(at, at + shared, rest);
    return store_tail(at + rest, c->cell->value, 0);
}

static ALWAYS_INLINE bool same_key_length(const struct change *c)
{
    return !c->first &&
           c->last->row.len + c->last->qualifier.len == c->cell->row.len + c->cell->qualifier.len;
}

static ALWAYS_INLINE bool same_value_length(const struct change *c)
{
    return !c->first && c->last->value.len == c->cell->value.len;
}

static ALWAYS_INLINE bool same_type(const struct change *c)
{
    return !c->first && c->last->type == c->cell->type;
}

/* Short values often agree in length by chance, so a branch on that alone would be mispredicted.
 * Their first bytes are taken into the same test. */
static ALWAYS_INLINE bool value_repeats(struct bytes last, struct bytes value)
{
    static const uint64_t masks[8] = {0,          0xFF,         0xFFFF,         0xFFFFFF,
                                      0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF};
    uint64_t difference =
        (load_le64(last.data) ^ load_le64(value.data)) & masks[size_min(value.len, 7)];
    if (__builtin_expect((difference | (last.len ^ value.len)) != 0, 1))
        return false;
    int order = value.len > MAX_REPEATED_VALUE;
    if (value.len > 7 && !order)
        names_compare(last, value, &order);
    return order == 0;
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
    const struct cell *cell = c->cell;
    size_t shared = names_shared(c);
    at = store_changed_length(at, key_size(c), same_key_length(c));
    at = store_changed_length(at, cell->value.len, same_value_length(c));
    at = store_varint(at, shared);

    size_t kept = c->step->qualifier_shared;
    if (c->first || c->step->new_row) {
        if (shared == 0)
            *at++ = (uint8_t)(cell->row.len >> 8);
        if (shared <= 1)
            *at++ = (uint8_t)cell->row.len;
        size_t row_kept = shared > KEY_ROW_LENGTH_SIZE ? c->step->row_shared : 0;
        at = store_tail(at, cell->row, row_kept);
        if (with_family)
            at = store_family(at, c->last->family);
        kept = 0;
    }
    return store_tail(at, cell->qualifier, kept);
}

static ALWAYS_INLINE uint8_t *store_fast_diff(uint8_t *at, const struct change *c)
{
    unsigned shared = c->first ? 0 : timestamp_shared(c, 7);
    bool repeated = !c->first && value_repeats(c->last->value, readable(c->cell->value));
    *at++ = (uint8_t)(shared + same_key_length(c) * FAST_DIFF_SAME_KEY_LENGTH +
                      same_value_length(c) * FAST_DIFF_SAME_VALUE_LENGTH +
                      same_type(c) * FAST_DIFF_SAME_TYPE + repeated * FAST_DIFF_SAME_VALUE);
    at = store_names(at, c, c->first);
    at = store_be64(at, (uint64_t)c->cell->timestamp << 8 * shared) - shared;
    if (!same_type(c))
        *at++ = (uint8_t)c->cell->type;
    return repeated ? at : store_tail(at, c->cell->value, 0);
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
    uint64_t timestamp = (uint64_t)c->cell->timestamp;
    struct magnitude time = magnitude_of(timestamp, 0);
    struct magnitude delta =
        magnitude_of((uint64_t)c->last->timestamp - timestamp, DIFF_TIMESTAMP_IS_DELTA);
    if (c->first)
        at = store_family(at, c->last->family);
    else if (delta.size < time.size)
        time = delta;
    *at++ =
        (uint8_t)(time.flags + same_key_length(c) * DIFF_SAME_KEY_LENGTH +
                  same_value_length(c) * DIFF_SAME_VALUE_LENGTH + same_type(c) * DIFF_SAME_TYPE);
    at = store_names(at, c, false);
    at = store_le64(at, time.value) - (8 - time.size);
    if (!same_type(c))
        *at++ = (uint8_t)c->cell->type;
    return store_tail(at, c->cell->value, 0);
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
    if (e->encoding != ENCODING_NONE)
        store_be16(buffer_extend(&e->payload, ENCODING_ID_SIZE), encoding_id(e->encoding));
    if (encoding_is_delta(e->encoding))
        buffer_extend(&e->payload, INT_SIZE);
}

static ALWAYS_INLINE struct bytes keep(struct buffer *copy, struct bytes part)
{
    store_tail(buffer_reserve(copy, part.len), part, 0);
    return bytes_of(copy->data, part.len);
}

static ALWAYS_INLINE void remember_value(struct cell_encoder *e, struct bytes value)
{
    e->last.value.data =
        keep(&e->value, bytes_of(value.data, size_min(value.len, MAX_REPEATED_VALUE))).data;
    e->last.value.len = value.len;
}

static uint8_t *store_other_encoding(struct cell_encoder *e, uint8_t *at, const struct change *c)
{
    if (e->encoding == ENCODING_DIFF)
        return store_diff(at, c);
    if (e->encoding == ENCODING_PREFIX)
        return store_prefix(at, c);
    if (e->encoding == ENCODING_ROW_INDEX_V1 && (c->first || c->step->new_row))
        store_be32(buffer_extend(&e->row_offsets, INT_SIZE), (uint32_t)e->plain_size);
    return store_plain(at, c);
}

/* The cell and step are copied, since otherwise each byte stored would force them to be read again.
 */
static ALWAYS_INLINE void add(struct cell_encoder *e, enum block_encoding encoding, bool first,
                              const struct cell *given, struct cell_step step)
{
    const struct cell last = e->last, cell = *given;
    struct change c = {&last, &cell, &step, first};
    size_t size = plain_overhead(e) + key_size(&c) + cell.value.len + cell.tags.len;
    e->totals.cells++;
    e->totals.key_bytes += key_size(&c);
    e->totals.value_bytes += cell.value.len;

    uint8_t *at = buffer_reserve(&e->payload, size + MAX_OVERHEAD);
    at = encoding == ENCODING_FAST_DIFF ? store_fast_diff(at, &c) : store_other_encoding(e, at, &c);
    buffer_commit(&e->payload, e->has_tags ? store_tags(at, encoding, given->tags) : at);
    e->plain_size += size;

    if (step.new_row)
        e->last.row = keep(&e->row, cell.row);
    e->last.qualifier = keep(&e->qualifier, cell.qualifier);
    e->last.timestamp = cell.timestamp;
    e->last.type = cell.type;
    remember_value(e, cell.value);
}

static __attribute__((noinline)) void add_any(struct cell_encoder *e, const struct cell *cell,
                                              const struct cell_step *step)
{
    bool first = e->plain_size == 0;
    if (first)
        begin_block(e);
    add(e, e->encoding, first, cell, *step);
}

void cell_encoder_add(struct cell_encoder *encoder, const struct cell *cell,
                      const struct cell_step *step)
{
    if (encoder->encoding != ENCODING_FAST_DIFF || encoder->plain_size == 0)
        add_any(encoder, cell, step);
    else if (step->new_row)
        add(encoder, ENCODING_FAST_DIFF, false, cell, *step);
    else
        add(encoder, ENCODING_FAST_DIFF, false, cell,
            (struct cell_step){.qualifier_shared = step->qualifier_shared});
}

/* A put that follows a put of the same row and timestamp, up to its value, cut where the length of
 * that goes. */
struct column_head {
    uint64_t id;         /* the row's length, and how far back the last column is; 0 for none */
    uint32_t plain_size; /* without the value; UINT32_MAX if the head is too long to keep */
    uint16_t opening_len;
    uint16_t rest_len;
    uint8_t opening[8]; /* flags and key length */
    uint8_t rest[32];   /* from the count of shared bytes to the last byte of the timestamp */
};

static __attribute__((noinline)) void make_head(const struct cell_encoder *e, size_t previous,
                                                size_t column, struct column_head *head)
{
    /* An empty value after one that is not makes the head end the cell, and state a length. */
    struct cell last = e->last, cell = e->last;
    last.qualifier = e->columns[previous];
    last.value = readable(bytes_of(NULL, 1));
    cell.qualifier = e->columns[column];
    cell.value = (struct bytes){0};
    struct cell_step step;
    cell_step_find(&last, &cell, &step);
    struct change c = {&last, &cell, &step, false};

    head->plain_size = UINT32_MAX;
    if (cell.qualifier.len - step.qualifier_shared > sizeof head->rest)
        return;
    uint8_t whole[MAX_OVERHEAD + sizeof head->rest + BYTES_SLACK];
    const uint8_t *end = store_fast_diff(whole, &c);
    const uint8_t *length = store_changed_length(whole + 1, key_size(&c), same_key_length(&c));
    head->opening_len = (uint16_t)(length - whole);
    head->rest_len = (uint16_t)(end - length - 1);
    memcpy(head->opening, whole, sizeof head->opening);
    memcpy(head->rest, length + 1, sizeof head->rest);
    if (head->rest_len <= sizeof head->rest)
        head->plain_size = (uint32_t)(PLAIN_LENGTHS_SIZE + key_size(&c));
}

/* Rows differ in length and in which columns they leave empty, so heads are cached in several sets,
 * each with a place for every column. */
struct head_set {
    struct column_head *heads;
    uint64_t id;
};

static ALWAYS_INLINE struct head_set head_set(const struct cell_encoder *e, size_t distance)
{
    size_t set = (5 * e->last.row.len + distance) & e->head_set_mask;
    return (struct head_set){e->heads + set * e->column_count,
                             (uint64_t)distance << 16 | e->last.row.len};
}

static ALWAYS_INLINE uint8_t *store_with_head(uint8_t *at, const struct column_head *head,
                                              uint8_t timestamp_end, struct bytes last,
                                              struct bytes value)
{
    bool same_length = value.len == last.len;
    bool repeated = value_repeats(last, value);
    store_le64(at, load_le64(head->opening) + (uint64_t)same_length * FAST_DIFF_SAME_VALUE_LENGTH +
                       (uint64_t)repeated * FAST_DIFF_SAME_VALUE);
    at = store_changed_length(at + head->opening_len, value.len, same_length);
    memcpy(at, head->rest, sizeof head->rest);
    at += head->rest_len;
    at[-1] = timestamp_end;
    return repeated ? at : store_padded(at, value.data, value.len);
}

void cell_encoder_set_columns(struct cell_encoder *encoder, const struct bytes *columns,
                              size_t count)
{
    if (encoder->encoding != ENCODING_FAST_DIFF || encoder->has_tags || count < 2)
        return;
    size_t sets = 128;
    while (sets > 4 && sets * count > MAX_CACHED_HEADS)
        sets /= 2;
    encoder->columns = columns;
    encoder->column_count = count;
    encoder->heads = NEW_ARRAY(struct column_head, sets * count);
    encoder->head_set_mask = sets - 1;
}

size_t cell_encoder_add_columns(struct cell_encoder *encoder, const struct slot_value *values,
                                size_t next)
{
    struct cell_encoder *e = encoder;
    if (next >= e->column_count || e->last.type != CELL_PUT || e->plain_size >= e->block_size)
        return next;

    /* A cell that continues a row is never larger than its plain form, so this is room enough. */
    size_t room = e->block_size - e->plain_size;
    uint8_t *at = buffer_reserve(&e->payload, room);
    const struct head_set adjacent = head_set(e, 1);
    const size_t count = e->column_count;
    const uint8_t timestamp_end = (uint8_t)e->last.timestamp;
    struct bytes last = bytes_of(values[next - 1].data, values[next - 1].len);
    size_t previous = next - 1, cells = 0, value_bytes = 0;
    for (; next < count; next++) {
        struct head_set set = adjacent;
        if (__builtin_expect(values[next].type != CELL_PUT, 0)) {
            while (next < count && values[next].type == CELL_NONE)
                next++;
            if (next == count || values[next].type != CELL_PUT)
                break;
            set = head_set(e, next - previous);
        }
        struct column_head *head = &set.heads[next];
        if (__builtin_expect(head->id != set.id, 0)) {
            head->id = set.id;
            make_head(e, previous, next, head);
        }
        struct bytes value = bytes_of(values[next].data, values[next].len);
        if ((uint64_t)head->plain_size + value.len > room)
            break;
        room -= head->plain_size + value.len;
        at = store_with_head(at, head, timestamp_end, last, value);
        last = value;
        previous = next;
        cells++;
        value_bytes += value.len;
    }

    size_t added = e->block_size - room - e->plain_size;
    buffer_commit(&e->payload, at);
    e->plain_size += added;
    e->totals.cells += cells;
    e->totals.key_bytes += added - PLAIN_LENGTHS_SIZE * cells - value_bytes;
    e->totals.value_bytes += value_bytes;
    e->last.qualifier = e->columns[previous];
    remember_value(e, last);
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
    encoder->last = (struct cell){.family = encoder->last.family};
    encoder->plain_size = 0;
    encoder->totals = (struct cell_totals){0};
}

void cell_encoder_shrink(struct cell_encoder *encoder)
{
    buffer_release(&encoder->payload);
}

void cell_encoder_release(struct cell_encoder *encoder)
{
    free(encoder->heads);
    buffer_release(&encoder->payload);
    buffer_release(&encoder->row);
    buffer_release(&encoder->qualifier);
    buffer_release(&encoder->value);
    buffer_release(&encoder->row_offsets);
}
