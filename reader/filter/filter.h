/* The filter strings of the HBase shell, with the meaning that a region server gives them.
 * docs/queries.md lists the filters. */
#pragma once

#include "reader/cursor.h"
#include "reader/scan.h"

/* What can be told of a filter before it runs. */
struct filter_traits {
    bool spans_rows;       /* what it does with a row can depend on the rows before */
    struct row_range rows; /* no other row can bear on the result */
};

/* Mistakes are ERROR_USAGE. The traits live in the arena. */
int filter_check(const char *text, struct arena *arena, struct filter_traits *traits,
                 struct error *err);

enum row_order {
    ROWS_ASCENDING,
    ROWS_DESCENDING,
    ROWS_UNORDERED, /* as an index gives them */
};

struct filter_use {
    const char *text;
    enum row_order order;
    int32_t versions; /* how many of each column to give, of those that pass */
    size_t row_limit; /* some filters must hold a whole row; one of more bytes is an error */
};

/* `cells` must give all versions, since a filter sees those that a scan does not ask for. The new
 * cursor owns it; after a failure it is closed. */
struct cursor *filter_cursor(const struct filter_use *use, struct cursor *cells, struct error *err);
