/* Formats of dates and times, in the manner of strptime and strftime, but the same in any locale.
 * docs/types.md lists the directives, and the usual spellings. */
#pragma once

#include "base/arena.h"
#include "formats/calendar.h"

/* What a text says, before anybody has checked that there is such a time. */
struct time_reading {
    struct civil_time civil;
    bool has_offset;
    int32_t offset; /* seconds east of UTC */
};

enum time_match {
    TIME_MATCHES,
    TIME_DIFFERS,
    TIME_DAY_OR_MONTH, /* either could be first */
    TIME_BARE_NUMBER,  /* a date with no separators, or a count since 1970 */
};

/* A spelling in which every digit has its place, so that it can be checked a word at a time. */
#define TIME_SHAPE_WORDS 3
struct time_shape {
    size_t len;
    uint64_t expected[TIME_SHAPE_WORDS]; /* the fixed bytes, and 0 for each digit */
    uint64_t headroom[TIME_SHAPE_WORDS]; /* what makes a byte overflow if it differs by too much */
    uint64_t used[TIME_SHAPE_WORDS];
    int8_t places[6]; /* of year to second; -1 for those that it lacks */
    bool is_utc;
};

/* It never changes, so threads may share it. */
struct time_format {
    const char *source;  /* NULL for the usual spellings */
    const char *pattern; /* with %F and the like written out */
    int epoch_scale;     /* for a count since 1970, its digits after the second; otherwise -1 */
    struct time_shape *shapes;
    size_t shape_count;
};

/* NULL stands for the usual spellings, which can only be read. Mistakes are ERROR_USAGE. */
const struct time_format *time_format_new(const char *source, struct arena *arena,
                                          struct error *err);

/* ERROR_USAGE if it leaves a gap, such as a day with no month. */
int time_format_check_readable(const struct time_format *format, struct error *err);

/* The text is trimmed, and BYTES_SLACK bytes after it can be read. Every format also takes what
 * time_store_iso writes. */
enum time_match time_read(const struct time_format *format, struct bytes text,
                          struct time_reading *out);

/* The part of time_read that is worth inlining. False says nothing about the text. */
static inline bool time_read_shaped(const struct time_format *format, struct bytes text,
                                    struct time_reading *out)
{
    for (size_t i = 0; i < format->shape_count; i++) {
        const struct time_shape *shape = &format->shapes[i];
        if (shape->len != text.len)
            continue;
        uint64_t wrong = 0;
#pragma GCC unroll 3
        for (size_t word = 0; word < TIME_SHAPE_WORDS; word++) {
            uint64_t difference = load_le64(text.data + 8 * word) ^ shape->expected[word];
            wrong |= ((difference + shape->headroom[word]) | difference) & shape->used[word];
        }
        if (wrong)
            continue;
#define PAIR(at) (text.data[at] * 10 + text.data[(at) + 1] - '0' * 11)
#define PART(part, otherwise) (shape->places[part] < 0 ? (otherwise) : PAIR(shape->places[part]))
        int year = PAIR(shape->places[0]) * 100 + PAIR(shape->places[0] + 2);
        out->civil = (struct civil_time){year,       PART(1, 1), PART(2, 1), PART(3, 0),
                                         PART(4, 0), PART(5, 0), 0};
#undef PART
#undef PAIR
        out->has_offset = shape->is_utc;
        out->offset = 0;
        return true;
    }
    return false;
}

/* The size of what time_store writes, or 0 for a count since 1970, whose size varies. */
size_t time_format_width(const struct time_format *format);

/* Both write the time in UTC, and return the end. ISO 8601 is as Java's Instant.toString has it. */
uint8_t *time_store(uint8_t *at, const struct time_format *format, struct instant time);
uint8_t *time_store_iso(uint8_t *at, struct instant time);

extern const char *const month_names[12];
extern const char *const weekday_names[7]; /* from Sunday */
