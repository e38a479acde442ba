#include "cli/column_names.h"

#include "base/text.h"

#include <strings.h>

static const char *printable(struct bytes raw, struct arena *arena)
{
    struct buffer text = {0};
    text_printable(&text, raw);
    const char *kept = arena_string(arena, buffer_string(&text));
    buffer_release(&text);
    return kept;
}

static struct bytes unescaped(const char *text, size_t len, struct arena *arena)
{
    struct buffer raw = {0};
    text_unescape(&raw, bytes_of(text, len));
    struct bytes kept = arena_bytes(arena, buffer_bytes(&raw));
    buffer_release(&raw);
    return kept;
}

const char *column_full_name(struct bytes family, struct bytes qualifier, struct arena *arena)
{
    return arena_format(arena, "%s:%s", printable(family, arena), printable(qualifier, arena));
}

const char *column_short_name(const struct table_layout *layout, const struct column_layout *column,
                              struct arena *arena)
{
    return layout->phoenix ? column->field : printable(column->qualifier, arena);
}

static bool has_family(const struct source_table *table, struct bytes name)
{
    for (size_t i = 0; i < table->bare_file_count; i++)
        if (bytes_equal(name, bytes_of_string(table->bare_files[i].family)))
            return true;
    return layout_find_family(table->layout, name) != NULL;
}

static int refuse_name(const struct table_layout *layout, const char *what, const char *word,
                       struct arena *arena, struct error *err)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < layout->column_count; i++)
        if (!layout->columns[i].is_pattern)
            *ARENA_PUSH(arena, names, count) =
                column_short_name(layout, &layout->columns[i], arena);
    for (size_t i = 0; i < layout->family_count; i++)
        *ARENA_PUSH(arena, names, count) = layout->families[i].name;
    struct phrase hint = text_suggest(word, names, count);
    return error_set(err, ERROR_USAGE, "%s has no %s %s%s", layout->name.full, what,
                     text_quote(bytes_of_string(word)).text,
                     *hint.text ? hint.text : "; a column's full name is FAMILY:QUALIFIER");
}

/* NAME or FAMILY.NAME, which SQL puts in capitals. */
static bool is_sql_name(const struct column_layout *column, const char *word)
{
    size_t len = strlen(column->family);
    return !strcasecmp(word, column->field) ||
           (!strncasecmp(word, column->family, len) && word[len] == '.' &&
            !strcasecmp(word + len + 1, column->field));
}

/* How many columns go by that name. Those that the layout lists come before its patterns. */
static size_t find_by_name(const struct table_layout *layout, const char *word, struct bytes name,
                           struct scan_column *found)
{
    size_t matches = 0;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *c = &layout->columns[i];
        bool by_field =
            c->field && (layout->phoenix ? is_sql_name(c, word) : !strcmp(c->field, word));
        if (!c->is_pattern && (by_field || bytes_equal(c->qualifier, name))) {
            *found = (struct scan_column){bytes_of_string(c->family), c->qualifier, false};
            matches++;
        }
    }
    if (matches)
        return matches;
    for (size_t i = 0; i < layout->family_count; i++) {
        struct bytes family = bytes_of_string(layout->families[i].name);
        if (layout_find_column(layout, family, name)) {
            *found = (struct scan_column){family, name, false};
            matches++;
        }
    }
    return matches;
}

int column_find(const struct source_table *table, const char *word, struct arena *arena,
                struct scan_column *column, struct error *err)
{
    const char *colon = strchr(word, ':');
    struct bytes first = unescaped(word, strcspn(word, ":"), arena);
    if (has_family(table, first)) {
        *column = (struct scan_column){.family = first, .whole_family = !colon};
        if (colon)
            column->qualifier = unescaped(colon + 1, strlen(colon + 1), arena);
        return 0;
    }
    size_t matches =
        find_by_name(table->layout, word, unescaped(word, strlen(word), arena), column);
    if (matches > 1)
        return error_set(err, ERROR_USAGE, "%s could be any of %zu columns; write it as %s",
                         text_quote(bytes_of_string(word)).text, matches,
                         column_full_name(column->family, column->qualifier, arena));
    return matches ? 0
                   : refuse_name(table->layout, colon ? "family" : "column",
                                 (const char *)first.data, arena, err);
}

struct column_layout *column_declare(const struct source_table *table, struct table_layout *layout,
                                     const char *word, struct arena *arena, struct error *err)
{
    struct scan_column named = {0};
    if (column_find(table, word, arena, &named, err) < 0)
        return NULL;
    if (named.whole_family &&
        find_by_name(table->layout, word, bytes_of_string(word), &named) != 1) {
        error_record(err, ERROR_USAGE, "%s is a family; name a column, as in %s:QUALIFIER", word,
                     word);
        return NULL;
    }
    const struct column_layout *known = layout_find_column(layout, named.family, named.qualifier);
    if (!known && layout->phoenix) {
        refuse_name(layout, "column", word, arena, err);
        return NULL;
    }
    if (!known || known->is_pattern) {
        struct column_layout column = {
            .family = (const char *)arena_bytes(arena, named.family).data,
            .qualifier = named.qualifier,
            .type = known ? known->type : TYPE_BYTES,
        };
        struct family_layout family = family_defaults(column.family);
        if (!layout_find_family(layout, named.family) &&
            !layout_add_family(layout, &family, arena, err))
            return NULL;
        if (layout_add_column(layout, &column, arena, err) < 0)
            return NULL;
        known = layout_find_column(layout, named.family, named.qualifier);
    }
    return &layout->columns[known - layout->columns];
}
