/* The C library does both jobs for any number, but takes a hundred nanoseconds and more. Numbers of
 * everyday size are done here in exact integer arithmetic, and only the rest are left to it. */
#include "formats/real.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const double real_powers_of_ten[REAL_EXACT_POWERS] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

static uint64_t bits_of(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* The text has no decimal mark, so the locale cannot matter. */
static double ask_library(const struct decimal *number, bool single)
{
    char text[DECIMAL_MAX_DIGITS + 16];
    uint8_t *end = decimal_store_text((uint8_t *)text, &(struct decimal){number->unscaled, 0});
    *end++ = 'e';
    *integer_store_text(end, -number->scale) = 0;
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

/* The quotient has over 60 bits and a last one for any remainder, so it rounds as the true one. */
static double divide(uint64_t dividend, uint64_t divisor)
{
    int shift = 64 + __builtin_clzll(dividend);
    uint128 shifted = (uint128)dividend << shift;
    uint128 quotient = shifted / divisor;
    return ldexp((double)(quotient | (quotient * divisor != shifted)), -shift);
}

double real_of_decimal(const struct decimal *number, bool single)
{
    uint128 digits = decimal_magnitude(number);
    int scale = number->scale;
    double real;
    if (digits >> DBL_MANT_DIG == 0 && abs(scale) < REAL_EXACT_POWERS) {
        /* Both operands are exact, so the one operation rounds correctly. */
        real = (double)(int64_t)digits;
        real = scale < 0 ? real * real_powers_of_ten[-scale] : real / real_powers_of_ten[scale];
    } else if (digits <= UINT64_MAX && scale >= 0 && scale <= 19) {
        real = divide((uint64_t)digits, (uint64_t)power_of_ten(scale));
    } else {
        return ask_library(number, single);
    }
    if (single) {
        /* Rounding a second time goes wrong only from half way between two floats. */
        uint64_t half = (uint64_t)1 << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
        if ((bits_of(real) & (2 * half - 1)) == half)
            return ask_library(number, true);
        real = (float)real;
    }
    return number->unscaled < 0 ? -real : real;
}

static struct decimal shortest_by_library(double real, bool single)
{
    bool normal = real >= (single ? FLT_MIN : DBL_MIN);
    for (int digits = !normal ? 1 : single ? FLT_DIG : DBL_DIG;; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*e", digits - 1, real);
        struct decimal number = {0};
        const char *at = text;
        for (; *at != 'e'; at++)
            if (*at >= '0' && *at <= '9')
                number.unscaled = number.unscaled * 10 + (*at - '0');
        number.scale = digits - 1 - (int32_t)strtol(at + 1, NULL, 10);
        /* Above a power of two there is twice the room, so the next decimal up may do instead. */
        for (int tries = 0; tries < 2; tries++, number.unscaled++)
            if (real_of_decimal(&number, single) == real)
                return number;
    }
}

/* For mantissa / 2^places. Scales the range that rounds to it until that holds several integers,
 * then drops digits for as long as it still holds one. */
static struct decimal shortest_in_range(uint64_t mantissa, int places)
{
    int scale = (places * 1233 >> 12) + 2;
    int shift = places + 2 - scale;
    uint128 fives = power_of_ten(scale) >> scale;
    uint128 middle = (uint128)mantissa * 4 * fives;
    bool is_power_of_two = (mantissa & (mantissa - 1)) == 0;
    uint64_t low = (uint64_t)((middle - (is_power_of_two ? fives : 2 * fives)) >> shift) + 1;
    uint64_t high = (uint64_t)((middle + 2 * fives - 1) >> shift);

    uint64_t unit = 1;
    for (; (low + 9) / 10 <= high / 10; unit *= 10, scale--) {
        low = (low + 9) / 10;
        high /= 10;
    }
    uint64_t digits = (uint64_t)(middle >> shift) / unit;
    uint128 step = (uint128)unit << shift;
    uint128 twice_rest = 2 * (middle - digits * step);
    digits += twice_rest > step || (twice_rest == step && digits % 2);
    return (struct decimal){digits < low ? low : digits > high ? high : digits, scale};
}

static struct decimal shortest(double real, bool single)
{

    int precision = single ? FLT_MANT_DIG : DBL_MANT_DIG;
    uint64_t bits = bits_of(real);
    int places = precision + 1022 - (int)(bits >> 52);
    if (places < 1 || places > 90)
        return shortest_by_library(real, single);
    uint64_t mantissa = (bits << 11 | (uint64_t)1 << 63) >> (64 - precision);
    return shortest_in_range(mantissa, places);
}

/* No two decimals of 15 digits give one double, nor two of 6 digits one float. So if one with few
 * places does, it is the answer. */
static bool has_few_places(double real, bool single, struct decimal *out)
{
    int scale = single ? 2 : 4;
    if (fabs(real) >= (single ? 1e4 : 1e11))
        return false;
    int64_t digits = (int64_t)(real * real_powers_of_ten[scale] + copysign(0.5, real));
    if (single ? (float)digits / 100 != real : (double)digits / 10000 != real)
        return false;
    for (; scale > 0 && digits % 100 == 0; scale -= 2)
        digits /= 100;
    bool ends_in_zero = scale > 0 && digits % 10 == 0;
    *out = (struct decimal){ends_in_zero ? digits / 10 : digits, scale - ends_in_zero};
    return true;
}

struct decimal real_to_decimal(double real, bool single)
{
    struct decimal number;
    if (has_few_places(real, single, &number))
        return number;
    number = decimal_stripped(shortest(fabs(real), single));
    if (real < 0)
        number.unscaled = -number.unscaled;
    return number;
}
