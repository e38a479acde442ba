/* Seeded cells of one family that reach the corners of the formats: names that are prefixes of each
 * other, bytes above 0x7F, lengths around 128 and 256, every type, repeated values and equal keys.
 */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "formats/cell.h"
#include "formats/tags.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static inline struct bytes random_name(uint64_t *seed, struct arena *arena, size_t least)
{
    static const size_t stems[] = {0, 0, 0, 0, 5, 28, 112, 124, 252};
    static const uint8_t letters[] = {0, 'a', 'b', 0x80, 0xFF};
    size_t stem = stems[random_below(seed, COUNT_OF(stems))];
    size_t len = stem + least + random_below(seed, 6);
    uint8_t *name = memset(arena_alloc(arena, len, 1), 'a', len);
    for (size_t i = stem; i < len; i++)
        name[i] = letters[random_below(seed, COUNT_OF(letters))];
    return bytes_of(len ? name : NULL, len);
}

static inline int compare_random_cells(const void *a, const void *b)
{
    return cell_compare(a, b);
}

/* In HBase's order, in the family "d". */
static inline struct cell *random_cells(uint64_t *seed, struct arena *arena, size_t count,
                                        bool with_tags)
{
    static const int64_t times[] = {0, 1, 255, 1700000000000, 1700000000300, INT64_MAX};
    static const enum cell_type deletes[] = {CELL_DELETE, CELL_DELETE_COLUMN, CELL_DELETE_FAMILY,
                                             CELL_DELETE_FAMILY_VERSION};
    struct cell *cells = ARENA_ARRAY(arena, struct cell, count);
    struct cell cell = {.family = bytes_of_string("d"), .row = random_name(seed, arena, 1)};
    for (size_t i = 0; i < count; i++) {
        if (random_below(seed, 5) == 0)
            cell.row = random_name(seed, arena, 1);
        if (random_below(seed, 3))
            cell.qualifier = random_name(seed, arena, 0);
        if (random_below(seed, 2))
            cell.timestamp = times[random_below(seed, COUNT_OF(times))];
        if (random_below(seed, 3))
            cell.value = random_name(seed, arena, 0);
        cell.type = random_below(seed, 6) ? CELL_PUT : deletes[random_below(seed, 4)];
        if (cell_type_deletes_family(cell.type))
            cell.qualifier = (struct bytes){0};
        cells[i] = cell;
        if (with_tags && random_below(seed, 2)) {
            uint8_t *tag = arena_alloc(arena, TTL_TAG_SIZE, 1);
            store_ttl_tag(tag, (int64_t)i);
            cells[i].tags = bytes_of(tag, TTL_TAG_SIZE);
        }
    }
    qsort(cells, count, sizeof *cells, compare_random_cells);
    return cells;
}

static inline bool same_cell(const struct cell *a, const struct cell *b)
{
    return cell_compare(a, b) == 0 && bytes_equal(a->value, b->value) &&
           bytes_equal(a->tags, b->tags);
}
