/* The sink that writes HFiles. */
#pragma once

#include "pipeline/flow/sink.h"

/* Writes each table to DIR/<namespace>/<table>/<family>/<hex name>, synced, and records its files
 * in the arena. `load_time` goes into the file info. */
struct sink *file_sink_new(const char *dir, int64_t load_time, struct arena *arena);
void file_sink_free(struct sink *sink);
