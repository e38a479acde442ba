/* Settles tables whose entries are cells.
 *
 * The entries of one column at one timestamp come together: markers, then Puts, each kind in input
 * order. One of each kind is kept, and then the Put is weighed against the markers that would hide
 * it. A family's markers come before its other columns, and are remembered until its end. */
#include "pipeline/flow/settler.h"

#include "pipeline/flow/markers.h"

#include <stdlib.h>

/* What follows the column in a key: the timestamp, then the type. */
#define TIME_SIZE 8
#define TYPE_SIZE 1

#define CELL_KINDS 5

/* A copy of an entry, and the cell in it. */
struct held_cell {
    struct buffer entry;
    struct buffer scratch;
    struct settled_cell settled;
    bool dropped;
};

struct cell_settler {
    struct settler *s;
    struct held_cell kinds[CELL_KINDS];
    size_t kind_count;

    size_t row_part; /* the size of the current row's part of its keys, or 0 if not yet known */
    /* Of the current family: its markers, and the newest time that they cover. */
    struct marker_list markers;
    int64_t family_deleted;
    /* Of the current column. */
    int64_t column_deleted;
    int64_t versions;
};

#define NEVER (-1)

static void unpack(const struct settler *s, const struct entry *entry, struct buffer *scratch,
                   struct settled_cell *out)
{
    unpack_cell(entry, scratch, &out->family, &out->cell);
    out->cell.family = s->settling->family_names[out->family];
    out->origin = entry->origin;
}

/* Whether what came from `origin` wins, under DUPLICATES_FIRST or DUPLICATES_LAST. */
static bool rule_prefers(enum duplicate_rule rule, uint64_t origin, uint64_t other_origin)
{
    return rule == DUPLICATES_LAST ? origin >= other_origin : origin < other_origin;
}

/* Returns 1 if a marker of the family wins over the Put. The Put cannot win: the marker stands for
 * other columns too, and hides whatever has its timestamp. */
static int yields_to_family(const struct cell_settler *c, const struct settled_cell *put,
                            struct error *err)
{
    enum duplicate_rule rule = c->s->settling->options->rule;
    struct settled_cell loser = {0};
    const struct marker *end = c->markers.items + c->markers.count;
    for (const struct marker *marker =
             c->markers.items + markers_find(&c->markers, put->cell.timestamp);
         marker < end && marker->timestamp == put->cell.timestamp; marker++) {
        if (rule != DUPLICATES_ERROR && rule_prefers(rule, marker->origin, put->origin))
            return 1;
        loser.cell.type = marker->type;
        loser.origin = marker->origin;
    }
    if (loser.cell.type == CELL_NONE)
        return 0;
    return settler_refuse(c->s, &loser, put,
                          "the delete would hide the value, so give them different timestamps or "
                          "load them one after the other",
                          err);
}

static void note_marker(struct cell_settler *c, const struct settled_cell *marker)
{
    int64_t timestamp = marker->cell.timestamp;
    if (cell_type_deletes_family(marker->cell.type))
        markers_add(&c->markers, marker);
    if (marker->cell.type == CELL_DELETE_FAMILY && timestamp > c->family_deleted)
        c->family_deleted = timestamp;
    if (marker->cell.type == CELL_DELETE_COLUMN && timestamp > c->column_deleted)
        c->column_deleted = timestamp;
}

static int add_cell(struct cell_settler *c, struct settled_cell *cell, struct error *err)
{
    struct settler *s = c->s;
    cell->live = false;
    if (cell->cell.type != CELL_PUT) {
        note_marker(c, cell);
    } else {
        int yields = c->markers.count ? yields_to_family(c, cell, err) : 0;
        if (yields) {
            s->counts.duplicates++;
            return yields < 0 ? -1 : 0;
        }
        int64_t timestamp = cell->cell.timestamp;
        if (timestamp > c->family_deleted && timestamp > c->column_deleted) {
            const struct table_layout *layout = s->settling->table.target->layout;
            cell->live = ++c->versions <= layout->families[cell->family].versions;
            s->counts.surplus_versions += !cell->live;
        }
    }
    s->counts.written++;
    if (s->indexer)
        indexer_add(s->indexer, cell,
                    cell->live && c->versions == 1 &&
                        indexer_reads(s->indexer, cell->cell.family, cell->cell.qualifier));
    struct sink *sink = s->settling->options->sink;
    return sink->add_cell(sink, s->worker, cell, err);
}

static void hold(const struct settler *s, struct held_cell *held)
{
    buffer_assign(&held->entry, bytes_of(s->entry, entry_size(s->entry)));
    unpack(s, (const struct entry *)held->entry.data, &held->scratch, &held->settled);
    held->dropped = false;
}

/* Keeps the current entry, which unpacked is `cell`, or the one of its kind that came before. */
static int fold_in(struct cell_settler *c, const struct settled_cell *cell, struct error *err)
{
    struct settler *s = c->s;
    struct held_cell *held = c->kind_count ? &c->kinds[c->kind_count - 1] : NULL;
    if (!held || held->settled.cell.type != cell->cell.type) {
        hold(s, &c->kinds[c->kind_count++]);
        return 0;
    }
    enum duplicate_rule rule = s->settling->options->rule;
    if (rule == DUPLICATES_ERROR &&
        !bytes_equal(entry_value((const struct entry *)held->entry.data), entry_value(s->entry)))
        return settler_refuse(s, &held->settled, cell, ADVICE_CHOOSE, err);
    s->counts.duplicates++;
    if (rule == DUPLICATES_LAST)
        hold(s, held);
    return 0;
}

/* Drops the Put, if there is one, or else the column's markers at its timestamp. */
static int weigh_put(struct cell_settler *c, struct error *err)
{
    enum duplicate_rule rule = c->s->settling->options->rule;
    struct held_cell *put = &c->kinds[c->kind_count - 1];
    if (put->settled.cell.type != CELL_PUT)
        return 0;
    for (struct held_cell *marker = c->kinds; marker < put; marker++) {
        if (cell_type_deletes_family(marker->settled.cell.type))
            continue;
        if (rule == DUPLICATES_ERROR)
            return settler_refuse(c->s, &marker->settled, &put->settled, ADVICE_CHOOSE, err);
        put->dropped |= rule_prefers(rule, marker->settled.origin, put->settled.origin);
    }
    for (struct held_cell *marker = c->kinds; marker < put; marker++)
        marker->dropped = !put->dropped && !cell_type_deletes_family(marker->settled.cell.type);
    return 0;
}

/* How much of the current key the next one shares. */
static size_t shared_with_next(const struct settler *s)
{
    return s->next ? bytes_shared(entry_key(s->entry), entry_key(s->next)) : 0;
}

static bool time_repeats(const struct settler *s, size_t shared)
{
    return shared >= s->entry->key_len - TYPE_SIZE;
}

/* `cell` is the current entry. Leaves the last entry of its column and timestamp current. */
static int settle_repeats(struct cell_settler *c, struct settled_cell *cell, struct buffer *scratch,
                          struct error *err)
{
    struct settler *s = c->s;
    c->kind_count = 0;
    int rc = fold_in(c, cell, err);
    while (rc == 0 && time_repeats(s, shared_with_next(s)) && (rc = settler_advance(s, err)) == 0) {
        unpack(s, s->entry, scratch, cell);
        rc = fold_in(c, cell, err);
    }
    if (rc == 0)
        rc = weigh_put(c, err);
    for (size_t i = 0; rc == 0 && i < c->kind_count; i++) {
        s->counts.duplicates += c->kinds[i].dropped;
        rc = c->kinds[i].dropped ? 0 : add_cell(c, &c->kinds[i].settled, err);
    }
    return rc;
}

/* Forgets what was known of the column, family and row, as far as the next entry leaves them. */
static int leave_entry(struct cell_settler *c, size_t shared, struct error *err)
{
    struct settler *s = c->s;
    if (shared >= s->entry->key_len - TIME_SIZE - TYPE_SIZE)
        return 0;
    c->column_deleted = NEVER;
    c->versions = 0;
    if (!c->row_part)
        c->row_part = packed_row_part(entry_key(s->entry), PACKED_CELLS);
    if (shared > c->row_part)
        return 0;
    c->markers.count = 0;
    c->family_deleted = NEVER;
    if (shared == c->row_part)
        return 0;
    c->row_part = 0;
    return settler_end_row(s, err);
}

int settle_cells(struct settler *s, struct error *err)
{
    struct cell_settler c = {.s = s, .family_deleted = NEVER, .column_deleted = NEVER};
    struct settled_cell cell = {0};
    struct buffer scratch = {0};
    int rc = 0;
    while (rc == 0 && s->entry) {
        unpack(s, s->entry, &scratch, &cell);
        size_t shared = shared_with_next(s);
        if (time_repeats(s, shared)) {
            rc = settle_repeats(&c, &cell, &scratch, err);
            shared = rc == 0 ? shared_with_next(s) : 0;
        } else {
            rc = add_cell(&c, &cell, err);
        }
        if (rc == 0 && (rc = leave_entry(&c, shared, err)) == 0)
            rc = settler_advance(s, err);
    }
    for (size_t i = 0; i < CELL_KINDS; i++) {
        buffer_release(&c.kinds[i].entry);
        buffer_release(&c.kinds[i].scratch);
    }
    buffer_release(&scratch);
    free(c.markers.items);
    return rc;
}
