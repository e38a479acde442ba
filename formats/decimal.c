#include "formats/decimal.h"

#include <stdlib.h>

#define POWERS(one) (one), (one)*10, (one)*100, (one)*1000, (one)*10000
#define E19 ((uint128)10000000000000000000U)

static const uint128 powers[DECIMAL_MAX_DIGITS + 1] = {
    POWERS((uint128)1),
    POWERS((uint128)100000),
    POWERS(E19 / 1000000000),
    POWERS(E19 / 10000),
    POWERS(E19 * 10),
    POWERS(E19 * 1000000),
    POWERS(E19 * 100000000000),
    E19 *(E19 / 1000),
    E19 *(E19 / 100),
    E19 *(E19 / 10),
    E19 *E19,
};

uint128 power_of_ten(int exponent)
{
    return powers[exponent];
}

uint128 decimal_magnitude(const struct decimal *number)
{
    return number->unscaled < 0 ? -(uint128)number->unscaled : (uint128)number->unscaled;
}

static int count_digits(uint128 n)
{
    uint64_t high = (uint64_t)(n >> 64);
    int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)n | 1);
    int at_least = bits * 1233 >> 12; /* times log10(2) */
    return at_least + (n >= powers[at_least]);
}

int decimal_digits(const struct decimal *number)
{
    return count_digits(decimal_magnitude(number));
}

static bool accept(struct decimal result, struct decimal *out)
{
    if (decimal_magnitude(&result) >= powers[DECIMAL_MAX_DIGITS] ||
        abs(result.scale) > DECIMAL_MAX_SCALE)
        return false;
    *out = result;
    return true;
}

/* The unscaled value at a scale that is no smaller; false if that overflows. */
static bool unscaled_at(const struct decimal *number, int32_t scale, int128 *out)
{
    int32_t more = scale - number->scale;
    *out = 0;
    return !number->unscaled ||
           (more <= DECIMAL_MAX_DIGITS &&
            !__builtin_mul_overflow(number->unscaled, (int128)powers[more], out));
}

int decimal_compare(const struct decimal *a, const struct decimal *b)
{
    int32_t scale = a->scale > b->scale ? a->scale : b->scale;
    int128 x;
    int128 y;
    if (!unscaled_at(a, scale, &x))
        return a->unscaled < 0 ? -1 : 1;
    if (!unscaled_at(b, scale, &y))
        return b->unscaled < 0 ? 1 : -1;
    return (x > y) - (x < y);
}

struct decimal decimal_stripped(struct decimal number)
{
    if (!number.unscaled)
        return (struct decimal){0};
    for (; number.unscaled != (int64_t)number.unscaled; number.unscaled /= 10, number.scale--)
        if (number.unscaled % 10)
            return number;
    int64_t small = (int64_t)number.unscaled; /* divides several times faster */
    for (; small % 10 == 0; small /= 10)
        number.scale--;
    return (struct decimal){small, number.scale};
}

struct decimal decimal_truncated(struct decimal number, int32_t scale)
{
    int32_t surplus = number.scale - scale;
    if (surplus <= 0)
        return number;
    if (surplus > DECIMAL_MAX_DIGITS)
        return (struct decimal){0, scale};
    return (struct decimal){number.unscaled / (int128)powers[surplus], scale};
}

bool decimal_multiply(const struct decimal *a, const struct decimal *b, struct decimal *out)
{
    struct decimal product = {.scale = a->scale + b->scale};
    return !__builtin_mul_overflow(a->unscaled, b->unscaled, &product.unscaled) &&
           accept(product, out);
}

bool decimal_add(const struct decimal *a, const struct decimal *b, struct decimal *out)
{
    struct decimal sum = {.scale = a->scale > b->scale ? a->scale : b->scale};
    int128 x;
    int128 y;
    return unscaled_at(a, sum.scale, &x) && unscaled_at(b, sum.scale, &y) &&
           !__builtin_add_overflow(x, y, &sum.unscaled) && accept(sum, out);
}

bool decimal_to_integer(const struct decimal *number, int64_t *out)
{
    struct decimal whole = number->scale > 0 ? decimal_stripped(*number) : *number;
    int128 integer;
    if (whole.scale > 0 || !unscaled_at(&whole, 0, &integer) || integer != (int64_t)integer)
        return false;
    *out = (int64_t)integer;
    return true;
}

/* Writes the last `count` digits of `n`. */
static uint8_t *store_digits(uint8_t *at, uint64_t n, int count)
{
    for (int i = count - 1; i >= 0; i--, n /= 10)
        at[i] = (uint8_t)('0' + n % 10);
    return at + count;
}

static uint8_t *store_long_digits(uint8_t *at, uint128 n, int count)
{
    if (n <= UINT64_MAX)
        return store_digits(at, (uint64_t)n, count);
    at = store_digits(at, (uint64_t)(n / E19), count - 19);
    return store_digits(at, (uint64_t)(n % E19), 19);
}

uint8_t *integer_store_text(uint8_t *at, int64_t number)
{
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *at = '-';
    return store_digits(at + (number < 0), magnitude, count_digits(magnitude | 1));
}

uint8_t *decimal_store_text(uint8_t *at, const struct decimal *number)
{
    uint128 magnitude = decimal_magnitude(number);
    int digits = count_digits(magnitude | 1);
    *at = '-';
    at += number->unscaled < 0;
    if (number->scale <= 0) {
        at = store_long_digits(at, magnitude, digits);
        return store_digits(at, 0, magnitude ? -number->scale : 0);
    }
    if (digits <= number->scale)
        digits = number->scale + 1;
    uint8_t *end = store_long_digits(at + 1, magnitude, digits);
    for (; at + 1 < end - number->scale; at++)
        at[0] = at[1];
    *at = '.';
    return end;
}

uint8_t *decimal_store_java(uint8_t *at, const struct decimal *number)
{
    at = store_be32(at, (uint32_t)number->scale);
    int size = 1;
    for (int128 rest = number->unscaled >> 7; rest != 0 && rest != -1; rest >>= 8)
        size++;
    for (int i = size - 1; i >= 0; i--)
        *at++ = (uint8_t)(number->unscaled >> (8 * i));
    return at;
}

bool decimal_load_java(struct bytes stored, struct decimal *out)
{
    if (stored.len <= 4 || stored.len > 4 + sizeof(int128))
        return false;
    uint128 bits = stored.data[4] & 0x80 ? ~(uint128)0 : 0;
    for (size_t i = 4; i < stored.len; i++)
        bits = bits << 8 | stored.data[i];
    int32_t scale = (int32_t)load_be32(stored.data);
    return scale != INT32_MIN && accept((struct decimal){(int128)bits, scale}, out);
}
