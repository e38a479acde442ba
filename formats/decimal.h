/* Exact decimal numbers of up to 38 digits. */
#pragma once

#include "base/bytes.h"

#define DECIMAL_MAX_DIGITS 38
#define DECIMAL_MAX_SCALE 350 /* either way; enough for every double */

typedef __int128 int128;
typedef unsigned __int128 uint128;

/* unscaled / 10^scale, as in Java's BigDecimal. */
struct decimal {
    int128 unscaled;
    int32_t scale;
};

/* 10^exponent, up to DECIMAL_MAX_DIGITS. */
uint128 power_of_ten(int exponent);

/* The unscaled value without its sign. */
uint128 decimal_magnitude(const struct decimal *number);
/* How many digits the unscaled value has; 0 for zero. */
int decimal_digits(const struct decimal *number);
int decimal_compare(const struct decimal *a, const struct decimal *b);
/* The same value with no zero at the end of its digits. */
struct decimal decimal_stripped(struct decimal number);
/* Drops the digits past `scale`, toward zero. */
struct decimal decimal_truncated(struct decimal number, int32_t scale);

/* These give false, and leave `out` alone, unless the result is exact and within the limits. */
bool decimal_multiply(const struct decimal *a, const struct decimal *b, struct decimal *out);
bool decimal_add(const struct decimal *a, const struct decimal *b, struct decimal *out);
bool decimal_to_integer(const struct decimal *number, int64_t *out);

/* Each store returns the end of what it wrote. Text is plain, with all the digits of the scale. */
uint8_t *integer_store_text(uint8_t *at, int64_t number);
uint8_t *decimal_store_text(uint8_t *at, const struct decimal *number);

/* Bytes.toBytes(BigDecimal): the scale as an int, then the fewest bytes of two's complement. */
uint8_t *decimal_store_java(uint8_t *at, const struct decimal *number);
bool decimal_load_java(struct bytes stored, struct decimal *out);
