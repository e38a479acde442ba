/* Reading dates and times. One matcher follows a pattern; the usual spellings are lists of patterns
 * for it to try. */
#include "formats/time_format.h"

#include "base/memory.h"
#include "formats/number_syntax.h"
#include "formats/zone.h"

#include <strings.h>

#define NUMERIC_DIRECTIVES "YymdjHIMSLf"

/* A match in progress. Copying it keeps a place to go back to. */
struct scan {
    struct bytes rest;
    struct time_reading time;
    int day_of_year; /* -1 unless given */
    int half_day;    /* 0 or 12 after AM or PM; otherwise -1 */
};

static uint8_t peek(const struct scan *s, size_t ahead)
{
    return ahead < s->rest.len ? s->rest.data[ahead] : 0;
}

static bool advance(struct scan *s, size_t count)
{
    s->rest = bytes_after(s->rest, count);
    return count > 0;
}

static bool skip_blanks(struct scan *s)
{
    size_t count = 0;
    for (;;) {
        if (peek(s, count) == ' ' || peek(s, count) == '\t')
            count++;
        else if (bytes_has_prefix(bytes_after(s->rest, count), bytes_of_string("\u202F")))
            count += strlen("\u202F"); /* before AM and PM, as recent systems write them */
        else
            return advance(s, count);
    }
}

static bool skip_word(struct scan *s, const char *word, size_t len)
{
    return s->rest.len >= len && !strncasecmp((const char *)s->rest.data, word, len) &&
           advance(s, len);
}

/* With `exact`, it fills its width, though spaces may stand for leading zeros. */
static bool read_number(struct scan *s, size_t width, bool exact, int *out)
{
    size_t spaces = 0;
    while (spaces + 1 < width && peek(s, spaces) == ' ')
        spaces++;
    size_t at = spaces;
    for (*out = 0; at < width && is_digit(peek(s, at)); at++)
        *out = *out * 10 + peek(s, at) - '0';
    return at > spaces && (!exact || at == width) && advance(s, at);
}

/* Digits past the ninth may only be zeros. */
static bool read_fraction(struct scan *s, size_t most)
{
    size_t count = 0;
    s->time.civil.nanos = 0;
    for (int unit = 100000000; count < most && is_digit(peek(s, count)); count++, unit /= 10) {
        if (!unit && peek(s, count) != '0')
            return false;
        s->time.civil.nanos += (peek(s, count) - '0') * unit;
    }
    return advance(s, count);
}

/* In full or by its first three letters. Gives its place, or -1. */
static int read_name(struct scan *s, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (skip_word(s, names[i], strlen(names[i])) || skip_word(s, names[i], 3))
            return i;
    return -1;
}

/* Seconds may bring a fraction, unless the pattern goes on with its mark. */
static bool read_any_fraction(struct scan *s, char following)
{

    uint8_t mark = peek(s, 0);
    if ((mark != '.' && mark != ',') || mark == (uint8_t)following || !is_digit(peek(s, 1)))
        return true;
    return advance(s, 1) && read_fraction(s, SIZE_MAX);
}

static bool read_directive(struct scan *s, const char *directive, bool exact)
{
    struct civil_time *t = &s->time.civil;
    switch (*directive) {
    case 'Y':
        return is_digit(peek(s, 0)) && read_number(s, 4, true, &t->year);
    case 'y':
        if (!read_number(s, 2, true, &t->year))
            return false;
        t->year += t->year < 69 ? 2000 : 1900;
        return true;
    case 'm':
        return read_number(s, 2, exact, &t->month);
    case 'd':
        return read_number(s, 2, exact, &t->day);
    case 'j':
        return read_number(s, 3, exact, &s->day_of_year);
    case 'H':
    case 'I':
        return read_number(s, 2, exact, &t->hour);
    case 'M':
        return read_number(s, 2, exact, &t->minute);
    case 'S':
        return read_number(s, 2, exact, &t->second) && read_any_fraction(s, directive[1]);
    case 'L':
        return read_fraction(s, 3);
    case 'f':
        return read_fraction(s, SIZE_MAX);
    case 'p':
        s->half_day = skip_word(s, "AM", 2) ? 0 : skip_word(s, "PM", 2) ? 12 : -1;
        return s->half_day >= 0;
    case 'b':
        t->month = read_name(s, month_names, 12) + 1;
        return t->month > 0;
    case 'a':
        return read_name(s, weekday_names, 7) >= 0;
    case 'z':
        s->time.has_offset = true;
        return advance(s, zone_read_offset(s->rest, &s->time.offset));
    default:
        return skip_word(s, "%", 1);
    }
}

static bool is_numeric(const char *at)
{
    return at[0] == '%' && strchr(NUMERIC_DIRECTIVES, at[1]);
}

/* Leaves the scan as it was unless the whole pattern matches. Numbers may lack leading zeros, but
 * not where they touch: 2020111 could be in January or in November. */
static bool match(struct scan *scan, const char *pattern)
{
    struct scan s = *scan;
    bool after_number = false;
    for (const char *at = pattern; *at; at++) {
        bool numeric = is_numeric(at);
        bool matches;
        if (*at == '%') {
            at++;
            matches = read_directive(&s, at, after_number || is_numeric(at + 1));
        } else if (*at == ' ') {
            matches = skip_blanks(&s) || (at > pattern && at[-1] == ' ');
        } else {
            matches = peek(&s, 0) == (uint8_t)*at && advance(&s, 1);
        }
        if (!matches)
            return false;
        after_number = numeric;
    }
    *scan = s;
    return true;
}

static bool match_any(struct scan *s, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (match(s, patterns[i]))
            return true;
    return false;
}

/* A day of the year or an hour of the half day that does not exist gives a date that does not. */
static enum time_match finish(struct scan *s, struct time_reading *out)
{
    struct civil_time *t = &s->time.civil;
    if (s->rest.len)
        return TIME_DIFFERS;
    if (s->half_day >= 0)
        t->hour = t->hour >= 1 && t->hour <= 12 ? t->hour % 12 + s->half_day : 99;
    if (s->day_of_year >= 0) {
        t->day = s->day_of_year;
        for (t->month = 1; t->month < 12 && t->day > days_in_month(t->year, t->month); t->month++)
            t->day -= days_in_month(t->year, t->month);
    }
    *out = s->time;
    return TIME_MATCHES;
}

static bool read_exact_count(struct bytes text, int scale, int128 *millis, int32_t *finer)
{
    struct buffer room = {0};
    struct number number;
    enum number_reading reading = number_read(text, MARK_EITHER, false, &room, &number);
    buffer_release(&room);
    struct decimal nanos;
    if (reading != NUMBER_OK)
        return false;
    number.decimal = decimal_stripped(number.decimal);
    int more = 9 - scale - number.decimal.scale;
    if (more < 0 || more > DECIMAL_MAX_DIGITS ||
        !decimal_multiply(&number.decimal, &(struct decimal){(int128)power_of_ten(more), 0},
                          &nanos))
        return false;

    *millis = nanos.unscaled / NANOS_PER_MILLI;
    *millis -= *millis * NANOS_PER_MILLI > nanos.unscaled;
    *finer = (int32_t)(nanos.unscaled - *millis * NANOS_PER_MILLI);
    return true;
}

static enum time_match read_count(struct bytes text, int scale, struct time_reading *out)
{
    int64_t count;
    int128 millis;
    int32_t nanos = 0;
    if (scale <= 3 && number_read_wide(text, &count))
        millis = (int128)count * (scale ? 1 : 1000);
    else if (!read_exact_count(text, scale, &millis, &nanos))
        return TIME_DIFFERS;
    *out = (struct time_reading){.has_offset = true}; /* the year 0 is out of range */
    if (millis >= INSTANT_MIN && millis <= INSTANT_MAX)
        out->civil = civil_time_of((struct instant){(int64_t)millis, nanos});
    return TIME_MATCHES;
}

static enum time_match read_digits(struct scan *s, struct time_reading *out)
{
    if (s->rest.len == 13)
        return read_count(s->rest, 3, out);
    if (s->rest.len == 14 && match(s, "%Y%m%d%H%M%S"))
        return finish(s, out);
    return TIME_BARE_NUMBER;
}

static enum time_match read_usual_date(struct scan *s)
{
    static const char *const dates[] = {
        "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",    "%Y\u5E74%m\u6708%d\u65E5",
        "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y",
        "%Y-%b-%d", "%d%b%Y",   "%d/%b/%Y",
    };
    static const char *const either_way[] = {"%d/%m/%Y", "%d-%m-%Y"};
    struct civil_time *t = &s->time.civil;
    if (!is_digit(peek(s, 0)) && !match(s, "%a, "))
        match(s, "%a ");
    if (match_any(s, dates, COUNT_OF(dates)))
        return TIME_MATCHES;
    if (!match_any(s, either_way, COUNT_OF(either_way)))
        return s->rest.len == 7 && match(s, "%Y-%m") ? TIME_MATCHES : TIME_DIFFERS;
    if (t->month > 12)
        *t = (struct civil_time){.year = t->year, .month = t->day, .day = t->month};
    return t->day > 12 || t->day == t->month ? TIME_MATCHES : TIME_DAY_OR_MONTH;
}

static enum time_match read_usual(struct scan *s, struct time_reading *out)
{
    static const char *const separators[] = {"T", " ", ", ", "t"};
    static const char *const times[] = {"%H:%M:%S", "%H:%M", "%H%M%S", "%H%M"};
    size_t digits = 0;
    while (is_digit(peek(s, digits)))
        digits++;
    if (digits == s->rest.len)
        return read_digits(s, out);

    enum time_match date = read_usual_date(s);
    if (date == TIME_DIFFERS)
        return date;
    if (match_any(s, separators, COUNT_OF(separators))) {
        if (!match_any(s, times, COUNT_OF(times)))
            return TIME_DIFFERS;
        skip_blanks(s);
        if (s->rest.len && match(s, "%p"))
            skip_blanks(s);
        if (s->rest.len && match(s, "%z") && !s->time.offset)
            match(s, " UTC"); /* as Go writes it */
    }
    return finish(s, out) == TIME_MATCHES ? date : TIME_DIFFERS;
}

/* A shortcut for the commonest of the usual spellings that have no fixed shape. */
static bool read_iso(const struct time_format *usual, struct scan *s)
{
    const size_t len = strlen("2020-12-25T14:05:00");
    return s->rest.len > len && time_read_shaped(usual, bytes_of(s->rest.data, len), &s->time) &&
           advance(s, len) && read_any_fraction(s, 0) &&
           (!s->rest.len || read_directive(s, "z", false)) && !s->rest.len;
}

enum time_match time_read(const struct time_format *format, struct bytes text,
                          struct time_reading *out)
{
    if (time_read_shaped(format, text, out))
        return TIME_MATCHES;
    const struct scan start = {
        .rest = text,
        .time.civil = {.year = 1970, .month = 1, .day = 1},
        .day_of_year = -1,
        .half_day = -1,
    };
    struct scan s = start;
    if (!format->source && read_iso(format, &s))
        return finish(&s, out);
    s = start;
    if (!format->source)
        return read_usual(&s, out);
    if (format->pattern ? match(&s, format->pattern) && finish(&s, out) == TIME_MATCHES
                        : read_count(text, format->epoch_scale, out) == TIME_MATCHES)
        return TIME_MATCHES;
    s = start;
    return match(&s, "%Y-%m-%dT%H:%M:%S%z") ? finish(&s, out) : TIME_DIFFERS;
}
