#include "bench/workloads.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#define DAILY_STATIONS 20000
#define DAILY_ELEMENTS 5
#define FIRST_SECOND 1420070400 /* 2015-01-01 */
#define SHARED_PREFIX "observations/surface/land/automatic/quality-controlled/v2.1/"

/* One to one, so distinct numbers stay distinct. */
static uint64_t scramble(uint64_t x)
{
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
}

/* In [0, 1). */
static double draw(uint64_t *state)
{
    *state = scramble(*state + 1);
    return ldexp((double)(*state >> 11), -53);
}

static int draw_below(uint64_t *state, int limit)
{
    return (int)(draw(state) * limit);
}

PRINTF_LIKE(2) static void add(struct record *record, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(record->fields[record->count++], sizeof record->fields[0], format, args);
    va_end(args);
}

static void add_time(struct record *record, const char *format, uint64_t seconds)
{
    struct tm parts;
    gmtime_r(&(time_t){FIRST_SECOND + (time_t)seconds}, &parts);
    strftime(record->fields[record->count++], sizeof record->fields[0], format, &parts);
}

/* Names ascend with the number. */
static void add_station(struct record *record, uint64_t number, uint64_t count,
                        const struct variant *variant)
{
    static const char *const networks[] = {"ASN", "BRM", "CA0", "FRE", "INM", "SWE", "USC", "USW"};
    add(record, "%s%s%08d", variant->long_keys ? SHARED_PREFIX : "",
        networks[number * COUNT_OF(networks) / count],
        (int)(number * 4999 + scramble(number) % 4999));
}

void make_hourly(uint64_t n, const struct variant *variant, struct record *record)
{
    static const char *const skies[] = {"BKN", "CLR", "FEW", "OVC", "SCT"};
    uint64_t state = scramble(variant->seed) ^ n;
    uint64_t station = n % HOURLY_STATIONS;
    uint64_t hour = n / HOURLY_STATIONS;
    double temp = (double)(scramble(station + 1) % 30) - 5 + 3 * draw(&state) +
                  12 * sin((double)hour * 2 * M_PI / 8766) + 5 * sin((double)hour * 2 * M_PI / 24);
    double gust = draw(&state);

    /* The hot station reports in the others' stead, each at a second of its own. */
    bool hot = variant->hot && station % 10;
    add_station(record, hot ? 1001 : station, HOURLY_STATIONS, variant);
    add_time(record, "%Y-%m-%d %H:%M:%S", hour * 3600 + (hot ? station : 0));
    add(record, "%.1f", temp);
    add(record, "%.1f", temp - 9 * draw(&state));
    add(record, "%.1f", 995 + 35 * draw(&state));
    add(record, "%d", 25 + draw_below(&state, 75));
    add(record, "%d", 10 * draw_below(&state, 36));
    add(record, "%.1f", 14 * gust * draw(&state));
    add(record, "%d", draw(&state) < 0.7 ? 16093 : 100 * draw_below(&state, 160));
    add(record, "%.1f", draw(&state) < 0.88 ? 0 : 8 * draw(&state));
    add(record, "%s", skies[draw_below(&state, COUNT_OF(skies))]);
    add(record, "%d", draw(&state) < 0.95 ? 1 : 5);
}

void make_daily(uint64_t n, const struct variant *variant, struct record *record)
{
    static const char *const elements[DAILY_ELEMENTS] = {"TMAX", "TMIN", "TAVG", "PRCP", "SNOW"};
    uint64_t state = scramble(variant->seed) ^ n;
    uint64_t element = n % DAILY_ELEMENTS;
    uint64_t visit = n / DAILY_ELEMENTS;

    add_station(record, visit * 7717 % DAILY_STATIONS, DAILY_STATIONS, variant);
    add_time(record, "%Y%m%d", visit / DAILY_STATIONS * 86400);
    add(record, "%s", elements[element]);
    if (elements[element][0] == 'T')
        add(record, "%d", draw_below(&state, 400) - 80);
    else
        add(record, "%d", draw(&state) < 0.7 ? 0 : draw_below(&state, 300));
    static const char *const flags[] = {"", "", "7", "0700"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        add(record, "%s", flags[i]);
}

/* Words come from a vocabulary of 22,000, the common ones far more often, as in real text. */
void make_post(uint64_t n, const struct variant *variant, struct record *record)
{
    uint64_t state = scramble(variant->seed) ^ n;
    add(record, "%016llx", (unsigned long long)scramble(~state));
    add(record, "u%07d", draw_below(&state, 3000000));
    add(record, "%d", (int)(1 / (0.001 + draw(&state))));

    char *at = record->fields[record->count++];
    for (int words = 10 + draw_below(&state, 45); words; words--) {
        uint64_t word = scramble((uint64_t)exp(10 * draw(&state)));
        for (uint64_t letters = 2 + word % 7; letters; letters--, word >>= 4)
            *at++ = "aeioutnsrhldcmpg"[word >> 8 & 15];
        *at++ = ' ';
    }
    at[-1] = '\0';
}
