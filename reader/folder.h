/* The HFiles under a path that no catalog describes: one file, a build, what ImportTsv or Spark
 * wrote, or a copy of an HBase table's directory. Results live in the arena. */
#pragma once

#include "reader/table.h"

struct folder_listing {
    const char **files; /* each folder's in bytewise order */
    size_t file_count;
    const char **ignored; /* files that neither are named like an HFile nor look like one */
    size_t ignored_count;
};

/* Descends everywhere but into what HBase and Hadoop keep for themselves (hidden names, files that
 * start with "_", _temporary and recovered.edits). A damaged HFile is listed like a sound one, and
 * so is a path that names a file itself. Finding nothing is no error. */
int folder_list(const char *path, struct arena *arena, struct folder_listing *listing,
                struct error *err);

/* Opens each listed file for its family, its rows and HBase's ranking of it, and sets the files of
 * `source`. Those with no cells are left out. */
int folder_describe(const struct folder_listing *listing, struct arena *arena,
                    struct table_source *source, struct error *err);
