#include "schema/lookup.h"

#include "formats/value_parser.h"

struct lookup {
    const struct key_layout *key;
    enum lookup_kind kind;
    struct value values[KEY_MAX_FIELDS];
    const struct value *pointers[KEY_MAX_FIELDS];
    size_t count;
    bool closed; /* the last value is whole, even if it is text */
    struct buffer bytes;
};

static bool may_be_null(const struct key_layout *key, size_t field)
{
    return key->parts && key->parts[field].sql.nullable;
}

static int read_word(const struct key_layout *key, size_t field, const char *word,
                     struct arena *arena, struct value *out, struct error *err)
{
    if (key->dialect == KEY_PLAIN)
        return value_parse_word(key->fields[field].type, word, arena, out, err);
    return value_parse_sql_word(&key->parts[field].sql.type, word, arena, out, err);
}

static int read_words(struct lookup *l, const char *const *words, size_t count, struct arena *arena,
                      struct error *err)
{
    const struct key_layout *key = l->key;
    l->closed = l->kind != LOOKUP_PREFIX;
    if (l->kind != LOOKUP_ROW && count && !*words[count - 1]) {
        l->closed = true;
        count--;
    }
    if (count > key->field_count ||
        (l->kind == LOOKUP_ROW && count < key->field_count && !may_be_null(key, count)))
        return error_set(err, ERROR_USAGE, "%zu key value%s given, but the key is %s", count,
                         count == 1 ? " is" : "s are", key_describe(key, arena));
    l->count = count;
    for (size_t i = 0; i < key->field_count; i++) {
        l->pointers[i] = &l->values[i];
        if (read_word(key, i, i < count ? words[i] : "", arena, &l->values[i], err) < 0)
            return error_wrap(err, "key field %s", key->fields[i].name);
        if (i < count && l->values[i].missing && !may_be_null(key, i))
            return error_set(err, ERROR_USAGE, "key field %s is empty", key->fields[i].name);
    }
    return 0;
}

/* As far as the values reach. Fields are numbered as they first appear, so all of them are used. */
static int store_template_start(struct lookup *l, struct error *err)
{
    struct text_template start = *l->key->joined;
    size_t reached = 0;
    while (reached < start.piece_count && start.pieces[reached].field < l->count)
        reached++;
    if (reached < start.piece_count)
        start.end = start.pieces[reached].before;
    if (reached && !l->closed && !start.pieces[reached - 1].filter_count &&
        type_is_string(start.pieces[reached - 1].result.type))
        start.end.len = 0;
    start.piece_count = reached;
    return template_append(&start, l->pointers, &l->bytes, err);
}

/* Leaves the place of any salt byte for the caller to fill. */
static int store_list_start(struct lookup *l, struct error *err)
{
    const struct key_layout *key = l->key;
    uint8_t *at = buffer_reserve(&l->bytes, key_room(key, l->pointers)) + (key->salt > 0);
    for (size_t i = 0; i < l->count; i++) {
        const struct value *value = &l->values[i];
        uint8_t *end = key_store_part(&key->parts[i], value, i + 1 == key->field_count, at, err);
        if (!end)
            return error_wrap(err, "key field %s", key->fields[i].name);
        const struct key_part *part = &key->parts[i];
        bool is_last = i + 1 == l->count && !value->missing;
        if (is_last && !l->closed && type_is_string(value->type) && !part->sql.type.is_array)
            end = at + value->bytes.len;
        else if (is_last && l->kind == LOOKUP_BOUND && l->count < key->field_count &&
                 !part->descending && !sql_width(&part->sql.type) && may_be_null(key, l->count))
            end--; /* a key whose other parts are NULL has no separator here */
        at = end;
    }
    buffer_commit(&l->bytes, at);
    return 0;
}

/* A key of one field, such as "{id|md5:4}-{id}", is asked for by that field or in full. */
static bool is_spelled_out(struct lookup *l, struct bytes row)
{
    if (!l->key || l->kind != LOOKUP_ROW || l->key->field_count > 1)
        return true;
    struct buffer room = {0};
    struct buffer again = {0};
    struct error ignored;
    l->pointers[0] = l->values;
    bool same = key_decode(l->key, row, &room, l->values) &&
                key_append(l->key, l->pointers, &again, &ignored) == 0 &&
                bytes_equal(row, buffer_bytes(&again));
    buffer_release(&room);
    buffer_release(&again);
    return same;
}

static int store_words(struct lookup *l, const char *const *words, size_t count,
                       struct arena *arena, struct error *err)
{
    if (!l->key && count > 1)
        return error_set(err, ERROR_USAGE,
                         "the table's key has no known parts; give it as one word");
    if (count == 1 && (!l->key || l->key->joined)) {
        text_unescape(&l->bytes, bytes_of_string(words[0]));
        if (is_spelled_out(l, buffer_bytes(&l->bytes)))
            return 0;
        l->bytes.len = 0;
    }
    if (!l->key)
        return 0;
    if (read_words(l, words, count, arena, err) < 0)
        return -1;
    if (l->kind == LOOKUP_ROW)
        return key_append(l->key, l->pointers, &l->bytes, err);
    return l->key->joined ? store_template_start(l, err) : store_list_start(l, err);
}

int lookup_keys(const struct table_layout *layout, enum lookup_kind kind, const char *const *words,
                size_t word_count, struct arena *arena, struct bytes **keys, size_t *key_count,
                struct error *err)
{
    struct lookup l = {.key = layout ? layout_key(layout) : NULL, .kind = kind};
    int rc = store_words(&l, words, word_count, arena, err);
    if (rc < 0) {
        err->code = ERROR_USAGE;
    } else {
        bool by_bucket = l.key && l.key->salt && kind != LOOKUP_ROW;
        *key_count = by_bucket ? l.key->salt : 1;
        *keys = ARENA_ARRAY(arena, struct bytes, *key_count);
        for (size_t i = 0; i < *key_count; i++) {
            if (by_bucket)
                l.bytes.data[0] = (uint8_t)i;
            (*keys)[i] = arena_bytes(arena, buffer_bytes(&l.bytes));
        }
    }
    buffer_release(&l.bytes);
    return rc;
}
