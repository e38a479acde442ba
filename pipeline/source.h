/* What a read is aimed at: a table of a store or of a build, or any HFile or folder of them. */
#pragma once

#include "loader/snapshot.h"
#include "reader/table.h"

struct source_table {
    const struct table_layout *layout; /* for bare files it has only a name, which is their path */
    struct table_reader *reader;
    const struct table_file *bare_files; /* if there is no catalog or manifest */
    size_t bare_file_count;
};

/* All zeros is a closed source. Its tables are those of one moment, whatever is loaded meanwhile.
 */
struct source {
    const struct source_table *table; /* the one that was asked for */

    struct arena arena;
    const char *dir;
    struct snapshot *snapshot;
    struct manifest *manifest;
    struct source_table **opened;
    size_t opened_count;
    int64_t now;
};

/* `name` is a table of `store` if that has one so named, and otherwise a path. `store` may be NULL.
 * A build's folder stands for its only table, and a folder inside it for what it holds.
 * The caller closes the source either way. */
int source_open(struct source *source, const char *store, const char *name, struct error *err);
void source_close(struct source *source);

/* Another table of the same store or build, by its full name. */
const struct source_table *source_sibling(struct source *source, const char *name,
                                          struct error *err);
