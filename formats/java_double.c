/* Before version 19, Java's digits are the shortest ones for everyday numbers, but not for all that
 * are past 2^53 or a power of two: 2e23 gives 1.9999999999999998e23. An index key that differs in
 * the last digit is one that Phoenix neither finds nor removes, so for those its method is followed
 * here, flaws included. It is long division, until what is left is within a margin of either end.
 */
#include "formats/java_double.h"

#include "formats/real.h"

#include <float.h>
#include <math.h>

#define LIMBS 40 /* enough for 2^1074, and a few digits more */

struct big {
    uint32_t limbs[LIMBS];
};

/* a = a * factor + b * sign, which must not be negative. */
static void combine(struct big *a, int64_t factor, const struct big *b, int sign)
{
    int64_t carry = 0;
    for (int i = 0; i < LIMBS; i++, carry >>= 32) {
        carry += a->limbs[i] * factor + (int64_t)b->limbs[i] * sign;
        a->limbs[i] = (uint32_t)carry;
    }
}

static struct big big_of(uint64_t number, int fives, int twos)
{
    struct big big = {{(uint32_t)number, (uint32_t)(number >> 32)}};
    for (; fives > 0; fives--)
        combine(&big, 5, &big, 0);
    for (; twos > 0; twos -= 16)
        combine(&big, 1 << (twos < 16 ? twos : 16), &big, 0);
    return big;
}

static int compare(const struct big *a, const struct big *b)
{
    int i = LIMBS - 1;
    while (i && a->limbs[i] == b->limbs[i])
        i--;
    return (a->limbs[i] > b->limbs[i]) - (a->limbs[i] < b->limbs[i]);
}

/* The number is rest / unit * 10^exponent. */
struct division {
    struct big rest, unit, ten_units, margin;
    int exponent;
    bool in_longs;  /* Java does it in 64 bits, which can overflow */
    bool low, high; /* the digits so far are near enough; or those plus one are */
};

static int bits_of_fives(int count)
{
    return count ? (int)(count * M_LN10 / M_LN2) - count + 1 : 0;
}

static struct division begin(uint64_t mantissa, int power)
{
    struct division d = {0};
    double fraction = ldexp((double)mantissa, 1 - DBL_MANT_DIG);
    d.exponent =
        (int)floor((fraction - 1.5) * 0.289529654 + 0.176091259 + power * 0.301029995663981);
    int zeros = __builtin_ctzll(mantissa);
    int bits = DBL_MANT_DIG - zeros;
    int up = d.exponent < 0 ? -d.exponent : 0;
    int down = d.exponent > 0 ? d.exponent : 0;

    int rest_twos = up + power - bits + 1;
    int margin_twos = up + power - DBL_MANT_DIG - (bits == 1);
    int common = down < margin_twos ? down : margin_twos;
    d.rest = big_of(mantissa >> zeros, up, rest_twos - common);
    d.margin = big_of(1, up, margin_twos - common);
    d.unit = big_of(1, down, down - common);
    d.ten_units = big_of(10, down, down - common);
    d.in_longs = bits + rest_twos - common + bits_of_fives(up) < 64 &&
                 down - common + 1 + bits_of_fives(down + 1) < 64;
    return d;
}

static int next_digit(struct division *d)
{
    int digit = 0;
    for (; compare(&d->rest, &d->unit) >= 0; digit++)
        combine(&d->rest, 1, &d->unit, -1);
    combine(&d->rest, 10, &d->rest, 0);
    combine(&d->margin, 10, &d->margin, 0);
    struct big sum = d->rest;
    combine(&sum, 1, &d->margin, 1);
    const struct big longest = big_of(INT64_MAX, 0, 0);
    d->low = compare(&d->rest, &d->margin) < 0;
    d->high = d->in_longs ? compare(&sum, &d->ten_units) > 0 && compare(&sum, &longest) <= 0
                          : compare(&sum, &d->ten_units) >= 0;
    if (d->in_longs && compare(&d->margin, &longest) > 0)
        d->low = d->high = true;
    return digit;
}

static struct decimal divide(uint64_t mantissa, int power)
{
    struct division d = begin(mantissa, power);
    struct decimal number = {next_digit(&d), -d.exponent};
    if (d.exponent < -3 || d.exponent >= 8) /* in the E notation, a second digit always follows */
        d.low = d.high = false;
    for (; !d.low && !d.high; number.scale++)
        number.unscaled = number.unscaled * 10 + next_digit(&d);
    combine(&d.rest, 2, &d.rest, 0);
    int past_half = compare(&d.rest, &d.ten_units);
    number.unscaled += d.high && (!d.low || past_half > 0 || (!past_half && number.unscaled % 2));
    return number;
}

struct decimal java_decimal_of(double real)
{
    int power;
    double fraction = frexp(fabs(real), &power);
    power--;
    bool is_everyday = power < DBL_MANT_DIG && (fraction != 0.5 || power > -20);
    if (is_everyday || !isnormal(real))
        return real_to_decimal(real, false);

    struct decimal number;
    if (power >= DBL_MANT_DIG && power < 63) {
        int dropped = (power > 57) + (power > 60);
        int64_t unit = (int64_t)power_of_ten(dropped);
        number = (struct decimal){((int64_t)fabs(real) + unit / 2) / unit, -dropped};
    } else {
        number = divide((uint64_t)ldexp(fraction, DBL_MANT_DIG), power);
    }
    number.unscaled = real < 0 ? -number.unscaled : number.unscaled;
    return number;
}
