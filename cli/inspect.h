/* What the two forms of inspect's report share. */
#pragma once

#include "base/memory.h"
#include "cli/call.h"
#include "reader/inspect.h"

void inspect_put_json(struct json_writer *json, const char *path, const struct hfile_facts *facts);

static inline double inspect_ratio(uint64_t a, uint64_t b)
{
    return b ? (double)a / (double)b : 0;
}

/* The least and the greatest value that a histogram's bucket counts. */
static inline uint64_t bucket_low(size_t bucket)
{
    return bucket ? (uint64_t)1 << (bucket - 1) : 0;
}

static inline uint64_t bucket_high(size_t bucket)
{
    return bucket ? 2 * bucket_low(bucket) - 1 : 0;
}
