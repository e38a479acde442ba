#include "pipeline/key_ranges.h"

#include "base/memory.h"
#include "schema/lookup.h"

struct key_list {
    struct bytes *keys;
    size_t count;
    bool are_prefixes; /* each stands for all the rows that begin with it */
};

/* Whether the words are values for only some of the fields. */
static bool is_partial(const struct table_layout *layout, struct key_words given)
{
    const struct key_layout *key = layout_key(layout);
    return key && given.count < key->field_count && (key->parts || given.count > 1);
}

/* The rows whose first fields have just these values. */
static int look_up_group(const struct table_layout *layout, struct key_words given,
                         struct arena *arena, struct key_list *list, struct error *err)
{
    const char **closed = ARENA_ARRAY(arena, const char *, given.count + 1);
    memcpy(closed, given.words, given.count * sizeof *closed);
    closed[given.count] = "";
    list->are_prefixes = true;
    return lookup_keys(layout, LOOKUP_PREFIX, closed, given.count + 1, arena, &list->keys,
                       &list->count, err);
}

static int look_up(const struct table_layout *layout, enum lookup_kind kind, struct key_words given,
                   bool as_group, struct arena *arena, struct key_list *list, struct error *err)
{
    *list = (struct key_list){.are_prefixes = kind == LOOKUP_PREFIX};
    if (!given.count && kind != LOOKUP_PREFIX)
        return 0;
    if (as_group && is_partial(layout, given))
        return look_up_group(layout, given, arena, list, err);
    return lookup_keys(layout, kind, given.words, given.count, arena, &list->keys, &list->count,
                       err);
}

/* The rows that a key stands for. A lone key serves for every bucket. */
static struct row_range rows_of(const struct key_list *list, size_t bucket, struct arena *arena)
{
    if (!list->count || !list->keys[bucket % list->count].len)
        return (struct row_range){0};
    struct bytes key = list->keys[bucket % list->count];
    return list->are_prefixes ? row_range_of_prefix(key, arena) : row_range_of_row(key, arena);
}

static struct row_range rows_between(struct row_range start, struct row_range stop, bool reverse)
{
    if (!reverse)
        return (struct row_range){start.start, stop.start};
    if (stop.start.len && !stop.stop.len) /* no row comes after those of a prefix of FF bytes */
        return (struct row_range){stop.start, stop.start};
    return (struct row_range){stop.stop, start.stop};
}

int key_ranges_find(const struct table_layout *layout, const struct key_bounds *bounds,
                    struct arena *arena, struct key_ranges *found, struct error *err)
{
    struct key_list exact;
    struct key_list prefix;
    struct key_list start;
    struct key_list stop;
    if (look_up(layout, LOOKUP_ROW, bounds->exact, layout->index_of, arena, &exact, err) < 0)
        return -1;
    if (look_up(layout, LOOKUP_PREFIX, bounds->prefix, false, arena, &prefix, err) < 0)
        return error_wrap(err, "--prefix");
    if (look_up(layout, LOOKUP_BOUND, bounds->start, bounds->reverse, arena, &start, err) < 0)
        return error_wrap(err, "--start");
    if (look_up(layout, LOOKUP_BOUND, bounds->stop, bounds->reverse, arena, &stop, err) < 0)
        return error_wrap(err, "--stop");

    bool merged = bounds->in_key_order && prefix.count > 1 && exact.count != 1;
    size_t buckets = bounds->prefix.count || merged ? prefix.count : 1;
    buckets = size_max(size_max(buckets, exact.count), size_max(start.count, stop.count));
    *found = (struct key_ranges){ARENA_ARRAY(arena, struct row_range, buckets), 0, merged};
    for (size_t i = 0; i < buckets; i++) {
        struct row_range rows =
            rows_between(rows_of(&start, i, arena), rows_of(&stop, i, arena), bounds->reverse);
        rows = row_range_intersect(rows, rows_of(&exact, i, arena));
        /* With no prefix given, it is the bare salt byte that keeps a bound to its bucket. */
        if (bounds->prefix.count || buckets > 1)
            rows = row_range_intersect(rows, rows_of(&prefix, i, arena));
        if (!row_range_is_empty(rows))
            found->ranges[found->count++] = rows;
    }
    /* Another tool's files may have brought rows of no bucket, which a whole scan must not lose. */
    if (merged && !exact.count && !bounds->prefix.count && !start.count && !stop.count)
        found->ranges[buckets - 1].stop = (struct bytes){0};
    return 0;
}
