#include "formats/calendar.h"

/* Undoes days_of_date. Centuries, years and months are each of a steady average length, so each is
 * one division. */
struct civil_time civil_time_of(struct instant time)
{
    const uint64_t millis_per_day = SECONDS_PER_DAY * 1000ULL;
    uint64_t millis = (uint64_t)time.millis + DAYS_BEFORE_1970 * millis_per_day;
    uint32_t quarters = 4 * (uint32_t)(millis / millis_per_day) + 3;
    uint32_t century = quarters / DAYS_PER_400_YEARS;
    quarters = quarters % DAYS_PER_400_YEARS | 3;
    uint32_t day_of_year = quarters % 1461 / 4;
    uint32_t months = (5 * day_of_year + 2) / 153;
    int of_day = (int)(millis % millis_per_day);
    return (struct civil_time){
        .year = (int)(100 * century + quarters / 1461 + (months >= 10)),
        .month = (int)(months < 10 ? months + 3 : months - 9),
        .day = (int)(day_of_year - (153 * months + 2) / 5 + 1),
        .hour = of_day / 3600000,
        .minute = of_day / 60000 % 60,
        .second = of_day / 1000 % 60,
        .nanos = of_day % 1000 * NANOS_PER_MILLI + time.nanos,
    };
}

/* How many days a Julian date comes after the Gregorian one of the same name. */
static int64_t julian_lag(int64_t millis)
{
    struct civil_time t = civil_time_of((struct instant){millis, 0});
    int years = t.year - (t.month <= 2);
    return (years / 100 - years / 400 - 2) * (SECONDS_PER_DAY * 1000LL);
}

bool millis_to_julian(int64_t *millis)
{
    *millis += julian_lag(*millis);
    return *millis < GREGORIAN_START;
}

bool millis_from_julian(int64_t *millis)
{
    const int64_t day = SECONDS_PER_DAY * 1000LL;
    for (int64_t lag = -2 * day; lag <= 10 * day; lag += day) {
        if (*millis >= INSTANT_MIN + lag && julian_lag(*millis - lag) == lag) {
            *millis -= lag;
            return true;
        }
    }
    return false;
}
