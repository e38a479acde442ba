/* parse_any is the whole of the rules. Before it stand shortcuts for short numbers and for times of
 * a fixed shape, which take the text that they are sure of and leave it all the rest. */
#include "formats/value_rules.h"

#include "base/memory.h"
#include "formats/real.h"
#include "formats/sql_text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static bool is_blank(uint8_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct bytes text_trimmed(struct bytes text)
{
    const uint16_t no_break_space = 0xC2A0;
    while (text.len) {
        if (is_blank(text.data[0]))
            text = bytes_after(text, 1);
        else if (is_blank(text.data[text.len - 1]))
            text.len--;
        else if (text.len >= 2 && load_be16(text.data) == no_break_space)
            text = bytes_after(text, 2);
        else if (text.len >= 2 && load_be16(text.data + text.len - 2) == no_break_space)
            text.len -= 2;
        else
            break;
    }
    return text;
}

#define refuse(quoted, err, format, ...) \
    error_set(err, ERROR_REFUSED, "%s " format, text_quote(quoted).text, ##__VA_ARGS__)

static const char *article(enum value_type type)
{
    return type == TYPE_INT ? "an" : "a";
}

static bool is_word(struct bytes text, const char *word)
{
    return text.len == strlen(word) && !strncasecmp((const char *)text.data, word, text.len);
}

static int parse_bool(struct bytes text, struct value *out, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", "f", "t", "no", "yes", "n", "y"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        out->integer = (int64_t)(i % 2);
        if (is_word(text, words[i]))
            return 0;
    }
    return refuse(text, err, "is not a bool, such as true, false, yes, no, 1 or 0");
}

static bool read_special_real(struct bytes text, double *out)
{
    struct bytes word = bytes_after(text, text.data[0] == '-' || text.data[0] == '+');
    if (is_word(word, "nan"))
        *out = NAN;
    else if (is_word(word, "inf") || is_word(word, "infinity"))
        *out = text.data[0] == '-' ? -INFINITY : INFINITY;
    else
        return false;
    return true;
}

static int refuse_range(const struct value_parser *p, struct bytes text, struct error *err)
{
    const char *name = value_type_names[p->type];
    if (!type_is_integer(p->type))
        return refuse(text, err, "is out of range for a %s", name);
    return refuse(text, err, "is out of range for %s %s, which holds %lld to %lld",
                  article(p->type), name, (long long)(-p->most - 1), (long long)p->most);
}

static int refuse_length(struct bytes text, struct error *err)
{
    return refuse(text, err,
                  "is too long to keep exactly: the limit is %d digits, within %d places",
                  DECIMAL_MAX_DIGITS, DECIMAL_MAX_SCALE);
}

/* Half up. `plain` is a sign, digits and an exponent. */
static bool round_digits(const char *plain, struct decimal *out)
{
    const char *digits = plain + strspn(plain, "+-0");
    const char *end = strchr(digits, 'e');
    long long scale = -strtoll(end + 1, NULL, 10) - (end - digits - DECIMAL_MAX_DIGITS);
    if (end - digits <= DECIMAL_MAX_DIGITS || llabs(scale) >= DECIMAL_MAX_SCALE)
        return false;
    *out = (struct decimal){0, (int32_t)scale};
    for (int i = 0; i < DECIMAL_MAX_DIGITS; i++)
        out->unscaled = out->unscaled * 10 + (digits[i] - '0');
    out->unscaled += digits[DECIMAL_MAX_DIGITS] >= '5';
    out->unscaled *= *plain == '-' ? -1 : 1;
    *out = decimal_stripped(*out);
    return true;
}

static int parse_long_number(const struct value_parser *p, struct bytes text, bool scaled,
                             struct buffer *room, struct value *out, struct error *err)
{
    if (!scaled && p->rounds && round_digits(buffer_string(room), &out->decimal))
        return 0;
    if (scaled || !type_is_real(p->type))
        return refuse_length(text, err);
    const char *plain = buffer_string(room);
    out->real = p->type == TYPE_FLOAT ? strtof(plain, NULL) : strtod(plain, NULL);
    bool is_zero = plain[strspn(plain, "+-0")] == 'e';
    return isinf(out->real) || (out->real == 0 && !is_zero) ? refuse_range(p, text, err) : 0;
}

static int parse_number(const struct value_parser *p, struct bytes text,
                        const struct decimal *scale, struct buffer *room, struct value *out,
                        struct error *err)
{
    const char *name = value_type_names[p->type];
    struct number number;
    switch (number_read(text, p->mark, type_is_integer(p->type) && !scale, room, &number)) {
    case NUMBER_OK:
        break;
    case NUMBER_LONG:
        return parse_long_number(p, text, scale != NULL, room, out, err);
    case NUMBER_AMBIGUOUS:
        return refuse(text, err,
                      "is ambiguous: its mark may be a decimal one or stand between thousands; say "
                      "which mark is decimal with --decimal point or --decimal comma");
    default:
        if (type_is_real(p->type) && read_special_real(text, &out->real))
            return 0;
        return refuse(text, err, "is not %s %s", article(p->type), name);
    }

    struct decimal *exact = &number.decimal;
    if (scale && !decimal_multiply(exact, scale, exact))
        return refuse_length(text, err);
    if (p->type == TYPE_DECIMAL) {
        out->decimal = *exact;
        return 0;
    }
    if (type_is_real(p->type)) {
        bool negative_zero = number.negative && !exact->unscaled && !scale;
        out->real = negative_zero ? -0.0 : real_of_decimal(exact, p->type == TYPE_FLOAT);
        bool lost = isinf(out->real) || (out->real == 0 && exact->unscaled);
        return lost ? refuse_range(p, text, err) : 0;
    }
    if (decimal_to_integer(exact, &out->integer) && out->integer <= p->most &&
        out->integer >= -p->most - 1)
        return 0;
    if (decimal_stripped(*exact).scale <= 0)
        return refuse_range(p, text, err);
    return refuse(text, err, "is not %s %s: %sit has a fraction, which a double or a decimal keeps",
                  article(p->type), name, scale ? "once scaled " : "");
}

/* Hour 24 is the end of the day. */
static inline bool is_real_time(const struct civil_time *t)
{
    return t->year >= 1 && t->month >= 1 && t->month <= 12 && t->day >= 1 &&
           (t->day <= 28 || t->day <= days_in_month(t->year, t->month)) && t->minute <= 59 &&
           t->second <= 59 &&
           (t->hour <= 23 || (t->hour == 24 && !t->minute && !t->second && !t->nanos));
}

static inline int64_t local_seconds(const struct civil_time *t)
{
    return days_of_date(t->year, t->month, t->day) * SECONDS_PER_DAY +
           (t->hour * 3600 + t->minute * 60 + t->second);
}

static int refuse_spelling(const struct value_parser *p, enum time_match match, struct bytes text,
                           struct error *err)
{
    if (p->format->source)
        return refuse(text, err, "is not a timestamp in the format %s",
                      text_quote(bytes_of_string(p->format->source)).text);
    if (match == TIME_DAY_OR_MONTH)
        return refuse(
            text, err,
            "is ambiguous: the day or the month may come first; say which with the "
            "field's format or --date-format, such as \"%%d/%%m/%%Y\" or \"%%m/%%d/%%Y\"");
    if (match == TIME_BARE_NUMBER)
        return refuse(text, err,
                      "is ambiguous as a timestamp; say what it is with the field's format or "
                      "--date-format, such as \"%%Y%%m%%d%%H\", epoch_seconds or epoch_millis");
    return refuse(text, err,
                  "is not a timestamp in a usual spelling, such as 2020-12-31 23:59:00; give the "
                  "field's format or --date-format");
}

static int refuse_years(struct bytes text, struct error *err)
{
    return refuse(text, err, "is out of range for a timestamp, which holds years 1 to 9999");
}

static int find_offset(const struct value_parser *p, struct bytes text, struct time_reading *time,
                       struct error *err)
{
    int32_t offsets[2];
    int count = zone_offsets(p->zone, local_seconds(&time->civil), offsets);
    if (count == 0)
        return refuse(text, err,
                      "never was in %s, whose clocks went forward over it; if the source's clock "
                      "did not, give an offset such as +01:00 as the zone",
                      p->zone_name);
    if (count == 2 && p->repeated == REPEATED_REFUSE)
        return refuse(text, err,
                      "is ambiguous: it came twice in %s, whose clocks went back; say which is "
                      "meant with the field's `ambiguous: earlier` or `ambiguous: later`",
                      p->zone_name);
    time->offset = offsets[count == 2 && p->repeated == REPEATED_LATER];
    return 0;
}

static int parse_time(const struct value_parser *p, struct bytes text, struct value *out,
                      struct error *err)
{
    struct time_reading time;
    enum time_match match = time_read(p->format, text, &time);
    if (match != TIME_MATCHES)
        return refuse_spelling(p, match, text, err);
    if (time.civil.year < 1)
        return refuse_years(text, err);
    if (!is_real_time(&time.civil))
        return refuse(text, err, "is not a timestamp: there is no such date or time");
    if (p->zone && !time.has_offset && find_offset(p, text, &time, err) < 0)
        return -1;

    int nanos = time.civil.nanos;
    out->time.millis = (local_seconds(&time.civil) - time.offset) * 1000 + nanos / NANOS_PER_MILLI;
    out->time.nanos = p->fine_time == FINE_TIME_DROP ? 0 : nanos % NANOS_PER_MILLI;
    if (!instant_in_range(out->time.millis))
        return refuse_years(text, err);
    if (out->time.nanos && p->fine_time == FINE_TIME_REFUSE)
        return refuse(text, err,
                      "is finer than the milliseconds that are stored; drop the rest with the "
                      "field's `truncate: true`, or keep the field as text");
    return 0;
}

static int parse_bytes(const struct value_parser *p, struct bytes text, const struct decimal *scale,
                       struct buffer *room, struct value *out, struct error *err)
{
    room->len = 0;
    if (p->elements &&
        sql_parse_array(&p->array, p->elements, p->delimiter, text, scale, room, err) < 0)
        return -1;
    if (!p->elements && !binary_decode(room, p->binary, text))
        return refuse(text, err, "is not %s", binary_format_names[p->binary]);
    *out = value_of_string(TYPE_BYTES, buffer_bytes(room));
    return 0;
}

static const struct marker *find_marker(const struct value_parser *p, struct bytes trimmed,
                                        struct buffer *room)
{
    for (size_t i = 0; i < p->marker_count; i++)
        if (bytes_equal(trimmed, p->markers[i].text))
            return &p->markers[i];
    struct number number;
    if (!type_is_number(p->type) ||
        number_read(trimmed, p->mark, false, room, &number) != NUMBER_OK)
        return NULL;
    for (size_t i = 0; i < p->marker_count; i++)
        if (p->markers[i].is_number && !decimal_compare(&number.decimal, &p->markers[i].number))
            return &p->markers[i];
    return NULL;
}

static int parse_any(const struct value_parser *p, struct bytes text, const struct decimal *scale,
                     struct buffer *room, struct value *out, struct error *err)
{
    if (p->trim)
        text = text_trimmed(text);
    const struct marker *marker = p->marker_count ? find_marker(p, text_trimmed(text), room) : NULL;
    if (marker)
        text = marker->replacement;
    out->type = p->type;
    out->missing = !text.len;
    out->bytes = text;
    if (!text.len || p->type == TYPE_TEXT)
        return 0;
    switch (p->type) {
    case TYPE_BYTES:
        return p->binary == BINARY_RAW ? 0 : parse_bytes(p, text, scale, room, out, err);
    case TYPE_BOOL:
        return parse_bool(text, out, err);
    case TYPE_TIMESTAMP:
        return parse_time(p, text, out, err);
    default:
        return parse_number(p, text, scale, room, out, err);
    }
}

/* Reads a short number that no marker matches, and scales it. The digits stay below 2^53, and the
 * places within the exact powers of ten. */
static inline __attribute__((always_inline)) bool read_short(const struct value_parser *p,
                                                             struct bytes text,
                                                             const struct decimal *scale,
                                                             int64_t *digits, int *places)
{
    static const int32_t to_max_scale[] = {10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    struct short_number number;
    if (!number_read_short(text, p->mark, &number))
        return false;
    if (number.negative & !number.digits) /* a sign that digits cannot carry */
        return false;
    *digits = (number.digits ^ -(int64_t)number.negative) + number.negative;
    *places = number.scale;
    for (size_t i = 0; i < p->marker_count; i++)
        if (*digits * to_max_scale[*places] == p->markers[i].short_form)
            return false;
    if (!scale)
        return true;
    if (scale->unscaled <= 0 || scale->unscaled >= 1 << 26 || scale->scale < 0 || scale->scale > 15)
        return false;
    *digits *= (int64_t)scale->unscaled;
    *places += scale->scale;
    return true;
}

static int parse_short_integer(const struct value_parser *p, struct bytes text,
                               const struct decimal *scale, struct buffer *room, struct value *out,
                               struct error *err)
{
    int64_t digits;
    int places = 0;
    bool is_read = read_short(p, text, scale, &digits, &places) ||
                   (!scale && !p->marker_count && number_read_wide(text, &digits));
    if (!is_read || places || llabs(digits) > p->most)
        return parse_any(p, text, scale, room, out, err);
    out->type = p->type;
    out->missing = false;
    out->integer = digits;
    return 0;
}

static int parse_short_fraction(const struct value_parser *p, struct bytes text,
                                const struct decimal *scale, struct buffer *room, struct value *out,
                                struct error *err)
{
    int64_t digits;
    int places;
    if (!read_short(p, text, scale, &digits, &places))
        return parse_any(p, text, scale, room, out, err);
    out->type = p->type;
    out->missing = false;
    if (p->type == TYPE_DOUBLE)
        out->real = (double)digits / real_powers_of_ten[places];
    else if (p->type == TYPE_DECIMAL)
        out->decimal = (struct decimal){digits, places};
    else if (llabs(digits) < 1 << FLT_MANT_DIG && places <= 10) /* both are exact as floats */
        out->real = (float)digits / (float)real_powers_of_ten[places];
    else
        out->real = real_of_decimal(&(struct decimal){digits, places}, true);
    return 0;
}

static int parse_shaped_time(const struct value_parser *p, struct bytes text,
                             const struct decimal *scale, struct buffer *room, struct value *out,
                             struct error *err)
{
    struct time_reading time;
    if (!time_read_shaped(p->format, text, &time) || !is_real_time(&time.civil) ||
        time.civil.year == 9999)
        return parse_any(p, text, scale, room, out, err);
    out->type = TYPE_TIMESTAMP;
    out->missing = false;
    out->time = (struct instant){local_seconds(&time.civil) * 1000, 0};
    return 0;
}

int value_parse(const struct value_parser *parser, struct bytes text, const struct decimal *scale,
                struct buffer *room, struct value *out, struct error *err)
{
    return parser->parse(parser, text, scale, room, out, err);
}

parse_function *value_parser_shortcut(const struct value_parser *p)
{
    if (type_is_integer(p->type))
        return parse_short_integer;
    if (type_is_number(p->type))
        return parse_short_fraction;
    if (p->type == TYPE_TIMESTAMP && !p->zone && !p->marker_count)
        return parse_shaped_time;
    return parse_any;
}
