/* A store's table, written out again as a build. */
#pragma once

#include "pipeline/load.h"

/* Writes the table and its indexes as they are at one moment, with one file for each region and
 * family, and the cells that a major compaction would keep. `out` and the result are as for
 * build_into_folder. The store is only read. */
int build_from_store(const char *store_dir, const char *table, const char *out,
                     const struct resources *resources, struct load_result *result,
                     struct error *err);
