/* What keeps a store quick and small without anybody asking. */
#pragma once

#include "base/resources.h"
#include "loader/store.h"

/* For the tables whose turns are held: merges files where too many have piled up, and splits
 * regions that have outgrown the limit. Then frees what is past the retention. The command that it
 * follows has succeeded and no reader needs any of this, so a failure is only a warning. */
void upkeep(struct store *store, const struct resources *resources);
