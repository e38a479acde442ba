/* --metrics: how a run went, as a text file for Prometheus's node exporter. */
#pragma once

#include "cli/call.h"

/* Replaces the file by one rename. `exit_code` is the one that the run is about to end with. */
int metrics_write(const struct call *call, const char *path, int exit_code, bool succeeded,
                  struct error *err);
