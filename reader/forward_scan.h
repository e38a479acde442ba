/* A scan in ascending order, which the reverse scan is also built from. */
#pragma once

#include "reader/table.h"

/* As table_reader_scan, but `scan->reverse` is not looked at. */
struct cursor *forward_scan(struct table_reader *table, const struct scan *scan);
