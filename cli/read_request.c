#include "cli/read_request.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/column_names.h"
#include "formats/value_parser.h"
#include "reader/filter/filter.h"
#include "schema/phoenix/index.h"

#include <strings.h>

/* Splits at commas. As in CSV, an item may be in double quotes, with "" for a quote inside. */
static void split_list(const char *text, struct arena *arena, const char ***items, size_t *count)
{
    char *out = arena_alloc(arena, strlen(text) + 1, 1);
    do {
        *ARENA_PUSH(arena, *items, *count) = out;
        bool quoted = *text == '"';
        for (text += quoted; *text && (quoted || *text != ','); text++) {
            if (quoted && *text == '"' && text[1] != '"')
                quoted = false;
            else
                *out++ = *(text += quoted && *text == '"');
        }
        *out++ = '\0';
    } while (*text++);
}

const char **option_list(struct call *call, const char *option, size_t *count)
{
    size_t given;
    const char **values = call_options(call, option, &given);
    const char **items = NULL;
    *count = 0;
    for (size_t i = 0; i < given; i++)
        split_list(values[i], &call->arena, &items, count);
    return items;
}

/* A lone word for a list of several parts holds its values between commas. */
static struct key_words key_of(const struct table_layout *layout, const char **words, size_t count,
                               struct arena *arena)
{
    const struct key_layout *key = layout_key(layout);
    if (count == 1 && !*words[0])
        return (struct key_words){0};
    if (count != 1 || !key || !key->parts || key->field_count == 1)
        return (struct key_words){words, count};
    const char **values = NULL;
    size_t value_count = 0;
    split_list(words[0], arena, &values, &value_count);
    return (struct key_words){values, value_count};
}

static struct key_words key_option(struct call *call, const struct table_layout *layout,
                                   const char *option)
{
    size_t count;
    const char **words = call_options(call, option, &count);
    return key_of(layout, words, count, &call->arena);
}

/* Through an index, a user still asks for values of the table's columns. */
static int respell_for_index(const struct table_query *query, struct key_bounds *bounds,
                             struct arena *arena, struct error *err)
{
    struct key_words *all[] = {&bounds->exact, &bounds->prefix, &bounds->start, &bounds->stop};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const char **words = ARENA_ARRAY(arena, const char *, all[i]->count);
        for (size_t part = 0; part < all[i]->count; part++) {
            words[part] = phoenix_index_word(query->table->layout, query->index, part,
                                             all[i]->words[part], arena, err);
            if (!words[part])
                return -1;
        }
        all[i]->words = words;
    }
    return 0;
}

static int read_rows(struct read_request *r, struct call *call, bool in_key_order,
                     struct error *err)
{
    const struct table_layout *layout =
        r->query.index ? r->query.index->table : r->query.table->layout;
    if (call_has(call, "bytes")) {
        struct table_layout *keyless = ARENA_NEW(&call->arena, struct table_layout);
        keyless->name = layout->name;
        layout = keyless;
    }
    struct key_bounds bounds = {
        .exact = key_of(layout, call->operands + 1, call->operand_count - 1, &call->arena),
        .prefix = key_option(call, layout, "prefix"),
        .start = key_option(call, layout, "start"),
        .stop = key_option(call, layout, "stop"),
        .reverse = call_has(call, "reverse"),
        .in_key_order = in_key_order,
    };
    if (call->operand_count > 1 && !bounds.exact.count)
        return error_set(err, ERROR_USAGE, "a row's key cannot be empty");
    if (r->query.index && layout->phoenix &&
        respell_for_index(&r->query, &bounds, &call->arena, err) < 0)
        return -1;
    r->query.scan.reverse = bounds.reverse;
    return key_ranges_find(layout, &bounds, &call->arena, &r->query.rows, err);
}

static int read_index(struct read_request *r, struct call *call, struct error *err)
{
    const char *name = call_option(call, "index");
    const struct table_layout *layout = r->query.table->layout;
    if (!name)
        return 0;
    struct buffer known = {0};
    for (size_t i = 0; i < layout->index_count; i++) {
        const struct table_name *candidate = &layout->indexes[i].table->name;
        if (!strcmp(candidate->full, name) || (!r->query.index && !strcmp(candidate->table, name)))
            r->query.index = &layout->indexes[i];
        buffer_printf(&known, "%s%s", i ? ", " : "", candidate->full);
    }
    if (r->query.index)
        r->query.index_table = source_sibling(&r->source, r->query.index->table->name.full, err);
    else
        error_record(err, ERROR_USAGE, "%s has no index %s; it has %s", layout->name.full,
                     text_quote(bytes_of_string(name)).text,
                     known.len ? buffer_string(&known) : "none");
    buffer_release(&known);
    return r->query.index_table ? 0 : -1;
}

/* A column that is named as in SQL is read as SELECT does: from whichever cell holds it, and with
 * the marker, so that a row in which it is NULL is found too. */
static void scan_phoenix_cells(struct read_request *r, const char **names, struct arena *arena)
{
    const struct table_layout *layout = r->query.table->layout;
    struct scan_column *cells = ARENA_ARRAY(arena, struct scan_column, r->column_count + 1);
    cells[r->column_count] = (struct scan_column){bytes_of_string(layout->phoenix->marker_family),
                                                  phoenix_marker_qualifier(layout), false};
    for (size_t i = 0; i < r->column_count; i++) {
        cells[i] = r->columns[i];
        const struct column_layout *column =
            layout_find_column(layout, cells[i].family, cells[i].qualifier);
        if (column && !strchr(names[i], ':')) {
            cells[i].qualifier = phoenix_cell_qualifier(layout, column);
            r->query.scan.column_count = r->column_count + 1;
        }
    }
    r->query.scan.columns = cells;
}

static int read_columns(struct read_request *r, struct call *call, struct error *err)
{
    size_t count;
    const char **names = option_list(call, "columns", &count);
    struct scan_column *columns = ARENA_ARRAY(&call->arena, struct scan_column, count);
    for (size_t i = 0; i < count; i++)
        if (column_find(r->query.table, names[i], &call->arena, &columns[i], err) < 0)
            return error_wrap(err, "--columns");
    r->columns = r->query.scan.columns = columns;
    r->column_count = r->query.scan.column_count = count;
    if (r->query.table->layout->phoenix && count)
        scan_phoenix_cells(r, names, &call->arena);
    return 0;
}

static int read_type(struct read_request *r, const char *item, struct arena *arena,
                     struct error *err)
{
    const char *equals = strrchr(item, '=');
    if (!equals)
        return error_set(err, ERROR_USAGE, "%s is not COLUMN=TYPE, such as d:hits=long",
                         text_quote(bytes_of_string(item)).text);
    size_t type = 0;
    while (type < TYPE_COUNT && strcasecmp(equals + 1, value_type_names[type]) != 0)
        type++;
    if (type == TYPE_COUNT)
        return error_set(err, ERROR_USAGE, "%s is not a type%s",
                         text_quote(bytes_of_string(equals + 1)).text,
                         text_suggest(equals + 1, value_type_names, TYPE_COUNT).text);
    const char *name = arena_format(arena, "%.*s", (int)(equals - item), item);
    struct column_layout *column = column_declare(r->query.table, r->layout, name, arena, err);
    if (!column)
        return -1;
    column->type = (enum value_type)type;
    return 0;
}

/* A copy to which families and columns can be added; it shares the rest. */
static struct table_layout *open_to_columns(const struct table_layout *stored, struct arena *arena)
{
    struct table_layout *layout = ARENA_NEW(arena, struct table_layout);
    *layout = *stored;
    layout->families = NULL;
    layout->columns = NULL;
    layout->family_count = layout->column_count = 0;
    for (size_t i = 0; i < stored->family_count; i++)
        *ARENA_PUSH(arena, layout->families, layout->family_count) = stored->families[i];
    for (size_t i = 0; i < stored->column_count; i++)
        *ARENA_PUSH(arena, layout->columns, layout->column_count) = stored->columns[i];
    return layout;
}

static int read_types(struct read_request *r, struct call *call, struct error *err)
{
    size_t count;
    const char **items = option_list(call, "type", &count);
    if (count && r->query.table->layout->phoenix)
        return error_set(err, ERROR_USAGE,
                         "--type: the columns of a Phoenix table have their types already");
    r->layout = open_to_columns(r->query.table->layout, &call->arena);
    for (size_t i = 0; i < count; i++)
        if (read_type(r, items[i], &call->arena, err) < 0)
            return error_wrap(err, "--type");
    return 0;
}

/* Digits alone are milliseconds, as in the HBase shell. An empty word leaves the bound open. */
static int read_time(const char *word, struct arena *arena, int64_t *time, struct error *err)
{
    struct value value;
    if (!*word)
        return 0;
    bool is_number = !word[strspn(word, "0123456789")];
    if (value_parse_word(is_number ? TYPE_LONG : TYPE_TIMESTAMP, word, arena, &value, err) < 0)
        return error_wrap(err, "--time-range");
    *time = value.missing ? *time : value.integer; /* a timestamp's milliseconds are there too */
    return 0;
}

static int read_time_range(struct call *call, struct time_range *range, struct error *err)
{
    size_t count;
    const char **ends = option_list(call, "time-range", &count);
    if (!count)
        return 0;
    if (count != 2)
        return error_set(err, ERROR_USAGE,
                         "--time-range needs FROM,UNTIL, of which one may be left empty");
    *range = (struct time_range){.limited = true, .until = INT64_MAX};
    if (read_time(ends[0], &call->arena, &range->from, err) < 0 ||
        read_time(ends[1], &call->arena, &range->until, err) < 0)
        return -1;
    if (range->until < range->from)
        return error_set(err, ERROR_USAGE, "--time-range ends before it begins");
    return 0;
}

static int read_versions(struct call *call, struct scan *scan, struct error *err)
{
    const char *given = call_option(call, "versions");
    bool all = given && !strcasecmp(given, "all");
    int64_t versions = all ? ALL_VERSIONS : 1;
    if (!all && call_number(call, "versions", 1, ALL_VERSIONS, &versions, err) < 0)
        return -1;
    scan->versions = (int32_t)versions;
    scan->view = call_has(call, "raw") ? VIEW_RAW : VIEW_LIVE;
    return read_time_range(call, &scan->time, err);
}

static int read_filter(struct call *call, struct table_query *query, struct error *err)
{
    size_t count;
    const char **filters = call_options(call, "filter", &count);
    for (size_t i = 0; i < count; i++) {
        struct filter_traits traits;
        if (filter_check(filters[i], &call->arena, &traits, err) < 0)
            return error_wrap(err, "--filter");
        query->filter =
            i ? arena_format(&call->arena, "(%s) AND (%s)", query->filter, filters[i]) : filters[i];
    }
    return 0;
}

int read_request_open(struct read_request *r, struct call *call, bool in_key_order,
                      struct error *err)
{
    *r = (struct read_request){.query.limit = NO_LIMIT};
    if (call_number(call, "limit", 0, NO_LIMIT, &r->query.limit, err) < 0 ||
        read_versions(call, &r->query.scan, err) < 0 || read_filter(call, &r->query, err) < 0 ||
        source_open(&r->source, call_store(call), call->operands[0], err) < 0)
        return -1;
    r->query.table = r->source.table;
    if (read_index(r, call, err) < 0 || read_rows(r, call, in_key_order, err) < 0 ||
        read_columns(r, call, err) < 0)
        return -1;
    return read_types(r, call, err);
}

void read_request_close(struct read_request *r)
{
    source_close(&r->source);
}
