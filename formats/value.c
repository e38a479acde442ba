#include "formats/value.h"

#include "formats/real.h"
#include "formats/time_format.h"

#include <math.h>

const char *const value_type_names[TYPE_COUNT] = {
    "text", "bytes", "bool", "short", "int", "long", "float", "double", "decimal", "timestamp",
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int value_compare(const struct value *a, const struct value *b)
{
    switch (a->type) {
    case TYPE_TEXT:
    case TYPE_BYTES:
        return bytes_compare(a->bytes, b->bytes);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        if (isnan(a->real) || isnan(b->real))
            return ORDER(!isnan(b->real), !isnan(a->real));
        return ORDER(a->real, b->real);
    case TYPE_DECIMAL:
        return decimal_compare(&a->decimal, &b->decimal);
    case TYPE_TIMESTAMP:
        if (a->time.millis == b->time.millis)
            return ORDER(a->time.nanos, b->time.nanos);
        return ORDER(a->time.millis, b->time.millis);
    default:
        return ORDER(a->integer, b->integer);
    }
}

size_t type_java_size(enum value_type type)
{
    static const uint8_t sizes[TYPE_COUNT] = {
        [TYPE_BOOL] = 1,  [TYPE_SHORT] = 2,  [TYPE_INT] = 4,       [TYPE_LONG] = 8,
        [TYPE_FLOAT] = 4, [TYPE_DOUBLE] = 8, [TYPE_TIMESTAMP] = 8,
    };
    return sizes[type];
}

bool value_load_java(enum value_type type, struct bytes stored, struct value *out)
{
    out->type = type;
    out->missing = !stored.len;
    out->bytes = stored;
    if (!stored.len || type_is_string(type))
        return true;
    if (type == TYPE_DECIMAL)
        return decimal_load_java(stored, &out->decimal);
    if (stored.len != type_java_size(type))
        return false;

    switch (type) {
    case TYPE_BOOL:
        out->integer = stored.data[0] != 0;
        return true;
    case TYPE_SHORT:
        out->integer = (int16_t)load_be16(stored.data);
        return true;
    case TYPE_INT:
        out->integer = (int32_t)load_be32(stored.data);
        return true;
    case TYPE_FLOAT:
        out->real = (union float_bits){.bits = load_be32(stored.data)}.real;
        return true;
    case TYPE_TIMESTAMP:
        out->time = (struct instant){(int64_t)load_be64(stored.data), 0};
        return instant_in_range(out->time.millis);
    default:
        out->integer = (int64_t)load_be64(stored.data);
        return true;
    }
}

static uint8_t *store_real(uint8_t *at, double real, bool single)
{
    if (isnan(real))
        return store_bytes(at, bytes_of_string("NaN"));
    if (isinf(real))
        return store_bytes(at, bytes_of_string(real < 0 ? "-Infinity" : "Infinity"));
    struct decimal shortest = real_to_decimal(real, single);
    return decimal_store_text(at, &shortest);
}

uint8_t *value_store_text(uint8_t *at, const struct value *value)
{
    struct decimal stripped;
    switch (value->type) {
    case TYPE_TEXT:
    case TYPE_BYTES:
        return store_bytes(at, value->bytes);
    case TYPE_BOOL:
        return store_bytes(at, bytes_of_string(value->integer ? "true" : "false"));
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return store_real(at, value->real, value->type == TYPE_FLOAT);
    case TYPE_DECIMAL:
        stripped = decimal_stripped(value->decimal);
        return decimal_store_text(at, &stripped);
    case TYPE_TIMESTAMP:
        return time_store_iso(at, value->time);
    default:
        return integer_store_text(at, value->integer);
    }
}

/* Only an exponent can say that the scale is negative. */
static uint8_t *store_with_scale(uint8_t *at, const struct decimal *number)
{
    if (number->scale >= 0)
        return decimal_store_text(at, number);
    at = decimal_store_text(at, &(struct decimal){number->unscaled, 0});
    return integer_store_text(store_bytes(at, bytes_of_string("E+")), -number->scale);
}

void value_show(struct buffer *out, const struct value *value)
{
    if (value->missing)
        return;
    if (value->type == TYPE_TEXT) {
        buffer_append(out, value->bytes);
        return;
    }
    if (value->type == TYPE_BYTES) {
        text_escape(out, value->bytes);
        return;
    }
    uint8_t *at = buffer_reserve(out, VALUE_TEXT_MAX_SIZE);
    if (type_is_real(value->type) && value->real == 0 && signbit(value->real))
        *at++ = '-';
    buffer_commit(out, value->type == TYPE_DECIMAL ? store_with_scale(at, &value->decimal)
                                                   : value_store_text(at, value));
}

struct phrase value_quote(const struct value *value)
{
    if (type_is_string(value->type))
        return text_quote(value->bytes);
    uint8_t text[VALUE_TEXT_MAX_SIZE];
    return text_quote(bytes_of(text, (size_t)(value_store_text(text, value) - text)));
}
