#include "tests/unit/schema/support.h"

static enum value_type type_of(char letter)
{
    static const char letters[] = "tybsilfdcm";
    return (enum value_type)(strchr(letters, letter) - letters);
}

struct key_layout key_shape(const char *shape)
{
    struct error err;
    struct key_layout key = {0};
    if (is_template(shape)) {
        assert_ok(key_set_template(&key, shape, test_arena(), &err));
        return key;
    }
    char *rest = arena_string(test_arena(), shape);
    for (const char *part; (part = strsep(&rest, ","));)
        key_add_part(&key, part + (*part == '-'), *part == '-', test_arena());
    return key;
}

struct key_layout typed_key(const char *shape, const char *types)
{
    struct error err;
    struct key_layout key = key_shape(shape);
    for (size_t i = 0; i < key.field_count; i++)
        key.fields[i].type = type_of(types[i]);
    assert_ok(key_bind(&key, &err));
    return key;
}

const struct bytes *row_of(const struct key_layout *key, const char *const *words,
                           struct error *err)
{
    struct value values[KEY_MAX_FIELDS];
    const struct value *pointers[KEY_MAX_FIELDS];
    for (size_t i = 0; i < key->field_count; i++) {
        values[i] = parsed(key->fields[i].type, words[i]);
        pointers[i] = &values[i];
    }
    struct buffer made = {0};
    int rc = key_append(key, pointers, &made, err);
    struct bytes *row = ARENA_NEW(test_arena(), struct bytes);
    *row = arena_bytes(test_arena(), buffer_bytes(&made));
    buffer_release(&made);
    return rc < 0 ? NULL : row;
}

struct table_layout *table_with(struct key_layout key, const char *const *columns)
{
    struct error err;
    struct table_layout *layout = ARENA_NEW(test_arena(), struct table_layout);
    const struct family_layout family = family_defaults("d");
    assert_ok(table_name_parse("t", test_arena(), &layout->name, &err));
    cr_assert(layout_add_family(layout, &family, test_arena(), &err));
    layout_add_key(layout, &key, test_arena());
    for (; *columns; columns++) {
        const char *name = *columns + 1;
        const struct column_layout column = {.family = "d",
                                             .qualifier = bytes_of_string(name),
                                             .is_pattern = strchr(name, '*'),
                                             .type = type_of(**columns),
                                             .field = name};
        assert_ok(layout_add_column(layout, &column, test_arena(), &err));
    }
    return layout;
}

int add_index(struct table_layout *layout, const char *shape, const char *covered,
              struct error *err)
{
    const struct index_request request = {
        {"default", "i", "i"}, key_shape(shape), &covered, covered != NULL};
    return layout_add_index(layout, &request, test_arena(), err);
}
