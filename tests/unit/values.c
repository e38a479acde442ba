#include "tests/unit/values.h"

#include <math.h>

struct arena *test_arena(void)
{
    static struct arena arena;
    return &arena;
}

static const char *keep(struct buffer *text)
{
    const char *kept = arena_string(test_arena(), buffer_string(text));
    buffer_release(text);
    return kept;
}

const char *hex_of(struct bytes raw)
{
    struct buffer text = {0};
    for (size_t i = 0; i < raw.len; i++)
        buffer_printf(&text, "%02x", raw.data[i]);
    return keep(&text);
}

const char *escaped(struct bytes raw)
{
    struct buffer text = {0};
    text_escape(&text, raw);
    return keep(&text);
}

const char *shown(const struct value *value)
{
    struct buffer text = {0};
    value_show(&text, value);
    if (value->missing)
        buffer_append_string(&text, "(missing)");
    return keep(&text);
}

struct value parsed(enum value_type type, const char *text)
{
    struct error err;
    struct value value;
    assert_ok(value_parse_word(type, text, test_arena(), &value, &err));
    return value;
}

static int64_t random_integer(uint64_t *state, int bits)
{
    return (int64_t)random_next(state) >> (63 - random_below(state, (size_t)bits));
}

static struct bytes random_string(uint64_t *state, bool is_text)
{
    const char *alphabet = is_text ? "ab_\x01\x7F" : "\0ab\x80\xFF";
    size_t len = 1 + random_below(state, random_below(state, 4) ? 3 : 40);
    uint8_t *data = arena_alloc(test_arena(), len, 1);
    for (size_t i = 0; i < len; i++)
        data[i] = (uint8_t)alphabet[random_below(state, 5)];
    return bytes_of(data, len);
}

struct value random_value(uint64_t *state, enum value_type type)
{
    struct value value = {.type = type};
    if (type_is_string(type)) {
        value.bytes = random_string(state, type == TYPE_TEXT);
    } else if (type == TYPE_BOOL) {
        value.integer = (int64_t)random_below(state, 2);
    } else if (type_is_integer(type)) {
        value.integer = random_integer(state, 8 * (int)type_java_size(type));
    } else if (type_is_real(type)) {
        int exponent = (int)random_integer(state, 7);
        value.real = ldexp((double)random_integer(state, 54), exponent);
        value.real = type == TYPE_FLOAT ? (float)value.real : value.real;
    } else if (type == TYPE_DECIMAL) {
        int128 factor = random_below(state, 2) ? 1 : random_integer(state, 63);
        value.decimal.unscaled = factor * random_integer(state, 64);
        value.decimal.scale = (int32_t)random_integer(state, 6);
    } else {
        value.time.millis = random_integer(state, 46);
    }
    return value;
}
