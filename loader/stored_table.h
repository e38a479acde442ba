/* A table as a catalog has it at one moment. All its parts live in an arena. */
#pragma once

#include "loader/manifest.h"

struct stored_table {
    /* The live files are in order of region, then family, then age: of two cells with equal keys,
     * the one in the later file wins. Paths are relative to the store. `rows` is not known, and 0.
     */
    struct manifest_table content;
    /* For each file, the newest change that put cells in it. It ascends with age as above. */
    int64_t *sequences;

    int64_t last_timestamp; /* the highest that any load has had */
    int64_t filled_since;   /* the change that made the table, or last emptied it */
    struct digest
        last_load;     /* the identity of the latest load; zeros if there is none since then */
    bool has_one_load; /* the table holds that load and no other */
};
