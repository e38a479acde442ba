#include "formats/sql_value.h"

#include <math.h>
#include <stdio.h>

#define DECIMAL_ZERO 0x80
#define POSITIVE_EXPONENT 0xC1
#define NEGATIVE_EXPONENT 0x3E
#define NEGATIVE_END 102
#define DECIMAL_MAX_PAIRS 20

const struct sql_kind_info sql_kinds[SQL_KIND_COUNT] = {
    [SQL_NONE] = {"", TYPE_BYTES, 0},
    [SQL_VARCHAR] = {"VARCHAR", TYPE_TEXT, 0},
    [SQL_CHAR] = {"CHAR", TYPE_TEXT, 0},
    [SQL_VARBINARY] = {"VARBINARY", TYPE_BYTES, 0},
    [SQL_BINARY] = {"BINARY", TYPE_BYTES, 0},
    [SQL_BOOLEAN] = {"BOOLEAN", TYPE_BOOL, 1},
    [SQL_TINYINT] = {"TINYINT", TYPE_SHORT, 1},
    [SQL_SMALLINT] = {"SMALLINT", TYPE_SHORT, 2},
    [SQL_INTEGER] = {"INTEGER", TYPE_INT, 4},
    [SQL_BIGINT] = {"BIGINT", TYPE_LONG, 8},
    [SQL_FLOAT] = {"FLOAT", TYPE_FLOAT, 4},
    [SQL_DOUBLE] = {"DOUBLE", TYPE_DOUBLE, 8},
    [SQL_DECIMAL] = {"DECIMAL", TYPE_DECIMAL, 0},
    [SQL_DATE] = {"DATE", TYPE_TIMESTAMP, 8},
    [SQL_TIME] = {"TIME", TYPE_TIMESTAMP, 8},
    [SQL_TIMESTAMP] = {"TIMESTAMP", TYPE_TIMESTAMP, 12},
};

enum sql_kind sql_kind_named(const char *name)
{
    enum sql_kind kind = SQL_KIND_COUNT - 1;
    while (kind != SQL_NONE && strcmp(name, sql_kinds[kind].name) != 0)
        kind--;
    return kind;
}

struct sql_type sql_type_for(enum value_type type)
{
    static const enum sql_kind kinds[TYPE_COUNT] = {
        SQL_VARCHAR, SQL_VARBINARY, SQL_BOOLEAN, SQL_SMALLINT, SQL_INTEGER,
        SQL_BIGINT,  SQL_FLOAT,     SQL_DOUBLE,  SQL_DECIMAL,  SQL_DATE,
    };
    return (struct sql_type){.kind = kinds[type]};
}

struct phrase sql_type_name(const struct sql_type *type)
{
    const char *name = sql_kinds[type->kind].name;
    if (type->is_unsigned)
        name = type->kind == SQL_INTEGER ? "INT" : type->kind == SQL_BIGINT ? "LONG" : name;
    char size[32] = "";
    if (type->size)
        snprintf(size, sizeof size, type->kind == SQL_DECIMAL ? "(%d,%d)" : "(%d)", type->size,
                 type->scale);
    struct phrase out;
    snprintf(out.text, sizeof out.text, "%s%s%s%s", type->is_unsigned ? "UNSIGNED_" : "", name,
             size, type->is_array ? " ARRAY" : "");
    return out;
}

int32_t java_bytes_hash(struct bytes data)
{
    uint32_t hash = 1;
    size_t i = 0;
    /* Four steps at once, so that the multiplications need not wait for each other. */
    for (const int8_t *b = (const int8_t *)data.data; i + 4 <= data.len; i += 4)
        hash = hash * 923521 + (uint32_t)(b[i] * 29791 + b[i + 1] * 961 + b[i + 2] * 31 + b[i + 3]);
    for (; i < data.len; i++)
        hash = hash * 31 + (uint32_t)(int8_t)data.data[i];
    return (int32_t)hash;
}

static __attribute__((cold)) uint8_t *refuse(const struct sql_type *type, const struct value *value,
                                             const char *reason, struct error *err)
{
    error_set(err, ERROR_REFUSED, "%s does not fit %s: %s", value_quote(value).text,
              sql_type_name(type).text, reason);
    return NULL;
}

/* Java counts characters beyond U+FFFF twice. */
static size_t java_length(struct bytes text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++)
        length += (size_t)((text.data[i] & 0xC0) != 0x80) + (text.data[i] >= 0xF0);
    return length;
}

static uint8_t *store_string(uint8_t *at, const struct sql_type *type, const struct value *value,
                             struct error *err)
{
    struct bytes text = value->bytes;
    size_t size = (size_t)type->size;
    if (type->kind == SQL_CHAR && java_length(text) != text.len)
        return refuse(type, value, "it is not ASCII", err);
    if (size && text.len > size && (type->kind != SQL_VARCHAR || java_length(text) > size))
        return refuse(type, value, "it is too long", err);
    uint8_t *end = store_padded(at, text.data, text.len);
    if (text.len >= sql_element_width(type))
        return end;
    memset(end, type->kind == SQL_CHAR ? ' ' : 0, size - text.len);
    return at + size;
}

/* In base 100, as d.ddd times a power: a byte for the sign and exponent, then one for each digit.
 */
static uint8_t *store_decimal(uint8_t *at, const struct sql_type *type, const struct value *value,
                              struct error *err)
{
    struct decimal number = value->decimal;
    if (type->size) {
        if (number.unscaled && decimal_digits(&number) - number.scale > type->size - type->scale)
            return refuse(type, value, "it has too many digits before the point", err);
        number = decimal_truncated(number, type->scale);
    }
    if (!number.unscaled) {
        *at = DECIMAL_ZERO;
        return at + 1;
    }

    uint8_t pairs[DECIMAL_MAX_PAIRS + 1]; /* the last digit first */
    int count = 0;
    uint128 rest = decimal_magnitude(&number);
    if (number.scale % 2) {
        pairs[count++] = (uint8_t)(rest > UINT64_MAX ? rest % 10 : (uint64_t)rest % 10) * 10;
        rest = rest > UINT64_MAX ? rest / 10 : (uint64_t)rest / 10;
        number.scale++;
    }
    for (; rest > UINT64_MAX; rest /= 100)
        pairs[count++] = (uint8_t)(rest % 100);
    for (uint64_t small = (uint64_t)rest; small; small /= 100)
        pairs[count++] = (uint8_t)(small % 100);
    int exponent = count - 1 - number.scale / 2;
    if (exponent < -63 || exponent > 62)
        return refuse(type, value, "its size is not between 1e-126 and 1e126", err);

    int last = 0;
    while (last < count && !pairs[last])
        last++;
    bool negative = number.unscaled < 0;
    *at++ = (uint8_t)(negative ? NEGATIVE_EXPONENT - exponent : POSITIVE_EXPONENT + exponent);
    for (int i = count - 1; i >= last; i--)
        *at++ = (uint8_t)(negative ? 101 - pairs[i] : pairs[i] + 1);
    *at = NEGATIVE_END;
    return at + (negative && count - last < DECIMAL_MAX_PAIRS);
}

static bool load_decimal(struct bytes stored, struct decimal *out)
{
    *out = (struct decimal){0};
    if (stored.len == 1)
        return stored.data[0] == DECIMAL_ZERO;
    bool negative = stored.data[0] < DECIMAL_ZERO;
    int exponent =
        negative ? NEGATIVE_EXPONENT - stored.data[0] : stored.data[0] - POSITIVE_EXPONENT;
    size_t count = stored.len - 1 - (negative && stored.data[stored.len - 1] == NEGATIVE_END);
    if (count > DECIMAL_MAX_PAIRS)
        return false;
    out->scale = 2 * ((int)count - 1 - exponent);
    for (size_t i = 1; i <= count; i++) {
        int pair = negative ? 101 - stored.data[i] : stored.data[i] - 1;
        int base = i == count && pair % 10 == 0 ? 10 : 100;
        if (pair < 0 || pair > 99 ||
            (uint128)out->unscaled >= power_of_ten(DECIMAL_MAX_DIGITS - (base == 10 ? 1 : 2)))
            return false;
        out->unscaled = out->unscaled * base + (base == 10 ? pair / 10 : pair);
        out->scale -= base == 10;
    }
    if (negative)
        out->unscaled = -out->unscaled;
    if (out->scale < 0) /* to be shown as 100, not as 1E+2 */
        decimal_add(out, &(struct decimal){0}, out);
    return true;
}

static const uint64_t top_bit = (uint64_t)1 << 63;

/* Numbers are handled with their bits at the top of a word, whatever their width. */
static uint8_t *store_number(uint8_t *at, const struct sql_type *type, const struct value *value,
                             struct error *err)
{
    size_t width = type->kind == SQL_TIMESTAMP ? 8 : sql_kinds[type->kind].width;
    size_t spare = 64 - 8 * width;
    uint64_t bits = (uint64_t)value->integer << spare;
    bool negative = value->integer < 0;
    if (type_is_real(value->type)) {
        if (!isfinite(value->real))
            return refuse(type, value, "it is not a finite number", err);
        if (type->kind == SQL_FLOAT)
            bits = (uint64_t)(union float_bits){(float)value->real}.bits << spare;
        negative = value->real < 0;
        if (!type->is_unsigned)
            bits = (bits ^ ((uint64_t)((int64_t)bits >> 63) << spare | top_bit)) + (1ULL << spare);
    } else if ((int64_t)bits >> spare != value->integer) {
        return refuse(type, value, "it is out of range", err);
    } else if (!type->is_unsigned) {
        bits ^= top_bit;
    }
    if (type->is_unsigned && negative)
        return refuse(type, value,
                      value->type == TYPE_TIMESTAMP ? "it is before 1970" : "it is negative", err);
    store_be64(at, bits);
    return type->kind == SQL_TIMESTAMP ? store_be32(at + 8, (uint32_t)value->time.nanos)
                                       : at + width;
}

static uint8_t *store_julian(uint8_t *at, const struct sql_type *type, const struct value *value,
                             struct error *err)
{
    struct value shifted = *value;
    if (!millis_to_julian(&shifted.time.millis))
        return refuse(type, value, "its calendar goes from 4 to 15 October 1582", err);
    return store_number(at, type, type->is_unsigned ? value : &shifted, err);
}

static bool load_number(const struct sql_type *type, struct bytes stored, struct value *out)
{
    size_t width = stored.len < 8 ? stored.len : 8;
    size_t spare = 64 - 8 * width;
    uint8_t word[8] = {0};
    uint64_t bits = load_be64(width == 8 ? stored.data : memcpy(word, stored.data, width));
    if (!type->is_unsigned && type_is_real(out->type)) {
        bits -= 1ULL << spare;
        bits ^= bits & top_bit ? top_bit : UINT64_MAX;
    } else if (!type->is_unsigned) {
        bits ^= top_bit;
    }
    out->integer = (int64_t)bits >> spare;
    if (type->kind == SQL_FLOAT)
        out->real = (union float_bits){.bits = (uint32_t)(bits >> spare)}.real;
    if (out->type != TYPE_TIMESTAMP)
        return true;
    uint32_t nanos = type->kind == SQL_TIMESTAMP ? load_be32(stored.data + 8) : 0;
    out->time.nanos = (int32_t)nanos;
    if (type->is_julian && out->time.millis < GREGORIAN_START &&
        !millis_from_julian(&out->time.millis))
        return false;
    return nanos < NANOS_PER_MILLI && instant_in_range(out->time.millis);
}

uint8_t *sql_store(uint8_t *at, const struct sql_type *type, const struct value *value,
                   struct error *err)
{
    bool is_binary = !type->is_array && sql_kinds[type->kind].holder == TYPE_BYTES;
    if (value->type == TYPE_BYTES && !is_binary)
        return store_bytes(at, value->bytes);
    if (type->kind <= SQL_BINARY)
        return store_string(at, type, value, err);
    if (type->kind == SQL_DECIMAL)
        return store_decimal(at, type, value, err);
    if (type->is_julian && value->time.millis < GREGORIAN_START)
        return store_julian(at, type, value, err);
    if (type->kind != SQL_BOOLEAN)
        return store_number(at, type, value, err);
    *at = (uint8_t)value->integer;
    return at + 1;
}

bool sql_load(const struct sql_type *type, struct bytes stored, struct value *out)
{
    while (type->kind == SQL_CHAR && !type->is_array && stored.len &&
           stored.data[stored.len - 1] == ' ')
        stored.len--;
    out->type = sql_holder(type);
    out->missing = !stored.len;
    out->bytes = stored;
    if (!stored.len || type_is_string(out->type))
        return true;
    if (type->kind == SQL_DECIMAL)
        return load_decimal(stored, &out->decimal);
    if (stored.len != sql_element_width(type))
        return false;
    if (type->kind != SQL_BOOLEAN)
        return load_number(type, stored, out);
    out->integer = stored.data[0] != 0;
    return true;
}
