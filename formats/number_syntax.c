#include "formats/number_syntax.h"

#include <stdlib.h>

#define EXPONENT_LIMIT 1000000000

/* A number cut at its marks. Only `whole` may hold anything but digits. */
struct parts {
    struct bytes whole;
    struct bytes fraction;
    int64_t exponent;
};

static bool skip(struct bytes *text, const char *word)
{
    if (!bytes_has_prefix(*text, bytes_of_string(word)))
        return false;
    *text = bytes_after(*text, strlen(word));
    return true;
}

/* Gives whether it was a minus. */
static bool skip_sign(struct bytes *text)
{
    return !skip(text, "+") && (skip(text, "-") || skip(text, "\u2212"));
}

static size_t skip_digits(struct bytes *text)
{
    size_t count = 0;
    while (count < text->len && is_digit(text->data[count]))
        count++;
    *text = bytes_after(*text, count);
    return count;
}

static bool cut_exponent(struct bytes *text, int64_t *exponent)
{
    size_t at = 0;
    while (at < text->len && (text->data[at] | 0x20) != 'e')
        at++;
    if (at == text->len)
        return true;
    struct bytes rest = bytes_after(*text, at + 1);
    text->len = at;
    bool negative = skip_sign(&rest);
    const uint8_t *digits = rest.data;
    size_t count = skip_digits(&rest);
    for (size_t i = 0; i < count && *exponent < EXPONENT_LIMIT; i++)
        *exponent = *exponent * 10 + (digits[i] - '0');
    if (negative)
        *exponent = -*exponent;
    return count && !rest.len;
}

/* Plain digits, or thousands with one and the same separator, which is not the decimal mark. */
static bool is_whole_part(struct bytes text, uint8_t mark)
{
    static const char *const separators[] = {",", ".", "'", "\u2019", "\u00A0", "\u202F"};
    bool leading_zero = text.len && text.data[0] == '0';
    size_t first = skip_digits(&text);
    if (!text.len)
        return true;
    if (first < 1 || first > 3 || leading_zero || text.data[0] == mark)
        return false;
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        struct bytes rest = text;
        while (skip(&rest, separators[i]) && skip_digits(&rest) == 3)
            if (!rest.len)
                return true;
    }
    return false;
}

static bool cut_at_mark(struct bytes text, uint8_t mark, struct parts *parts)
{
    size_t at = 0;
    while (at < text.len && text.data[at] != mark)
        at++;
    parts->whole = bytes_of(text.data, at);
    parts->fraction = bytes_after(text, at + (at < text.len));
    struct bytes rest = parts->fraction;
    skip_digits(&rest);
    return !rest.len && parts->whole.len + parts->fraction.len && is_whole_part(parts->whole, mark);
}

static enum number_reading cut(struct bytes text, enum decimal_mark mark, bool whole,
                               struct parts *parts)
{
    if (mark == MARK_POINT || mark == MARK_COMMA)
        return cut_at_mark(text, mark == MARK_POINT ? '.' : ',', parts) ? NUMBER_OK : NUMBER_BAD;
    struct parts by_comma = *parts;
    bool point_fits = cut_at_mark(text, '.', parts);
    bool has_comma = text.len && memchr(text.data, ',', text.len);
    if (point_fits && !has_comma && !((whole || mark == MARK_UNSURE) && parts->fraction.len == 3))
        return NUMBER_OK;
    if (!cut_at_mark(text, ',', &by_comma))
        return point_fits ? NUMBER_OK : NUMBER_BAD;
    if (point_fits)
        return NUMBER_AMBIGUOUS;
    *parts = by_comma;
    return NUMBER_OK;
}

static void append_digits(struct buffer *out, struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (is_digit(text.data[i]))
            buffer_append_byte(out, text.data[i]);
}

/* False once there are too many. */
static bool take_digits(struct bytes text, int128 *unscaled)
{
    int128 limit = (int128)power_of_ten(DECIMAL_MAX_DIGITS - 1);
    for (size_t i = 0; i < text.len; i++) {
        if (!is_digit(text.data[i]))
            continue;
        if (*unscaled >= limit)
            return false;
        *unscaled = *unscaled * 10 + (text.data[i] - '0');
    }
    return true;
}

/* Most numbers that are too long for number_read_short are still just digits and a point. */
static bool read_plain(struct bytes text, struct decimal *out)
{
    uint64_t digits = 0;
    size_t point = text.len;
    for (size_t i = 0; i < text.len; i++) {
        if (is_digit(text.data[i]))
            digits = digits * 10 + (uint64_t)(text.data[i] - '0');
        else if (text.data[i] == '.' && point == text.len)
            point = i;
        else
            return false;
    }
    *out = (struct decimal){digits, point < text.len ? (int32_t)(text.len - point - 1) : 0};
    return true;
}

static enum number_reading read_any(struct bytes text, enum decimal_mark mark, bool whole,
                                    struct buffer *room, struct number *out)
{
    struct parts parts = {0};
    if (!cut_exponent(&text, &parts.exponent))
        return NUMBER_BAD;
    enum number_reading reading = cut(text, mark, whole, &parts);
    if (reading != NUMBER_OK)
        return reading;

    int64_t scale = (int64_t)parts.fraction.len - parts.exponent;
    out->decimal = (struct decimal){0, (int32_t)scale};
    if (llabs(scale) <= DECIMAL_MAX_SCALE && take_digits(parts.whole, &out->decimal.unscaled) &&
        take_digits(parts.fraction, &out->decimal.unscaled))
        return NUMBER_OK;
    buffer_assign(room, bytes_of_string(out->negative ? "-" : "+"));
    append_digits(room, parts.whole);
    append_digits(room, parts.fraction);
    buffer_printf(room, "e%lld", (long long)-scale);
    return NUMBER_LONG;
}

enum number_reading number_read(struct bytes text, enum decimal_mark mark, bool whole,
                                struct buffer *room, struct number *out)
{
    out->negative = skip_sign(&text);
    bool plain =
        text.len >= 8 && text.len <= 19 && mark <= MARK_POINT && read_plain(text, &out->decimal);
    enum number_reading reading = plain ? NUMBER_OK : read_any(text, mark, whole, room, out);
    if (reading == NUMBER_OK && out->negative)
        out->decimal.unscaled = -out->decimal.unscaled;
    return reading;
}
