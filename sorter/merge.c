/* A heap of one cursor for each run. Real data often gives long stretches from one run (a station's
 * readings of a few days), so the top is first compared with the remembered runner-up alone. */
#include "sorter/merge.h"

#include "base/memory.h"
#include "sorter/order.h"

#include <stdlib.h>

struct run_cursor {
    const struct run *run;
    const uint8_t *page_end;
    size_t next_page;
    size_t end_page;
    /* Used by turns, so that the last entry of a page outlives the reading of the next. */
    struct buffer space[2];
};

struct head {
    uint64_t word;
    const struct entry *entry;
    struct run_cursor *cursor;
};

struct merge {
    struct run_cursor *cursors;
    size_t cursor_count;
    struct page_reader reader;

    struct key_range range;
    size_t depth; /* every key in the range has this much in common */
    struct head *heap;
    size_t heap_size;
    size_t runner_up; /* the lesser child of the top, or 0 if it has none */
    bool top_given;
};

struct merge *merge_new(struct run_list runs)
{
    struct merge *merge = NEW(struct merge);
    merge->cursors = NEW_ARRAY(struct run_cursor, runs.count);
    merge->cursor_count = runs.count;
    merge->heap = NEW_ARRAY(struct head, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        merge->cursors[i].run = runs.runs[i];
    return merge;
}

void merge_free(struct merge *merge)
{
    if (!merge)
        return;
    for (size_t i = 0; i < merge->cursor_count; i++) {
        buffer_release(&merge->cursors[i].space[0]);
        buffer_release(&merge->cursors[i].space[1]);
    }
    page_reader_release(&merge->reader);
    free(merge->cursors);
    free(merge->heap);
    free(merge);
}

void pages_in_range(const struct run *run, struct key_range range, size_t *first, size_t *end)
{
    size_t below = run_pages_below(run, range.start);
    *first = below ? below - 1 : 0;
    *end = range.end.len ? run_pages_below(run, range.end) : run->page_count;
}

static const uint8_t *skip_keys_below(const uint8_t *at, const uint8_t *end, struct bytes key)
{
    while (at < end && bytes_compare(entry_key((const struct entry *)at), key) < 0)
        at += entry_size((const struct entry *)at);
    return at;
}

/* Moves to the cursor's next page that has an entry in the range, and sets *at to that entry, or to
 * NULL if there is none. Trimming the pages at both ends spares every entry a test of its own. */
static int turn_page(struct merge *merge, struct run_cursor *cursor, const uint8_t **at,
                     struct error *err)
{
    while (cursor->next_page < cursor->end_page) {
        size_t page = cursor->next_page++;
        *at = run_read_page(cursor->run, page, &merge->reader, &cursor->space[page % 2], err);
        if (!*at)
            return -1;
        run_prefetch_page(cursor->run, page + 1);
        cursor->page_end = *at + cursor->run->pages[page].size;
        *at = skip_keys_below(*at, cursor->page_end, merge->range.start);
        if (cursor->next_page == cursor->end_page && merge->range.end.len)
            cursor->page_end = skip_keys_below(*at, cursor->page_end, merge->range.end);
        if (*at < cursor->page_end)
            return 0;
    }
    *at = NULL;
    return 0;
}

static inline bool head_precedes(const struct merge *merge, const struct head *a,
                                 const struct head *b)
{
    return a->word != b->word ? a->word < b->word
                              : entry_precedes(a->entry, b->entry, merge->depth);
}

static inline size_t lesser_child(const struct merge *merge, size_t parent)
{
    size_t left = 2 * parent + 1;
    if (left + 1 >= merge->heap_size)
        return left < merge->heap_size ? left : 0;
    return left + head_precedes(merge, &merge->heap[left + 1], &merge->heap[left]);
}

static void sift_down(struct merge *merge, size_t at)
{
    struct head moving = merge->heap[at];
    for (size_t child; (child = lesser_child(merge, at)); at = child) {
        if (!head_precedes(merge, &merge->heap[child], &moving))
            break;
        merge->heap[at] = merge->heap[child];
    }
    merge->heap[at] = moving;
}

static inline void point_at(const struct merge *merge, struct head *head, const uint8_t *at)
{
    head->entry = (const struct entry *)at;
    head->word = entry_word(head->entry, merge->depth);
}

int merge_seek(struct merge *merge, struct key_range range, struct error *err)
{
    merge->range = range;
    merge->depth = bytes_shared(range.start, range.end);
    merge->heap_size = 0;
    merge->top_given = false;
    for (size_t i = 0; i < merge->cursor_count; i++) {
        struct run_cursor *cursor = &merge->cursors[i];
        const uint8_t *at;
        pages_in_range(cursor->run, range, &cursor->next_page, &cursor->end_page);
        if (turn_page(merge, cursor, &at, err) < 0)
            return -1;
        if (at) {
            struct head *head = &merge->heap[merge->heap_size++];
            head->cursor = cursor;
            point_at(merge, head, at);
        }
    }
    for (size_t parent = merge->heap_size / 2; parent-- > 0;)
        sift_down(merge, parent);
    merge->runner_up = lesser_child(merge, 0);
    return 0;
}

static int advance_top(struct merge *merge, struct error *err)
{
    struct head *top = &merge->heap[0];
    const uint8_t *at = (const uint8_t *)top->entry + entry_size(top->entry);
    if (at == top->cursor->page_end && turn_page(merge, top->cursor, &at, err) < 0)
        return -1;
    if (at) {
        point_at(merge, top, at);
        if (!merge->runner_up || head_precedes(merge, top, &merge->heap[merge->runner_up]))
            return 0;
    } else {
        *top = merge->heap[--merge->heap_size];
    }
    sift_down(merge, 0);
    merge->runner_up = lesser_child(merge, 0);
    return 0;
}

int merge_next(struct merge *merge, const struct entry **entry, struct error *err)
{
    if (merge->top_given && advance_top(merge, err) < 0)
        return -1;
    merge->top_given = merge->heap_size > 0;
    *entry = merge->top_given ? merge->heap[0].entry : NULL;
    return 0;
}
