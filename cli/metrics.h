/* --metrics: how a run went, in Prometheus's text format, for the node exporter's textfile
 * collector. */
#pragma once

#include "cli/call.h"

/* Does nothing unless the words ask for it, and works on a line that does not parse. A file that
 * cannot be written is a warning, since the exit code is about the store. */
void metrics_report(const struct call *call, char **words, size_t count, int exit_code,
                    bool succeeded);
