/* The second half of every load into a store: from files in a staging folder to the commit. */
#pragma once

#include "loader/store.h"
#include "pipeline/load.h"

struct install {
    struct store *store;
    struct load_result *result;
    /* Its first tables are those of the manifest, in that order; their other indexes follow. */
    struct change change;
};

/* The store must hold the turns of the result's manifest, whose files need not be there yet. Works
 * out what the tables are to become; ERROR_USAGE if the load disagrees with them. If this very load
 * was their latest, the result says so and there is nothing to finish. */
int install_plan(struct install *install, struct store *store, bool replace,
                 struct load_result *result, struct error *err);

/* The manifest's paths are relative to `staging`, and that to the store. Cuts files that cross a
 * boundary, corrects the indexes, and appends all the new files to the change's tables. */
int install_gather(struct install *install, const char *staging, const struct resources *resources,
                   struct error *err);

/* Gathers, and commits. */
int install_finish(struct install *install, const char *staging, const struct resources *resources,
                   struct error *err);
