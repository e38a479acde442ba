#include "pipeline/row_finder.h"

#include "base/memory.h"

/* Stepping over this many cells costs about a seek, which decodes a block of each file. */
#define MAX_STEPS 4096

static int finder_step(struct row_finder *finder, struct error *err)
{
    return finder->has_next = finder->cursor->next(finder->cursor, &finder->next, err);
}

static bool finder_is_behind(const struct row_finder *finder, struct bytes row)
{
    return finder->has_next > 0 && bytes_compare(finder->next.row, row) < 0;
}

/* With `alone` the scan is of just that row, which lets blooms rule files out. */
static int finder_seek(struct row_finder *finder, struct bytes row, bool alone, struct error *err)
{
    if (finder->cursor)
        finder->cursor->close(finder->cursor);
    buffer_assign(&finder->start, row);
    buffer_append_byte(&finder->start, 0); /* gives the very next key */
    finder->scan.rows.start = bytes_of(finder->start.data, row.len);
    if (alone)
        finder->scan.rows.stop = buffer_bytes(&finder->start);
    finder->cursor = table_reader_scan(finder->reader, &finder->scan);
    return finder_step(finder, err);
}

static int finder_reach(struct row_finder *finder, struct bytes row, struct error *err)
{
    if (!finder->cursor)
        return finder_seek(finder, row, false, err);
    for (int steps = 0; steps < MAX_STEPS && finder_is_behind(finder, row); steps++)
        if (finder_step(finder, err) < 0)
            return -1;
    return finder_is_behind(finder, row) ? finder_seek(finder, row, false, err) : 0;
}

static void finder_keep_cell(struct row_finder *finder)
{
    const struct cell *cell = &finder->next;
    buffer_append(&finder->cells, bytes_of(cell, sizeof *cell));
    buffer_append(&finder->copies, cell->family);
    buffer_append(&finder->copies, cell->qualifier);
    buffer_append(&finder->copies, cell->value);
    buffer_append(&finder->copies, cell->tags);
}

/* Points the cells at their copies only now, since those move as they grow. */
static struct row_state finder_state(struct row_finder *finder, struct bytes row, bool exists)
{
    struct cell *cells = (struct cell *)finder->cells.data;
    size_t count = finder->cells.len / sizeof *cells;
    const uint8_t *at = finder->copies.data;
    for (size_t i = 0; i < count; i++) {
        struct cell *cell = &cells[i];
        struct bytes *parts[] = {&cell->family, &cell->qualifier, &cell->value, &cell->tags};
        cell->row = row;
        for (size_t part = 0; part < COUNT_OF(parts); at += parts[part++]->len)
            parts[part]->data = at;
    }
    return (struct row_state){exists, cells, count};
}

static int finder_read(struct row_finder *finder, struct bytes row, const struct index_maker *maker,
                       struct row_state *state, struct error *err)
{
    bool exists = false;
    finder->cells.len = 0;
    finder->copies.len = 0;
    while (finder->has_next > 0 && bytes_equal(finder->next.row, row)) {
        exists = true;
        if (index_maker_reads(maker, finder->next.family, finder->next.qualifier))
            finder_keep_cell(finder);
        if (finder_step(finder, err) < 0)
            return -1;
    }
    *state = finder_state(finder, row, exists);
    return 0;
}

int row_finder_next(struct row_finder *finder, struct bytes row, const struct index_maker *maker,
                    struct row_state *state, struct error *err)
{
    return finder_reach(finder, row, err) < 0 ? -1 : finder_read(finder, row, maker, state, err);
}

int row_finder_get(struct row_finder *finder, struct bytes row, const struct index_maker *maker,
                   struct row_state *state, struct error *err)
{
    return finder_seek(finder, row, true, err) < 0 ? -1
                                                   : finder_read(finder, row, maker, state, err);
}

void row_finder_release(struct row_finder *finder)
{
    if (finder->cursor)
        finder->cursor->close(finder->cursor);
    buffer_release(&finder->start);
    buffer_release(&finder->copies);
    buffer_release(&finder->cells);
}
