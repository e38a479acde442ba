/* What import, build and load say when they end. */
#pragma once

#include "cli/call.h"
#include "pipeline/load.h"

/* Prints the summary or adds the JSON members, and tells the call how the load went. `rc` is what
 * the load returned, and is handed back. `place` is the store or the build's folder. */
int load_report(struct call *call, const struct load_result *result, const char *place, int rc);

/* The line of a summary, and the member of a JSON object, that account for the records. */
void print_record_counts(const struct record_counts *records);
void json_put_record_counts(struct json_writer *json, const struct record_counts *records);
