#include "pipeline/flow/markers.h"

#include "base/memory.h"

void markers_add(struct marker_list *list, const struct settled_cell *marker)
{
    *ARRAY_PUSH(list->items, list->count) =
        (struct marker){marker->cell.timestamp, marker->cell.type, marker->origin};
}

size_t markers_find(const struct marker_list *list, int64_t timestamp)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].timestamp > timestamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
