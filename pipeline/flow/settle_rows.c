/* Settles tables whose entries are rows. Entries with one key are folded together slot by slot, or
 * chosen between whole. They come in input order, and may be too many to hold. */
#include "pipeline/flow/settler.h"

#include "base/memory.h"

#include <stdlib.h>

struct row {
    struct bytes key;
    int64_t timestamp;
    struct slot_value *values;
    uint64_t origin;
};

/* What has won so far among entries with one key. It owns its bytes. */
struct fold {
    struct row row;
    struct buffer key;
    struct buffer *copies;
    uint64_t *origins;
};

static size_t slot_count(const struct settler *s)
{
    return s->settling->table.target->slot_count;
}

static void unpack_row(const struct settler *s, struct row *row)
{
    struct bytes packed = entry_value(s->entry);
    row->key = packed_row(entry_key(s->entry), PACKED_ROWS, NULL);
    row->origin = s->entry->origin;
    row->timestamp = s->settling->options->timestamp;
    if (s->settling->table.target->shape == PACKED_TIMED_ROWS) {
        row->timestamp = (int64_t)load_be64(packed.data);
        packed = bytes_after(packed, sizeof(uint64_t));
    }
    unpack_slots(packed, s->settling->places, slot_count(s), row->values);
}

static struct settled_cell cell_of(const struct settler *s, const struct row *row, size_t slot,
                                   uint64_t origin)
{
    const struct slot *column = &s->settling->table.slots[slot];
    const struct slot_value *value = &row->values[slot];
    return (struct settled_cell){
        .cell = {.row = row->key,
                 .family = s->settling->family_names[column->family],
                 .qualifier = column->qualifier,
                 .timestamp = row->timestamp,
                 .type = value->type,
                 .value = bytes_of(value->data, value->len)},
        .family = column->family,
        .origin = origin,
        .live = value->type == CELL_PUT,
    };
}

static uint64_t count_cells(const struct settler *s, const struct row *row)
{
    uint64_t cells = 0;
    for (size_t slot = 0, count = slot_count(s); slot < count; slot++)
        cells += row->values[slot].type != CELL_NONE;
    return cells;
}

/* `origins` has one for each slot, or is NULL if all have the row's. */
static int add_row(struct settler *s, const struct row *row, const uint64_t *origins,
                   struct error *err)
{
    struct sink *sink = s->settling->options->sink;
    uint64_t cells = count_cells(s, row);
    if (!cells)
        return 0;
    s->counts.written += cells;
    if (sink->add_row &&
        sink->add_row(sink, s->worker, row->key, row->timestamp, row->values, err) < 0)
        return -1;
    bool needs_cells = !sink->add_row || s->indexer;
    for (size_t slot = 0; needs_cells && slot < slot_count(s); slot++) {
        struct settled_cell cell = cell_of(s, row, slot, origins ? origins[slot] : row->origin);
        if (cell.cell.type != CELL_NONE && settler_add_cell(s, &cell, !sink->add_row, err) < 0)
            return -1;
    }
    return settler_end_row(s, err);
}

static bool values_differ(const struct slot_value *a, const struct slot_value *b)
{
    return a->type != b->type || !bytes_equal(bytes_of(a->data, a->len), bytes_of(b->data, b->len));
}

static void keep_slot(struct fold *fold, const struct row *row, size_t slot)
{
    const struct slot_value *value = &row->values[slot];
    buffer_assign(&fold->copies[slot], bytes_of(value->data, value->len));
    fold->row.values[slot] = (struct slot_value){fold->copies[slot].data, value->len, value->type};
    fold->origins[slot] = row->origin;
}

static int fold_in(struct settler *s, struct fold *fold, const struct row *row, struct error *err)
{
    enum duplicate_rule rule = s->settling->options->rule;
    /* In a whole row an empty slot is a value like any other, and so can win or conflict. */
    bool whole = s->settling->table.target->whole_rows;
    for (size_t slot = 0; slot < slot_count(s); slot++) {
        const struct slot_value *held = &fold->row.values[slot];
        const struct slot_value *value = &row->values[slot];
        if (!whole && value->type == CELL_NONE)
            continue;
        bool contested = whole || held->type != CELL_NONE;
        if (contested && rule == DUPLICATES_ERROR && values_differ(held, value)) {
            struct settled_cell a = cell_of(s, &fold->row, slot, fold->origins[slot]);
            struct settled_cell b = cell_of(s, row, slot, row->origin);
            return settler_refuse(s, &a, &b, ADVICE_CHOOSE, err);
        }
        bool replaces = !contested || rule == DUPLICATES_LAST;
        s->counts.duplicates += (replaces ? held : value)->type != CELL_NONE;
        if (replaces)
            keep_slot(fold, row, slot);
    }
    return 0;
}

static bool key_repeats(const struct settler *s)
{
    const struct entry *a = s->entry;
    const struct entry *b = s->next;
    return b && a->key_len == b->key_len && bytes_shared(entry_key(a), entry_key(b)) == a->key_len;
}

/* `row` is the current entry, unpacked. Leaves the last entry with its key current. */
static int settle_repeats(struct settler *s, struct fold *fold, struct row *row, struct error *err)
{
    buffer_assign(&fold->key, row->key);
    fold->row.key = buffer_bytes(&fold->key);
    fold->row.timestamp = row->timestamp;
    for (size_t slot = 0; slot < slot_count(s); slot++)
        keep_slot(fold, row, slot);
    do {
        if (settler_advance(s, err) < 0)
            return -1;
        unpack_row(s, row);
        if (fold_in(s, fold, row, err) < 0)
            return -1;
    } while (key_repeats(s));
    return add_row(s, &fold->row, fold->origins, err);
}

int settle_rows(struct settler *s, struct error *err)
{
    struct arena arena = {0};
    struct row row = {.values = ARENA_ARRAY(&arena, struct slot_value, slot_count(s))};
    struct fold fold = {
        .row.values = ARENA_ARRAY(&arena, struct slot_value, slot_count(s)),
        .copies = ARENA_ARRAY(&arena, struct buffer, slot_count(s)),
        .origins = ARENA_ARRAY(&arena, uint64_t, slot_count(s)),
    };
    int rc = 0;
    while (rc == 0 && s->entry) {
        unpack_row(s, &row);
        rc = key_repeats(s) ? settle_repeats(s, &fold, &row, err) : add_row(s, &row, NULL, err);
        if (rc == 0)
            rc = settler_advance(s, err);
    }
    for (size_t slot = 0; slot < slot_count(s); slot++)
        buffer_release(&fold.copies[slot]);
    buffer_release(&fold.key);
    arena_release(&arena);
    return rc;
}
