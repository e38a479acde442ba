#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static uint8_t *store_escape(uint8_t *at, uint8_t byte)
{
    static const uint8_t digits[] = "0123456789ABCDEF";
    return store_bytes(at,
                       bytes_of((uint8_t[]){'\\', 'x', digits[byte >> 4], digits[byte & 15]}, 4));
}

void text_escape(struct buffer *out, struct bytes raw)
{
    uint8_t *at = buffer_reserve(out, 4 * raw.len);
    for (size_t i = 0; i < raw.len; i++) {
        uint8_t byte = raw.data[i];
        if (byte >= ' ' && byte <= '~' && byte != '\\')
            *at++ = byte;
        else
            at = store_escape(at, byte);
    }
    buffer_commit(out, at);
}

void text_unescape(struct buffer *out, struct bytes escaped)
{
    uint8_t *at = buffer_reserve(out, escaped.len);
    for (size_t i = 0; i < escaped.len; i++) {
        const char *c = (const char *)escaped.data + i;
        if (escaped.len - i >= 4 && c[0] == '\\' && c[1] == 'x' && isxdigit((uint8_t)c[2]) &&
            isxdigit((uint8_t)c[3])) {
            *at++ = (uint8_t)strtoul((char[]){c[2], c[3], 0}, NULL, 16);
            i += 3;
        } else {
            *at++ = escaped.data[i];
        }
    }
    buffer_commit(out, at);
}

/* The length of the character that `raw` starts with, or 0 if that is not valid UTF-8. */
static size_t decode_utf8(struct bytes raw, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = raw.data[0];
    if (*code < 0x80)
        return 1;
    size_t len = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
    if (*code < 0xC0 || *code > 0xF4 || raw.len < len)
        return 0;
    *code &= 0x7FU >> len;
    for (size_t i = 1; i < len; i++) {
        if ((raw.data[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (raw.data[i] & 0x3F);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[len] || *code > 0x10FFFF || surrogate ? 0 : len;
}

size_t text_utf8_prefix(struct bytes raw)
{
    size_t at = 0;
    while (at < raw.len) {
        uint32_t code;
        bool ascii = raw.len - at >= 8 && !(load_le64(raw.data + at) & 0x8080808080808080U);
        size_t len = ascii ? 8 : decode_utf8(bytes_after(raw, at), &code);
        if (!len)
            break;
        at += len;
    }
    return at;
}

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
    bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reorders;
}

/* Moves one character, or the escape of one byte, from `raw` to `at`: four bytes at most. */
static uint8_t *store_printable(uint8_t *at, struct bytes *raw)
{
    uint32_t code;
    size_t len = decode_utf8(*raw, &code);
    bool safe = len && is_printable(code);
    at = safe ? store_bytes(at, bytes_of(raw->data, len)) : store_escape(at, raw->data[0]);
    *raw = bytes_after(*raw, safe ? len : 1);
    return at;
}

void text_printable(struct buffer *out, struct bytes raw)
{
    uint8_t *at = buffer_reserve(out, 4 * raw.len);
    while (raw.len)
        at = store_printable(at, &raw);
    buffer_commit(out, at);
}

struct phrase text_quote(struct bytes raw)
{
    const ptrdiff_t longest = 80;
    struct phrase quoted = {"\""};
    uint8_t *start = (uint8_t *)quoted.text + 1;
    uint8_t *at = start;
    while (raw.len && at - start < longest)
        at = store_printable(at, &raw);
    store_bytes(at, bytes_of_string(raw.len ? "...\"" : "\""));
    return quoted;
}

struct phrase text_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    struct phrase size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit && amount < 100, amount, units[unit]);
    return size;
}

struct phrase text_count(uint64_t count)
{
    char digits[24];
    int len = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct phrase grouped = {""};
    char *at = grouped.text;
    for (int i = 0; i < len; i++) {
        if (i && (len - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return grouped;
}

bool text_parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    char *unit;
    double amount = strtod(text, &unit);
    if (unit == text || unit > text + strspn(text, "0123456789."))
        return false;
    unit += *unit == ' ';
    const char *prefix = *unit ? strchr(prefixes, toupper((uint8_t)*unit)) : NULL;
    if (prefix) {
        amount *= (double)((uint64_t)1 << 10 * (prefix - prefixes + 1));
        unit += 1 + (tolower((uint8_t)unit[1]) == 'i');
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || amount >= 0x1p63)
        return false;
    *bytes = (uint64_t)amount;
    return true;
}

bool text_parse_seconds(const char *text, int64_t *seconds)
{
    static const struct {
        const char *name;
        int32_t seconds;
    } units[] = {{"", 1},      {"s", 1},         {"m", 60},         {"h", 3600},
                 {"d", 86400}, {"w", 7 * 86400}, {"y", 365 * 86400}};
    char *unit = NULL;
    int64_t count = strtoll(text, &unit, 10);
    if (unit == text || count < 0)
        return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!strcmp(unit, units[i].name) && count <= INT64_MAX / 1000 / units[i].seconds) {
            *seconds = count * units[i].seconds;
            return true;
        }
    }
    return false;
}

#define LONGEST_COMPARED 64

/* Edits from one to the other, where swapping two neighbours is one and letter case is none. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_len = strnlen(a, LONGEST_COMPARED);
    size_t b_len = strnlen(b, LONGEST_COMPARED);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            size_t best = i + j;
            if (i && j) {
                best = cost[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0);
                best = size_min(best, 1 + size_min(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = size_min(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_len][b_len];
}

struct phrase text_suggest(const char *word, const char *const *names, size_t count)
{
    struct phrase hint = {""};
    size_t best = 2 + strlen(word) / 5;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, names[i]);
        if (distance < best) {
            best = distance;
            snprintf(hint.text, sizeof hint.text, "; did you mean %.100s?",
                     text_quote(bytes_of_string(names[i])).text);
        }
    }
    return hint;
}
