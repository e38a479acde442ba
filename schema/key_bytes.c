/* A list's parts lie back to back. One of varying width ends in 00, unless it is the last; one that
 * descends has every bit inverted, and so ends in FF, even if it is the last.
 *
 * Phoenix adds NULL parts, which are a bare 00 in either direction, and leaves them off the end of
 * a key. Its tables and its indexes do that in slightly different ways, and both are followed to
 * the byte: a key that differs is another row to Phoenix. */
#include "schema/key.h"

#include "formats/sql_array.h"

#include <stdlib.h>

const struct value key_left_out = {.missing = true};

size_t key_room(const struct key_layout *key, const struct value *const *values)
{
    if (key->joined)
        return template_room(key->joined, values);
    size_t room = key->fixed_room;
    for (size_t i = 0; i < key->field_count; i++)
        if (type_is_string(values[i]->type) && !values[i]->missing)
            room += values[i]->bytes.len;
    return room;
}

static __attribute__((cold)) uint8_t *refuse(const struct value *value, const char *reason,
                                             struct error *err)
{
    error_set(err, ERROR_REFUSED, "%s %s", value_quote(value).text, reason);
    return NULL;
}

static __attribute__((cold)) uint8_t *refuse_missing(const struct key_layout *key, size_t field,
                                                     struct error *err)
{
    error_set(err, ERROR_REFUSED, "key field %s is empty or missing", key->fields[field].name);
    return NULL;
}

/* Up to seven bytes past the end are read. */
static inline bool holds_zero(const uint8_t *at, size_t len)
{
    const uint64_t ones = 0x0101010101010101;
    for (size_t i = 0; i < len; i += 8) {
        uint64_t word = load_le64(at + i);
        uint64_t zeros = (word - ones) & ~word & 0x80 * ones;
        if (zeros)
            return i + (size_t)__builtin_ctzll(zeros) / 8 < len;
    }
    return false;
}

static uint8_t *descend(const struct sql_type *type, const struct value *value, uint8_t *at,
                        uint8_t *end, struct error *err)
{
    if (value->type == TYPE_DECIMAL && type->size &&
        decimal_stripped(value->decimal).scale > type->scale)
        return refuse(
            value, "has more places than its descending column, which Phoenix would misread", err);
    if (type->is_array)
        array_invert(type, at, (size_t)(end - at));
    else
        invert_bytes(at, end);
    *end = 0xFF;
    return end + !sql_width(type);
}

uint8_t *key_store_part(const struct key_part *part, const struct value *value, bool last,
                        uint8_t *at, struct error *err)
{
    const struct sql_type *type = &part->sql.type;
    uint8_t *end = value->missing ? at : sql_store(at, type, value, err);
    bool is_ended = !sql_width(type) && (!last || part->descending);
    if (!end)
        return NULL;
    /* Phoenix stops at a zero even in a last text. */
    bool is_cut = (is_ended && !type->is_array) || value->type == TYPE_TEXT;
    if (is_cut && !sql_width(type) && holds_zero(at, (size_t)(end - at)))
        return refuse(value, "holds a zero byte, which in a key ends a part", err);
    if (part->descending && end > at)
        return descend(type, value, at, end, err);
    *end = 0;
    return end + (is_ended && !last);
}

/* How many parts a Phoenix table writes: up to the last that is given a value, and one more for
 * each that has a default. */
static size_t count_written(const struct key_layout *key, const struct value *const *values)
{
    size_t count = key->field_count;
    while (count && values[count - 1]->missing)
        count--;
    for (size_t i = 0; i < key->field_count && count < key->field_count; i++)
        count += key->parts[i].sql.has_default;
    return count;
}

/* An index ends every part, and then takes one 00 off the end for each last part of varying width,
 * even a 00 that is data. */
static uint8_t *trim_index_key(const struct key_layout *key, const uint8_t *start, uint8_t *end)
{
    const struct key_part *last = &key->parts[key->field_count - 1];
    if (!sql_width(&last->sql.type) && !(last->descending && end > start && end[-1] == 0xFF))
        *end++ = 0;
    for (size_t i = key->field_count; i && !sql_width(&key->parts[i - 1].sql.type); i--)
        end -= end > start && !end[-1];
    return end;
}

/* A shortcut for the commonest parts, when they ascend. It gives NULL for all else. */
static inline uint8_t *store_common_part(const struct key_part *part, const struct value *value,
                                         bool last, uint8_t *at)
{
    const struct sql_type *type = &part->sql.type;
    if (value->missing | part->descending | type->is_unsigned | type->is_julian)
        return NULL;
    if (value->type == TYPE_LONG || value->type == TYPE_TIMESTAMP)
        return store_be64(at, (uint64_t)value->integer ^ (uint64_t)1 << 63);
    if (value->type != TYPE_TEXT || type->size || holds_zero(value->bytes.data, value->bytes.len))
        return NULL;
    at = store_padded(at, value->bytes.data, value->bytes.len);
    *at = 0;
    return at + !last;
}

static uint8_t *store_parts(const struct key_layout *key, const struct value *const *values,
                            uint8_t *at, struct error *err)
{
    size_t count = key->dialect == KEY_PHOENIX ? count_written(key, values) : key->field_count;
    for (size_t i = 0; i < key->field_count; i++) {
        const struct key_part *part = &key->parts[i];
        const struct value *value = values[i];
        uint8_t *end = store_common_part(part, value, i + 1 == count, at);
        if (end) {
            at = end;
            continue;
        }
        struct value fallback;
        if (value == &key_left_out && i < count) {
            fallback = value_of_string(TYPE_BYTES, part->sql.fallback);
            value = &fallback;
        }
        if (value->missing && !part->sql.nullable)
            return refuse_missing(key, i, err);
        if (i < count && !(at = key_store_part(part, value, i + 1 == count, at, err))) {
            error_wrap(err, "key field %s", key->fields[i].name);
            return NULL;
        }
    }
    return at;
}

static uint8_t *store_list(const struct key_layout *key, const struct value *const *values,
                           uint8_t *at, struct error *err)
{
    uint8_t *start = at + (key->salt > 0);
    uint8_t *end = store_parts(key, values, start, err);
    if (end && key->dialect == KEY_PHOENIX_INDEX)
        end = trim_index_key(key, start, end);
    if (end == start)
        return refuse_missing(key, 0, err);
    if (end && key->salt)
        *at = (uint8_t)abs(java_bytes_hash(bytes_of(start, (size_t)(end - start))) %
                           (int32_t)key->salt);
    return end;
}

uint8_t *key_store(const struct key_layout *key, const struct value *const *values, uint8_t *at,
                   struct error *err)
{
    for (size_t i = 0; key->joined && i < key->field_count; i++)
        if (values[i]->missing)
            return refuse_missing(key, i, err);
    uint8_t *end = key->joined ? template_store(key->joined, values, at, err)
                               : store_list(key, values, at, err);
    if (!end || end - at <= ROW_MAX_SIZE)
        return end;
    error_set(err, ERROR_REFUSED, "the row key has %td bytes, and HBase takes at most %d", end - at,
              ROW_MAX_SIZE);
    return NULL;
}

int key_append(const struct key_layout *key, const struct value *const *values, struct buffer *out,
               struct error *err)
{
    uint8_t *end = key_store(key, values, buffer_reserve(out, key_room(key, values)), err);
    if (!end)
        return -1;
    buffer_commit(out, end);
    return 0;
}

/* The size of a part of varying width, with any byte that ends it. */
static size_t measure_part(const struct key_part *part, bool last, struct bytes rest, size_t *len)
{
    *len = 0;
    if (!rest.len || (part->sql.nullable && !last && !rest.data[0]))
        return rest.len > 0;
    if (last && (!part->descending || part->sql.type.is_array)) {
        *len = rest.len - part->descending;
        return rest.len;
    }
    const uint8_t *stop = memchr(rest.data, part->descending ? 0xFF : 0, rest.len);
    *len = stop ? (size_t)(stop - rest.data) : rest.len;
    return *len + (stop || part->descending);
}

bool key_split(const struct key_layout *key, struct bytes row, struct buffer *room,
               struct bytes *parts)
{
    if (!row.len)
        return false;
    buffer_assign(room, row);
    uint8_t *at = room->data + (key->salt > 0);
    const uint8_t *end = room->data + row.len;
    for (size_t i = 0; i < key->field_count; i++) {
        const struct key_part *part = &key->parts[i];
        struct bytes rest = bytes_of(at, (size_t)(end - at));
        size_t len = sql_width(&part->sql.type);
        size_t size = len ? len : measure_part(part, i + 1 == key->field_count, rest, &len);
        if (size > rest.len || (!len && !part->sql.nullable))
            return false;
        if (part->descending && !part->sql.type.is_array)
            invert_bytes(at, at + len);
        else if (part->descending && len && !array_invert(&part->sql.type, at, len))
            return false;
        parts[i] = bytes_of(at, len);
        at += size;
    }
    return at == end;
}

bool key_decode(const struct key_layout *key, struct bytes row, struct buffer *room,
                struct value *values)
{
    if (key->joined)
        return template_read(key->joined, row, room, values);
    struct bytes parts[KEY_MAX_FIELDS];
    bool fits = key_split(key, row, room, parts);
    for (size_t i = 0; fits && i < key->field_count; i++)
        fits = sql_load(&key->parts[i].sql.type, parts[i], &values[i]);
    return fits;
}
