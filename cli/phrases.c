#include "cli/phrases.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#define BAR_WIDTH 30
#define LONGEST_KEY 120

PRINTF_LIKE(1) static struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct phrase phrase_plural(uint64_t count, const char *noun)
{
    return phrase_of("%s %s%s", text_count(count).text, noun, count == 1 ? "" : "s");
}

struct phrase phrase_duration(double seconds)
{
    long whole = lround(seconds);
    if (seconds < 1)
        return phrase_of("%.0f ms", ceil(seconds * 1000));
    if (whole < 60)
        return phrase_of("%.1f s", seconds);
    if (whole < 3600)
        return phrase_of("%ld min %02ld s", whole / 60, whole % 60);
    return phrase_of("%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

struct phrase phrase_period(int64_t seconds)
{
    static const int64_t steps[] = {60, 60, 24};
    size_t unit = 0;
    while (seconds && unit < COUNT_OF(steps) && seconds % steps[unit] == 0)
        seconds /= steps[unit++];
    return phrase_of("%" PRId64 "%c", seconds, "smhd"[unit]);
}

struct phrase phrase_clock(double seconds)
{
    long whole = lround(ceil(fmin(seconds, 1000 * 3600 - 1)));
    if (whole < 3600)
        return phrase_of("%ld:%02ld", whole / 60, whole % 60);
    return phrase_of("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}

struct phrase phrase_time(int64_t milliseconds)
{
    time_t seconds = milliseconds / 1000 - (milliseconds % 1000 < 0);
    struct tm parts;
    struct phrase time;
    gmtime_r(&seconds, &parts);
    strftime(time.text, sizeof time.text, "%Y-%m-%d %H:%M:%S UTC", &parts);
    return time;
}

struct phrase phrase_key(struct bytes key)
{
    struct buffer escaped = {0};
    size_t shown = 0;
    for (; shown < key.len && escaped.len < LONGEST_KEY; shown++)
        text_escape(&escaped, bytes_of(key.data + shown, 1));
    struct phrase phrase = phrase_of("%s%s", buffer_string(&escaped), shown < key.len ? "..." : "");
    buffer_release(&escaped);
    return phrase;
}

struct phrase phrase_bar(uint64_t amount, uint64_t largest)
{
    static const char *const by_eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    size_t left = largest ? (size_t)ceil((double)amount / (double)largest * 8 * BAR_WIDTH) : 0;
    struct phrase bar;
    char *at = bar.text;
    for (int i = 0; i < BAR_WIDTH; i++) {
        size_t eighths = size_min(left, 8);
        at = stpcpy(at, by_eighths[eighths]);
        left -= eighths;
    }
    return bar;
}
