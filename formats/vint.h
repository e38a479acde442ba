/* Hadoop's variable-length integer, which agrees with LEB128 (store_varint) only up to 127.
 * -112 to 127 take one byte. Any other number has a byte that tells its sign and size, and then its
 * big-endian magnitude, complemented if it is negative. */
#pragma once

#include "base/bytes.h"

#define VINT_MAX_SIZE 9

static inline uint8_t *store_vint(uint8_t *at, int64_t value)
{
    if (value >= -112 && value <= 127) {
        *at = (uint8_t)value;
        return at + 1;
    }
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    int size = 8 - __builtin_clzll(magnitude) / 8;
    *at++ = (uint8_t)((value < 0 ? -120 : -112) - size);
    while (size--)
        *at++ = (uint8_t)(magnitude >> 8 * size);
    return at;
}

/* Returns the address after the number, or NULL if it does not end by `end`. */
static inline const uint8_t *load_vint(const uint8_t *at, const uint8_t *end, int64_t *value)
{
    if (at >= end)
        return NULL;
    int first = (*at++ ^ 0x80) - 0x80;
    if (first >= -112) {
        *value = first;
        return at;
    }
    bool negative = first < -120;
    int size = (negative ? -120 : -112) - first;
    if (size > end - at)
        return NULL;
    uint64_t magnitude = 0;
    while (size--)
        magnitude = magnitude << 8 | *at++;
    *value = (int64_t)(negative ? ~magnitude : magnitude);
    return at;
}
