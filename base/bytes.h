/* A borrowed run of bytes, and integers at unaligned addresses. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* `data` may be NULL when `len` is 0. */
struct bytes {
    const uint8_t *data;
    size_t len;
};

static inline struct bytes bytes_of(const void *data, size_t len)
{
    return (struct bytes){data, len};
}

static inline struct bytes bytes_of_string(const char *text)
{
    return bytes_of(text, strlen(text));
}

static inline struct bytes bytes_after(struct bytes b, size_t skipped)
{
    return skipped ? bytes_of(b.data + skipped, b.len - skipped) : b;
}

/* load_be16 to store_le64. Each store returns the address after what it wrote. */
#define DEFINE_INTEGER_ACCESS(order, bits)                                        \
    static inline uint##bits##_t load_##order##bits(const uint8_t *at)            \
    {                                                                             \
        uint##bits##_t value;                                                     \
        memcpy(&value, at, sizeof value);                                         \
        return order##bits##toh(value);                                           \
    }                                                                             \
    static inline uint8_t *store_##order##bits(uint8_t *at, uint##bits##_t value) \
    {                                                                             \
        value = hto##order##bits(value);                                          \
        memcpy(at, &value, sizeof value);                                         \
        return at + sizeof value;                                                 \
    }
DEFINE_INTEGER_ACCESS(be, 16)
DEFINE_INTEGER_ACCESS(be, 32)
DEFINE_INTEGER_ACCESS(be, 64)
DEFINE_INTEGER_ACCESS(le, 32)
DEFINE_INTEGER_ACCESS(le, 64)

static inline uint8_t *store_bytes(uint8_t *at, struct bytes b)
{
    if (b.len)
        memcpy(at, b.data, b.len);
    return at + b.len;
}

/* Buffers and entries keep this many addressable bytes past their end, so that hot loops can move
 * short values in fixed-size pieces with no branch on the length. */
#define BYTES_SLACK 64

/* store_bytes for when both sides have that slack. It may overwrite the slack. */
static inline uint8_t *store_padded(uint8_t *at, const uint8_t *data, size_t len)
{
    if (__builtin_expect(len <= 32, 1))
        memcpy(at, data, 32);
    else
        memcpy(at, data, len);
    return at + len;
}

/* LEB128, as in protobuf: seven bits a byte, lowest first. */
#define VARINT_MAX_SIZE 10

static inline uint8_t *store_varint(uint8_t *at, uint64_t value)
{
    for (; __builtin_expect(value >= 0x80, 0); value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Returns the address after the number, or NULL if it does not end before `end`. */
static inline const uint8_t *load_varint(const uint8_t *at, const uint8_t *end, uint64_t *value)
{
    if (__builtin_expect(at < end && *at < 0x80, 1)) {
        *value = *at;
        return at + 1;
    }
    *value = 0;
    for (int shift = 0; at < end && shift < 64; shift += 7) {
        *value |= (uint64_t)(*at & 0x7F) << shift;
        if (*at++ < 0x80)
            return at;
    }
    return NULL;
}

/* How many leading bytes the two have in common. */
static inline size_t bytes_shared(struct bytes a, struct bytes b)
{
    size_t limit = a.len < b.len ? a.len : b.len;
    size_t at = 0;
    for (; at + 8 <= limit; at += 8) {
        uint64_t difference = load_le64(a.data + at) ^ load_le64(b.data + at);
        if (difference)
            return at + (size_t)__builtin_ctzll(difference) / 8;
    }
    while (at < limit && a.data[at] == b.data[at])
        at++;
    return at;
}

/* Unsigned lexical order, in which a prefix comes first. */
static inline int bytes_compare(struct bytes a, struct bytes b)
{
    size_t limit = a.len < b.len ? a.len : b.len;
    int order = limit ? memcmp(a.data, b.data, limit) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.len == b.len && (!a.len || !memcmp(a.data, b.data, a.len));
}

static inline bool bytes_has_prefix(struct bytes b, struct bytes prefix)
{
    return b.len >= prefix.len && bytes_equal(bytes_of(b.data, prefix.len), prefix);
}
