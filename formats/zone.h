/* Time zones, read once from the system's zone files. A zone never changes, so threads may share
 * it, and TZ plays no part. */
#pragma once

#include "base/arena.h"

/* Which to take when clocks go back and show a time twice. */
enum repeated_time {
    REPEATED_REFUSE,
    REPEATED_EARLIER,
    REPEATED_LATER,
};

struct zone;

/* Takes "UTC", an offset such as "+05:30" or "UTC-3", or a name such as "Europe/Berlin". */
const struct zone *zone_open(const char *name, struct arena *arena, struct error *err);

/* The offsets, in seconds east of UTC, under which clocks showed `local` (seconds since 1970 as if
 * in UTC). There is none for a time that they skipped; of two, the earlier instant's is first. */
int zone_offsets(const struct zone *zone, int64_t local, int32_t offsets[2]);

/* Reads Z, UTC or GMT, or +HH, +HHMM or +HH:MM alone or after those names, and gives the length
 * that it took: 0 if the text begins with none of them. */
size_t zone_read_offset(struct bytes text, int32_t *offset);
