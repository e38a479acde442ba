#include "formats/sql_text.h"

#include "base/json.h"
#include "formats/binary_text.h"
#include "formats/sql_array.h"
#include "formats/value_parser.h"

struct array_parser {
    struct array_writer writer;
    const struct value_parser *elements;
    const struct decimal *scale;
    struct buffer text, room;
};

static int add_element(struct array_parser *p, struct bytes text, struct error *err)
{
    struct value value;
    if (value_parse(p->elements, text, p->scale, &p->room, &value, err) < 0)
        return -1;
    return array_writer_add(&p->writer, &value, err);
}

static int add_delimited(struct array_parser *p, struct bytes text, char delimiter,
                         struct error *err)
{
    for (;;) {
        const uint8_t *stop = memchr(text.data, delimiter, text.len);
        size_t len = stop ? (size_t)(stop - text.data) : text.len;
        if (add_element(p, bytes_of(text.data, len), err) < 0)
            return -1;
        if (!stop)
            return 0;
        text = bytes_after(text, len + 1);
    }
}

static int add_json(struct array_parser *p, yajl_val array, struct error *err)
{
    for (size_t i = 0; i < array->u.array.len; i++) {
        yajl_val item = array->u.array.values[i];
        if (YAJL_IS_ARRAY(item) || YAJL_IS_OBJECT(item))
            return error_set(err, ERROR_REFUSED, "an element is itself an array or an object");
        const char *text = YAJL_IS_STRING(item)   ? item->u.string
                           : YAJL_IS_NUMBER(item) ? item->u.number.r
                           : YAJL_IS_NULL(item)   ? ""
                           : YAJL_IS_TRUE(item)   ? "true"
                                                  : "false";
        buffer_assign(&p->text, bytes_of_string(text));
        if (add_element(p, buffer_bytes(&p->text), err) < 0)
            return -1;
    }
    return 0;
}

int sql_parse_array(const struct sql_type *type, const struct value_parser *elements,
                    char delimiter, struct bytes text, const struct decimal *scale,
                    struct buffer *out, struct error *err)
{
    struct array_parser p = {
        .writer = {.type = type, .out = out}, .elements = elements, .scale = scale};
    struct bytes bare = text_trimmed(text);
    yajl_val json = NULL;
    /* The tree holds C strings, which a zero would cut short. */
    if (bare.len && bare.data[0] == '[' && bare.data[bare.len - 1] == ']') {
        if (memmem(bare.data, bare.len, "\\u0000", 6) || memchr(bare.data, 0, bare.len))
            return error_set(err, ERROR_REFUSED, "%s holds a zero byte", text_quote(text).text);
        buffer_assign(&p.text, bare);
        json = yajl_tree_parse(buffer_string(&p.text), NULL, 0);
    }
    out->len = 0;
    int rc = json ? add_json(&p, json, err) : add_delimited(&p, text, delimiter, err);
    array_writer_finish(&p.writer);
    yajl_tree_free(json);
    buffer_release(&p.text);
    buffer_release(&p.room);
    if (rc == 0)
        return 0;
    bool cut_times = !json && delimiter == ':' && sql_kinds[type->kind].holder == TYPE_TIMESTAMP;
    return error_wrap(err, "in the array %s%s", text_quote(text).text,
                      cut_times ? " (cut at each colon, unless --array-delimiter says otherwise)"
                                : "");
}

static void append_json_text(struct buffer *out, struct bytes text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\')
            buffer_append_byte(out, '\\');
        if (text.data[i] < ' ')
            buffer_printf(out, "\\u%04x", text.data[i]);
        else
            buffer_append_byte(out, text.data[i]);
    }
}

static void append_element(struct buffer *out, const struct value *value)
{
    const char *quote = type_is_string(value->type) || value->type == TYPE_TIMESTAMP ? "\"" : "";
    buffer_append_string(out, quote);
    if (value->type == TYPE_TEXT)
        append_json_text(out, value->bytes);
    else if (value->type == TYPE_BYTES)
        base64_append(out, value->bytes);
    else
        value_show(out, value);
    buffer_append_string(out, quote);
}

static bool append_array(struct buffer *out, const struct sql_type *type, struct bytes stored)
{
    struct sql_type element = sql_element_type(type);
    struct value_table table;
    if (!array_open(&table, type, stored))
        return false;
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < table.count; i++) {
        struct slot_value item = value_table_get(&table, i);
        struct value value;
        if (!sql_load(&element, bytes_of(item.data, item.len), &value))
            return false;
        buffer_append_string(out, i ? "," : "");
        if (item.len && element.kind == SQL_CHAR && value.missing)
            buffer_append_string(out, "\" \"");
        else if (value.missing)
            buffer_append_string(out, "null");
        else
            append_element(out, &value);
    }
    buffer_append_byte(out, ']');
    return true;
}

struct value sql_present(const struct sql_type *type, struct bytes stored, struct buffer *room)
{
    struct value value;
    if (!sql_load(type, stored, &value))
        return value_of_string(TYPE_BYTES, stored);
    if (value.missing || value.type != TYPE_BYTES)
        return value;
    room->len = 0;
    if (!type->is_array)
        base64_append(room, stored);
    else if (!append_array(room, type, stored))
        return value;
    return value_of_string(TYPE_TEXT, buffer_bytes(room));
}
