/* A binary heap of the files that span the current row. Most cells never touch it: while no other
 * file is in the same row and family, merge_next takes the top file's next cell with no
 * comparison. */
#include "reader/merge.h"

#include "base/interrupt.h"

#include <stdlib.h>

static const struct cell *cell_of(const struct merge_source *source)
{
    return &source->cursor.decoder.cell;
}

static int compare_row_and_family(const struct merge_source *a, const struct merge_source *b)
{
    int order = bytes_compare(cell_of(a)->row, cell_of(b)->row);
    if (order)
        return order;
    return (a->member->family > b->member->family) - (a->member->family < b->member->family);
}

static int64_t sequence_of(const struct merge_source *source)
{
    const struct table_file *file = source->member->file;
    return file->cell_sequences ? (int64_t)cell_of(source)->sequence : file->sequence;
}

static bool wins_tie(const struct merge_source *a, const struct merge_source *b)
{
    if (sequence_of(a) != sequence_of(b))
        return sequence_of(a) > sequence_of(b);
    const struct table_file *left = a->member->file;
    const struct table_file *right = b->member->file;
    return left->sequence != right->sequence ? left->sequence > right->sequence : left > right;
}

static bool precedes(const struct merge_source *a, const struct merge_source *b)
{
    int order = compare_row_and_family(a, b);
    if (!order)
        order = bytes_compare(cell_of(a)->qualifier, cell_of(b)->qualifier);
    if (!order)
        order = cell_compare_versions(cell_of(a), cell_of(b));
    return order ? order < 0 : wins_tie(a, b);
}

static void sift_down(struct merge *merge)
{
    struct merge_source **heap = merge->heap;
    struct merge_source *sinking = heap[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < merge->heap_count; at = child) {
        if (child + 1 < merge->heap_count && precedes(heap[child + 1], heap[child]))
            child++;
        if (!precedes(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static void push(struct merge *merge, struct merge_source *rising)
{
    size_t at = merge->heap_count;
    struct merge_source **slot = ARRAY_PUSH(merge->heap, merge->heap_count);
    for (; at && precedes(rising, merge->heap[(at - 1) / 2]); at = (at - 1) / 2) {
        *slot = merge->heap[(at - 1) / 2];
        slot = &merge->heap[(at - 1) / 2];
    }
    *slot = rising;
}

static void close_source(struct merge *merge, struct merge_source *source)
{
    file_cursor_release(&source->cursor);
    table_return(merge->table, source->member);
    free(source);
}

void merge_release(struct merge *merge)
{
    for (size_t i = 0; i < merge->heap_count; i++)
        close_source(merge, merge->heap[i]);
    free(merge->heap);
}

/* Adds the file to the heap, unless it turns out to have nothing for this merge. */
static int join(struct merge *merge, struct table_member *member, struct error *err)
{
    const struct hfile *hfile = table_borrow(merge->table, member, err);
    if (!hfile)
        return -1;
    struct merge_source *source = NEW(struct merge_source);
    source->member = member;
    file_cursor_init(&source->cursor, hfile);

    struct cell start = first_key_of_row(merge->rows.start);
    int found = 1;
    if (row_range_is_one_row(merge->rows))
        found = selection_may_be_in(&merge->selections[member->family], start.row, hfile,
                                    &merge->fault);
    if (found > 0)
        found = file_cursor_seek(&source->cursor, &start, &merge->fault);
    if (found > 0 && row_range_reaches(merge->rows, cell_of(source)->row))
        push(merge, source);
    else
        close_source(merge, source);
    return found < 0 ? fault_report(&merge->fault, member->file->path, err) : 0;
}

static int join_reached_files(struct merge *merge, struct error *err)
{
    const struct table_reader *table = merge->table;
    for (; merge->next_member < table->member_count; merge->next_member++) {
        struct table_member *member = &table->members[merge->next_member];
        struct bytes first_row = member->file->first_row;
        if (merge->heap_count ? bytes_compare(first_row, cell_of(merge->heap[0])->row) > 0
                              : !row_range_reaches(merge->rows, first_row))
            break;
        if (!selection_is_empty(&merge->selections[member->family]) &&
            table_member_overlaps(member, merge->rows) && join(merge, member, err) < 0)
            return -1;
    }
    return 0;
}

/* Restores the heap after the cursor of its first source has moved. */
static int settle(struct merge *merge, int moved, struct error *err)
{
    struct merge_source *source = merge->heap[0];
    if (moved < 0)
        return fault_report(&merge->fault, source->member->file->path, err);
    if (moved == 0 || !row_range_reaches(merge->rows, cell_of(source)->row)) {
        close_source(merge, source);
        merge->heap[0] = merge->heap[--merge->heap_count];
    }
    if (merge->heap_count > 1)
        sift_down(merge);
    return 0;
}

static int take_top(struct merge *merge, struct error *err)
{
    merge->top = NULL;
    if (join_reached_files(merge, err) < 0 || interrupt_check(err) < 0)
        return -1;
    if (!merge->heap_count)
        return 0;
    merge->top = merge->heap[0];
    merge->may_be_new_family = true;
    merge->top_is_alone = true;
    for (size_t child = 1; child <= 2 && child < merge->heap_count; child++)
        merge->top_is_alone &= compare_row_and_family(merge->top, merge->heap[child]) != 0;
    return 1;
}

int merge_reorder(struct merge *merge, int moved, struct error *err)
{
    if (merge->top && settle(merge, moved, err) < 0)
        return -1;
    return take_top(merge, err);
}

int merge_skip(struct merge *merge, const struct cell *key, struct error *err)
{
    do {
        if (settle(merge, file_cursor_seek(&merge->heap[0]->cursor, key, &merge->fault), err) < 0)
            return -1;
    } while (merge->heap_count && cell_compare(cell_of(merge->heap[0]), key) < 0);
    return take_top(merge, err);
}
