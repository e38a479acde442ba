/* The options that get, scan and count share, read into a query. */
#pragma once

#include "cli/call.h"
#include "pipeline/query.h"

struct read_request {
    struct source source;
    struct table_query query;
    const struct scan_column *columns; /* to show; in a Phoenix table the query's are other cells */
    size_t column_count;
    /* How to decode what it gives: the table's layout, with --type laid over it. */
    struct table_layout *layout;
};

/* The first operand is the table or path, and any others are the key of a get.
 * `in_key_order` merges the buckets of a salted table.
 * The caller closes the request either way. */
int read_request_open(struct read_request *request, struct call *call, bool in_key_order,
                      struct error *err);
void read_request_close(struct read_request *request);

/* The values of an option that takes a list, as in --columns a,b --columns c. */
const char **option_list(struct call *call, const char *option, size_t *count);
