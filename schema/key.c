/* What a key is. Its bytes are made and read in key_bytes.c. */
#include "schema/key.h"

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
    struct sql_type *type = &part->sql.type;
    if (type->kind == SQL_NONE)
        *type = sql_type_for(key->fields[index].type);
    key->fixed_room += sql_room(type, &key_left_out) + part->sql.fallback.len + 1;
    if (type->is_array && index + 1 < key->field_count)
        return error_set(err, ERROR_USAGE, "key part %s is an array, which must come last", name);
    if (type->kind == SQL_VARBINARY && (part->descending || index + 1 < key->field_count))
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
    key->fixed_room = 1;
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
                      key->dialect == KEY_PLAIN ? value_type_names[key->fields[i].type]
                                                : sql_type_name(&key->parts[i].sql.type).text,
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
    if (a->field_count != b->field_count || a->salt != b->salt || a->dialect != b->dialect)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (a->parts[i].descending != b->parts[i].descending ||
            a->parts[i].is_row_timestamp != b->parts[i].is_row_timestamp ||
            !sql_same_bytes(&a->parts[i].sql.type, &b->parts[i].sql.type))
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

bool key_holds_whole(const struct key_layout *key, size_t field)
{
    for (size_t i = 0; key->joined && i < key->joined->piece_count; i++) {
        const struct template_piece *piece = &key->joined->pieces[i];
        if (piece->field == field && !piece->result.hashed && !piece->result.coarse)
            return true;
    }
    return !key->joined;
}

uint64_t key_readable_fields(const struct key_layout *key)
{
    uint64_t fields = 0;
    for (size_t i = 0; i < key->field_count; i++)
        fields |= (uint64_t)(!key->joined || template_source_of(key->joined, i)) << i;
    return fields;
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
