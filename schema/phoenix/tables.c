/* From definitions to layouts, by the rules that Phoenix follows when it creates a table or an
 * index. */
#include "schema/phoenix/definition.h"

#include "schema/phoenix/rows.h"
#include "schema/splits.h"

#define DEFAULT_FAMILY "0"
#define DEFAULT_QUALIFIER_SIZE 2
#define MAX_WIDTH (1 << 24)
#define MAX_SINGLE_CELL_NUMBER 65535

struct builder {
    const struct table_def *def;
    const struct table_layout *parent; /* of an index */
    struct table_layout *layout;
    struct phoenix_layout *phoenix;
    struct key_layout key;
    struct index_source sources[KEY_MAX_FIELDS];
    struct arena *arena;
    struct error *err;
};

#define fail(b, ...) error_set((b)->err, ERROR_USAGE, __VA_ARGS__)

int name_of_definition(const struct table_def *table, struct arena *arena, struct table_name *name,
                       struct error *err)
{
    const char *text = table->physical_name ? table->physical_name : table->name;
    if (table->schema)
        text = arena_format(arena, "%s%c%s", table->schema, table->is_mapped ? ':' : '.', text);
    return table_name_parse(text, arena, name, err);
}

static int begin(struct builder *b)
{
    b->layout = ARENA_NEW(b->arena, struct table_layout);
    b->layout->phoenix = b->phoenix = ARENA_NEW(b->arena, struct phoenix_layout);
    return name_of_definition(b->def, b->arena, &b->layout->name, b->err);
}

static int add_family(struct builder *b, const char *name)
{
    struct family_layout family;
    if (family_of_definition(b->def, name, &family, b->err) < 0)
        return -1;
    if (b->parent) {
        family.ttl = b->parent->families->ttl;
        family.keep_deleted = b->parent->families->keep_deleted;
    }
    return layout_add_family(b->layout, &family, b->arena, b->err) ? 0 : -1;
}

static int check_type(struct builder *b, const char *name, const struct sql_type *type)
{
    bool is_padded = type->kind == SQL_CHAR || type->kind == SQL_BINARY;
    if (is_padded ? type->size < 1 || type->size > MAX_WIDTH
                  : (type->kind == SQL_VARBINARY && type->is_array) ||
                        (type->kind == SQL_DECIMAL && type->size > DECIMAL_MAX_DIGITS))
        return fail(b, "column %s cannot be %s%s", name, sql_type_name(type).text,
                    type->size || !is_padded ? "" : " with no length");
    return 0;
}

static int add_part(struct builder *b, const char *name, struct key_part part)
{
    const struct sql_type *type = &part.sql.type;
    if (b->key.field_count == KEY_MAX_FIELDS)
        return fail(b, "a key has at most %d columns", KEY_MAX_FIELDS);
    const struct sql_type *before =
        b->key.field_count ? &b->key.parts[b->key.field_count - 1].sql.type : NULL;
    if (before && (before->is_array || before->kind == SQL_VARBINARY))
        return fail(b, "%s would be %s in the key, which Phoenix takes only as its last column",
                    b->key.fields[b->key.field_count - 1].name, sql_type_name(before).text);
    if (type->kind == SQL_BOOLEAN && part.descending)
        return fail(b, "%s is a descending BOOLEAN, which Phoenix itself reads back wrongly", name);
    if (part.sql.nullable && sql_width(type))
        return fail(b, "%s is of fixed width, so in a key it must be NOT NULL", name);
    if (part.is_row_timestamp &&
        (type->is_array || (type->kind != SQL_BIGINT && type->kind < SQL_DATE)))
        return fail(b, "%s is %s, which cannot be the ROW_TIMESTAMP", name,
                    sql_type_name(type).text);
    key_add_part(&b->key, name, false, b->arena);
    b->key.parts[b->key.field_count - 1] = part;
    b->key.fields[b->key.field_count - 1].type = sql_holder(type);
    return 0;
}

static int check_default_is_known(struct builder *b, const char *name, const struct sql_column *sql)
{
    if (sql->has_default && !sql->fallback.len)
        return fail(
            b,
            "the DEFAULT of %s goes into keys, and hbulk can work it out only if it is a literal",
            name);
    return 0;
}

/* The next number of its counter: one for the table, or in single cells one for each family. */
static uint32_t next_number(const struct builder *b, const char *family)
{
    for (size_t i = b->layout->column_count; i--;)
        if (!b->phoenix->single_cell || !strcmp(b->layout->columns[i].family, family))
            return phoenix_column_number(&b->layout->columns[i]) + 1;
    return FIRST_COLUMN_NUMBER;
}

static int choose_qualifier(struct builder *b, const struct column_def *def,
                            struct column_layout *column)
{
    int size = b->phoenix->qualifier_size;
    column->qualifier = def->qualifier;
    if (!size && !column->qualifier.len)
        column->qualifier = bytes_of_string(
            b->parent ? arena_format(b->arena, "%s:%s", column->family, column->field)
                      : column->field);
    if (size && !column->qualifier.len) {
        int64_t number = def->number ? def->number
                         : b->def->append_only
                             ? FIRST_COLUMN_NUMBER + (def - b->def->columns) + (b->key.salt > 0)
                             : next_number(b, column->family);
        uint8_t *bytes = arena_alloc(b->arena, 4, 1);
        if (!phoenix_qualifier_of((uint32_t)number, size, bytes))
            return fail(b, "COLUMN_ENCODED_BYTES=%d has no room for column %s", size,
                        column->field);
        column->qualifier = bytes_of(bytes, (size_t)size);
    }
    uint32_t number = size ? phoenix_column_number(column) : FIRST_COLUMN_NUMBER;
    if (number < FIRST_COLUMN_NUMBER ||
        (b->phoenix->single_cell && number > MAX_SINGLE_CELL_NUMBER))
        return fail(b, "column %s cannot have the number %u", column->field, number);
    if (layout_same_column(b->layout, column) ||
        bytes_equal(column->qualifier, phoenix_marker_qualifier(b->layout)))
        return fail(b, "column %s has the qualifier of another", column->field);
    return 0;
}

static int add_column(struct builder *b, const struct column_def *def, struct column_layout column)
{
    for (size_t i = 0; i < b->layout->column_count; i++)
        if (!strcmp(b->layout->columns[i].field, column.field) &&
            !strcmp(b->layout->columns[i].family, column.family))
            return fail(b, "column %s is named twice", column.field);
    if (choose_qualifier(b, def, &column) < 0 || add_family(b, column.family) < 0)
        return -1;
    layout_append_column(b->layout, &column, b->arena);
    return 0;
}

static int finish(struct builder *b, const char *default_family)
{
    struct phoenix_layout *phoenix = b->phoenix;
    phoenix->schema = b->def->schema;
    phoenix->name = b->def->name;
    phoenix->marker_family = b->layout->column_count ? b->layout->columns->family : default_family;
    if (phoenix->single_cell && !phoenix->qualifier_size)
        return fail(b, "with COLUMN_ENCODED_BYTES=0, Phoenix needs "
                       "IMMUTABLE_STORAGE_SCHEME=ONE_CELL_PER_COLUMN");
    if (b->key.salt && b->def->splits.count)
        return fail(b, "Phoenix does not take both SALT_BUCKETS and SPLIT ON");
    if (add_family(b, phoenix->marker_family) < 0 || key_bind(&b->key, b->err) < 0)
        return -1;
    for (size_t i = 0; i < b->def->option_count; i++) {
        const struct family_option *option = &b->def->options[i];
        if (option->family && !layout_find_family(b->layout, bytes_of_string(option->family)))
            return fail(b, "it has no family %s to set %s for", option->family, option->name);
    }
    layout_add_key(b->layout, &b->key, b->arena);
    phoenix->splits = b->def->splits;
    splits_pad_for_phoenix(&b->key, &phoenix->splits, b->arena);
    return splits_settle(&phoenix->splits, b->err);
}

static const struct column_def *key_column(const struct table_def *def, size_t place)
{
    for (size_t i = 0; i < def->column_count; i++)
        if (def->columns[i].key_place == place)
            return &def->columns[i];
    return NULL;
}

static int add_primary_key(struct builder *b)
{
    size_t count = 0;
    for (size_t i = 0; i < b->def->column_count; i++)
        count += b->def->columns[i].key_place > 0;
    if (!count)
        return fail(b, "it has no PRIMARY KEY");
    for (size_t place = 1; place <= count; place++) {
        const struct column_def *def = key_column(b->def, place);
        if (!def)
            return fail(b, "it has more than one PRIMARY KEY");
        struct key_part part = {def->descending, def->is_row_timestamp, def->sql};
        part.sql.nullable &= count > 1;
        if (check_default_is_known(b, def->name, &def->sql) < 0 || add_part(b, def->name, part) < 0)
            return -1;
    }
    return 0;
}

static int make_table(struct builder *b)
{
    const struct table_def *def = b->def;
    const char *default_family = def->default_family ? def->default_family : DEFAULT_FAMILY;
    if (begin(b) < 0)
        return -1;
    bool single_cell = def->scheme ? def->scheme == SCHEME_SINGLE_CELL : !def->multi_tenant;
    *b->phoenix = (struct phoenix_layout){
        .qualifier_size =
            def->qualifier_size == UNSTATED ? DEFAULT_QUALIFIER_SIZE : (int)def->qualifier_size,
        .immutable = def->immutable,
        .store_nulls = def->store_nulls,
        .single_cell = single_cell && (def->immutable || def->is_as_stored),
    };
    b->key = (struct key_layout){.dialect = KEY_PHOENIX,
                                 .salt = def->salt == UNSTATED ? 0 : (uint32_t)def->salt};
    for (const struct column_def *column = def->columns; column < def->columns + def->column_count;
         column++) {
        const struct column_layout stored = {.family =
                                                 column->family ? column->family : default_family,
                                             .type = sql_holder(&column->sql.type),
                                             .field = column->name,
                                             .sql = column->sql};
        if (check_type(b, column->name, &column->sql.type) < 0 ||
            (!column->key_place && add_column(b, column, stored) < 0))
            return -1;
    }
    return add_primary_key(b) < 0 ? -1 : finish(b, default_family);
}

/* Indexes. */

static size_t find_key_field(const struct key_layout *key, const struct column_def *named)
{
    size_t at = 0;
    while (at < key->field_count &&
           (named->family || strcmp(key->fields[at].name, named->name) != 0))
        at++;
    return at;
}

/* A name that several families have stands for the default family's. */
static const struct column_layout *find_column(struct builder *b, const struct table_def *table,
                                               const struct column_def *named)
{
    const char *family = named->family           ? named->family
                         : table->default_family ? table->default_family
                                                 : DEFAULT_FAMILY;
    const struct column_layout *found = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < b->parent->column_count; i++) {
        const struct column_layout *column = &b->parent->columns[i];
        if (strcmp(column->field, named->name) != 0)
            continue;
        if (!strcmp(column->family, family))
            return column;
        found = column;
        matches += !named->family;
    }
    if (matches == 1)
        return found;
    if (b->def->is_as_stored)
        fail(b, FUNCTIONAL_MESSAGE, "it");
    else
        fail(b, matches ? "several families have a column %s" : "its table has no column %s",
             named->name);
    return NULL;
}

static int add_part_of_key(struct builder *b, size_t field, bool descending)
{
    const struct key_layout *key = b->parent->keys;
    size_t place = b->key.field_count;
    struct key_part part = key->parts[field];
    part.descending = descending;
    part.sql = (struct sql_column){.type = part.sql.type, .nullable = part.sql.nullable};
    for (size_t i = 0; i < place; i++)
        if (b->sources[i].kind == SOURCE_KEY_FIELD && b->sources[i].key_field == field)
            return 0;
    if (add_part(b, key->fields[field].name, part) < 0)
        return -1;
    b->sources[place] = (struct index_source){.kind = SOURCE_KEY_FIELD, .key_field = field};
    return 0;
}

/* A key has no way to say NULL in a fixed width, so such a column gets a type whose width varies.
 */
static int add_part_of_column(struct builder *b, const struct column_layout *column,
                              bool descending)
{
    struct key_part part = {.descending = descending, .sql.type = column->sql.type};
    struct sql_type *type = &part.sql.type;
    if (sql_width(type) && column->sql.nullable && !column->sql.has_default)
        *type = sql_type_of(type->kind == SQL_CHAR     ? SQL_VARCHAR
                            : type->kind == SQL_BINARY ? SQL_VARBINARY
                                                       : SQL_DECIMAL);
    part.sql.nullable = !sql_width(type);
    if (check_default_is_known(b, column->field, &column->sql) < 0 ||
        add_part(b, phoenix_column_name(b->parent, column, b->arena), part) < 0)
        return -1;
    b->sources[b->key.field_count - 1] = (struct index_source){
        .kind = SOURCE_COLUMN, .family = column->family, .qualifier = column->qualifier};
    return 0;
}

/* The tenant, then the columns that are named, then the rest of the table's key. */
static int make_index_key(struct builder *b, const struct table_def *table)
{
    const struct key_layout *row_key = b->parent->keys;
    b->key = (struct key_layout){.dialect = KEY_PHOENIX_INDEX,
                                 .salt = b->def->salt == UNSTATED ? row_key->salt
                                                                  : (uint32_t)b->def->salt};
    if (table->multi_tenant && add_part_of_key(b, 0, row_key->parts->descending) < 0)
        return -1;
    const struct column_def *named;
    for (size_t place = 1; (named = key_column(b->def, place)); place++) {
        size_t field = find_key_field(row_key, named);
        const struct column_layout *column =
            field < row_key->field_count ? NULL : find_column(b, table, named);
        if (field < row_key->field_count
                ? add_part_of_key(b, field, named->descending) < 0
                : !column || add_part_of_column(b, column, named->descending) < 0)
            return -1;
    }
    for (size_t field = 0; field < row_key->field_count; field++)
        if (add_part_of_key(b, field, row_key->parts[field].descending) < 0)
            return -1;
    return 0;
}

static int make_index(struct builder *b, const struct table_def *table)
{
    const struct table_def *def = b->def;
    const struct phoenix_layout *inherited = b->parent->phoenix;
    if (begin(b) < 0 || make_index_key(b, table) < 0)
        return -1;
    b->layout->index_of = b->parent->name.full;
    *b->phoenix = (struct phoenix_layout){
        .qualifier_size =
            def->qualifier_size == UNSTATED ? inherited->qualifier_size : (int)def->qualifier_size,
        .single_cell = def->scheme ? def->scheme == SCHEME_SINGLE_CELL : inherited->single_cell,
        .immutable = inherited->immutable,
        .uncovered = def->uncovered,
    };
    if (b->phoenix->single_cell && !b->phoenix->qualifier_size && def->qualifier_size == UNSTATED)
        b->phoenix->qualifier_size = DEFAULT_QUALIFIER_SIZE;
    for (const struct column_def *named = def->columns; named < def->columns + def->column_count;
         named++) {
        if (named->key_place ||
            find_key_field(b->parent->keys, named) < b->parent->keys->field_count)
            continue;
        const struct column_layout *column = find_column(b, table, named);
        if (!column || add_column(b, named, *column) < 0)
            return -1;
    }
    return finish(b, DEFAULT_FAMILY);
}

struct table_layout *layout_of_definition(const struct table_def *table, struct arena *arena,
                                          struct error *err)
{
    struct builder b = {.def = table, .arena = arena, .err = err};
    if (make_table(&b) < 0) {
        error_wrap(err, "table %s", sql_full_name(table->schema, table->name, arena));
        return NULL;
    }
    struct table_layout *layout = b.layout;
    for (size_t i = 0; i < table->index_count; i++) {
        b = (struct builder){
            .def = &table->indexes[i], .parent = layout, .arena = arena, .err = err};
        if (make_index(&b, table) < 0) {
            error_wrap(err, "index %s", b.def->name);
            return NULL;
        }
        struct index_source *sources = ARENA_ARRAY(arena, struct index_source, b.key.field_count);
        *ARENA_PUSH(arena, layout->indexes, layout->index_count) = (struct index_layout){
            b.layout, memcpy(sources, b.sources, b.key.field_count * sizeof *sources)};
    }
    return layout;
}
