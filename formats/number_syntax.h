/* Numbers as people write them: signs, leading zeros, either decimal mark, grouped thousands and
 * exponents. */
#pragma once

#include "base/buffer.h"
#include "formats/decimal.h"

enum decimal_mark {
    MARK_EITHER, /* a point, or a comma that cannot be one between thousands */
    MARK_POINT,
    MARK_COMMA,
};

enum number_reading {
    NUMBER_OK,
    NUMBER_LONG, /* a number, but past the limits of a decimal */
    NUMBER_AMBIGUOUS,
    NUMBER_BAD,
};

struct number {
    struct decimal decimal;
    bool negative; /* which zero can be too */
};

/* Reads trimmed text. With `whole`, "1.000" is ambiguous as well as "1,000". After NUMBER_LONG,
 * `room` holds the number in a form that strtod reads in any locale. */
enum number_reading number_read(struct bytes text, enum decimal_mark mark, bool whole,
                                struct buffer *room, struct number *out);

static inline bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

#define SHORT_NUMBER_MAX_SCALE 7

struct short_number {
    uint32_t digits;
    int scale;
    bool negative;
};

/* The common case, in one register and with no loop: at most eight bytes of leading spaces, a sign,
 * digits and one `mark`. False says nothing about the text. Eight bytes must be readable. */
static inline bool number_read_short(struct bytes text, uint8_t mark, struct short_number *out)
{
    const uint64_t ones = 0x0101010101010101;
    if (text.len - 1 >= 8)
        return false;
    uint64_t word = load_le64(text.data);
    int count = (int)text.len;
    if ((uint8_t)word == ' ') {
        int spaces = __builtin_ctzll((word ^ ' ' * ones) | (uint64_t)1 << 63) / 8;
        word >>= 8 * spaces;
        count -= spaces;
    }
    out->negative = (uint8_t)word == '-';
    int sign = out->negative | ((uint8_t)word == '+');
    count -= sign;
    if (count <= 0)
        return false;

    /* Digits become their values, with the last in the top byte and zeros before the first. */
    word = ((word >> 8 * sign) ^ '0' * ones) << 8 * (8 - count);
    uint64_t others = ((word + 0x76 * ones) | word) & 0x80 * ones;
    out->scale = 0;
    if (others) {
        int at = __builtin_ctzll(others) - 7;
        if ((others & (others - 1)) || (uint8_t)(word >> at) != (mark ^ '0') || count == 1)
            return false;
        word = (word & (uint64_t)-256 << at) | (word & ((others >> 7) - 1)) << 8;
        out->scale = 7 - at / 8;
    }
    word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    out->digits = (uint32_t)((word * ((uint64_t)10000 << 32 | 1)) >> 32);
    return true;
}
