/* The buckets of a salted table as one scan, in the order of the keys without their salt byte. */
#pragma once

#include "pipeline/key_ranges.h"
#include "reader/table.h"

/* Each range lies in one bucket. What `scan` and the ranges point to must outlive the cursor. */
struct cursor *bucket_merge(struct table_reader *table, const struct scan *scan,
                            struct key_ranges buckets);
