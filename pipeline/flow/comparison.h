/* Compares the settled cells of one slice with the stored ones, as against.h describes. */
#pragma once

#include "pipeline/against.h"
#include "pipeline/flow/flow.h"
#include "pipeline/flow/markers.h"
#include "reader/table.h"

struct comparison_options {
    const struct flow *flow;
    const struct table_layout *layout;
    struct table_reader *stored;
    bool hides_tags;   /* as HBase does from its clients */
    bool exact;        /* as for a build */
    int64_t load_time; /* the timestamp that stands for that of the real load, unless exact */
};

/* All zeros but the options is a new one. */
struct comparison {
    const struct comparison_options *options;

    /* What was found in the slice. It lives until the next begins. */
    uint64_t differing_rows;
    struct difference differences[AGAINST_LISTED];

    struct arena arena;
    struct buffer differing_row;
    struct buffer resumed_row;
    struct row_range rows;
    struct scan scan;
    struct cursor *cursor;
    struct cell stored;
    bool has_stored;
    /* The markers that the inputs call for, while they can hide stored cells yet to come. */
    struct marker_list family_markers;
    struct marker_list column_markers;
    struct buffer marked_row;
    struct bytes marked_family;
    struct buffer marked_qualifier;
};

int comparison_begin(struct comparison *c, struct row_range rows, struct error *err);
int comparison_add(struct comparison *c, const struct settled_cell *wanted, struct error *err);
int comparison_end(struct comparison *c, struct error *err);
void comparison_release(struct comparison *c);
