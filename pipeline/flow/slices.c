#include "pipeline/flow/slices.h"

#include "base/memory.h"
#include "reader/table.h"
#include "schema/splits.h"

struct cutting {
    const struct sorter *sorter;
    const struct target *target;
    size_t table;
    struct arena *arena;
    struct buffer scratch;
};

/* A new table is spread over servers early, but a huge one does not get a region for each GiB. */
static size_t regions_for(uint64_t size)
{
    size_t regions = size_max(size_min(divide_up(size, GIB), 16), divide_up(size, 4 * GIB));
    return size_min(regions, SPLITS_MAX_REGIONS);
}

/* Enough slices to keep every worker busy to the end, each small enough for its blocks to stay in
 * the cache, yet large against what it costs to open a merge. */
static size_t slice_size_for(const struct sorter *sorter, uint64_t size, int threads)
{
    size_t wanted = size_clamp(size / 8 / (size_t)threads, 512 * KIB, 4 * MIB);
    return size_max(wanted, 6 * sorter_resolution(sorter));
}

static struct bytes row_start(struct cutting *c, struct bytes row)
{
    c->scratch.len = 0;
    packed_row_start(&c->scratch, c->table, c->target->shape, row);
    return arena_bytes(c->arena, buffer_bytes(&c->scratch));
}

static struct key_range keys_of(struct cutting *c, struct row_range rows)
{
    struct bytes next_table = bytes_of((uint8_t[]){(uint8_t)(c->table + 1)}, 1);
    return (struct key_range){
        row_start(c, rows.start),
        rows.stop.len ? row_start(c, rows.stop) : arena_bytes(c->arena, next_table),
    };
}

/* Finds distinct rows that cut `rows` into up to `parts` even ones. */
static int find_cuts(struct cutting *c, struct row_range rows, size_t parts, struct splits *cuts,
                     struct error *err)
{
    size_t found;
    if (sorter_quantiles(c->sorter, keys_of(c, rows), parts, c->arena, &cuts->keys, &found, err) <
        0)
        return -1;
    cuts->count = 0;
    struct bytes previous = rows.start;
    for (size_t i = 0; i < found; i++) {
        struct bytes row = packed_row(cuts->keys[i], c->target->shape, &c->scratch);
        if (!bytes_equal(row, previous))
            previous = cuts->keys[cuts->count++] = arena_bytes(c->arena, row);
    }
    return 0;
}

static int cut_region(struct cutting *c, size_t region, size_t slice_size, struct table_cuts *cuts,
                      struct error *err)
{
    struct row_range rows = row_range_piece((struct row_range){0}, &cuts->splits, region);
    uint64_t size = sorter_estimate(c->sorter, keys_of(c, rows));
    struct splits inner;
    if (find_cuts(c, rows, divide_up(size, slice_size), &inner, err) < 0)
        return -1;
    for (size_t i = 0; i <= inner.count; i++) {
        struct row_range piece = row_range_piece(rows, &inner, i);
        *ARENA_PUSH(c->arena, cuts->slices, cuts->slice_count) =
            (struct sorted_slice){{region, piece}, keys_of(c, piece)};
    }
    return 0;
}

int cut_table(const struct sorter *sorter, const struct target *target, size_t table, int threads,
              struct arena *arena, struct table_cuts *cuts, struct error *err)
{
    struct cutting c = {.sorter = sorter, .target = target, .table = table, .arena = arena};
    const struct row_range all = {0};
    uint64_t size = sorter_estimate(sorter, keys_of(&c, all));
    *cuts = (struct table_cuts){.splits = target->splits};

    int rc = 0;
    if (!target->splits_fixed)
        rc = find_cuts(&c, all, target->regions ? target->regions : regions_for(size),
                       &cuts->splits, err);
    size_t slice_size = slice_size_for(sorter, size, threads);
    for (size_t region = 0; rc == 0 && region <= cuts->splits.count; region++)
        rc = cut_region(&c, region, slice_size, cuts, err);
    buffer_release(&c.scratch);
    return rc;
}
