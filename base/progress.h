/* How far a long job has come. Workers count; whoever shows it reads from another thread.
 * Both calls accept NULL, for when nobody watches. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct progress {
    const char *_Atomic phase; /* a literal, such as "reading"; NULL before the first */
    _Atomic uint64_t total;    /* bytes in this phase; 0 if unknown */
    _Atomic uint64_t done;
};

static inline void progress_begin(struct progress *progress, const char *phase, uint64_t total)
{
    if (!progress)
        return;
    progress->done = 0;
    progress->total = total;
    progress->phase = phase;
}

static inline void progress_add(struct progress *progress, uint64_t bytes)
{
    if (progress)
        progress->done += bytes;
}
