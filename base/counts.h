/* The accounts of a load, which every stage adds to and every report shows. */
#pragma once

#include "base/hash.h"

/* Always, read = loaded + rejected + skipped. */
struct record_counts {
    uint64_t read;
    uint64_t loaded;
    uint64_t rejected;
    uint64_t skipped;
};

struct cell_counts {
    uint64_t written;
    uint64_t duplicates;       /* dropped, as repeats or as the losers of a conflict */
    uint64_t surplus_versions; /* written, but beyond what their family keeps */
};

/* One file as it was named or found in a folder, before any unpacking. */
struct input_record {
    const char *name;
    uint64_t size;
    struct digest digest;
};
