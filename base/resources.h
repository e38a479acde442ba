/* What a command may use. */
#pragma once

#include "base/progress.h"

#include <stddef.h>

struct resources {
    int threads;
    size_t memory;             /* for the whole process */
    const char *tmp;           /* where to spill; NULL for beside the output */
    struct progress *progress; /* may be NULL */
};
