/* A table as one load writes to it: the layout, and how its entries are packed. */
#pragma once

#include "formats/file_record.h"
#include "formats/packed.h"
#include "schema/layout.h"

struct target {
    const struct table_layout *layout;
    enum packed_shape shape;
    /* For the row shapes, in the order that they are packed; no two are the same. */
    const struct slot *slots;
    size_t slot_count;
    bool has_tags;
    /* Duplicates are settled by whole rows, not cell by cell. */
    bool whole_rows;
    /* For an index table, the target whose rows it is derived from; otherwise NULL. */
    const struct target *indexed;

    /* The boundaries, if the job or an existing table fixes them. Otherwise they come from the
     * data: `regions` even ones, or with 0 as many as its size calls for. */
    bool splits_fixed;
    struct splits splits;
    size_t regions;
};

/* A table that the target of the load has already. */
struct existing_table {
    const struct table_layout *layout;
    struct splits splits;
};
