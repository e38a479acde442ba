/* Chooses the fields of a result's lines, and names them so that no two are alike. */
#include "cli/column_names.h"
#include "cli/lines.h"
#include "schema/decoder.h"
#include "schema/phoenix/rows.h"

#include <strings.h>

struct shaper {
    struct line_shape shape;
    struct arena *arena;
    size_t column_count;
    bool has_whole_rows; /* each line has all the cells of a row */
};

static void add_name(struct shaper *s, const char *name)
{
    *ARENA_PUSH(s->arena, s->shape.names, s->shape.count) = name;
}

/* Letter case is not enough of a difference, since an import passes over it. */
static bool is_taken(const struct line_shape *shape, const char *name)
{
    for (size_t i = 0; i < shape->count; i++)
        if (!strcasecmp(shape->names[i], name))
            return true;
    return false;
}

/* Whether a line has in a column what the key has only a trace of, such as a hash or a day. */
static bool column_stands_in(const struct shaper *s, size_t field)
{
    const struct line_shape *shape = &s->shape;
    const struct key_layout *key = layout_key(shape->layout);
    if (!s->has_whole_rows || key_holds_whole(key, field))
        return false;
    for (size_t i = 0; i < shape->layout->column_count; i++) {
        const char *held = shape->layout->columns[i].field;
        if (held && !strcmp(held, key->fields[field].name))
            return true;
    }
    return false;
}

/* Chooses those of the decoder's `count` key fields from which, with the columns, an import makes
 * the key again. False if there are none such. */
static bool choose_key_for_import(struct shaper *s, size_t count)
{
    const struct key_layout *key = layout_key(s->shape.layout);
    if (!key || !key->joined || !key->field_count)
        return false;
    uint64_t readable = key_readable_fields(key);
    size_t place = count - (size_t)__builtin_popcountll(readable);
    for (size_t i = 0; i < key->field_count; i++) {
        bool is_readable = readable >> i & 1;
        if (!column_stands_in(s, i)) {
            if (!is_readable)
                return false;
            s->shape.key_fields[s->shape.key_count++] = place;
        }
        place += is_readable;
    }
    return true;
}

static void add_key(struct shaper *s, bool for_import)
{
    struct line_shape *shape = &s->shape;
    struct decoder *decoder = decoder_new(shape->layout);
    size_t count;
    const struct field *fields = decoder_key_fields(decoder, &count);
    shape->key_fields = ARENA_ARRAY(s->arena, size_t, count);
    if (!for_import || !choose_key_for_import(s, count))
        for (shape->key_count = 0; shape->key_count < count; shape->key_count++)
            shape->key_fields[shape->key_count] = shape->key_count;
    for (size_t i = 0; i < shape->key_count; i++)
        add_name(s, arena_string(s->arena, fields[shape->key_fields[i]].name));
    decoder_free(decoder);
}

static void add_cell_field(struct shaper *s, const char *name)
{
    while (is_taken(&s->shape, name))
        name = arena_format(s->arena, "cell_%s", name);
    add_name(s, name);
}

static void add_cell_fields(struct shaper *s)
{
    if (!s->shape.for_people)
        add_cell_field(s, "family");
    add_cell_field(s, s->shape.for_people ? "column" : "qualifier");
    if (s->shape.has_timestamp)
        add_cell_field(s, "timestamp");
    if (s->shape.has_type)
        add_cell_field(s, "type");
    add_cell_field(s, "value");
}

static void add_column(struct shaper *s, struct bytes family, struct bytes qualifier,
                       const struct column_layout *listed)
{
    const char *name = listed ? column_short_name(s->shape.layout, listed, s->arena) : "";
    if (listed && s->shape.layout->phoenix)
        name = phoenix_column_name(s->shape.layout, listed, s->arena);
    else if (!*name || is_taken(&s->shape, name))
        name = column_full_name(family, qualifier, s->arena);
    if (listed)
        s->shape.field_of_column[listed - s->shape.layout->columns] = s->shape.count;
    *ARENA_PUSH(s->arena, s->shape.columns, s->column_count) =
        (struct scan_column){family, qualifier, false};
    add_name(s, name);
}

/* With no family, those of all. */
static void add_listed_columns(struct shaper *s, const struct bytes *family)
{
    const struct table_layout *layout = s->shape.layout;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *column = &layout->columns[i];
        struct bytes own_family = bytes_of_string(column->family);
        if (s->shape.field_of_column[i] == NO_FIELD &&
            (!family || bytes_equal(*family, own_family)))
            add_column(s, own_family, column->qualifier, column);
    }
}

static void add_asked_column(struct shaper *s, const struct scan_column *asked)
{
    for (size_t i = 0; i < s->column_count; i++)
        if (bytes_equal(s->shape.columns[i].family, asked->family) &&
            bytes_equal(s->shape.columns[i].qualifier, asked->qualifier))
            return;
    const struct column_layout *column =
        layout_find_column(s->shape.layout, asked->family, asked->qualifier);
    add_column(s, asked->family, asked->qualifier, column && !column->is_pattern ? column : NULL);
}

static void add_columns(struct shaper *s, const struct scan *scan)
{
    s->shape.field_of_column = ARENA_ARRAY(s->arena, size_t, s->shape.layout->column_count);
    for (size_t i = 0; i < s->shape.layout->column_count; i++)
        s->shape.field_of_column[i] = NO_FIELD;
    if (!scan->column_count)
        add_listed_columns(s, NULL);
    for (size_t i = 0; i < scan->column_count; i++) {
        if (scan->columns[i].whole_family)
            add_listed_columns(s, &scan->columns[i].family);
        else
            add_asked_column(s, &scan->columns[i]);
    }
}

static bool lists_family(const struct table_layout *layout, struct bytes family)
{
    bool listed = false;
    for (size_t i = 0; i < layout->column_count; i++) {
        if (!bytes_equal(family, bytes_of_string(layout->columns[i].family)))
            continue;
        if (layout->columns[i].is_pattern)
            return false;
        listed = true;
    }
    return listed;
}

static bool columns_are_known(const struct table_layout *layout, const struct scan *scan)
{
    for (size_t i = 0; i < scan->column_count; i++)
        if (scan->columns[i].whole_family && !lists_family(layout, scan->columns[i].family))
            return false;
    for (size_t i = 0; !scan->column_count && i < layout->column_count; i++)
        if (layout->columns[i].is_pattern)
            return false;
    return scan->column_count || layout->column_count || layout->phoenix;
}

struct line_shape line_shape_for(const struct table_layout *layout,
                                 const struct table_layout *stored, const struct scan *scan,
                                 struct line_wishes wishes, struct arena *arena)
{
    bool raw = scan->view == VIEW_RAW;
    bool by_cell = wishes.per_cell || raw || scan->versions > 1;
    struct shaper s = {.arena = arena};
    s.shape = (struct line_shape){
        .layout = layout,
        .per_cell = by_cell || !columns_are_known(stored, scan),
        .for_people = wishes.for_people,
        .has_timestamp = by_cell || scan->time.limited || !wishes.for_people,
        .has_type = raw,
    };
    s.has_whole_rows =
        !s.shape.per_cell && !scan->column_count && !scan->time.limited && !wishes.is_filtered;
    add_key(&s, wishes.for_import);
    if (s.shape.per_cell)
        add_cell_fields(&s);
    else
        add_columns(&s, scan);
    return s.shape;
}
