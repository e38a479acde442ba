/* Numbers as people write them: signs, leading zeros, either decimal mark, grouped thousands and
 * exponents. */
#pragma once

#include "base/buffer.h"
#include "formats/decimal.h"

enum decimal_mark {
    MARK_EITHER, /* a point, or a comma that cannot be one between thousands */
    MARK_POINT,
    MARK_COMMA,
    MARK_UNSURE, /* either, unless it could be one between thousands */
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

#define EVERY_BYTE 0x0101010101010101ULL

/* These take eight characters from which '0' has been taken away. The first sets the top bit of
 * each that was no digit. */
static inline uint64_t word_non_digits(uint64_t word)
{
    return ((word + 0x76 * EVERY_BYTE) | word) & 0x80 * EVERY_BYTE;
}

static inline uint32_t word_number(uint64_t word)
{
    word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
    return (uint32_t)((word * ((uint64_t)10000 << 32 | 1)) >> 32);
}

/* Nine to sixteen digits and nothing else, as in identifiers and counts since 1970. */
static inline bool number_read_wide(struct bytes text, int64_t *out)
{
    if (text.len - 9 >= 8)
        return false;
    uint64_t high = (load_le64(text.data) ^ '0' * EVERY_BYTE) << 8 * (16 - text.len);
    uint64_t low = load_le64(text.data + text.len - 8) ^ '0' * EVERY_BYTE;
    *out = (int64_t)word_number(high) * 100000000 + word_number(low);
    return !(word_non_digits(high) | word_non_digits(low));
}

/* The common case, in one register and with no loop: at most eight bytes of leading spaces, a sign,
 * digits and a decimal mark. False says nothing about the text. Eight bytes must be readable. */
static inline bool number_read_short(struct bytes text, enum decimal_mark mark,
                                     struct short_number *out)
{
    if (text.len - 1 >= 8)
        return false;
    uint64_t word = load_le64(text.data);
    int count = (int)text.len;
    if ((uint8_t)word == ' ') {
        int spaces = __builtin_ctzll((word ^ ' ' * EVERY_BYTE) | (uint64_t)1 << 63) / 8;
        word >>= 8 * spaces;
        count -= spaces;
    }
    out->negative = (uint8_t)word == '-';
    int sign = out->negative | ((uint8_t)word == '+');
    count -= sign;
    if (count <= 0)
        return false;

    /* Digits become their values, with the last in the top byte and zeros before the first. */
    word = ((word >> 8 * sign) ^ '0' * EVERY_BYTE) << 8 * (8 - count);
    uint64_t others = word_non_digits(word);
    out->scale = 0;
    if (others) {
        int at = __builtin_ctzll(others) - 7;
        uint8_t found = (uint8_t)(word >> at) ^ '0';
        out->scale = 7 - at / 8;
        bool is_mark = found == '.' ? mark <= MARK_POINT || (mark == MARK_UNSURE && out->scale != 3)
                                    : found == ',' && (mark == MARK_COMMA ||
                                                       (mark != MARK_POINT && out->scale != 3));
        if ((others & (others - 1)) || !is_mark || count == 1)
            return false;
        word = (word & (uint64_t)-256 << at) | (word & ((others >> 7) - 1)) << 8;
    }
    out->digits = word_number(word);
    return true;
}
