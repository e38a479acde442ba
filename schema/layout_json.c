/* A layout as builds and stores keep it. Every later release must read what this one wrote. Names
 * are held as bytes, so that they come back exactly whatever they hold. */
#include "schema/layout.h"

#include "base/memory.h"

static const char *const source_names[] = {"key_field", "column", "row"};

static const char *const dialect_names[KEY_DIALECT_COUNT] = {"plain", "phoenix", "phoenix_index"};

static void put_name(struct json_writer *w, const char *key, const char *name)
{
    if (name)
        json_put_bytes(w, key, bytes_of_string(name));
}

static const char *get_name(struct json_reader *r, yajl_val object, const char *key)
{
    return (const char *)json_get_bytes(r, object, key).data;
}

static const char *get_optional_name(struct json_reader *r, yajl_val object, const char *key)
{
    return json_find(object, key) ? get_name(r, object, key) : NULL;
}

/* Flags are left out when false. */
static void put_flag(struct json_writer *w, const char *key, bool flag)
{
    if (flag)
        json_put_bool(w, key, true);
}

static bool get_flag(struct json_reader *r, yajl_val object, const char *key)
{
    return json_find(object, key) && json_get_bool(r, object, key);
}

static int get_choice(struct json_reader *r, yajl_val object, const char *key,
                      const char *const *names, int count)
{
    const char *name = json_get_string(r, object, key);
    for (int i = 0; i < count; i++)
        if (!strcmp(name, names[i]))
            return i;
    json_reject(r, key);
    return 0;
}

static int32_t get_number(struct json_reader *r, yajl_val object, const char *key, int32_t least)
{
    int64_t number = json_get_int(r, object, key);
    if (number >= least && number <= INT32_MAX)
        return (int32_t)number;
    json_reject(r, key);
    return least;
}

static void write_family(const struct family_layout *family, struct json_writer *w)
{
    const struct hfile_settings *files = &family->files;
    json_begin_object(w, NULL);
    put_name(w, "name", family->name);
    json_put_string(w, "compression", codec_names[files->codec]);
    json_put_int(w, "level", files->level);
    json_put_string(w, "block_encoding", block_encoding_names[files->encoding]);
    json_put_string(w, "bloom", bloom_type_names[files->bloom]);
    json_put_int(w, "bloom_prefix", files->bloom_prefix);
    json_put_double(w, "bloom_error_rate", files->bloom_error_rate);
    json_put_int(w, "block_size", files->block_size);
    json_put_int(w, "index_block_size", files->index_block_size);
    json_put_int(w, "versions", family->versions);
    json_put_int(w, "min_versions", family->min_versions);
    json_put_int(w, "ttl", family->ttl);
    json_put_bool(w, "keep_deleted", family->keep_deleted);
    json_end_object(w);
}

static void read_family(struct json_reader *r, yajl_val object, struct table_layout *layout)
{
    struct family_layout family = {.name = get_name(r, object, "name")};
    struct hfile_settings *files = &family.files;
    files->codec = get_choice(r, object, "compression", codec_names, CODEC_COUNT);
    files->level = get_number(r, object, "level", INT32_MIN);
    files->encoding = get_choice(r, object, "block_encoding", block_encoding_names, ENCODING_COUNT);
    files->bloom = get_choice(r, object, "bloom", bloom_type_names, BLOOM_COUNT);
    files->bloom_prefix = (uint32_t)get_number(r, object, "bloom_prefix", 0);
    files->bloom_error_rate = json_get_double(r, object, "bloom_error_rate");
    files->block_size = (uint32_t)get_number(r, object, "block_size", 0);
    files->index_block_size = (uint32_t)get_number(r, object, "index_block_size", 0);
    family.versions = get_number(r, object, "versions", 0);
    family.min_versions = get_number(r, object, "min_versions", 0);
    family.ttl = get_number(r, object, "ttl", 0);
    family.keep_deleted = json_get_bool(r, object, "keep_deleted");
    struct error ignored;
    if (!layout_add_family(layout, &family, r->arena, &ignored))
        json_reject(r, "families");
}

static void write_sql(const struct sql_column *sql, struct json_writer *w)
{
    json_begin_object(w, "sql");
    json_put_string(w, "type", sql_kinds[sql->type.kind].name);
    put_flag(w, "unsigned", sql->type.is_unsigned);
    put_flag(w, "array", sql->type.is_array);
    json_put_int(w, "size", sql->type.size);
    json_put_int(w, "scale", sql->type.scale);
    put_flag(w, "nullable", sql->nullable);
    if (sql->has_default)
        json_put_bytes(w, "default", sql->fallback);
    json_end_object(w);
}

static void read_sql(struct json_reader *r, yajl_val owner, struct sql_column *sql)
{
    yajl_val object = json_find(owner, "sql");
    if (!object)
        return;
    sql->type = sql_type_of(sql_kind_named(json_get_string(r, object, "type")));
    sql->type.is_unsigned = get_flag(r, object, "unsigned");
    sql->type.is_array = get_flag(r, object, "array");
    sql->type.size = get_number(r, object, "size", 0);
    sql->type.scale = get_number(r, object, "scale", 0);
    sql->nullable = get_flag(r, object, "nullable");
    sql->has_default = json_find(object, "default");
    if (sql->has_default)
        sql->fallback = json_get_bytes(r, object, "default");
    if (sql->type.kind == SQL_NONE)
        json_reject(r, "sql");
}

static void write_phoenix(const struct phoenix_layout *phoenix, struct json_writer *w)
{
    json_begin_object(w, "phoenix");
    put_name(w, "schema", phoenix->schema);
    put_name(w, "name", phoenix->name);
    json_put_int(w, "qualifier_size", phoenix->qualifier_size);
    put_flag(w, "immutable", phoenix->immutable);
    put_flag(w, "store_nulls", phoenix->store_nulls);
    put_flag(w, "single_cell", phoenix->single_cell);
    put_flag(w, "uncovered", phoenix->uncovered);
    put_name(w, "marker_family", phoenix->marker_family);
    json_begin_array(w, "splits");
    for (size_t i = 0; i < phoenix->splits.count; i++)
        json_put_bytes(w, NULL, phoenix->splits.keys[i]);
    json_end_array(w);
    json_end_object(w);
}

static const struct phoenix_layout *read_phoenix(struct json_reader *r, yajl_val object)
{
    struct phoenix_layout *phoenix = ARENA_NEW(r->arena, struct phoenix_layout);
    phoenix->schema = get_optional_name(r, object, "schema");
    phoenix->name = get_name(r, object, "name");
    phoenix->qualifier_size = get_number(r, object, "qualifier_size", 0);
    phoenix->immutable = get_flag(r, object, "immutable");
    phoenix->store_nulls = get_flag(r, object, "store_nulls");
    phoenix->single_cell = get_flag(r, object, "single_cell");
    phoenix->uncovered = get_flag(r, object, "uncovered");
    phoenix->marker_family = get_name(r, object, "marker_family");
    yajl_val *keys = json_get_array(r, object, "splits", &phoenix->splits.count);
    phoenix->splits.keys = ARENA_ARRAY(r->arena, struct bytes, phoenix->splits.count);
    for (size_t i = 0; i < phoenix->splits.count; i++)
        phoenix->splits.keys[i] = json_get_bytes(r, keys[i], NULL);
    return phoenix;
}

static void write_key(const struct key_layout *key, struct json_writer *w)
{
    json_begin_object(w, NULL);
    put_name(w, "template", key->joined ? key->joined->source : NULL);
    json_put_string(w, "dialect", dialect_names[key->dialect]);
    json_put_int(w, "salt", key->salt);
    json_begin_array(w, "fields");
    for (size_t i = 0; i < key->field_count; i++) {
        json_begin_object(w, NULL);
        put_name(w, "name", key->fields[i].name);
        json_put_string(w, "type", value_type_names[key->fields[i].type]);
        put_flag(w, "descending", key->parts && key->parts[i].descending);
        if (key->parts && key->dialect != KEY_PLAIN) {
            put_flag(w, "row_timestamp", key->parts[i].is_row_timestamp);
            write_sql(&key->parts[i].sql, w);
        }
        json_end_object(w);
    }
    json_end_array(w);
    json_end_object(w);
}

static bool read_key(struct json_reader *r, yajl_val object, struct key_layout *key)
{
    struct error ignored;
    size_t count;
    yajl_val *fields = json_get_array(r, object, "fields", &count);
    const char *source = get_optional_name(r, object, "template");
    if (source &&
        (key_set_template(key, source, r->arena, &ignored) < 0 || key->field_count != count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!source) {
            key_add_part(key, get_name(r, fields[i], "name"), get_flag(r, fields[i], "descending"),
                         r->arena);
            key->parts[i].is_row_timestamp = get_flag(r, fields[i], "row_timestamp");
            read_sql(r, fields[i], &key->parts[i].sql);
        }
        key->fields[i].type = get_choice(r, fields[i], "type", value_type_names, TYPE_COUNT);
    }
    if (json_find(object, "dialect"))
        key->dialect = get_choice(r, object, "dialect", dialect_names, KEY_DIALECT_COUNT);
    key->salt = (uint32_t)get_number(r, object, "salt", 0);
    return key_bind(key, &ignored) == 0;
}

static void write_column(const struct column_layout *column, struct json_writer *w)
{
    json_begin_object(w, NULL);
    put_name(w, "family", column->family);
    json_put_bytes(w, "qualifier", column->qualifier);
    put_flag(w, "pattern", column->is_pattern);
    json_put_string(w, "type", value_type_names[column->type]);
    put_name(w, "field", column->field);
    if (column->sql.type.kind != SQL_NONE)
        write_sql(&column->sql, w);
    json_end_object(w);
}

static void read_column(struct json_reader *r, yajl_val object, struct column_layout *column)
{
    column->family = get_name(r, object, "family");
    column->qualifier = json_get_bytes(r, object, "qualifier");
    column->is_pattern = get_flag(r, object, "pattern");
    column->type = get_choice(r, object, "type", value_type_names, TYPE_COUNT);
    column->field = get_optional_name(r, object, "field");
    read_sql(r, object, &column->sql);
}

static void write_table(const struct table_layout *layout, struct json_writer *w)
{
    json_put_string(w, "name", layout->name.full);
    put_name(w, "index_of", layout->index_of);
    if (layout->phoenix)
        write_phoenix(layout->phoenix, w);
    json_begin_array(w, "keys");
    for (size_t i = 0; i < layout->key_count; i++)
        write_key(&layout->keys[i], w);
    json_end_array(w);
    json_begin_array(w, "families");
    for (size_t i = 0; i < layout->family_count; i++)
        write_family(&layout->families[i], w);
    json_end_array(w);
    json_begin_array(w, "columns");
    for (size_t i = 0; i < layout->column_count; i++)
        write_column(&layout->columns[i], w);
    json_end_array(w);
}

static struct table_layout *read_table(struct json_reader *r, yajl_val object)
{
    struct table_layout *layout = ARENA_NEW(r->arena, struct table_layout);
    struct error ignored;
    if (table_name_parse(json_get_string(r, object, "name"), r->arena, &layout->name, &ignored) < 0)
        json_reject(r, "name");
    layout->index_of = get_optional_name(r, object, "index_of");
    if (json_find(object, "phoenix"))
        layout->phoenix = read_phoenix(r, json_find(object, "phoenix"));

    size_t count;
    yajl_val *items = json_get_array(r, object, "keys", &count);
    for (size_t i = 0; i < count; i++) {
        struct key_layout key = {0};
        if (read_key(r, items[i], &key))
            layout_add_key(layout, &key, r->arena);
        else
            json_reject(r, "keys");
    }
    items = json_get_array(r, object, "families", &count);
    for (size_t i = 0; i < count; i++)
        read_family(r, items[i], layout);
    items = json_get_array(r, object, "columns", &count);
    for (size_t i = 0; i < count; i++)
        read_column(r, items[i], ARENA_PUSH(r->arena, layout->columns, layout->column_count));
    return layout;
}

static void write_index(const struct index_layout *index, struct json_writer *w)
{
    json_begin_object(w, NULL);
    write_table(index->table, w);
    json_begin_array(w, "sources");
    for (size_t i = 0; i < index->table->keys->field_count; i++) {
        const struct index_source *source = &index->sources[i];
        json_begin_object(w, NULL);
        json_put_string(w, "from", source_names[source->kind]);
        if (source->kind == SOURCE_KEY_FIELD)
            json_put_int(w, "field", (int64_t)source->key_field);
        if (source->kind == SOURCE_COLUMN) {
            put_name(w, "family", source->family);
            json_put_bytes(w, "qualifier", source->qualifier);
        }
        json_end_object(w);
    }
    json_end_array(w);
    json_end_object(w);
}

static bool read_index(struct json_reader *r, yajl_val object, const struct key_layout *row_key,
                       struct index_layout *index)
{
    index->table = read_table(r, object);
    size_t count;
    yajl_val *items = json_get_array(r, object, "sources", &count);
    if (!row_key || !index->table->key_count || count != index->table->keys->field_count)
        return false;
    index->sources = ARENA_ARRAY(r->arena, struct index_source, count);
    for (size_t i = 0; i < count; i++) {
        struct index_source *source = &index->sources[i];
        source->kind = get_choice(r, items[i], "from", source_names, COUNT_OF(source_names));
        if (source->kind == SOURCE_KEY_FIELD)
            source->key_field = (size_t)get_number(r, items[i], "field", 0);
        if (source->kind == SOURCE_COLUMN) {
            source->family = get_name(r, items[i], "family");
            source->qualifier = json_get_bytes(r, items[i], "qualifier");
        }
        if (source->key_field >= row_key->field_count)
            return false;
    }
    return index->table->column_count || index->table->phoenix;
}

void layout_write_json(const struct table_layout *layout, struct json_writer *w, const char *key)
{
    json_begin_object(w, key);
    write_table(layout, w);
    json_begin_array(w, "indexes");
    for (size_t i = 0; i < layout->index_count; i++)
        write_index(&layout->indexes[i], w);
    json_end_array(w);
    json_end_object(w);
}

struct table_layout *layout_read_json(struct json_reader *r, yajl_val object)
{
    struct table_layout *layout = read_table(r, object);
    size_t count;
    yajl_val *items = json_get_array(r, object, "indexes", &count);
    for (size_t i = 0; i < count; i++) {
        struct index_layout index = {0};
        if (read_index(r, items[i], layout_key(layout), &index))
            *ARENA_PUSH(r->arena, layout->indexes, layout->index_count) = index;
        else
            json_reject(r, "indexes");
    }
    return layout;
}
