#include "base/json.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_gen.h>

struct json_writer {
    yajl_gen gen;
    struct buffer scratch;
};

static void append_output(void *out, const char *text, size_t len)
{
    buffer_append(out, bytes_of(text, len));
}

struct json_writer *json_writer_new(struct buffer *out, bool indented)
{
    struct json_writer *w = NEW(struct json_writer);
    w->gen = yajl_gen_alloc(NULL);
    yajl_gen_config(w->gen, yajl_gen_print_callback, append_output, out);
    yajl_gen_config(w->gen, yajl_gen_beautify, (int)indented);
    yajl_gen_config(w->gen, yajl_gen_indent_string, "  ");
    return w;
}

void json_writer_free(struct json_writer *w)
{
    if (!w)
        return;
    yajl_gen_free(w->gen);
    buffer_release(&w->scratch);
    free(w);
}

static void put_text(struct json_writer *w, const char *text)
{
    struct bytes raw = bytes_of_string(text);
    if (text_utf8_prefix(raw) < raw.len) {
        w->scratch.len = 0;
        text_printable(&w->scratch, raw);
        raw = buffer_bytes(&w->scratch);
    }
    yajl_gen_string(w->gen, raw.data, raw.len);
}

static yajl_gen after_key(struct json_writer *w, const char *key)
{
    if (key)
        put_text(w, key);
    return w->gen;
}

void json_begin_object(struct json_writer *w, const char *key)
{
    yajl_gen_map_open(after_key(w, key));
}

void json_end_object(struct json_writer *w)
{
    yajl_gen_map_close(w->gen);
}

void json_begin_array(struct json_writer *w, const char *key)
{
    yajl_gen_array_open(after_key(w, key));
}

void json_end_array(struct json_writer *w)
{
    yajl_gen_array_close(w->gen);
}

void json_put_string(struct json_writer *w, const char *key, const char *text)
{
    yajl_gen gen = after_key(w, key);
    if (text)
        put_text(w, text);
    else
        yajl_gen_null(gen);
}

void json_put_bytes(struct json_writer *w, const char *key, struct bytes raw)
{
    yajl_gen gen = after_key(w, key);
    w->scratch.len = 0;
    text_escape(&w->scratch, raw);
    yajl_gen_string(gen, w->scratch.data, w->scratch.len);
}

void json_put_int(struct json_writer *w, const char *key, int64_t value)
{
    yajl_gen_integer(after_key(w, key), value);
}

void json_put_count(struct json_writer *w, const char *key, uint64_t count)
{
    json_put_int(w, key, (int64_t)count);
}

void json_put_double(struct json_writer *w, const char *key, double value)
{
    yajl_gen gen = after_key(w, key);
    char text[32]; /* yajl's own spelling of 0.01 is 0.010000000000000000208 */
    if (isfinite(value))
        yajl_gen_number(gen, text, (size_t)snprintf(text, sizeof text, "%.15g", value));
    else
        yajl_gen_null(gen);
}

void json_put_bool(struct json_writer *w, const char *key, bool value)
{
    yajl_gen_bool(after_key(w, key), value);
}

int json_reader_open(struct json_reader *r, const char *text, struct arena *arena,
                     struct error *err)
{
    char cause[256] = "";
    *r = (struct json_reader){yajl_tree_parse(text, cause, sizeof cause), arena, NULL};
    if (r->root)
        return 0;
    return error_set(err, ERROR_FAILED, "not valid JSON: %.*s", (int)strcspn(cause, "\n"), cause);
}

int json_reader_close(struct json_reader *r, struct error *err)
{
    yajl_tree_free(r->root);
    r->root = NULL;
    return r->bad_key ? error_set(err, ERROR_FAILED, "\"%s\" is missing or wrong", r->bad_key) : 0;
}

void json_reject(struct json_reader *r, const char *key)
{
    if (!r->bad_key)
        r->bad_key = key ? key : "an element";
}

yajl_val json_find(yajl_val object, const char *key)
{
    yajl_val found = key ? yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any) : object;
    return YAJL_IS_NULL(found) ? NULL : found;
}

static bool expect(struct json_reader *r, const char *key, bool as_expected)
{
    if (!as_expected)
        json_reject(r, key);
    return as_expected;
}

char *json_get_string(struct json_reader *r, yajl_val object, const char *key)
{
    yajl_val v = json_find(object, key);
    return arena_string(r->arena, expect(r, key, YAJL_IS_STRING(v)) ? v->u.string : "");
}

struct bytes json_get_bytes(struct json_reader *r, yajl_val object, const char *key)
{
    struct buffer raw = {0};
    text_unescape(&raw, bytes_of_string(json_get_string(r, object, key)));
    struct bytes kept = arena_bytes(r->arena, buffer_bytes(&raw));
    buffer_release(&raw);
    return kept;
}

int64_t json_get_int(struct json_reader *r, yajl_val object, const char *key)
{
    yajl_val v = json_find(object, key);
    return expect(r, key, YAJL_IS_INTEGER(v)) ? v->u.number.i : 0;
}

double json_get_double(struct json_reader *r, yajl_val object, const char *key)
{
    yajl_val v = json_find(object, key);
    return expect(r, key, YAJL_IS_DOUBLE(v)) ? v->u.number.d : 0;
}

bool json_get_bool(struct json_reader *r, yajl_val object, const char *key)
{
    yajl_val v = json_find(object, key);
    return expect(r, key, YAJL_IS_TRUE(v) || YAJL_IS_FALSE(v)) && YAJL_IS_TRUE(v);
}

yajl_val *json_get_array(struct json_reader *r, yajl_val object, const char *key, size_t *count)
{
    yajl_val v = json_find(object, key);
    bool found = expect(r, key, YAJL_IS_ARRAY(v));
    *count = found ? v->u.array.len : 0;
    return found ? v->u.array.values : NULL;
}
