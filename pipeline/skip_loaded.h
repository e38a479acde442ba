/* Passing over the inputs that a job's tables have already. */
#pragma once

#include "loader/database.h"
#include "pipeline/load.h"

/* Sets the request up to pass over each input that all of the job's tables have now, and to count
 * and name them in the result as it runs. A writer must hold the turns of those tables. */
int skip_loaded_inputs(struct database *catalog, const struct plan_options *target,
                       struct build_request *request, struct load_result *result,
                       struct error *err);
