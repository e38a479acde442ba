/* Loads that have begun to change a cluster.
 *
 * From before its first region is loaded until it is in the catalog, a load is a build in the state
 * folder, under pending/. Whoever next takes the turn of one of its tables finishes it before doing
 * anything else, so that the same cells arrive, and in the same order as if nothing had happened.
 */
#pragma once

#include "loader/cluster/cluster.h"
#include "pipeline/install.h"

/* Loads the files of the change's tables, whose paths are relative to the store, and records the
 * load. Creates the tables that have no `before`. ERROR_IN_DOUBT if it stopped half way. */
int pending_run(struct install *install, struct cluster *cluster, const struct resources *resources,
                struct error *err);

/* Finishes the loads that others left on the store's turns, and may take more turns to do so. The
 * last of them becomes `finished`, which starts zeroed and which the caller releases. */
int pending_resume(struct store *store, struct cluster *cluster, const struct resources *resources,
                   struct load_result *finished, struct error *err);
