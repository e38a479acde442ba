/* Passing over the inputs that a job's tables have already. */
#pragma once

#include "loader/store.h"
#include "pipeline/load.h"

/* Sets the request up to pass over each input that all of the job's tables have, and to count and
 * name them in the result as it runs. The store must hold their turns, and outlive the run. */
int skip_loaded_inputs(struct store *store, const struct plan_options *target,
                       struct build_request *request, struct load_result *result,
                       struct error *err);
