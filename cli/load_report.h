/* What import, build and load say when they end. */
#pragma once

#include "cli/call.h"
#include "pipeline/load.h"

/* Prints the summary or adds the JSON members, and tells the call how the load went. `rc` is what
 * the load returned, and is handed back. `place` is the store or the build's folder. */
int load_report(struct call *call, const struct load_result *result, const char *place, int rc);

/* The parts that a dry run shares: the accounts of records and cells in both forms, and the warning
 * and exit code for rejects within the allowance. */
void print_counts(const struct manifest *manifest);
void json_put_counts(struct json_writer *json, const struct manifest *manifest);
void report_rejects(struct call *call, const struct manifest *manifest);
