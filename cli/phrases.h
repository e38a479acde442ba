/* Short spellings that reports share. */
#pragma once

#include "base/text.h"

/* "1 row", "1,200 rows" */
struct phrase phrase_plural(uint64_t count, const char *noun);
/* "38 ms", "2.4 s", "3 min 05 s", "2 h 10 min" */
struct phrase phrase_duration(double seconds);
/* As options take it, in the largest unit that gives a whole number: "90s", "14d" */
struct phrase phrase_period(int64_t seconds);
/* "0:07", "1:02:03" */
struct phrase phrase_clock(double seconds);
/* Milliseconds since 1970 as "2024-03-01 12:00:00 UTC". */
struct phrase phrase_time(int64_t milliseconds);
/* In HBase's escapes, and clipped with "..." if long. */
struct phrase phrase_key(struct bytes key);
/* One bar of a chart whose longest bar stands for `largest`, padded to that length. */
struct phrase phrase_bar(uint64_t amount, uint64_t largest);
