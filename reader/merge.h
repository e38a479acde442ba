/* The cells of a table's files within a range of rows, in one ascending order, with the winner
 * first among equal keys. A file joins when the merge reaches its first row, and leaves at its
 * end. */
#pragma once

#include "reader/file_cursor.h"
#include "reader/selection.h"

struct merge_source {
    struct file_cursor cursor;
    struct table_member *member;
};

/* Set the first three members, and leave the rest zero. For one thread at a time. */
struct merge {
    struct table_reader *table;
    const struct selection *selections;
    struct row_range rows;

    struct merge_source *top; /* the source of the current cell */
    /* If not set, the current cell has the row and family of the one before. */
    bool may_be_new_family;

    struct merge_source **heap;
    size_t heap_count;
    size_t next_member; /* the first that has not been considered */
    bool top_is_alone;  /* no other source is in the top's row and family */
    struct fault fault;
};

void merge_release(struct merge *merge);

static inline const struct cell *merge_cell(const struct merge *merge)
{
    return &merge->top->cursor.decoder.cell;
}

/* The rare half of merge_next, given what the top's cursor returned. */
int merge_reorder(struct merge *merge, int moved, struct error *err);

/* Gives 1 for a cell and 0 at the end, after which only merge_release is legal. */
static inline int merge_next(struct merge *merge, struct error *err)
{
    int moved = merge->top ? file_cursor_next(&merge->top->cursor, &merge->fault) : 0;
    merge->may_be_new_family = false;
    if (moved > 0 && merge->top_is_alone && !merge->top->cursor.decoder.new_row)
        return 1;
    return merge_reorder(merge, moved, err);
}

/* As merge_next, but passes over the cells of the current row and family that are below `key`,
 * which must be above the current cell. */
int merge_skip(struct merge *merge, const struct cell *key, struct error *err);
