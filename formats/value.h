/* A typed value, and the two forms that it is stored in outside a key: the bytes of Java's
 * Bytes.toBytes, and its one spelling as text. formats/value_parser.h makes values from text. */
#pragma once

#include "base/text.h"
#include "formats/calendar.h"
#include "formats/decimal.h"

enum value_type {
    TYPE_TEXT,
    TYPE_BYTES,
    TYPE_BOOL,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,
    TYPE_TIMESTAMP,
    TYPE_COUNT,
};

/* The names that users type, in the order of the enum. */
extern const char *const value_type_names[TYPE_COUNT];

struct value {
    enum value_type type;
    bool missing; /* empty, or a marker for that; the rest then means nothing */
    union {
        struct bytes bytes;     /* text and bytes; borrowed, and followed by BYTES_SLACK */
        int64_t integer;        /* bool (0 or 1), short, int and long */
        double real;            /* float and double */
        struct decimal decimal; /* with the scale that it was written with */
        struct instant time;
    };
};

static inline bool type_is_string(enum value_type type)
{
    return type <= TYPE_BYTES;
}

static inline bool type_is_integer(enum value_type type)
{
    return type >= TYPE_SHORT && type <= TYPE_LONG;
}

static inline bool type_is_real(enum value_type type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

static inline bool type_is_number(enum value_type type)
{
    return type >= TYPE_SHORT && type <= TYPE_DECIMAL;
}

/* Text or bytes, which is missing if empty. */
static inline struct value value_of_string(enum value_type type, struct bytes bytes)
{
    return (struct value){.type = type, .missing = !bytes.len, .bytes = bytes};
}

/* Orders two values of one type that are not missing. 1.50 equals 1.5, and NaN comes last. */
int value_compare(const struct value *a, const struct value *b);

union float_bits {
    float real;
    uint32_t bits;
};

/* How many bytes Bytes.toBytes gives, or 0 if that depends on the value. */
size_t type_java_size(enum value_type type);

/* The most that Bytes.toBytes gives for a type other than text and bytes. */
#define VALUE_JAVA_MAX_SIZE 21

/* Writes what Bytes.toBytes gives, and returns its end. A timestamp is a long of milliseconds. */
static inline uint8_t *value_store_java(uint8_t *at, const struct value *value)
{
    switch (value->type) {
    case TYPE_BOOL:
        *at = value->integer ? 0xFF : 0;
        return at + 1;
    case TYPE_SHORT:
        return store_be16(at, (uint16_t)value->integer);
    case TYPE_INT:
        return store_be32(at, (uint32_t)value->integer);
    case TYPE_FLOAT:
        return store_be32(at, (union float_bits){(float)value->real}.bits);
    case TYPE_LONG:
    case TYPE_DOUBLE:
    case TYPE_TIMESTAMP: /* all three have their 64 bits at the start of the union */
        return store_be64(at, (uint64_t)value->integer);
    case TYPE_DECIMAL:
        return decimal_store_java(at, &value->decimal);
    default:
        return store_bytes(at, value->bytes);
    }
}

/* The inverse. No bytes are a missing value. False if the bytes cannot be of that type. */
bool value_load_java(enum value_type type, struct bytes stored, struct value *out);

/* The longest spelling of a type other than text and bytes. */
#define VALUE_TEXT_MAX_SIZE 400

/* Writes the one spelling that all equal values have, and returns its end: true or false, a plain
 * decimal with no needless zero (the shortest that reads back, for float and double), or ISO 8601
 * in UTC. Text and bytes are written as they are. */
uint8_t *value_store_text(uint8_t *at, const struct value *value);

/* Appends text for people and exports, which parses back to the same stored bytes. It is that one
 * spelling, except that bytes get \xHH escapes, a decimal keeps its scale and zero its sign.
 * A missing value adds nothing. */
void value_show(struct buffer *out, const struct value *value);

/* For messages, as text_quote. */
struct phrase value_quote(const struct value *value);
