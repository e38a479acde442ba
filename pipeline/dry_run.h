/* The main job with nothing written: what a load would give. */
#pragma once

#include "pipeline/build.h"

#define DRY_RUN_ROWS 5
#define DRY_RUN_CELLS 200

struct region_preview {
    uint64_t rows;
    uint64_t bytes; /* of cells as HBase counts them, before encoding and compression */
};

struct table_preview {
    struct cell *cells; /* of the first DRY_RUN_ROWS rows, and no more than DRY_RUN_CELLS */
    size_t cell_count;
    struct region_preview *regions;
    /* The field that the key starts with, if that is a time: each later load would then go to the
     * one region at the table's end. Otherwise NULL. */
    const char *leading_time;
};

struct dry_run_result {
    struct manifest manifest;     /* with no files; its arena holds the previews too */
    struct table_preview *tables; /* one for each table of the manifest */
};

/* `store` may be NULL, or a path with no store yet. The result starts zeroed; after a failure it
 * has the counts so far. Either way the caller releases the manifest's arena. */
int dry_run(const struct build_request *request, const char *store, bool skip_loaded,
            struct dry_run_result *result, struct error *err);
/* The same, for tables that are in no store. */
int dry_run_for(const struct build_request *request, const struct plan_options *target,
                struct dry_run_result *result, struct error *err);
