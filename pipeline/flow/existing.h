/* What a job is compiled against when it is only tried or compared, and takes no lock. */
#pragma once

#include "loader/snapshot.h"
#include "mapper/plan.h"

/* Lists the tables as `target`'s existing ones. The list lives in the arena, and borrows the rest.
 */
int existing_in_snapshot(struct snapshot *snapshot, struct arena *arena,
                         struct plan_options *target, struct error *err);
void existing_in_build(const struct manifest *build, struct arena *arena,
                       struct plan_options *target);
