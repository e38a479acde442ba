/* Values as Phoenix stores them, in bytes that sort by value. Composite keys use them too. */
#pragma once

#include "formats/value.h"

enum sql_kind {
    SQL_NONE,
    SQL_VARCHAR,
    SQL_CHAR,
    SQL_VARBINARY,
    SQL_BINARY,
    SQL_BOOLEAN,
    SQL_TINYINT,
    SQL_SMALLINT,
    SQL_INTEGER,
    SQL_BIGINT,
    SQL_FLOAT,
    SQL_DOUBLE,
    SQL_DECIMAL,
    SQL_DATE,
    SQL_TIME,
    SQL_TIMESTAMP,
    SQL_KIND_COUNT,
};

struct sql_type {
    enum sql_kind kind;
    bool is_unsigned;
    bool is_array;
    bool is_julian; /* its dates before 1582 are, as in Phoenix itself */
    int32_t size;   /* a length or a precision; 0 if none was declared */
    int32_t scale;  /* of a DECIMAL that has a precision */
};

struct sql_kind_info {
    const char *name;
    enum value_type holder; /* the type of its values here */
    uint8_t width;          /* 0 if it varies or is declared */
};

extern const struct sql_kind_info sql_kinds[SQL_KIND_COUNT];

/* A column's type, and what it does when it has no value. */
struct sql_column {
    struct sql_type type;
    bool nullable;
    bool has_default;
    struct bytes fallback; /* the default, as stored; empty if it is more than a literal */
};

/* By its name in DDL, in capitals; SQL_NONE if there is none. */
enum sql_kind sql_kind_named(const char *name);

/* The type of a Phoenix column of that kind, with nothing more declared. */
static inline struct sql_type sql_type_of(enum sql_kind kind)
{
    return (struct sql_type){.kind = kind, .is_julian = kind >= SQL_DATE};
}

/* Keeps what counts of TYPE(size, scale): numbers and times ignore both. */
static inline void sql_type_declare(struct sql_type *type, int32_t size, int32_t scale)
{
    type->size = (type->kind <= SQL_BINARY || type->kind == SQL_DECIMAL) && size > 0 ? size : 0;
    type->scale = type->kind != SQL_DECIMAL || scale < 0 ? 0
                  : scale < type->size                   ? scale
                                                         : type->size;
}

/* The type that holds exactly the values of one of ours. */
struct sql_type sql_type_for(enum value_type type);

/* As in DDL: "UNSIGNED_INT", "DECIMAL(5,1) ARRAY". */
struct phrase sql_type_name(const struct sql_type *type);

/* An array's elements keep all their places, whatever scale is declared. */
static inline struct sql_type sql_element_type(const struct sql_type *type)
{
    struct sql_type element = *type;
    element.is_array = false;
    element.size = type->kind == SQL_DECIMAL ? 0 : type->size;
    return element;
}

/* The type of its values here. An array is held as the bytes that are stored. */
static inline enum value_type sql_holder(const struct sql_type *type)
{
    return type->is_array ? TYPE_BYTES : sql_kinds[type->kind].holder;
}

/* The size of every value, or of every element of an array; 0 if it varies. */
static inline size_t sql_element_width(const struct sql_type *type)
{
    bool declared = type->kind == SQL_CHAR || type->kind == SQL_BINARY;
    return declared ? (size_t)type->size : sql_kinds[type->kind].width;
}

static inline size_t sql_width(const struct sql_type *type)
{
    return type->is_array ? 0 : sql_element_width(type);
}

/* Whether both store a value alike. Limits on its size may differ. */
static inline bool sql_same_bytes(const struct sql_type *a, const struct sql_type *b)
{
    return a->kind == b->kind && a->is_unsigned == b->is_unsigned && a->is_array == b->is_array &&
           sql_element_width(a) == sql_element_width(b);
}

/* The most that a value other than a string takes. */
#define SQL_VALUE_MAX_SIZE 22

static inline size_t sql_room(const struct sql_type *type, const struct value *value)
{
    bool has_bytes = type_is_string(value->type) && !value->missing;
    return (has_bytes ? value->bytes.len : 0) + sql_element_width(type) + SQL_VALUE_MAX_SIZE;
}

/* Writes a value that is not missing, in sql_room bytes with BYTES_SLACK after them. Returns the
 * end, or NULL after ERROR_REFUSED if the type cannot hold it. Bytes that are given for a type
 * other than a binary one are taken to be in its stored form already. */
uint8_t *sql_store(uint8_t *at, const struct sql_type *type, const struct value *value,
                   struct error *err);

/* The inverse. No bytes are a missing value. False if the bytes cannot be of that type. */
bool sql_load(const struct sql_type *type, struct bytes stored, struct value *out);

/* What makes a value sort in descending order. */
static inline void invert_bytes(uint8_t *at, const uint8_t *end)
{
    for (; at < end; at++)
        *at = (uint8_t) ~*at;
}

/* Java's Arrays.hashCode, from which Phoenix takes its salt. */
int32_t java_bytes_hash(struct bytes data);
