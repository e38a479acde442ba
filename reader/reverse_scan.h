/* A scan whose rows descend. */
#pragma once

#include "reader/table.h"

/* As table_reader_scan, but `scan->reverse` is not looked at. */
struct cursor *reverse_scan(struct table_reader *table, const struct scan *scan);
