/* The options that get, scan and count share, read into a query. */
#pragma once

#include "cli/call.h"
#include "pipeline/query.h"

struct selection {
    struct source source;
    struct table_query query;
    /* How to decode what it gives: the table's layout, with --type laid over it. */
    struct table_layout *layout;
};

/* The first operand is the table or path, and any others are the key of a get.
 * The caller closes the selection either way. */
int selection_open(struct selection *selection, struct call *call, struct error *err);
void selection_close(struct selection *selection);

/* The values of an option that takes a list, as in --columns a,b --columns c. */
const char **selection_list(struct call *call, const char *option, size_t *count);
