/* Compiling formats, and writing by them. Reading is in time_read.c. */
#include "formats/time_format.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/decimal.h"

#define DIRECTIVES "YymdjHIMSLfpbazs%"

const char *const month_names[12] = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December",
};
const char *const weekday_names[7] = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
};

static const char *expansion_of(char directive)
{
    static const char *const expansions[] = {
        "F%Y-%m-%d", "T%H:%M:%S", "R%H:%M", "D%m/%d/%y", "e%d", "k%H",
        "l%I",       "B%b",       "h%b",    "A%a",       "Z%z",
    };
    for (size_t i = 0; i < COUNT_OF(expansions); i++)
        if (expansions[i][0] == directive)
            return expansions[i] + 1;
    return NULL;
}

static int expand(const char *source, struct buffer *out, struct error *err)
{
    for (const char *at = source; *at; at++) {
        if (*at != '%') {
            buffer_append_byte(out, (uint8_t)*at);
            continue;
        }
        at += at[1] == '-' ? 2 : 1;
        if (expansion_of(*at))
            buffer_append_string(out, expansion_of(*at));
        else if (*at && strchr(DIRECTIVES, *at))
            buffer_printf(out, "%%%c", *at);
        else
            return error_set(err, ERROR_USAGE, "%%%.1s is not a directive that hbulk knows", at);
    }
    if (!strchr(source, '%'))
        return error_set(err, ERROR_USAGE,
                         "it has no directive; write it like \"%%Y-%%m-%%d %%H:%%M:%%S\", or say "
                         "epoch_seconds, epoch_millis, epoch_micros or epoch_nanos");
    return 0;
}

static bool has_directive(const char *pattern, const char *any_of)
{
    for (const char *at = pattern; (at = strchr(at, '%')); at += 2)
        if (strchr(any_of, at[1]))
            return true;
    return false;
}

/* Adds nothing if the pattern has no such shape. */
static void add_shape(struct time_format *format, const char *pattern, bool is_utc,
                      struct arena *arena)
{
    static const char parts[] = "YmdHMS";
    struct time_shape shape = {.places = {-1, -1, -1, -1, -1, -1}, .is_utc = is_utc};
    for (const char *at = pattern; *at; at++) {
        const char *part = *at == '%' ? strchr(parts, at[1]) : NULL;
        size_t width = !part ? 1 : *part == 'Y' ? 4 : 2;
        if ((*at == '%' && !part) || shape.len + width > sizeof shape.expected)
            return;
        if (part)
            shape.places[part - parts] = (int8_t)shape.len;
        for (; width; width--, shape.len++) {
            size_t shift = 8 * (shape.len % 8);
            shape.expected[shape.len / 8] |= (uint64_t)(part ? '0' : (uint8_t)*at) << shift;
            shape.headroom[shape.len / 8] |= (uint64_t)(part ? 0x7F - 9 : 0x7F) << shift;
            shape.used[shape.len / 8] |= (uint64_t)0x80 << shift;
        }
        at += part != NULL;
    }
    if (shape.places[0] >= 0)
        *ARENA_PUSH(arena, format->shapes, format->shape_count) = shape;
}

static void add_usual_shapes(struct time_format *format, struct arena *arena)
{
    add_shape(format, "%Y-%m-%d %H:%M:%S", false, arena);
    add_shape(format, "%Y-%m-%dT%H:%M:%SZ", true, arena);
    add_shape(format, "%Y-%m-%dT%H:%M:%S", false, arena);
    add_shape(format, "%Y-%m-%d", false, arena);
    add_shape(format, "%Y%m%d", false, arena);
    add_shape(format, "%Y-%m-%d %H:%M", false, arena);
}

static int epoch_scale_of(const char *source)
{
    static const char *const names[] = {"epoch_seconds", "epoch_millis", "epoch_micros",
                                        "epoch_nanos"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(source, names[i]))
            return 3 * (int)i;
    return strcmp(source, "%s") ? -1 : 0;
}

const struct time_format *time_format_new(const char *source, struct arena *arena,
                                          struct error *err)
{
    struct time_format *format = ARENA_NEW(arena, struct time_format);
    format->epoch_scale = source ? epoch_scale_of(source) : -1;
    if (!source) {
        add_usual_shapes(format, arena);
        return format;
    }
    format->source = arena_string(arena, source);
    if (format->epoch_scale >= 0)
        return format;

    struct buffer pattern = {0};
    int rc = expand(source, &pattern, err);
    format->pattern = arena_string(arena, buffer_string(&pattern));
    buffer_release(&pattern);
    if (rc == 0 && has_directive(format->pattern, "s"))
        rc = error_set(err, ERROR_USAGE, "%%s must stand alone");
    if (rc < 0) {
        error_wrap(err, "date format %s", text_quote(bytes_of_string(source)).text);
        return NULL;
    }
    add_shape(format, format->pattern, false, arena);
    return format;
}

int time_format_check_readable(const struct time_format *format, struct error *err)
{
    static const struct {
        const char *present, *needed, *complaint;
    } rules[] = {
        {"M", "HI", "minutes (%M) but no hour; the month is %m"},
        {"S", "M", "seconds but no minutes (%M)"},
        {"Lf", "S", "a fraction but no seconds (%S)"},
        {"d", "mb", "a day but no month (%m)"},
        {"mbj", "Yy", "no year; join the year to the field with a template"},
        {"I", "p", "a 12-hour clock (%I) but no AM or PM (%p)"},
        {"p", "I", "AM or PM but no 12-hour clock (%I)"},
    };
    for (size_t i = 0; format->pattern && i < COUNT_OF(rules); i++)
        if (has_directive(format->pattern, rules[i].present) &&
            !has_directive(format->pattern, rules[i].needed))
            return error_set(err, ERROR_USAGE, "date format %s has %s",
                             text_quote(bytes_of_string(format->source)).text, rules[i].complaint);
    return 0;
}

static uint8_t *store_pair(uint8_t *at, int number)
{
    at[0] = (uint8_t)('0' + (unsigned)number / 10);
    at[1] = (uint8_t)('0' + (unsigned)number % 10);
    return at + 2;
}

static uint8_t *store_triple(uint8_t *at, int number)
{
    *at = (uint8_t)('0' + number / 100);
    return store_pair(at + 1, number % 100);
}

static uint8_t *store_directive(uint8_t *at, char directive, const struct civil_time *t)
{
    switch (directive) {
    case 'Y':
        return store_pair(store_pair(at, t->year / 100), t->year % 100);
    case 'y':
        return store_pair(at, t->year % 100);
    case 'm':
        return store_pair(at, t->month);
    case 'd':
        return store_pair(at, t->day);
    case 'H':
        return store_pair(at, t->hour);
    case 'I':
        return store_pair(at, (t->hour + 11) % 12 + 1);
    case 'M':
        return store_pair(at, t->minute);
    case 'S':
        return store_pair(at, t->second);
    case 'L':
        return store_triple(at, t->nanos / NANOS_PER_MILLI);
    case 'f':
        return store_triple(store_triple(at, t->nanos / NANOS_PER_MILLI), t->nanos / 1000 % 1000);
    case 'j':
        return store_triple(
            at, (int)(days_of_date(t->year, t->month, t->day) - days_of_date(t->year, 1, 0)));
    case 'p':
        return store_bytes(at, bytes_of(t->hour < 12 ? "AM" : "PM", 2));
    case 'b':
        return store_bytes(at, bytes_of(month_names[t->month - 1], 3));
    case 'a':
        return store_bytes(
            at,
            bytes_of(weekday_names[weekday_of_days(days_of_date(t->year, t->month, t->day))], 3));
    case 'z':
        return store_bytes(at, bytes_of_string("+0000"));
    default:
        *at = '%';
        return at + 1;
    }
}

size_t time_format_width(const struct time_format *format)
{
    const struct civil_time any = {.year = 1, .month = 1, .day = 1};
    uint8_t text[8];
    size_t width = 0;
    for (const char *at = format->pattern; at && *at; at++)
        width += *at == '%' ? (size_t)(store_directive(text, *++at, &any) - text) : 1;
    return width;
}

uint8_t *time_store(uint8_t *at, const struct time_format *format, struct instant time)
{
    if (format->epoch_scale == 0)
        return integer_store_text(at, floor_divide(time.millis, 1000));
    if (format->epoch_scale > 0) {
        int128 per_milli = (int128)power_of_ten(format->epoch_scale - 3);
        int128 count = time.millis * per_milli + time.nanos * per_milli / NANOS_PER_MILLI;
        return decimal_store_text(at, &(struct decimal){count, 0});
    }
    struct civil_time civil = civil_time_of(time);
    for (const char *next = format->pattern; *next; next++) {
        if (*next == '%')
            at = store_directive(at, *++next, &civil);
        else
            *at++ = (uint8_t)*next;
    }
    return at;
}

uint8_t *time_store_iso(uint8_t *at, struct instant time)
{
    struct civil_time t = civil_time_of(time);
    uint8_t *end = store_bytes(at, bytes_of_string("0000-00-00T00:00:00."));
    store_pair(store_pair(at, t.year / 100), t.year % 100);
    store_pair(at + 5, t.month);
    store_pair(at + 8, t.day);
    store_pair(at + 11, t.hour);
    store_pair(at + 14, t.minute);
    store_pair(at + 17, t.second);
    end -= !t.nanos;
    for (int rest = t.nanos; rest; rest = rest % NANOS_PER_MILLI * 1000)
        end = store_triple(end, rest / NANOS_PER_MILLI);
    *end = 'Z';
    return end + 1;
}
