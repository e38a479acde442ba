/* The time of day. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Milliseconds since 1970, as HBase has its timestamps. */
static inline int64_t clock_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
