/* A zone file (RFC 8536) lists the changes so far, and ends in a rule for those to come. The rule
 * is run for 400 years, after which the calendar repeats, so that every question is one search. The
 * C library cannot do this: it has one zone for the whole process, behind a lock. */
#include "formats/zone.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/calendar.h"
#include "formats/number_syntax.h"

#include <stdlib.h>
#include <strings.h>

#define ZONE_DIR "/usr/share/zoneinfo"
#define HEADER_SIZE 44
#define MAX_OFFSET (18 * 3600)
#define CYCLE ((int64_t)DAYS_PER_400_YEARS * SECONDS_PER_DAY)
#define LONG_AGO (INSTANT_MIN / 1000 - SECONDS_PER_DAY)

struct period {
    int64_t start; /* seconds, in UTC */
    int32_t offset;
};

struct zone {
    struct period *periods; /* the first has always been */
    size_t count;
    int64_t cycle_start; /* from here on everything repeats; INT64_MAX if clocks stay as they are */
};

/* When in the year clocks change: a weekday in a week of a month, at a time on the old clock. */
struct change {
    long month, week, weekday;
    int32_t time;
};

static bool read_two_digits(struct bytes text, size_t *at, int *number)
{
    if (*at + 2 > text.len || !is_digit(text.data[*at]) || !is_digit(text.data[*at + 1]))
        return false;
    *number = (text.data[*at] - '0') * 10 + text.data[*at + 1] - '0';
    *at += 2;
    return true;
}

size_t zone_read_offset(struct bytes text, int32_t *offset)
{
    const char *start = (const char *)text.data;
    *offset = 0;
    if (text.len && (start[0] | 0x20) == 'z')
        return 1;
    bool named = text.len >= 3 && (!strncasecmp(start, "UTC", 3) || !strncasecmp(start, "GMT", 3));
    size_t sign = named ? 3 : 0;
    if (sign + 1 >= text.len || (start[sign] != '+' && start[sign] != '-') ||
        !is_digit(text.data[sign + 1]))
        return sign;

    size_t at = sign + 1;
    int hours = 0;
    int minutes = 0;
    if (!read_two_digits(text, &at, &hours))
        hours = start[at++] - '0';
    size_t after = at + (at < text.len && start[at] == ':');
    if (read_two_digits(text, &after, &minutes))
        at = after;
    int32_t seconds = hours * 3600 + minutes * 60;
    if (minutes > 59 || seconds > MAX_OFFSET)
        return 0;
    *offset = start[sign] == '-' ? -seconds : seconds;
    return at;
}

static void add_period(struct zone *zone, int64_t start, int32_t offset, struct arena *arena)
{
    const struct period *last = zone->count ? &zone->periods[zone->count - 1] : NULL;
    if (!last || (start > last->start && offset != last->offset))
        *ARENA_PUSH(arena, zone->periods, zone->count) = (struct period){start, offset};
}

/* [+-]h[:mm[:ss]] */
static int32_t read_rule_time(char **at)
{
    int sign = **at == '-' ? -1 : 1;
    long seconds = labs(strtol(*at, at, 10) % 1000) * 3600;
    for (int unit = 60; unit && **at == ':'; unit /= 60)
        seconds += strtol(*at + 1, at, 10) % 60 * unit;
    return (int32_t)(sign * seconds);
}

static void skip_rule_name(char **at)
{
    if (**at == '<')
        *at += strcspn(*at, ">");
    *at += strcspn(*at, "+-0123456789,\n");
}

/* ,Mm.w.d[/time] */
static bool read_change(char **at, struct change *change)
{
    if (strncmp(*at, ",M", 2) != 0)
        return false;
    change->month = strtol(*at + 2, at, 10);
    change->week = **at == '.' ? strtol(*at + 1, at, 10) : 0;
    change->weekday = **at == '.' ? strtol(*at + 1, at, 10) : -1;
    change->time = 2 * 3600;
    if (**at == '/') {
        ++*at;
        change->time = read_rule_time(at);
    }
    return change->month >= 1 && change->month <= 12 && change->week >= 1 && change->week <= 5 &&
           change->weekday >= 0 && change->weekday <= 6;
}

static int64_t change_in_year(const struct change *change, int year, int32_t old_offset)
{
    int64_t first = days_of_date(year, (int)change->month, 1);
    int64_t day = (change->weekday - weekday_of_days(first) + 7) % 7 + 7 * (change->week - 1);
    if (day >= days_in_month(year, (int)change->month))
        day -= 7;
    return (first + day) * SECONDS_PER_DAY + change->time - old_offset;
}

/* A rule such as CET-1CEST,M3.5.0,M10.5.0/3, which holds after the time `listed`. */
static bool follow_rule(struct zone *zone, char *at, int64_t listed, struct arena *arena)
{
    int32_t offsets[2]; /* before each of the two changes */
    skip_rule_name(&at);
    offsets[0] = -read_rule_time(&at);
    if (*at == '\n' || !*at)
        return true;
    skip_rule_name(&at);
    offsets[1] = *at == ',' ? offsets[0] + 3600 : -read_rule_time(&at);
    struct change changes[2];
    if (!read_change(&at, &changes[0]) || !read_change(&at, &changes[1]))
        return false;

    int first_year = civil_time_of((struct instant){listed > 0 ? listed * 1000 : 0, 0}).year;
    int order = changes[0].month > changes[1].month;
    for (int year = first_year; year <= first_year + 402; year++) {
        for (int i = 0; i < 2; i++) {
            int64_t start = change_in_year(&changes[i ^ order], year, offsets[i ^ order]);
            if (start > listed)
                add_period(zone, start, offsets[!(i ^ order)], arena);
        }
    }
    zone->cycle_start = days_of_date(first_year + 2, 1, 1) * SECONDS_PER_DAY;
    return true;
}

/* The size of a header and its data, or 0 if the file does not hold them. Leap seconds are not
 * counted in an instant, so a file that lists any will not do. */
static size_t block_size(struct bytes file, size_t time_size)
{
    if (file.len < HEADER_SIZE || memcmp(file.data, "TZif", 4) != 0 || load_be32(file.data + 28))
        return 0;
    const size_t item_sizes[] = {1, 1, 0, time_size + 1, 6, 1};
    size_t size = HEADER_SIZE;
    for (size_t i = 0; i < COUNT_OF(item_sizes); i++)
        size += item_sizes[i] * load_be32(file.data + 20 + 4 * i);
    return size < file.len ? size : 0;
}

static bool read_zone_file(struct zone *zone, struct buffer *content, struct arena *arena)
{
    char *text = buffer_string(content);
    size_t old_size = block_size(buffer_bytes(content), 4);
    struct bytes file = bytes_after(buffer_bytes(content), old_size);
    size_t size = old_size ? block_size(file, 8) : 0;
    if (!size || !load_be32(file.data + 36))
        return false;

    size_t count = load_be32(file.data + 32);
    const uint8_t *times = file.data + HEADER_SIZE;
    const uint8_t *kinds = times + 8 * count;
    const uint8_t *offsets = kinds + count;
    int64_t start = LONG_AGO;
    add_period(zone, start, (int32_t)load_be32(offsets), arena);
    for (size_t i = 0; i < count; i++) {
        start = (int64_t)load_be64(times + 8 * i);
        if (kinds[i] >= load_be32(file.data + 36) || start > INSTANT_MAX / 1000)
            return false;
        add_period(zone, start, (int32_t)load_be32(offsets + 6 * (size_t)kinds[i]), arena);
    }
    return follow_rule(zone, text + old_size + size + 1, start, arena);
}

/* "localtime" would make the result depend on the machine. */
static bool is_zone_name(const char *name)
{
    return name[0] >= 'A' && name[0] <= 'Z' && !strchr(name, '.');
}

const struct zone *zone_open(const char *name, struct arena *arena, struct error *err)
{
    struct zone *zone = ARENA_NEW(arena, struct zone);
    zone->cycle_start = INT64_MAX;
    int32_t offset;
    if (*name && zone_read_offset(bytes_of_string(name), &offset) == strlen(name)) {
        add_period(zone, LONG_AGO, offset, arena);
        return zone;
    }

    struct buffer content = {0};
    bool found = is_zone_name(name) &&
                 path_read(arena_format(arena, ZONE_DIR "/%s", name), MIB, &content, err) == 0 &&
                 read_zone_file(zone, &content, arena);
    buffer_release(&content);
    if (found)
        return zone;
    error_set(err, ERROR_USAGE,
              "%s is not a time zone; give an offset such as +01:00, or a name from " ZONE_DIR
              " (the tzdata package) such as Europe/Berlin",
              text_quote(bytes_of_string(name)).text);
    return NULL;
}

int zone_offsets(const struct zone *zone, int64_t local, int32_t offsets[2])
{
    if (local > zone->cycle_start)
        local = zone->cycle_start + (local - zone->cycle_start) % CYCLE;

    /* The last period whose clocks had started by then. */
    const struct period *period = zone->periods;
    for (size_t left = zone->count; left > 1; left -= left / 2) {
        const struct period *middle = period + left / 2;
        period = middle->start + middle->offset <= local ? middle : period;
    }
    int found = 0;
    if (period > zone->periods && local < period->start + period[-1].offset)
        offsets[found++] = period[-1].offset;
    if (period + 1 == zone->periods + zone->count || local < period[1].start + period->offset)
        offsets[found++] = period->offset;
    return found;
}
