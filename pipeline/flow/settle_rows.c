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
    uint64_t *origins;   /* one for each slot, or NULL if all have the row's */
    const bool *indexed; /* for each slot, whether an index reads it */
};

/* What has won so far among entries with one key. It owns its bytes. */
struct fold {
    struct row row;
    struct buffer key;
    struct buffer *copies;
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

static struct settled_cell cell_of(const struct settler *s, const struct row *row, size_t slot)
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
        .origin = row->origins ? row->origins[slot] : row->origin,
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

static void index_row(struct settler *s, const struct row *row)
{
    bool has_live = false;
    for (size_t slot = 0; slot < slot_count(s); slot++) {
        enum cell_type type = row->values[slot].type;
        bool is_read = type == CELL_PUT && row->indexed[slot];
        if (type == CELL_NONE || (has_live && !is_read))
            continue;
        struct settled_cell cell = cell_of(s, row, slot);
        indexer_add(s->indexer, &cell, is_read);
        has_live |= cell.live;
    }
}

static int add_as_cells(struct settler *s, const struct row *row, struct error *err)
{
    struct sink *sink = s->settling->options->sink;
    for (size_t slot = 0; slot < slot_count(s); slot++) {
        struct settled_cell cell = cell_of(s, row, slot);
        if (cell.cell.type != CELL_NONE && sink->add_cell(sink, s->worker, &cell, err) < 0)
            return -1;
    }
    return 0;
}

static int add_row(struct settler *s, const struct row *row, struct error *err)
{
    struct sink *sink = s->settling->options->sink;
    uint64_t cells = count_cells(s, row);
    if (!cells)
        return 0;
    s->counts.written += cells;
    if (s->indexer)
        index_row(s, row);
    int rc = sink->add_row
                 ? sink->add_row(sink, s->worker, row->key, row->timestamp, row->values, err)
                 : add_as_cells(s, row, err);
    return rc < 0 ? -1 : settler_end_row(s, err);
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
    fold->row.origins[slot] = row->origin;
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
            struct settled_cell a = cell_of(s, &fold->row, slot);
            struct settled_cell b = cell_of(s, row, slot);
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
    return add_row(s, &fold->row, err);
}

static const bool *find_indexed(const struct settler *s, struct arena *arena)
{
    bool *indexed = ARENA_ARRAY(arena, bool, slot_count(s));
    for (size_t slot = 0; s->indexer && slot < slot_count(s); slot++) {
        const struct slot *column = &s->settling->table.slots[slot];
        indexed[slot] =
            indexer_reads(s->indexer, s->settling->family_names[column->family], column->qualifier);
    }
    return indexed;
}

int settle_rows(struct settler *s, struct error *err)
{
    struct arena arena = {0};
    struct row row = {.values = ARENA_ARRAY(&arena, struct slot_value, slot_count(s)),
                      .indexed = find_indexed(s, &arena)};
    struct fold fold = {
        .row.values = ARENA_ARRAY(&arena, struct slot_value, slot_count(s)),
        .copies = ARENA_ARRAY(&arena, struct buffer, slot_count(s)),
        .row.indexed = row.indexed,
        .row.origins = ARENA_ARRAY(&arena, uint64_t, slot_count(s)),
    };
    int rc = 0;
    while (rc == 0 && s->entry) {
        unpack_row(s, &row);
        rc = key_repeats(s) ? settle_repeats(s, &fold, &row, err) : add_row(s, &row, err);
        if (rc == 0)
            rc = settler_advance(s, err);
    }
    for (size_t slot = 0; slot < slot_count(s); slot++)
        buffer_release(&fold.copies[slot]);
    buffer_release(&fold.key);
    arena_release(&arena);
    return rc;
}
