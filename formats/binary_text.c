#include "formats/binary_text.h"

#include "base/text.h"

const char *const binary_format_names[BINARY_FORMAT_COUNT] = {"escaped", "hex", "base64", "raw"};

static int hex_digit(uint8_t c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

/* The alphabet for URLs is taken too. */
static int base64_digit(uint8_t c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

/* Line breaks between digits mean nothing; a whole digit left over is an error. */
static bool decode_digits(struct buffer *out, struct bytes text, int (*digit_of)(uint8_t),
                          int width)
{
    uint8_t *at = buffer_reserve(out, text.len);
    uint32_t bits = 0;
    int count = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '\r' || text.data[i] == '\n')
            continue;
        int digit = digit_of(text.data[i]);
        if (digit < 0)
            return false;
        bits = bits << width | (uint32_t)digit;
        count += width;
        if (count >= 8) {
            count -= 8;
            *at++ = (uint8_t)(bits >> count);
        }
    }
    buffer_commit(out, at);
    return count < width;
}

bool binary_decode(struct buffer *out, enum binary_format format, struct bytes text)
{
    switch (format) {
    case BINARY_ESCAPED:
        text_unescape(out, text);
        return true;
    case BINARY_HEX:
        if (text.len >= 2 && (!memcmp(text.data, "0x", 2) || !memcmp(text.data, "\\x", 2)))
            text = bytes_after(text, 2);
        return decode_digits(out, text, hex_digit, 4);
    case BINARY_BASE64:
        for (int padding = 0; padding < 2 && text.len && text.data[text.len - 1] == '='; padding++)
            text.len--;
        return decode_digits(out, text, base64_digit, 6);
    default:
        buffer_append(out, text);
        return true;
    }
}

void base64_append(struct buffer *out, struct bytes raw)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < raw.len; at += 3) {
        uint8_t group[4] = {0};
        size_t count = raw.len - at < 3 ? raw.len - at : 3;
        uint32_t bits = load_be32(memcpy(group, raw.data + at, count));
        uint8_t *text = buffer_extend(out, 4);
        for (size_t i = 0; i < 4; i++)
            text[i] = i <= count ? (uint8_t)digits[bits >> (26 - 6 * i) & 63] : '=';
    }
}
