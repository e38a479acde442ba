/* A <family>/<file> folder that another tool wrote, described as if it were a build. */
#pragma once

#include "loader/store.h"
#include "pipeline/load.h"

/* Verifies every file, and fills a manifest that starts zeroed with one table, `options->table`.
 * Its boundaries are those that HBase's loader would infer, and its files' sequences rank them as
 * HBase ranks the files of one load. */
int foreign_describe(const char *source, const struct load_options *options,
                     const struct resources *resources, struct manifest *manifest,
                     struct error *err);

/* Files state no versions or TTL, so their families take those of the table, if it is there. */
int foreign_take_settings(struct store *store, struct manifest *manifest, struct error *err);
