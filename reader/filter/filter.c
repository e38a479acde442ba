/* Puts a scan's cells to a filter as a region server does. Where that would seek, this reads on and
 * keeps the cells from the filter, which is all that the filter can tell.
 *
 * Cells stream through, unless some filter judges whole rows; then one row at a time is held. */
#include "reader/filter/filter.h"

#include "base/memory.h"
#include "base/text.h"
#include "reader/filter/node.h"

#include <stdlib.h>

struct held_cell {
    size_t start; /* of its family, qualifier and value, back to back */
    uint32_t family_len;
    uint32_t qualifier_len;
    uint32_t value_len;
    enum cell_type type;
    int64_t timestamp;
    bool is_needed; /* its family is one that the filter needs */
    bool passed;
};

struct filtered {
    struct cursor cursor;
    struct filter_use use;
    struct arena arena;
    struct filter_node root;
    struct error failure;

    struct cursor *cells;
    struct cell ahead; /* read, but not used yet */
    bool has_ahead;
    bool ended;

    struct buffer row;
    bool row_rejected;
    struct buffer family;
    struct buffer qualifier;
    struct placed_cell at;
    struct verdict last; /* on the last cell of this family that the filter saw */
    uint64_t last_column;
    int64_t versions; /* of this column, that have passed */

    struct buffer held; /* of struct held_cell */
    struct buffer held_bytes;
    size_t next_held;
};

static void begin_row(struct filtered *f, struct bytes row)
{
    f->ended |= f->row.len && filter_is_done(&f->root);
    filter_reset(&f->root);
    buffer_assign(&f->row, row);
    f->at.cell = NULL;
    f->row_rejected = f->ended || filter_is_done(&f->root) || filter_rejects_key(&f->root, row);
    f->ended |= f->row_rejected && filter_is_done(&f->root);
}

static void place(struct filtered *f, const struct cell *cell)
{
    bool new_family = !f->at.cell || !cursor_part_is(cell->family, &f->family);
    if (new_family) {
        buffer_assign(&f->family, cell->family);
        f->at.family++;
        f->last = PASS_OVER(TO_NEXT_CELL);
    }
    if (new_family || !cursor_part_is(cell->qualifier, &f->qualifier)) {
        buffer_assign(&f->qualifier, cell->qualifier);
        f->at.column++;
        f->versions = 0;
    }
    f->at.cell = cell;
}

/* Whether the cell passes; if so it is transformed. Even a rejected row's cells are put to the
 * filter, and can end a WHILE. */
static bool admit(struct filtered *f, struct cell *cell)
{
    place(f, cell);
    if (verdict_skips(&f->last, f->last_column, &f->at) || filter_is_done(&f->root))
        return false;
    f->last = filter_judge(&f->root, &f->at);
    f->last_column = f->at.column;
    f->last.seeks &= f->use.order != ROWS_DESCENDING; /* HBase follows no hint in reverse */
    if (f->last.include && ++f->versions > f->use.versions)
        f->last = PASS_OVER(TO_NEXT_COLUMN);
    if (!f->last.include || f->row_rejected)
        return false;
    filter_transform(&f->root, cell);
    return true;
}

static int check_failure(const struct filtered *f, struct error *err)
{
    if (!f->failure.code)
        return 0;
    *err = f->failure;
    return error_wrap(err, "row %s", text_quote(buffer_bytes(&f->row)).text);
}

static int next_streamed(struct cursor *self, struct cell *cell, struct error *err)
{
    struct filtered *f = (struct filtered *)self;
    while (!f->ended) {
        int got = f->cells->next(f->cells, cell, err);
        if (got <= 0)
            return got;
        if (!cursor_part_is(cell->row, &f->row))
            begin_row(f, cell->row);
        bool passed = !f->row_rejected && admit(f, cell);
        if (check_failure(f, err) < 0)
            return -1;
        if (passed)
            return 1;
    }
    return 0;
}

static struct held_cell *held_cells(const struct filtered *f, size_t *count)
{
    *count = f->held.len / sizeof(struct held_cell);
    return (struct held_cell *)f->held.data;
}

static struct cell held_as_cell(const struct filtered *f, const struct held_cell *held)
{
    const uint8_t *at = f->held_bytes.data + held->start;
    return (struct cell){
        .row = buffer_bytes(&f->row),
        .family = bytes_of(at, held->family_len),
        .qualifier = bytes_of(at + held->family_len, held->qualifier_len),
        .timestamp = held->timestamp,
        .type = held->type,
        .value = bytes_of(at + held->family_len + held->qualifier_len, held->value_len),
    };
}

static int hold(struct filtered *f, const struct cell *cell, struct error *err)
{
    const size_t length_room = 4; /* KeyOnlyFilter may put the value's length in its place */
    size_t size = cell->family.len + cell->qualifier.len + cell->value.len + length_room;
    if (f->held.len + f->held_bytes.len + size > f->use.row_limit)
        return error_set(err, ERROR_FAILED,
                         "row %s has more than the %s that this filter can hold; raise --memory, "
                         "lower --threads, or choose fewer --columns",
                         text_quote(cell->row).text, text_size(f->use.row_limit).text);
    *(struct held_cell *)buffer_extend(&f->held, sizeof(struct held_cell)) = (struct held_cell){
        .start = f->held_bytes.len,
        .family_len = (uint32_t)cell->family.len,
        .qualifier_len = (uint32_t)cell->qualifier.len,
        .value_len = (uint32_t)cell->value.len,
        .type = cell->type,
        .timestamp = cell->timestamp,
        .is_needed = filter_needs_family(&f->root, cell->family),
    };
    uint8_t *at = buffer_extend(&f->held_bytes, size);
    store_bytes(store_bytes(store_bytes(at, cell->family), cell->qualifier), cell->value);
    return 0;
}

static int hold_row(struct filtered *f, struct error *err)
{
    f->held.len = f->held_bytes.len = f->next_held = 0;
    int got = f->has_ahead ? 1 : f->cells->next(f->cells, &f->ahead, err);
    if (got > 0)
        begin_row(f, f->ahead.row);
    while (got > 0 && !f->ended && cursor_part_is(f->ahead.row, &f->row))
        got = hold(f, &f->ahead, err) < 0 ? -1 : f->cells->next(f->cells, &f->ahead, err);
    f->has_ahead = got > 0;
    f->ended |= got == 0;
    return got;
}

/* Gives whether any of those cells passed. */
static bool admit_held(struct filtered *f, bool needed)
{
    size_t count;
    struct held_cell *cells = held_cells(f, &count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].is_needed != needed)
            continue;
        struct cell cell = held_as_cell(f, &cells[i]);
        size_t value_at = cells[i].start + cell.family.len + cell.qualifier.len;
        any |= cells[i].passed = admit(f, &cell);
        if (cell.value.data != f->held_bytes.data + value_at)
            store_bytes(f->held_bytes.data + value_at, cell.value);
        cells[i].value_len = (uint32_t)cell.value.len;
    }
    return any;
}

static bool judge_held_row(struct filtered *f)
{
    if (!admit_held(f, true))
        return false;
    size_t count;
    struct held_cell *cells = held_cells(f, &count);
    bool any_left = false;
    for (size_t i = 0; i < count; i++) {
        struct cell cell = held_as_cell(f, &cells[i]);
        cells[i].passed = cells[i].passed && !filter_drops_cell(&f->root, &cell);
        any_left |= cells[i].passed;
    }
    if (any_left && filter_rejects_row(&f->root))
        return false;
    admit_held(f, false);
    return true;
}

static int next_of_held(struct cursor *self, struct cell *cell, struct error *err)
{
    struct filtered *f = (struct filtered *)self;
    for (;;) {
        size_t count;
        const struct held_cell *cells = held_cells(f, &count);
        while (f->next_held < count && !cells[f->next_held].passed)
            f->next_held++;
        if (f->next_held < count) {
            *cell = held_as_cell(f, &cells[f->next_held++]);
            return 1;
        }
        if (f->ended)
            return 0;
        if (hold_row(f, err) < 0)
            return -1;
        if (!judge_held_row(f))
            f->held.len = 0;
        if (check_failure(f, err) < 0)
            return -1;
    }
}

static void close_filtered(struct cursor *self)
{
    struct filtered *f = (struct filtered *)self;
    f->cells->close(f->cells);
    filter_release(&f->root);
    buffer_release(&f->row);
    buffer_release(&f->family);
    buffer_release(&f->qualifier);
    buffer_release(&f->held);
    buffer_release(&f->held_bytes);
    arena_release(&f->arena);
    free(f);
}

struct cursor *filter_cursor(const struct filter_use *use, struct cursor *cells, struct error *err)
{
    struct filtered *f = NEW(struct filtered);
    f->use = *use;
    f->cells = cells;
    if (filter_parse_tree(&f->root, use->text, &f->arena, err) < 0) {
        close_filtered(&f->cursor);
        return NULL;
    }
    filter_start(&f->root, use->order, &f->failure);
    f->cursor = (struct cursor){filter_judges_rows(&f->root) ? next_of_held : next_streamed,
                                close_filtered};
    return &f->cursor;
}

/* Inside an OR, even a filter that is done only once the keys are past it changes what the other
 * sides are asked, from the next row on. */
static bool spans_rows(const struct filter_node *node, bool inside_or)
{
    for (size_t i = 0; i < node->child_count; i++)
        if (spans_rows(&node->children[i], inside_or || node->kind == &filter_or))
            return true;
    return node->kind->spans_rows || (inside_or && !node->child_count && node->kind->is_done);
}

static struct row_range possible_rows(const struct filter_node *node, struct arena *arena)
{
    struct row_range rows = {0};
    if (!strcmp(node->kind->name, "PrefixFilter") && node->strings[0].len)
        return row_range_of_prefix(node->strings[0], arena);
    for (size_t i = 0; node->kind == &filter_and && i < node->child_count; i++)
        rows = row_range_intersect(rows, possible_rows(&node->children[i], arena));
    return rows;
}

int filter_check(const char *text, struct arena *arena, struct filter_traits *traits,
                 struct error *err)
{
    struct filter_node root;
    int rc = filter_parse_tree(&root, text, arena, err);
    if (rc == 0) {
        *traits = (struct filter_traits){.spans_rows = spans_rows(&root, false)};
        if (!traits->spans_rows)
            traits->rows = possible_rows(&root, arena);
    }
    filter_release(&root);
    return rc;
}
