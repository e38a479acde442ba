#include "schema/index.h"

#include "base/memory.h"
#include "schema/phoenix/index.h"

#include <stdlib.h>

struct index_maker {
    const struct index_layout *index;
    const struct key_layout *row_key;
    const struct target *target;
    size_t table;
    int64_t timestamp;
    bool reads_key;
    struct phoenix_indexer *phoenix; /* if so, it makes the entries */

    struct index_entry before, after;
    struct value row_fields[KEY_MAX_FIELDS];
    struct value fields[KEY_MAX_FIELDS];
    const struct value *pointers[KEY_MAX_FIELDS];
    struct buffer row_room;
    struct buffer rooms[KEY_MAX_FIELDS]; /* copies of cells' values, for the slack after them */
};

/* An entry that is a cell counts as one. */
static size_t slot_count(const struct index_maker *m)
{
    return size_max(m->target->slot_count, 1);
}

struct index_maker *index_maker_new(const struct target *targets, size_t table, int64_t timestamp,
                                    struct error *err)
{
    const struct target *target = &targets[table];
    const struct table_layout *indexed = target->indexed->layout;
    const struct index_layout *index = layout_find_index(indexed, target->layout->name.full);
    if (!index) {
        error_set(err, ERROR_FAILED, "table %s has no index %s", indexed->name.full,
                  target->layout->name.full);
        return NULL;
    }
    struct index_maker *m = NEW(struct index_maker);
    m->index = index;
    m->row_key = layout_key(indexed);
    m->target = target;
    m->table = table;
    m->timestamp = timestamp;
    m->phoenix = indexed->phoenix ? phoenix_indexer_new(indexed, index) : NULL;
    m->before.values = NEW_ARRAY(struct slot_value, slot_count(m));
    m->after.values = NEW_ARRAY(struct slot_value, slot_count(m));
    for (size_t i = 0; i < index->table->keys->field_count; i++) {
        const struct index_source *source = &index->sources[i];
        bool in_key = source->kind == SOURCE_KEY_FIELD;
        m->reads_key |= in_key;
        m->pointers[i] = in_key ? &m->row_fields[source->key_field] : &m->fields[i];
    }
    return m;
}

void index_maker_free(struct index_maker *maker)
{
    if (!maker)
        return;
    for (size_t i = 0; i < KEY_MAX_FIELDS; i++)
        buffer_release(&maker->rooms[i]);
    buffer_release(&maker->row_room);
    phoenix_indexer_free(maker->phoenix);
    buffer_release(&maker->before.room);
    buffer_release(&maker->after.room);
    buffer_release(&maker->before.key);
    buffer_release(&maker->after.key);
    free(maker->before.values);
    free(maker->after.values);
    free(maker);
}

bool index_maker_reads(const struct index_maker *maker, struct bytes family, struct bytes qualifier)
{
    if (maker->phoenix)
        return phoenix_indexer_reads(maker->phoenix, family, qualifier);
    const struct table_layout *table = maker->index->table;
    const struct cell cell = {.family = family, .qualifier = qualifier};
    const struct row_state row = {true, &cell, 1};
    for (size_t i = 0; i < table->keys->field_count; i++) {
        const struct index_source *source = &maker->index->sources[i];
        if (source->kind == SOURCE_COLUMN && row_find_cell(row, source->family, source->qualifier))
            return true;
    }
    for (size_t i = 1; i < table->column_count; i++)
        if (row_find_cell(row, table->columns[i].family, table->columns[i].qualifier))
            return true;
    return false;
}

static int read_field(struct index_maker *m, size_t at, struct bytes key, struct row_state row,
                      struct error *err)
{
    const struct index_source *source = &m->index->sources[at];
    enum value_type type = m->index->table->keys->fields[at].type;
    if (source->kind == SOURCE_KEY_FIELD)
        return 0;
    struct bytes stored = key;
    if (source->kind == SOURCE_COLUMN) {
        const struct cell *cell = row_find_cell(row, source->family, source->qualifier);
        stored = cell ? cell->value : bytes_of(NULL, 0);
    }
    buffer_assign(&m->rooms[at], stored);
    if (value_load_java(type, buffer_bytes(&m->rooms[at]), &m->fields[at]))
        return 0;
    return error_set(err, ERROR_REFUSED, "column %s holds %s, which is no %s",
                     column_quote(source->family, source->qualifier).text, text_quote(stored).text,
                     value_type_names[type]);
}

static struct slot_value put_of(struct bytes value)
{
    return (struct slot_value){value.data, (uint32_t)value.len, CELL_PUT};
}

static int make_entry(struct index_maker *m, struct bytes key, struct row_state row,
                      struct index_entry *entry, struct error *err)
{
    const struct table_layout *table = m->index->table;
    entry->exists = false;
    if (!row.exists)
        return 0;
    if (m->phoenix)
        return phoenix_make_entry(m->phoenix, key, row, entry, err);
    if (m->reads_key && !key_decode(m->row_key, key, &m->row_room, m->row_fields))
        return error_set(err, ERROR_REFUSED, "its key cannot be taken apart in just one way");
    for (size_t i = 0; i < table->keys->field_count; i++) {
        if (read_field(m, i, key, row, err) < 0)
            return -1;
        if (m->pointers[i]->missing)
            return 0;
    }
    entry->exists = true;
    entry->values[0] = put_of(key);
    for (size_t i = 1; i < table->column_count; i++) {
        const struct cell *cell =
            row_find_cell(row, table->columns[i].family, table->columns[i].qualifier);
        entry->values[i] = cell ? put_of(cell->value) : (struct slot_value){0};
    }
    entry->key.len = 0;
    return key_append(table->keys, m->pointers, &entry->key, err);
}

static void pack_entry(const struct index_maker *m, const struct index_entry *entry,
                       struct bytes row, uint64_t origin, struct batch *batch)
{
    const struct slot_value *values = entry->values;
    if (m->target->shape == PACKED_CELLS) {
        const struct cell cell = {
            .row = buffer_bytes(&entry->key),
            .qualifier = row,
            .timestamp = m->timestamp,
            .type = values->type,
            .value = bytes_of(values->data, values->len),
        };
        pack_cell(batch, origin, m->table, 0, &cell);
        return;
    }
    size_t room = 1 + entry->key.len + sizeof entry->timestamp;
    for (size_t i = 0; i < m->target->slot_count; i++)
        room += PACKED_SLOT_OVERHEAD + values[i].len;
    uint8_t *at = batch_begin_entry(batch, room);
    *at = (uint8_t)m->table;
    uint8_t *key_end = store_padded(at + 1, entry->key.data, entry->key.len);
    at = m->target->shape == PACKED_TIMED_ROWS ? store_be64(key_end, (uint64_t)entry->timestamp)
                                               : key_end;
    for (size_t i = 0; i < m->target->slot_count; i++) {
        if (values[i].type == CELL_PUT) /* which may have no slack for pack_slot */
            at = store_bytes(store_varint(at, PACKED_VALUE + values[i].len),
                             bytes_of(values[i].data, values[i].len));
        else
            at = pack_slot(at, &values[i]);
    }
    batch_end_entry(batch, origin, key_end, at);
}

int index_maker_change(struct index_maker *maker, struct bytes row, struct row_state before,
                       struct row_state after, uint64_t origin, struct batch *batch,
                       struct error *err)
{
    struct index_entry *old = &maker->before;
    struct index_entry *new = &maker->after;
    if (make_entry(maker, row, before, old, err) < 0 || make_entry(maker, row, after, new, err) < 0)
        return error_wrap(err, "index %s: row %s", maker->index->table->name.full,
                          text_quote(row).text);

    bool in_place =
        old->exists && new->exists &&bytes_equal(buffer_bytes(&old->key), buffer_bytes(&new->key));
    for (size_t i = 0; old->exists && i < slot_count(maker); i++) {
        struct slot_value *value = in_place ? &new->values[i] : &old->values[i];
        if (old->values[i].type == CELL_PUT && (!in_place || value->type == CELL_NONE))
            *value = (struct slot_value){.type = CELL_DELETE_COLUMN};
    }
    if (old->exists && !in_place)
        pack_entry(maker, old, row, origin, batch);
    if (new->exists)
        pack_entry(maker, new, row, origin, batch);
    return 0;
}

int index_maker_add(struct index_maker *maker, struct bytes row, const struct cell *cells,
                    size_t count, uint64_t origin, struct batch *batch, struct error *err)
{
    return index_maker_change(maker, row, (struct row_state){0},
                              (struct row_state){true, cells, count}, origin, batch, err);
}
