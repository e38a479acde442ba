/* Instants, and the Gregorian calendar, run backwards past 1582 as ISO 8601 and java.time do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SECONDS_PER_DAY 86400
#define NANOS_PER_MILLI 1000000
#define DAYS_PER_400_YEARS 146097
#define DAYS_BEFORE_1970 719468 /* from 1 March of the year 0 */

/* Years 1 to 9999, in milliseconds. Every instant that is parsed or decoded lies between them. */
#define INSTANT_MIN (-62135596800000)
#define INSTANT_MAX 253402300799999

struct instant {
    int64_t millis; /* since 1970 in UTC, rounded down */
    int32_t nanos;  /* within that millisecond */
};

/* What a clock and a calendar show. */
struct civil_time {
    int year, month, day;
    int hour, minute, second;
    int nanos; /* within the second */
};

static inline bool instant_in_range(int64_t millis)
{
    return millis >= INSTANT_MIN && millis <= INSTANT_MAX;
}

static inline int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static inline int days_in_month(int year, int month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return 30 + ((month + (month >> 3)) & 1);
}

/* Days since 1970, for a year from 1. Years are counted from March, so that leap days come last. */
static inline int64_t days_of_date(int year, int month, int day)
{
    uint32_t years = (uint32_t)year - (month <= 2);
    uint32_t months = (uint32_t)(month <= 2 ? month + 9 : month - 3);
    uint32_t days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
    return (int64_t)days + day - 1 - DAYS_BEFORE_1970;
}

/* 0 for Sunday. */
static inline int weekday_of_days(int64_t days)
{
    return (int)(days + 4 - 7 * floor_divide(days + 4, 7));
}

struct civil_time civil_time_of(struct instant time);

/* Java's older classes, and so Phoenix, use the Julian calendar before 15 October 1582. These give
 * the instant that has the same date and time in the other calendar; false if there is none. */
#define GREGORIAN_START (-12219292800000)
bool millis_to_julian(int64_t *millis);
bool millis_from_julian(int64_t *millis);
