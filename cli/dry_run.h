/* What --dry-run shows. */
#pragma once

#include "cli/call.h"
#include "pipeline/build.h"

/* `store` is the one that the load would go to, or NULL. */
int show_dry_run(struct call *call, const struct build_request *request, const char *store,
                 struct error *err);
