/* A list's parts lie back to back. One of varying width ends in 00, unless it is the last; one that
 * descends has every bit inverted, and so ends in FF, even if it is the last. */
#include "schema/key.h"

#include "formats/cell.h"

#include <stdlib.h>
#include <strings.h>

void key_add_part(struct key_layout *key, const char *name, bool descending, struct arena *arena)
{
    size_t count = key->field_count;
    ARENA_PUSH(arena, key->parts, count)->descending = descending;
    ARENA_PUSH(arena, key->fields, key->field_count)->name = arena_string(arena, name);
}

int key_set_template(struct key_layout *key, const char *source, struct arena *arena,
                     struct error *err)
{
    key->joined = template_parse(source, arena, err);
    if (!key->joined)
        return -1;
    key->fields = key->joined->fields;
    key->field_count = key->joined->field_count;
    return 0;
}

static int bind_part(struct key_layout *key, size_t index, struct error *err)
{
    struct key_part *part = &key->parts[index];
    const char *name = key->fields[index].name;
    if (part->sql.kind == SQL_NONE)
        part->sql = sql_type_for(key->fields[index].type);
    if (part->sql.kind == SQL_VARBINARY && (part->descending || index + 1 < key->field_count))
        return error_set(err, ERROR_USAGE,
                         "key part %s is bytes, whose end nothing can mark; it must come last, "
                         "and ascend",
                         name);
    for (size_t i = 0; i < index; i++)
        if (!strcmp(name, key->fields[i].name))
            return error_set(err, ERROR_USAGE, "the key names %s twice", name);
    return 0;
}

int key_bind(struct key_layout *key, struct error *err)
{
    if (!key->field_count || key->field_count > KEY_MAX_FIELDS)
        return error_set(err, ERROR_USAGE, "a key needs from 1 to %d fields", KEY_MAX_FIELDS);
    if (key->joined && key->salt)
        return error_set(err, ERROR_USAGE,
                         "only a key that is a list takes a salt; start a template with "
                         "{FIELD|bucket:%u} instead",
                         key->salt);
    if (key->joined)
        return template_bind(key->joined, err);
    if (key->salt > KEY_MAX_SALT)
        return error_set(err, ERROR_USAGE, "a salt has from 1 to %d buckets", KEY_MAX_SALT);
    for (size_t i = 0; i < key->field_count; i++)
        if (bind_part(key, i, err) < 0)
            return -1;
    return 0;
}

const char *key_describe(const struct key_layout *key, struct arena *arena)
{
    struct buffer out = {0};
    if (key->joined)
        buffer_printf(&out, "\"%s\" (", key->joined->source);
    for (size_t i = 0; i < key->field_count; i++)
        buffer_printf(&out, "%s%s %s%s", i ? ", " : "", key->fields[i].name,
                      value_type_names[key->fields[i].type],
                      key->parts && key->parts[i].descending ? " desc" : "");
    if (key->joined)
        buffer_append_byte(&out, ')');
    if (key->salt)
        buffer_printf(&out, ", salted into %u buckets", key->salt);
    const char *text = arena_string(arena, buffer_string(&out));
    buffer_release(&out);
    return text;
}

const char *key_leading_time(const struct key_layout *key)
{
    const struct template_piece *first = key->joined ? key->joined->pieces : NULL;
    for (size_t i = 0; first && i < first->filter_count; i++)
        if (first->result.hashed || first->filters[i].kind == FILTER_REVERSE)
            return NULL;
    return key->fields->type == TYPE_TIMESTAMP && !key->salt ? key->fields->name : NULL;
}

bool key_same_bytes(const struct key_layout *a, const struct key_layout *b)
{
    if (a->joined || b->joined)
        return a->joined && b->joined && template_same_bytes(a->joined, b->joined);
    if (a->field_count != b->field_count || a->salt != b->salt)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (a->parts[i].descending != b->parts[i].descending ||
            !sql_same_bytes(&a->parts[i].sql, &b->parts[i].sql))
            return false;
    return true;
}

bool key_same_names(const struct key_layout *a, const struct key_layout *b)
{
    for (size_t i = 0; i < a->field_count && i < b->field_count; i++)
        if (strcasecmp(a->fields[i].name, b->fields[i].name) != 0)
            return false;
    return a->field_count == b->field_count;
}

struct key_layout key_copy(const struct key_layout *key, struct arena *arena)
{
    struct key_layout copy = {.salt = key->salt};
    struct error cannot_happen;
    if (key->joined && key_set_template(&copy, key->joined->source, arena, &cannot_happen) < 0)
        abort();
    for (size_t i = 0; i < key->field_count; i++) {
        if (!key->joined) {
            key_add_part(&copy, key->fields[i].name, false, arena);
            copy.parts[i] = key->parts[i];
        }
        copy.fields[i].type = key->fields[i].type;
    }
    key_bind(&copy, &cannot_happen);
    return copy;
}

size_t key_room(const struct key_layout *key, const struct value *const *values)
{
    if (key->joined)
        return template_room(key->joined, values);
    size_t room = 1;
    for (size_t i = 0; i < key->field_count; i++)
        room += sql_room(&key->parts[i].sql, values[i]) + 1;
    return room;
}

/* Up to seven bytes past the end are read. */
static bool holds_zero(const uint8_t *at, size_t len)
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

uint8_t *key_store_part(const struct key_part *part, const struct value *value, bool last,
                        uint8_t *at, struct error *err)
{
    uint8_t *end = sql_store(at, &part->sql, value, err);
    if (end && !sql_width(&part->sql) && (!last || part->descending)) {
        if (holds_zero(at, (size_t)(end - at))) {
            error_set(err, ERROR_REFUSED, "%s holds a zero byte, which in a key ends a part",
                      value_quote(value).text);
            return NULL;
        }
        *end++ = 0;
    }
    if (end && part->descending)
        invert_bytes(at, end);
    return end;
}

static uint8_t *store_list(const struct key_layout *key, const struct value *const *values,
                           uint8_t *start, struct error *err)
{
    uint8_t *at = start + (key->salt > 0);
    for (size_t i = 0; i < key->field_count; i++) {
        at = key_store_part(&key->parts[i], values[i], i + 1 == key->field_count, at, err);
        if (!at) {
            error_wrap(err, "key field %s", key->fields[i].name);
            return NULL;
        }
    }
    if (key->salt) {
        int32_t hash = java_bytes_hash(bytes_of(start + 1, (size_t)(at - start - 1)));
        *start = (uint8_t)abs(hash % (int32_t)key->salt);
    }
    return at;
}

uint8_t *key_store(const struct key_layout *key, const struct value *const *values, uint8_t *at,
                   struct error *err)
{
    for (size_t i = 0; i < key->field_count; i++) {
        if (values[i]->missing) {
            error_set(err, ERROR_REFUSED, "key field %s is empty or missing", key->fields[i].name);
            return NULL;
        }
    }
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

uint64_t key_readable_fields(const struct key_layout *key)
{
    uint64_t fields = 0;
    for (size_t i = 0; i < key->field_count; i++)
        fields |= (uint64_t)(!key->joined || template_source_of(key->joined, i)) << i;
    return fields;
}

/* Returns where the next part starts, or NULL. */
static uint8_t *load_part(const struct key_part *part, bool last, uint8_t *at, uint8_t *end,
                          struct value *value)
{
    size_t len = sql_width(&part->sql);
    bool terminated = !len && (!last || part->descending);
    if (terminated) {
        const uint8_t *stop = memchr(at, part->descending ? 0xFF : 0, (size_t)(end - at));
        len = stop ? (size_t)(stop - at) : 0;
    } else if (!len) {
        len = (size_t)(end - at);
    }
    if (!len || len > (size_t)(end - at))
        return NULL;
    if (part->descending)
        invert_bytes(at, at + len);
    return sql_load(&part->sql, bytes_of(at, len), value) ? at + len + terminated : NULL;
}

bool key_decode(const struct key_layout *key, struct bytes row, struct buffer *room,
                struct value *values)
{
    if (key->joined)
        return template_read(key->joined, row, room, values);
    if (!row.len)
        return false;
    buffer_assign(room, row);
    uint8_t *at = room->data + (key->salt > 0);
    uint8_t *end = room->data + row.len;
    for (size_t i = 0; at && i < key->field_count; i++)
        at = load_part(&key->parts[i], i + 1 == key->field_count, at, end, &values[i]);
    return at == end;
}

int key_check_reads_back(const struct key_layout *key, struct bytes row,
                         const struct value *const *values, uint64_t fields, struct buffer *room,
                         struct error *err)
{
    static const char advice[] = "store the field in a cell too, or make the key a list";
    struct value read[KEY_MAX_FIELDS];
    if (!key_decode(key, row, room, read))
        return error_set(err, ERROR_REFUSED,
                         "an index needs a field of the row key %s, which can be taken apart in "
                         "more than one way because a field holds a separator; %s",
                         text_quote(row).text, advice);
    for (size_t i = 0; i < key->field_count; i++)
        if (fields >> i & 1 && (read[i].missing || value_compare(&read[i], values[i])))
            return error_set(err, ERROR_REFUSED,
                             "an index needs %s, but the row key %s does not keep all of %s; %s",
                             key->fields[i].name, text_quote(row).text, value_quote(values[i]).text,
                             advice);
    return 0;
}
