#include "pipeline/bucket_merge.h"

#include "base/memory.h"

#include <stdlib.h>

struct bucket {
    struct scan scan;
    struct cursor *cells;
    struct cell head;
};

struct bucket_merge {
    struct cursor cursor;
    struct bucket *buckets;
    size_t count;
    struct bucket **heap; /* of those that have a cell; the next to give is on top */
    size_t heap_size;
    bool started;
    struct buffer row; /* of the cell that was given last */
};

static bool comes_before(const struct bucket *a, const struct bucket *b)
{
    int order = bytes_compare(bytes_after(a->head.row, 1), bytes_after(b->head.row, 1));
    if (!order)
        order = a->head.row.data[0] - b->head.row.data[0];
    return a->scan.reverse ? order > 0 : order < 0;
}

static void sift_down(struct bucket_merge *m, size_t at)
{
    struct bucket *moving = m->heap[at];
    for (size_t child; (child = 2 * at + 1) < m->heap_size; at = child) {
        child += child + 1 < m->heap_size && comes_before(m->heap[child + 1], m->heap[child]);
        if (!comes_before(m->heap[child], moving))
            break;
        m->heap[at] = m->heap[child];
    }
    m->heap[at] = moving;
}

static int start(struct bucket_merge *m, struct error *err)
{
    m->started = true;
    for (struct bucket *b = m->buckets; b < m->buckets + m->count; b++) {
        int got = b->cells->next(b->cells, &b->head, err);
        if (got < 0)
            return -1;
        if (got)
            m->heap[m->heap_size++] = b;
    }
    for (size_t at = m->heap_size / 2; at-- > 0;)
        sift_down(m, at);
    return 0;
}

static int merge_buckets(struct cursor *self, struct cell *cell, struct error *err)
{
    struct bucket_merge *m = (struct bucket_merge *)self;
    if (m->started && m->heap_size) {
        struct bucket *top = m->heap[0];
        int got = top->cells->next(top->cells, cell, err);
        if (got < 0 || (got && cursor_part_is(cell->row, &m->row)))
            return got;
        if (got)
            top->head = *cell;
        else
            m->heap[0] = m->heap[--m->heap_size];
        sift_down(m, 0);
    }
    if (!m->started && start(m, err) < 0)
        return -1;
    if (!m->heap_size)
        return 0;
    *cell = m->heap[0]->head;
    buffer_assign(&m->row, cell->row);
    return 1;
}

static void close_buckets(struct cursor *self)
{
    struct bucket_merge *m = (struct bucket_merge *)self;
    for (size_t i = 0; i < m->count; i++)
        m->buckets[i].cells->close(m->buckets[i].cells);
    buffer_release(&m->row);
    free(m->buckets);
    free(m->heap);
    free(m);
}

struct cursor *bucket_merge(struct table_reader *table, const struct scan *scan,
                            struct key_ranges buckets)
{
    struct bucket_merge *m = NEW(struct bucket_merge);
    m->cursor = (struct cursor){merge_buckets, close_buckets};
    m->buckets = NEW_ARRAY(struct bucket, buckets.count);
    m->heap = NEW_ARRAY(struct bucket *, buckets.count);
    m->count = buckets.count;
    for (size_t i = 0; i < m->count; i++) {
        m->buckets[i].scan = *scan;
        m->buckets[i].scan.rows = buckets.ranges[i];
        m->buckets[i].cells = table_reader_scan(table, &m->buckets[i].scan);
    }
    return &m->cursor;
}
