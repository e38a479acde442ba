#include "reader/scan.h"

/* The lowest row above `row`. */
static struct bytes successor(struct bytes row, struct arena *arena)
{
    uint8_t *next = arena_alloc(arena, row.len + 1, 1);
    store_bytes(next, row);
    return bytes_of(next, row.len + 1);
}

struct row_range row_range_of_row(struct bytes row, struct arena *arena)
{
    return (struct row_range){row, successor(row, arena)};
}

struct row_range row_range_of_prefix(struct bytes prefix, struct arena *arena)
{
    size_t len = prefix.len;
    while (len && prefix.data[len - 1] == 0xFF)
        len--;
    uint8_t *stop = arena_alloc(arena, len, 1);
    store_bytes(stop, bytes_of(prefix.data, len));
    if (len)
        stop[len - 1]++;
    return (struct row_range){prefix, bytes_of(stop, len)};
}

struct row_range row_range_descending(struct bytes start, struct bytes stop, struct arena *arena)
{
    return (struct row_range){stop.len ? successor(stop, arena) : stop,
                              start.len ? successor(start, arena) : start};
}

struct row_range row_range_intersect(struct row_range a, struct row_range b)
{
    if (bytes_compare(b.start, a.start) > 0)
        a.start = b.start;
    if (b.stop.len && row_range_reaches(a, b.stop))
        a.stop = b.stop;
    return a;
}

bool row_range_contains(struct row_range range, struct bytes row)
{
    return bytes_compare(row, range.start) >= 0 && row_range_reaches(range, row);
}

bool row_range_is_empty(struct row_range range)
{
    return !row_range_reaches(range, range.start);
}

bool row_range_is_one_row(struct row_range range)
{
    return range.stop.len == range.start.len + 1 && range.stop.data[range.start.len] == 0 &&
           bytes_has_prefix(range.stop, range.start);
}
