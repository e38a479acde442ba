#include "base/file.h"
#include "base/memory.h"
#include "schema/phoenix/definition.h"

#include <strings.h>

#define SOURCE_MAX_SIZE (64 * MIB)

const char *sql_full_name(const char *schema, const char *name, struct arena *arena)
{
    return schema ? arena_format(arena, "%s.%s", schema, name) : name;
}

const char *phoenix_view_index_table(const struct table_name *table, struct arena *arena)
{
    int space = (int)(strlen(table->full) - strlen(table->table));
    return arena_format(arena, "%.*s_IDX_%s", space, table->full, table->table);
}

/* As people type it: in quotes or not, and with the colon of its name in HBase. */
static const char *plain_name(const char *name, struct arena *arena)
{
    char *plain = arena_string(arena, name);
    char *out = plain;
    for (; *name; name++)
        if (*name != '"')
            *out++ = (char)(*name == ':' ? '.' : *name);
    *out = 0;
    return plain;
}

/* Ever looser: exactly, in any letter case, and without the schema. */
static bool is_called(const char *name, const char *wanted, int looseness)
{
    const char *dot = strchr(name, '.');
    if (looseness == 0)
        return !strcmp(name, wanted);
    return !strcasecmp(looseness == 2 && dot ? dot + 1 : name, wanted);
}

int choose_table(const char *const *names, size_t count, const char *wanted, struct arena *arena,
                 size_t *chosen, struct error *err)
{
    *chosen = 0;
    if (!count)
        return error_set(err, ERROR_USAGE, "it defines no table");
    size_t matches = wanted ? 0 : count;
    for (int looseness = 0; !matches && looseness < 3; looseness++) {
        for (size_t i = 0; i < count; i++) {
            if (is_called(plain_name(names[i], arena), plain_name(wanted, arena), looseness)) {
                *chosen = i;
                matches++;
            }
        }
    }
    if (matches == 1)
        return 0;
    const char *list = names[0];
    for (size_t i = 1; i < count && i <= 20; i++)
        list = arena_format(arena, "%s, %s", list, i < 20 ? names[i] : "...");
    if (matches)
        return error_set(err, ERROR_USAGE, "it defines %s; say which with --table", list);
    return error_set(err, ERROR_USAGE, "it defines %s, but no table %s", list, wanted);
}

struct table_layout *phoenix_parse_layout(const struct phoenix_request *request, const char *text,
                                          struct arena *arena, struct error *err)
{
    if (!strncmp(text, "\uFEFF", strlen("\uFEFF")))
        text += strlen("\uFEFF");
    /* Unless it is silent, sqlline prints more than the result. */
    const char *first = text + strspn(text, " \t\r\n");
    const char *json = *first == '{' ? first : strstr(text, "{\"resultset\"");
    struct table_def table = {0};
    int rc = json ? catalog_read(request, json, arena, &table, err)
                  : ddl_read(request, text, arena, &table, err);
    struct table_layout *layout = rc < 0 ? NULL : layout_of_definition(&table, arena, err);
    if (!layout) {
        err->code = ERROR_USAGE;
        error_wrap(err, "%s", request->path);
    }
    return layout;
}

struct table_layout *phoenix_read_layout(const struct phoenix_request *request, struct arena *arena,
                                         struct error *err)
{
    struct buffer text = {0};
    struct table_layout *layout = NULL;
    if (path_read(request->path, SOURCE_MAX_SIZE, &text, err) < 0)
        err->code = ERROR_USAGE;
    else if (strlen(buffer_string(&text)) != text.len)
        error_set(err, ERROR_USAGE, "%s: it holds zero bytes; save it as UTF-8", request->path);
    else
        layout = phoenix_parse_layout(request, buffer_string(&text), arena, err);
    buffer_release(&text);
    return layout;
}
