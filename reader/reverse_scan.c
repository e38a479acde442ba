/* A reverse scan is a series of short forward scans.
 *
 * Encoded blocks can only be decoded forwards, and the rules need a row's cells in order. So the
 * indexes choose a window of rows just below those already given, a forward scan of it is held in
 * memory, and its rows are given last first. Windows start at one block, for scans that want a few
 * rows, and grow.
 *
 * When the held cells outgrow their budget, they are dropped, and the window is made to start after
 * the row being read, the pivot. That row is given next, straight from a scan of its own, so a row
 * of any size takes bounded memory. */
#include "reader/reverse_scan.h"

#include "reader/forward_scan.h"
#include "reader/index_cursor.h"
#include "reader/selection.h"

#include <stdlib.h>

#define HELD_BUDGET (8 * MIB)
#define MAX_WINDOW_BLOCKS 16

/* Followed by the family, qualifier, value and tags, and in the first cell of a row by the row. */
struct __attribute__((packed, may_alias)) held_cell {
    int64_t timestamp;
    uint64_t sequence;
    uint32_t qualifier_len;
    uint32_t value_len;
    uint32_t tags_len;
    uint16_t row_len;
    uint8_t family_len;
    uint8_t type;
};

struct reverse_scan {
    struct cursor cursor;
    struct table_reader *table;
    struct scan scan; /* its rows are those that no window has covered yet */
    const struct selection *selections;
    bool covered; /* there are none */
    struct buffer stop;
    int window_blocks;

    struct buffer held;
    size_t *row_starts; /* in `held`, of the rows that have not been begun */
    size_t row_count;
    size_t position; /* in the row being given, which ends where `held` does */
    size_t row_start;
    struct bytes row;

    struct buffer pivot; /* the row and a zero, which makes it the stop of its own range */
    struct cursor *pivot_scan;
    struct arena arena;
};

/* Raises `start` to the row where the file's last few blocks before the uncovered rows' stop begin.
 * A file with fewer blocks there raises nothing: it fits in any window. */
static int narrow_to_file(const struct reverse_scan *s, const struct hfile *hfile,
                          struct buffer *start, struct fault *fault)
{
    struct row_range rows = s->scan.rows;
    struct cell stop = first_key_of_row(rows.stop);
    struct index_cursor index;
    index_cursor_init(&index, hfile);
    int moved = index_cursor_seek(&index, rows.stop.len ? &stop : NULL, fault) < 0 ? -1 : 1;
    for (int blocks = 0; moved > 0; moved = index_cursor_previous(&index, fault)) {
        struct bytes row = index_entry_key(index_cursor_entry(&index)).row;
        if (row_range_reaches(rows, row) && ++blocks == s->window_blocks) {
            if (bytes_compare(row, buffer_bytes(start)) > 0)
                buffer_assign(start, row);
            break;
        }
    }
    index_cursor_release(&index);
    return moved < 0 ? -1 : 0;
}

static bool is_read(const struct reverse_scan *s, const struct table_member *member,
                    struct row_range rows)
{
    return !selection_is_empty(&s->selections[member->family]) &&
           table_member_overlaps(member, rows);
}

/* A window reaches back no further than the start of the file that ends last, so that it opens few
 * files, and a few blocks in each of those. */
static int choose_window(struct reverse_scan *s, struct buffer *start, struct error *err)
{
    struct table_reader *table = s->table;
    const struct table_file *latest = NULL;
    for (size_t i = 0; i < table->member_count; i++) {
        const struct table_file *file = table->members[i].file;
        if (is_read(s, &table->members[i], s->scan.rows) &&
            (!latest || bytes_compare(file->last_row, latest->last_row) > 0))
            latest = file;
    }
    bool inside = latest && row_range_contains(s->scan.rows, latest->first_row);
    buffer_assign(start, inside ? latest->first_row : s->scan.rows.start);

    for (size_t i = table->member_count; i-- > 0;) {
        struct table_member *member = &table->members[i];
        if (!is_read(s, member, (struct row_range){buffer_bytes(start), s->scan.rows.stop}))
            continue;
        const struct hfile *hfile = table_borrow(table, member, err);
        if (!hfile)
            return -1;
        struct fault fault;
        int rc = narrow_to_file(s, hfile, start, &fault);
        table_return(table, member);
        if (rc < 0)
            return fault_report(&fault, member->file->path, err);
    }
    return 0;
}

static void hold(struct reverse_scan *s, const struct cell *cell, bool new_row)
{
    if (new_row)
        *ARRAY_PUSH(s->row_starts, s->row_count) = s->held.len;
    struct bytes row = new_row ? cell->row : (struct bytes){0};
    uint8_t *at =
        buffer_extend(&s->held, sizeof(struct held_cell) + cell->family.len + cell->qualifier.len +
                                    cell->value.len + cell->tags.len + row.len);
    *(struct held_cell *)at = (struct held_cell){
        .timestamp = cell->timestamp,
        .sequence = cell->sequence,
        .qualifier_len = (uint32_t)cell->qualifier.len,
        .value_len = (uint32_t)cell->value.len,
        .tags_len = (uint32_t)cell->tags.len,
        .row_len = (uint16_t)row.len,
        .family_len = (uint8_t)cell->family.len,
        .type = (uint8_t)cell->type,
    };
    at = store_bytes(at + sizeof(struct held_cell), cell->family);
    at = store_bytes(store_bytes(at, cell->qualifier), cell->value);
    store_bytes(store_bytes(at, cell->tags), row);
}

static struct bytes take(struct reverse_scan *s, size_t len)
{
    s->position += len;
    return bytes_of(s->held.data + s->position - len, len);
}

static void give_held(struct reverse_scan *s, struct cell *cell)
{
    bool first = s->position == s->row_start;
    const struct held_cell *held = (const void *)take(s, sizeof *held).data;
    *cell =
        (struct cell){.timestamp = held->timestamp, .type = held->type, .sequence = held->sequence};
    cell->family = take(s, held->family_len);
    cell->qualifier = take(s, held->qualifier_len);
    cell->value = take(s, held->value_len);
    cell->tags = take(s, held->tags_len);
    if (first)
        s->row = take(s, held->row_len);
    cell->row = s->row;
}

static int hold_window(struct reverse_scan *s, const struct scan *window, struct error *err)
{
    struct cursor *forward = forward_scan(s->table, window);
    struct buffer row = {0};
    struct cell cell;
    int found;
    s->held.len = s->pivot.len = 0;
    for (bool first = true; (found = forward->next(forward, &cell, err)) > 0; first = false) {
        bool new_row = first || !bytes_equal(cell.row, buffer_bytes(&row));
        if (new_row)
            buffer_assign(&row, cell.row);
        else if (!s->row_count) /* it is the pivot */
            continue;
        if (s->held.len + cell.qualifier.len + cell.value.len <= HELD_BUDGET) {
            hold(s, &cell, new_row);
        } else {
            s->held.len = s->row_count = 0;
            buffer_assign(&s->pivot, cell.row);
            buffer_append_byte(&s->pivot, 0);
        }
    }
    buffer_release(&row);
    forward->close(forward);
    s->position = s->row_start = s->held.len;
    return found;
}

static int read_window(struct reverse_scan *s, struct error *err)
{
    struct buffer start = {0};
    struct scan window = s->scan;
    int rc = choose_window(s, &start, err);
    window.rows.start = buffer_bytes(&start);
    if (rc == 0)
        rc = hold_window(s, &window, err);

    if (s->pivot.len) {
        window.rows =
            (struct row_range){bytes_of(s->pivot.data, s->pivot.len - 1), buffer_bytes(&s->pivot)};
        s->pivot_scan = forward_scan(s->table, &window);
        s->window_blocks = (s->window_blocks + 1) / 2;
    } else if (s->window_blocks < MAX_WINDOW_BLOCKS) {
        s->window_blocks *= 2;
    }
    buffer_assign(&s->stop, window.rows.start);
    s->scan.rows.stop = buffer_bytes(&s->stop);
    s->covered = bytes_compare(s->scan.rows.stop, s->scan.rows.start) <= 0;
    buffer_release(&start);
    return rc;
}

static int next(struct cursor *cursor, struct cell *cell, struct error *err)
{
    struct reverse_scan *s = (struct reverse_scan *)cursor;
    while (s->position == s->held.len) {
        if (s->row_count) {
            s->held.len = s->row_start;
            s->position = s->row_start = s->row_starts[--s->row_count];
        } else if (s->pivot_scan) {
            int found = s->pivot_scan->next(s->pivot_scan, cell, err);
            if (found)
                return found;
            s->pivot_scan->close(s->pivot_scan);
            s->pivot_scan = NULL;
        } else if (s->covered) {
            return 0;
        } else if (read_window(s, err) < 0) {
            return -1;
        }
    }
    give_held(s, cell);
    return 1;
}

static void close_scan(struct cursor *cursor)
{
    struct reverse_scan *s = (struct reverse_scan *)cursor;
    if (s->pivot_scan)
        s->pivot_scan->close(s->pivot_scan);
    buffer_release(&s->stop);
    buffer_release(&s->held);
    buffer_release(&s->pivot);
    free(s->row_starts);
    arena_release(&s->arena);
    free(s);
}

struct cursor *reverse_scan(struct table_reader *table, const struct scan *scan)
{
    struct reverse_scan *s = NEW(struct reverse_scan);
    s->cursor = (struct cursor){next, close_scan};
    s->table = table;
    s->scan = *scan;
    s->selections = selections_of_scan(table, scan, &s->arena);
    s->covered = row_range_is_empty(scan->rows);
    s->window_blocks = 1;
    return &s->cursor;
}
