/* The delete markers of one column or family, remembered while its cells go by. */
#pragma once

#include "pipeline/flow/sink.h"

struct marker {
    int64_t timestamp;
    enum cell_type type;
    uint64_t origin;
};

/* Newest first, as they are settled. All zeros is an empty list; the owner frees the items. */
struct marker_list {
    struct marker *items;
    size_t count;
};

void markers_add(struct marker_list *list, const struct settled_cell *marker);

/* The place of the first marker whose timestamp is at most this one, or else the count. */
size_t markers_find(const struct marker_list *list, int64_t timestamp);
