/* The columns that a scan asks for, sorted out by family. */
#pragma once

#include "reader/table_files.h"

struct selection {
    bool whole;               /* every column of the family */
    struct bytes *qualifiers; /* otherwise these, ascending; if none, the family is not read */
    size_t count;
};

/* One for each of the table's families, in the arena. */
struct selection *selections_of_scan(const struct table_reader *table, const struct scan *scan,
                                     struct arena *arena);

static inline bool selection_is_empty(const struct selection *selection)
{
    return !selection->whole && !selection->count;
}

/* Gives 0 if the file's bloom shows that it has nothing that bears on those columns of the row,
 * and else 1. */
int selection_may_be_in(const struct selection *selection, struct bytes row,
                        const struct hfile *hfile, struct fault *fault);
