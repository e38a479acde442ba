/* What an index is. Its entries are made in index_maker.c. */
#include "schema/index.h"

#include "base/memory.h"
#include "schema/phoenix/index.h"
#include "schema/splits.h"

#include <strings.h>

#define WHOLE_KEY "$key"
#define REFERENCE_FAMILY "d"
#define REFERENCE_QUALIFIER "row"

struct builder {
    const struct table_layout *layout;
    const struct key_layout *row_key;
    struct key_layout key;
    struct index_layout index;
    struct arena *arena;
};

/* By the field that it holds, or as "family:qualifier", which a pattern may match. */
static bool find_column(const struct table_layout *layout, const char *name,
                        struct column_layout *out)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        *out = layout->columns[i];
        if (!out->is_pattern && out->field && !strcasecmp(out->field, name))
            return true;
    }
    const char *colon = strchr(name, ':');
    const struct column_layout *found =
        colon ? layout_find_column(layout, bytes_of(name, (size_t)(colon - name)),
                                   bytes_of_string(colon + 1))
              : NULL;
    if (found)
        *out = (struct column_layout){
            .family = found->family, .qualifier = bytes_of_string(colon + 1), .type = found->type};
    return found;
}

static size_t find_field(const struct key_layout *key, const char *name)
{
    size_t at = 0;
    while (at < key->field_count && strcasecmp(key->fields[at].name, name) != 0)
        at++;
    return at;
}

static enum value_type whole_key_type(const struct key_layout *key)
{
    return key->joined && template_type(key->joined) == TYPE_TEXT ? TYPE_TEXT : TYPE_BYTES;
}

/* A cell is a surer source than a template, which a separator in a field can make unreadable. */
static int find_source(const struct builder *b, struct field *field, struct index_source *source,
                       struct error *err)
{
    size_t in_key = find_field(b->row_key, field->name);
    bool is_in_key = in_key < b->row_key->field_count;
    struct column_layout column;
    if (!strcmp(field->name, WHOLE_KEY)) {
        source->kind = SOURCE_ROW;
        field->type = whole_key_type(b->row_key);
    } else if ((!is_in_key || b->row_key->joined) && find_column(b->layout, field->name, &column)) {
        *source = (struct index_source){.kind = SOURCE_COLUMN,
                                        .family = column.family,
                                        .qualifier = arena_bytes(b->arena, column.qualifier)};
        field->type = column.type;
    } else if (is_in_key && key_readable_fields(b->row_key) >> in_key & 1) {
        *source = (struct index_source){.kind = SOURCE_KEY_FIELD, .key_field = in_key};
        field->type = b->row_key->fields[in_key].type;
    } else {
        return error_set(err, ERROR_USAGE,
                         "%s %s, and an index is made only of what rows hold; store it in a cell",
                         text_quote(bytes_of_string(field->name)).text,
                         is_in_key ? "cannot be read back from the row key"
                                   : "is neither in the row key nor in a column");
    }
    return 0;
}

/* Whether the index's key says as much about a field as the row's key does. */
static bool covers_field(const struct builder *b, size_t row_field)
{
    size_t field = find_field(&b->key, b->row_key->fields[row_field].name);
    if (field == b->key.field_count || !b->key.joined)
        return field < b->key.field_count;
    const struct template_piece *piece = template_source_of(b->key.joined, field);
    const struct template_piece *in_row =
        b->row_key->joined ? template_source_of(b->row_key->joined, row_field) : NULL;
    return piece &&
           (!piece->result.coarse || (in_row && !strcmp(piece->filter_text, in_row->filter_text)));
}

static bool tells_rows_apart(const struct builder *b)
{
    bool covers_all = true;
    for (size_t i = 0; i < b->row_key->field_count; i++)
        covers_all &= covers_field(b, i);
    size_t whole = find_field(&b->key, WHOLE_KEY);
    return covers_all || (whole < b->key.field_count &&
                          (!b->key.joined || template_source_of(b->key.joined, whole)));
}

static void complete_list(struct builder *b)
{
    if (tells_rows_apart(b))
        return;
    if (b->row_key->joined) {
        key_add_part(&b->key, WHOLE_KEY, false, b->arena);
        return;
    }
    for (size_t i = 0; i < b->row_key->field_count; i++)
        if (!covers_field(b, i))
            key_add_part(&b->key, b->row_key->fields[i].name, b->row_key->parts[i].descending,
                         b->arena);
}

static int make_key(struct builder *b, const struct key_layout *asked, struct error *err)
{
    b->key.salt = asked->salt;
    if (asked->joined && key_set_template(&b->key, asked->joined->source, b->arena, err) < 0)
        return -1;
    if (!asked->joined) {
        for (size_t i = 0; i < asked->field_count; i++)
            key_add_part(&b->key, asked->fields[i].name, asked->parts[i].descending, b->arena);
        complete_list(b);
    }
    b->index.sources = ARENA_ARRAY(b->arena, struct index_source, b->key.field_count);
    for (size_t i = 0; i < b->key.field_count; i++)
        if (find_source(b, &b->key.fields[i], &b->index.sources[i], err) < 0)
            return -1;
    if (key_bind(&b->key, err) < 0)
        return -1;
    layout_add_key(b->index.table, &b->key, b->arena);
    return 0;
}

/* An entry lasts as long as any cell of its row may. */
static int add_column(struct builder *b, const struct column_layout *column, struct error *err)
{
    struct family_layout family = family_defaults(column->family);
    const struct family_layout *model = layout_find_family(b->layout, bytes_of_string(family.name));
    if (b->layout->family_count) {
        family.files = (model ? model : b->layout->families)->files;
        family.ttl = 0;
    }
    for (size_t i = 0; i < b->layout->family_count; i++) {
        const struct family_layout *other = &b->layout->families[i];
        int32_t ttl = other->min_versions ? TTL_FOREVER : other->ttl;
        family.ttl = ttl > family.ttl ? ttl : family.ttl;
    }
    if (layout_same_column(b->index.table, column))
        return error_set(err, ERROR_USAGE, "its entries have a column %s already",
                         column_quote(column->family, column->qualifier).text);
    layout_append_column(b->index.table, column, b->arena);
    return layout_add_family(b->index.table, &family, b->arena, err) ? 0 : -1;
}

static int make_columns(struct builder *b, const struct index_request *request, struct error *err)
{
    bool shared_rows = !tells_rows_apart(b);
    struct column_layout column = {
        .family = REFERENCE_FAMILY,
        .qualifier = bytes_of_string(shared_rows ? "*" : REFERENCE_QUALIFIER),
        .is_pattern = shared_rows,
        .type = whole_key_type(b->row_key),
    };
    if (shared_rows && request->covered_count)
        return error_set(err, ERROR_USAGE,
                         "several rows may have the same key in it, so it cannot cover columns; "
                         "end its key with {" WHOLE_KEY "}, or make it a list");
    if (add_column(b, &column, err) < 0)
        return -1;
    for (size_t i = 0; i < request->covered_count; i++) {
        if (!find_column(b->layout, request->covered[i], &column))
            return error_set(err, ERROR_USAGE, "%s is not a column that it could cover",
                             text_quote(bytes_of_string(request->covered[i])).text);
        if (add_column(b, &column, err) < 0)
            return -1;
    }
    return 0;
}

static int make_index(struct builder *b, const struct index_request *request, struct error *err)
{
    if (!b->row_key)
        return error_set(err, ERROR_USAGE, "all rows of its table need one kind of key");
    if (!strcmp(request->name.full, b->layout->name.full))
        return error_set(err, ERROR_USAGE, "it needs a name other than its table's");
    b->index.table = ARENA_NEW(b->arena, struct table_layout);
    b->index.table->index_of = b->layout->name.full;
    if (table_name_parse(request->name.full, b->arena, &b->index.table->name, err) < 0 ||
        make_key(b, &request->key, err) < 0 || make_columns(b, request, err) < 0)
        return -1;
    const struct index_layout *known = layout_find_index(b->layout, request->name.full);
    if (known && !index_same_entries(known, &b->index))
        return error_set(err, ERROR_USAGE, "it is %s, and cannot also be %s",
                         index_describe(known, b->arena), index_describe(&b->index, b->arena));
    return 0;
}

int layout_add_index(struct table_layout *layout, const struct index_request *request,
                     struct arena *arena, struct error *err)
{
    struct builder b = {.layout = layout, .row_key = layout_key(layout), .arena = arena};
    if (make_index(&b, request, err) < 0)
        return error_wrap(err, "index %s", request->name.full);
    if (!layout_find_index(layout, request->name.full))
        *ARENA_PUSH(arena, layout->indexes, layout->index_count) = b.index;
    return 0;
}

const struct index_layout *layout_find_index(const struct table_layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->index_count; i++)
        if (!strcmp(layout->indexes[i].table->name.full, name))
            return &layout->indexes[i];
    return NULL;
}

static bool same_source(const struct index_source *a, const struct index_source *b)
{
    return a->kind == b->kind && a->key_field == b->key_field &&
           (a->kind != SOURCE_COLUMN ||
            (!strcmp(a->family, b->family) && bytes_equal(a->qualifier, b->qualifier)));
}

bool index_same_entries(const struct index_layout *a, const struct index_layout *b)
{
    bool same = key_same_bytes(a->table->keys, b->table->keys) &&
                a->table->column_count == b->table->column_count;
    for (size_t i = 0; same && i < a->table->keys->field_count; i++)
        same = same_source(&a->sources[i], &b->sources[i]);
    for (size_t i = 0; same && i < a->table->column_count; i++) {
        const struct column_layout *other = layout_same_column(b->table, &a->table->columns[i]);
        same = other && (!a->table->phoenix || !strcmp(other->field, a->table->columns[i].field));
    }
    return same;
}

const char *index_describe(const struct index_layout *index, struct arena *arena)
{
    const struct table_layout *table = index->table;
    const char *text = arena_format(arena, "keyed by %s", key_describe(table->keys, arena));
    for (size_t i = 0; i < table->keys->field_count; i++)
        if (index->sources[i].kind == SOURCE_COLUMN && !table->phoenix)
            text = arena_format(
                arena, "%s, with %s from %s", text, table->keys->fields[i].name,
                column_quote(index->sources[i].family, index->sources[i].qualifier).text);
    for (size_t i = !table->phoenix; i < table->column_count; i++)
        text = arena_format(
            arena, "%s, %s%s", text, i == !table->phoenix ? "covering " : "",
            table->phoenix
                ? table->columns[i].field
                : column_quote(table->columns[i].family, table->columns[i].qualifier).text);
    return text;
}

uint64_t index_key_fields(const struct table_layout *layout)
{
    uint64_t fields = 0;
    for (size_t i = 0; i < layout->index_count && layout->keys->joined; i++) {
        const struct index_layout *index = &layout->indexes[i];
        for (size_t f = 0; f < index->table->keys->field_count; f++)
            if (index->sources[f].kind == SOURCE_KEY_FIELD)
                fields |= (uint64_t)1 << index->sources[f].key_field;
    }
    return fields;
}

struct target index_target(const struct target *indexed, const struct index_layout *index,
                           const struct table_layout *existing, struct arena *arena)
{
    struct table_layout *layout = layout_copy(index->table, arena);
    for (size_t i = 0; existing && i < layout->family_count; i++) {
        const struct family_layout *kept =
            layout_find_family(existing, bytes_of_string(layout->families[i].name));
        if (kept)
            layout->families[i] = *kept;
    }
    struct target target = {.layout = layout, .shape = PACKED_CELLS, .indexed = indexed};
    target.splits_fixed = splits_for_layout(layout, arena, &target.splits);
    if (layout->phoenix) {
        phoenix_fill_target(phoenix_rows_new(layout, arena), &target);
        return target;
    }
    if (layout->columns->is_pattern)
        return target;

    struct slot *slots = ARENA_ARRAY(arena, struct slot, layout->column_count);
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *column = &layout->columns[i];
        const struct family_layout *family =
            layout_find_family(layout, bytes_of_string(column->family));
        slots[i] = (struct slot){(size_t)(family - layout->families), column->qualifier};
    }
    target.shape = PACKED_ROWS;
    target.slots = slots;
    target.slot_count = layout->column_count;
    return target;
}

bool index_referred_row(const struct table_layout *layout, const struct index_layout *index,
                        const struct cell *cell, struct buffer *row)
{
    if (layout->phoenix)
        return phoenix_referred_row(layout, index, cell, row);
    const struct column_layout *column =
        layout_find_column(index->table, cell->family, cell->qualifier);
    if (column == index->table->columns)
        buffer_append(row, cell->value);
    return column == index->table->columns;
}
