/* The rows that a user's keys, prefix and bounds stand for. */
#pragma once

#include "reader/scan.h"
#include "schema/layout.h"

/* The values of a key's first fields, or its bytes, as schema/lookup.h takes them. */
struct key_words {
    const char *const *words;
    size_t count; /* 0 if not given */
};

struct key_bounds {
    struct key_words
        exact; /* whole values: of all of a table's key, or of an index's first fields */
    struct key_words prefix;
    struct key_words start;
    struct key_words stop;
    bool reverse;      /* as in HBase, `start` is then the upper bound, and still inclusive */
    bool in_key_order; /* the buckets of a salted table are to be merged */
};

/* In ascending order, and apart: one, or one for each bucket of a salted table. None is empty. */
struct key_ranges {
    struct row_range *ranges;
    size_t count;
    bool merged; /* they are buckets, to be read together and not in turn */
};

/* Mistakes are ERROR_USAGE. The ranges live in the arena. */
int key_ranges_find(const struct table_layout *layout, const struct key_bounds *bounds,
                    struct arena *arena, struct key_ranges *found, struct error *err);
