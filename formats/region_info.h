/* The file that HBase keeps in each region's folder, which says what rows the region serves. */
#pragma once

#include "base/arena.h"

#define REGION_INFO_NAME ".regioninfo"

/* Gives the region's first row and the next region's, in the arena; an empty one is no bound.
 * False if the content is not such a file of HBase 0.96 or later. */
bool region_info_decode(struct bytes content, struct arena *arena, struct bytes *start,
                        struct bytes *stop);
