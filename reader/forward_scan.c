/* Follows the merge, notices where rows, families and columns begin, and lets through the cells
 * that are in a selected column and that the rules keep. */
#include "reader/forward_scan.h"

#include "formats/cell_key.h"
#include "reader/merge.h"
#include "reader/rules.h"

#include <stdlib.h>

/* After this many unselected cells in one row, a seek is likely to be cheaper than going on. */
#define CELLS_BEFORE_SEEK 64

struct forward_scan {
    struct cursor cursor;
    struct merge merge;
    struct family_rules *family_rules; /* one for each of the table's families */
    struct rules rules;
    bool started;
    bool ended;

    /* Where the last cell was. */
    struct buffer row;
    size_t family;
    struct buffer qualifier;
    const struct selection *selection; /* NULL before the first cell */
    size_t next_selected;              /* the first selected qualifier that is not below it */
    bool selected;
    size_t cells_passed; /* since the last selected one */

    struct arena arena;
};

static void begin_column(struct forward_scan *s, struct bytes qualifier)
{
    s->qualifier.len = 0;
    if (qualifier.len)
        store_padded(buffer_extend(&s->qualifier, qualifier.len), qualifier.data, qualifier.len);
    rules_begin_column(&s->rules);

    const struct selection *selection = s->selection;
    int order = 1;
    while (s->next_selected < selection->count &&
           (order = bytes_compare(selection->qualifiers[s->next_selected], qualifier)) < 0)
        s->next_selected++;
    s->selected = selection->whole || order == 0;
}

static int bad_cell(const struct forward_scan *s, const char *what, struct error *err)
{
    const struct merge_source *source = s->merge.top;
    struct fault fault;
    fault_set(&fault, source->cursor.block.offset, "%s: %s", what,
              cell_key_describe(merge_cell(&s->merge)).text);
    return fault_report(&fault, source->member->file->path, err);
}

/* Gives 1 if the cell is the first of its family in its row. */
static int notice_family(struct forward_scan *s, const struct cell *cell, struct error *err)
{
    const struct table_member *member = s->merge.top->member;
    int order = s->selection ? bytes_compare(cell->row, buffer_bytes(&s->row)) : 1;
    if (order < 0)
        return bad_cell(s, "a cell is out of order", err);
    if (order == 0 && member->family == s->family)
        return 0;
    buffer_assign(&s->row, cell->row);
    s->family = member->family;
    s->selection = &s->merge.selections[s->family];
    s->next_selected = 0;
    s->cells_passed = 0;
    rules_begin_family(&s->rules, &s->family_rules[s->family]);
    return 1;
}

/* Seeks to the next selected column of the row, or else past the family. */
static int skip_unselected(struct forward_scan *s, struct error *err)
{
    struct cell key = first_key_of_row(buffer_bytes(&s->row));
    key.family = s->merge.table->families[s->family].name;
    if (s->next_selected < s->selection->count)
        key.qualifier = s->selection->qualifiers[s->next_selected];
    else
        key.family.len++; /* with the name's NUL, it is the lowest name above this one */
    s->cells_passed = 0;
    return merge_skip(&s->merge, &key, err);
}

static int start(struct forward_scan *s, struct error *err)
{
    s->started = true;
    for (size_t i = 0; i < s->merge.table->family_count; i++) {
        struct family_rules *rules = &s->family_rules[i];
        if (rules->view == VIEW_MAJOR_COMPACTION && rules->keep_deleted &&
            table_earliest_put(s->merge.table, i, &rules->earliest_put, err) < 0)
            return -1;
    }
    return 0;
}

static int next(struct cursor *cursor, struct cell *out, struct error *err)
{
    struct forward_scan *s = (struct forward_scan *)cursor;
    if (s->ended)
        return 0;
    if (!s->started && start(s, err) < 0)
        return -1;
    for (;;) {
        int found = s->cells_passed < CELLS_BEFORE_SEEK ? merge_next(&s->merge, err)
                                                        : skip_unselected(s, err);
        if (found <= 0) {
            s->ended = found == 0;
            return found;
        }
        const struct cell *cell = merge_cell(&s->merge);
        if (!cell_type_is_stored(cell->type))
            return bad_cell(s, "a cell is of no known type", err);
        int new_family = s->merge.may_be_new_family ? notice_family(s, cell, err) : 0;
        if (new_family < 0)
            return -1;
        if (new_family || !cursor_part_is(cell->qualifier, &s->qualifier))
            begin_column(s, cell->qualifier);

        /* The family's markers have no qualifier, and count whatever is selected. */
        if (!s->selected && !cell_type_deletes_family(cell->type)) {
            s->cells_passed += cell->qualifier.len != 0;
            continue;
        }
        s->cells_passed = 0;
        if (rules_keep(&s->rules, cell)) {
            *out = *cell;
            return 1;
        }
    }
}

static void close_scan(struct cursor *cursor)
{
    struct forward_scan *s = (struct forward_scan *)cursor;
    merge_release(&s->merge);
    rules_release(&s->rules);
    buffer_release(&s->row);
    buffer_release(&s->qualifier);
    arena_release(&s->arena);
    free(s);
}

struct cursor *forward_scan(struct table_reader *table, const struct scan *scan)
{
    struct forward_scan *s = NEW(struct forward_scan);
    s->cursor = (struct cursor){next, close_scan};
    s->ended = row_range_is_empty(scan->rows);
    s->merge.table = table;
    s->merge.selections = selections_of_scan(table, scan, &s->arena);
    s->merge.rows = scan->rows;
    s->family_rules = ARENA_ARRAY(&s->arena, struct family_rules, table->family_count);
    for (size_t i = 0; i < table->family_count; i++) {
        s->family_rules[i] = family_rules_for(table->families[i].layout, scan, table->now);
        s->family_rules[i].named_columns = !s->merge.selections[i].whole;
    }
    return &s->cursor;
}
