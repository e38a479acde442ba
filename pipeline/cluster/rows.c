#include "pipeline/cluster/rows.h"

#include "base/memory.h"

#include <stdlib.h>

#define KEYS_PER_REQUEST (256 * KIB) /* in bytes */

struct live_cursor {
    struct cursor cursor;
    struct live_table table;
    struct exchange page; /* cells, and last the row to go on from */
    struct buffer start;
    bool range_is_done;

    struct bytes stop; /* of a scan */

    struct cursor *source; /* of the rows to look for; NULL in a scan */
    struct buffer keys;
    struct buffer last_key;
};

/* Gives 0 once the source has no more rows. */
static int take_keys(struct live_cursor *self, struct error *err)
{
    struct cell cell;
    int more = 1;
    self->keys.len = 0;
    while (self->source && self->keys.len < KEYS_PER_REQUEST &&
           (more = self->source->next(self->source, &cell, err)) > 0) {
        if (bytes_equal(cell.row, buffer_bytes(&self->last_key)))
            continue;
        if (!self->keys.len)
            buffer_assign(&self->start, cell.row);
        buffer_assign(&self->last_key, cell.row);
        words_add(&self->keys, cell.row);
    }
    if (more == 0) {
        self->source->close(self->source);
        self->source = NULL;
    }
    return more < 0 ? -1 : self->keys.len > 0;
}

static int turn_page(struct live_cursor *self, struct error *err)
{
    int more = self->range_is_done ? take_keys(self, err) : 1;
    if (more <= 0)
        return more;
    struct buffer *request =
        exchange_begin(&self->page, self->keys.len ? "rows" : "scan", self->table.name);
    words_add(request, buffer_bytes(&self->start));
    if (self->keys.len)
        words_add_number(request, self->table.since);
    words_add(request, self->keys.len ? buffer_bytes(&self->keys) : self->stop);
    if (bridge_ask(self->table.bridge, &self->page, err) < 0)
        return error_wrap(err, "cannot read %s", self->table.name);
    return 1;
}

static int next(struct cursor *cursor, struct cell *cell, struct error *err)
{
    struct live_cursor *self = (struct live_cursor *)cursor;
    struct bytes *words = &self->page.answer;
    for (;;) {
        int more = words->len ? 1 : turn_page(self, err);
        if (more <= 0)
            return more;
        *cell = (struct cell){.row = words_take(words)};
        if (words->len)
            break;
        buffer_assign(&self->start, cell->row);
        self->range_is_done = !cell->row.len;
    }
    cell->family = words_take(words);
    cell->qualifier = words_take(words);
    cell->timestamp = words_take_number(words);
    cell->type = (enum cell_type)words_take_number(words);
    cell->value = words_take(words);
    return 1;
}

static void close_cursor(struct cursor *cursor)
{
    struct live_cursor *self = (struct live_cursor *)cursor;
    if (self->source)
        self->source->close(self->source);
    buffer_release(&self->page.words);
    buffer_release(&self->start);
    buffer_release(&self->keys);
    buffer_release(&self->last_key);
    free(self);
}

struct cursor *live_scan(const struct live_table *table, struct row_range rows)
{
    struct live_cursor *self = NEW(struct live_cursor);
    *self = (struct live_cursor){{next, close_cursor}, *table, .stop = rows.stop};
    buffer_assign(&self->start, rows.start);
    return &self->cursor;
}

struct cursor *live_rows_of(const void *table, struct cursor *cells)
{
    struct live_cursor *self = (struct live_cursor *)live_scan(table, (struct row_range){0});
    self->source = cells;
    self->range_is_done = true;
    return &self->cursor;
}

int live_has_cells(const struct live_table *table, struct error *err)
{
    struct exchange exchange = {0};
    words_add_number(exchange_begin(&exchange, "written", table->name), table->since);
    int rc = bridge_ask(table->bridge, &exchange, err) < 0
                 ? error_wrap(err, "cannot read %s", table->name)
                 : (int)words_take_number(&exchange.answer);
    buffer_release(&exchange.words);
    return rc;
}
