#include "schema/layout.h"

#include "base/memory.h"
#include "formats/packed.h"

#include <stdlib.h>

#define NAME_MAX_SIZE 255 /* each is the name of a directory */

static bool is_name(const char *name, const char *also_allowed)
{
    for (const char *at = name; *at; at++)
        if (!(*at >= '0' && *at <= '9') && !((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') &&
            (uint8_t)*at < 0x80 && !strchr(also_allowed, *at))
            return false;
    size_t len = strlen(name);
    return len && len <= NAME_MAX_SIZE && text_utf8_prefix(bytes_of(name, len)) == len;
}

int table_name_parse(const char *text, struct arena *arena, struct table_name *name,
                     struct error *err)
{
    char *copy = arena_string(arena, text);
    char *colon = strchr(copy, ':');
    if (colon)
        *colon = 0;
    name->space = colon ? copy : "default";
    name->table = colon ? colon + 1 : copy;
    name->full = strcmp(name->space, "default") ? arena_string(arena, text) : name->table;

    const char *fault = NULL;
    if (!is_name(name->space, "_"))
        fault = "a namespace has 1 to 255 letters, digits and underscores";
    else if (!is_name(name->table, "_-.") || strchr("-.", name->table[0]))
        fault = "a name has 1 to 255 letters, digits and _ - . and starts with neither - nor .";
    else if (!strcmp(name->space, "hbase") || !strcmp(name->table, "zookeeper"))
        fault = "HBase keeps that name for itself";
    if (!fault)
        return 0;
    return error_set(err, ERROR_USAGE, "%s cannot name a table: %s",
                     text_quote(bytes_of_string(text)).text, fault);
}

struct family_layout family_defaults(const char *name)
{
    return (struct family_layout){
        .name = name, .files = hfile_default_settings, .versions = 1, .ttl = TTL_FOREVER};
}

static const char *family_name_fault(const char *name)
{
    if (!*name || strlen(name) > FAMILY_MAX_SIZE)
        return "a name has 1 to 127 bytes";
    for (const char *at = name; *at; at++)
        if ((uint8_t)*at < ' ' || strchr(":\\/\x7F", *at))
            return "a name holds no colon, slash, backslash or control character";
    if (*name == '.' || *name == '_')
        return "HBase's bulk load passes over names that start with . or _";
    return strcmp(name, "recovered.edits") ? NULL : "HBase keeps that name for itself";
}

struct family_layout *layout_add_family(struct table_layout *layout,
                                        const struct family_layout *family, struct arena *arena,
                                        struct error *err)
{
    size_t at = 0;
    while (at < layout->family_count && strcmp(layout->families[at].name, family->name) < 0)
        at++;
    if (at < layout->family_count && !strcmp(layout->families[at].name, family->name))
        return &layout->families[at];

    const char *fault = layout->family_count == PACKED_MAX_FAMILIES
                            ? "a table has at most 256 families"
                            : family_name_fault(family->name);
    if (fault) {
        error_set(err, ERROR_USAGE, "%s cannot name a family: %s",
                  text_quote(bytes_of_string(family->name)).text, fault);
        return NULL;
    }
    size_t later = layout->family_count - at;
    ARENA_PUSH(arena, layout->families, layout->family_count)->name = NULL;
    struct family_layout *added = &layout->families[at];
    memmove(added + 1, added, later * sizeof *added);
    *added = *family;
    added->name = arena_string(arena, family->name);
    return added;
}

static const char *copy_or_null(struct arena *arena, const char *text)
{
    return text ? arena_string(arena, text) : NULL;
}

void layout_append_column(struct table_layout *layout, const struct column_layout *column,
                          struct arena *arena)
{
    struct column_layout *added = ARENA_PUSH(arena, layout->columns, layout->column_count);
    *added = *column;
    added->family = arena_string(arena, column->family);
    added->qualifier = arena_bytes(arena, column->qualifier);
    added->field = copy_or_null(arena, column->field);
    if (column->sql.has_default)
        added->sql.fallback = arena_bytes(arena, column->sql.fallback);
}

const struct column_layout *layout_same_column(const struct table_layout *layout,
                                               const struct column_layout *column)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *known = &layout->columns[i];
        if (bytes_equal(known->qualifier, column->qualifier) &&
            known->is_pattern == column->is_pattern && !strcmp(known->family, column->family))
            return known;
    }
    return NULL;
}

int layout_add_column(struct table_layout *layout, const struct column_layout *column,
                      struct arena *arena, struct error *err)
{
    const struct column_layout *known = layout_same_column(layout, column);
    if (!known)
        layout_append_column(layout, column, arena);
    else if (known->type != column->type)
        return error_set(err, ERROR_USAGE, "column %s is given both %s and %s values",
                         column_quote(column->family, column->qualifier).text,
                         value_type_names[known->type], value_type_names[column->type]);
    return 0;
}

struct phrase column_quote(const char *family, struct bytes qualifier)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s:", family);
    buffer_append(&name, qualifier);
    struct phrase quoted = text_quote(buffer_bytes(&name));
    buffer_release(&name);
    return quoted;
}

bool layout_has_key(const struct table_layout *layout, const struct key_layout *key)
{
    for (size_t i = 0; i < layout->key_count; i++)
        if (key_same_bytes(&layout->keys[i], key) && key_same_names(&layout->keys[i], key))
            return true;
    return false;
}

void layout_add_key(struct table_layout *layout, const struct key_layout *key, struct arena *arena)
{
    if (!layout_has_key(layout, key))
        *ARENA_PUSH(arena, layout->keys, layout->key_count) = *key;
}

const struct key_layout *layout_key(const struct table_layout *layout)
{
    for (size_t i = 1; i < layout->key_count; i++)
        if (!key_same_bytes(&layout->keys[0], &layout->keys[i]))
            return NULL;
    return layout->key_count ? layout->keys : NULL;
}

/* The JSON form holds everything, so going through it cannot forget a member. */
struct table_layout *layout_copy(const struct table_layout *layout, struct arena *arena)
{
    struct buffer text = {0};
    struct json_writer *w = json_writer_new(&text, false);
    layout_write_json(layout, w, NULL);
    json_writer_free(w);

    struct json_reader r;
    struct error cannot_happen;
    if (json_reader_open(&r, buffer_string(&text), arena, &cannot_happen) < 0)
        abort();
    struct table_layout *copy = layout_read_json(&r, r.root);
    if (json_reader_close(&r, &cannot_happen) < 0)
        abort();
    buffer_release(&text);
    return copy;
}

const struct family_layout *layout_find_family(const struct table_layout *layout, struct bytes name)
{
    for (size_t i = 0; i < layout->family_count; i++)
        if (bytes_equal(bytes_of_string(layout->families[i].name), name))
            return &layout->families[i];
    return NULL;
}

static bool pattern_matches(struct bytes pattern, struct bytes text)
{
    size_t p = 0;
    size_t t = 0;
    size_t after_star = 0; /* where to resume in each if the last star must take one more byte */
    size_t resume = 0;
    while (t < text.len) {
        if (p < pattern.len && pattern.data[p] == '*') {
            after_star = ++p;
            resume = t;
        } else if (p < pattern.len && pattern.data[p] == text.data[t]) {
            p++;
            t++;
        } else if (after_star) {
            p = after_star;
            t = ++resume;
        } else {
            return false;
        }
    }
    while (p < pattern.len && pattern.data[p] == '*')
        p++;
    return p == pattern.len;
}

static size_t fixed_size(struct bytes pattern)
{
    size_t size = 0;
    for (size_t i = 0; i < pattern.len; i++)
        size += pattern.data[i] != '*';
    return size;
}

const struct column_layout *layout_find_column(const struct table_layout *layout,
                                               struct bytes family, struct bytes qualifier)
{
    const struct column_layout *best = NULL;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *column = &layout->columns[i];
        bool matches = column->is_pattern ? pattern_matches(column->qualifier, qualifier)
                                          : bytes_equal(column->qualifier, qualifier);
        if (!matches || !bytes_equal(bytes_of_string(column->family), family))
            continue;
        if (!column->is_pattern)
            return column;
        if (!best || fixed_size(column->qualifier) > fixed_size(best->qualifier))
            best = column;
    }
    return best;
}
