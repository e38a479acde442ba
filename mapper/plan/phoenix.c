/* Entries of Phoenix tables. Each column of the table takes the field of its name, read as the
 * column's type, and a record becomes one whole row, as by an UPSERT of the columns that it has. */
#include "base/memory.h"
#include "mapper/plan/worker.h"
#include "schema/phoenix/index.h"

#include <strings.h>

/* The job's spelling of a column's name, among the first `known` of its names. */
static const char *field_name(const struct compiler *c, size_t known, const char *column)
{
    const char *spelling = column;
    for (size_t i = 0; i < known; i++) {
        if (!strcmp(c->names.items[i]->text, column))
            return column;
        if (!strcasecmp(c->names.items[i]->text, column))
            spelling = c->names.items[i]->text;
    }
    return spelling;
}

static bool is_listed(const struct input_spec *input, const char *name)
{
    bool listed = !input->name_count && input->format != INPUT_FIXED && input->format != INPUT_BLOB;
    for (size_t i = 0; i < input->name_count; i++)
        listed |= !strcasecmp(input->names[i], name);
    return listed;
}

static bool is_left_out(const struct compiler *c, const struct plan_entry *entry, const char *name)
{
    const struct field_spec *spec = job_find_field(c->job, name);
    const struct node *group = c->job->repeat.name;
    bool left_out =
        spec ? spec->omitted
             : !is_listed(&c->job->input, name) && !(group && !strcmp(group->text, name));
    for (size_t i = 0; i < entry->spec->omitted.count; i++)
        left_out |= !strcasecmp(entry->spec->omitted.items[i]->text, name);
    return left_out;
}

/* Leaves `out` NULL for a column that the job leaves out. */
static int resolve_column(struct compiler *c, struct plan_entry *entry, const char *name,
                          const struct sql_column *sql, enum field_use use,
                          const struct plan_field **out)
{
    const struct node *at = node_get(entry->spec->node, "phoenix");

    bool is_optional = sql->nullable || sql->has_default;
    if (is_left_out(c, entry, name))
        return is_optional ? 0
                           : node_error(at, c->err,
                                        "column %s needs a value, and no field gives it one", name);
    struct column_wish *wish = ARENA_NEW(c->arena, struct column_wish);
    *wish = (struct column_wish){&sql->type, entry->spec->phoenix,
                                 is_optional && !c->job->input.name_count};
    *out = field_for_column(c, node_new_text(c->arena, bytes_of_string(name), at), use, wish);
    if (!*out)
        return -1;
    if ((*out)->type != sql_holder(&sql->type))
        return node_error(at, c->err, "column %s is %s, but its field is made of bytes", name,
                          sql_type_name(&sql->type).text);
    entry->scope = scope_widest(entry->scope, (*out)->scope);
    return 0;
}

static int compile_table(struct compiler *c, struct plan_table *table)
{
    struct table_layout *layout = layout_copy(table->spec->phoenix, c->arena);
    const struct table_layout *existing = table->existing ? table->existing->layout : NULL;
    for (struct family_layout *family = layout->families;
         family < layout->families + layout->family_count; family++) {
        const struct family_layout *kept =
            existing ? layout_find_family(existing, bytes_of_string(family->name)) : NULL;
        /* A catalog does not know these, so what the schema leaves as it is counts as unstated. */
        if (kept && family->versions == 1 && family->ttl == TTL_FOREVER)
            *family = *kept;
    }
    if (table_spec_apply_all(table->spec, layout, c->err) < 0)
        return -1;
    table->layout = existing ? layout_merge(existing, layout, c->arena, c->err) : layout;
    if (!table->layout)
        return -1;
    table->rows = phoenix_rows_new(table->layout, c->arena);
    return 0;
}

static bool has_expired(const struct plan *plan, const struct plan_entry *entry, int64_t millis)
{
    const struct family_layout *family = entry->table->layout->families;
    return family->ttl != TTL_FOREVER && !family->min_versions &&
           plan->now - millis >= family->ttl * 1000LL;
}

static int check_time(struct compiler *c, const struct plan_entry *entry)
{
    const struct node *at = entry->spec->timestamp;
    if (entry->time_field || entry->time != c->plan->timestamp)
        return node_error(at, c->err,
                          "in a Phoenix table cells have the timestamp of the whole load, or of a "
                          "ROW_TIMESTAMP column");
    if (at && entry->table->rows->timestamp_part == SIZE_MAX &&
        has_expired(c->plan, entry, entry->time))
        return node_error(at, c->err, "rows of that time would be past the table's TTL on arrival");
    return 0;
}

int phoenix_entry_compile(struct compiler *c, struct plan_entry *entry)
{
    struct plan_table *table = entry->table;
    if ((!table->layout && compile_table(c, table) < 0) || check_time(c, entry) < 0)
        return -1;
    size_t known = c->names.count;
    const struct table_layout *layout = table->layout;
    entry->key = *layout->keys;
    entry->kind = &entries_of_phoenix;
    entry->key_fields = ARENA_ARRAY(c->arena, const struct plan_field *, entry->key.field_count);
    for (size_t i = 0; i < entry->key.field_count; i++)
        if (resolve_column(c, entry, field_name(c, known, entry->key.fields[i].name),
                           &entry->key.parts[i].sql, USE_PART, &entry->key_fields[i]) < 0)
            return -1;
    entry->column_fields = ARENA_ARRAY(c->arena, const struct plan_field *, layout->column_count);
    for (size_t i = 0; i < layout->column_count; i++)
        if (resolve_column(
                c, entry,
                field_name(c, known, phoenix_column_name(layout, &layout->columns[i], c->arena)),
                &layout->columns[i].sql, USE_VALUE, &entry->column_fields[i]) < 0)
            return -1;
    enum input_format format = c->job->input.format;
    c->plan->input.all_columns |= format == INPUT_CSV || format == INPUT_WHITESPACE;
    return 0;
}

int phoenix_check_fields(struct compiler *c)
{
    const struct job *job = c->job;
    for (size_t i = 0; i < job->entry_count; i++)
        if (!job->entries[i].phoenix)
            return 0;
    const struct table_layout *layout = c->plan->tables->layout;
    for (size_t i = 0; i < job->field_count; i++) {
        const struct node *name = job->fields[i].name;
        if (c->uses[i] < 2 && !job->fields[i].omitted) /* each is asked for once, to be checked */
            return node_error(name, c->err,
                              "table %s has no column for the field %s; give the field `omit: "
                              "true` if that is meant%s",
                              layout->name.full, name->text,
                              phoenix_suggest(layout, name->text, c->arena).text);
    }
    return 0;
}

/* A column of the input that goes nowhere is more often misspelt than unwanted. */
static int check_all_used(struct record_mapper *m, const struct plan_entry *entry,
                          struct error *err)
{
    const struct table_layout *layout = entry->table->layout;
    for (size_t i = 0; i < m->entry_count; i++)
        if (m->plan->entries[i].others)
            return 0;
    for (size_t place = 0; m->plan->input.all_columns && place < m->source->column_count; place++) {
        const struct input_spec *input = &m->plan->input;
        if (m->is_named[place] || (place < input->name_count && !*input->names[place]))
            continue;
        const char *name = m->source->columns[place];
        return error_set(
            err, ERROR_USAGE,
            "table %s has no column %s; rename it under fields, or leave it out with --omit%s",
            layout->name.full, text_quote(bytes_of_string(name)).text,
            phoenix_suggest(layout, name, &m->bindings).text);
    }
    return 0;
}

static int bind_columns(struct record_mapper *m, struct bound_entry *bound, struct error *err)
{
    const struct plan_entry *entry = bound->entry;
    bound->key_values = ARENA_ARRAY(&m->bindings, const struct value *, entry->key.field_count);
    bound->cell_count = entry->table->layout->column_count;
    bound->cells = ARENA_ARRAY(&m->bindings, struct bound_cell, bound->cell_count);
    bound->slots = ARENA_ARRAY(&m->bindings, struct slot_value, bound->cell_count + 1);
    for (size_t i = 0; i < bound->cell_count; i++) {
        const struct plan_field *field = entry->column_fields[i];
        struct bound_cell *cell = &bound->cells[i];
        if (!field)
            continue;
        *cell = (struct bound_cell){.route = ROUTE_FIELD,
                                    .column = field->shown,
                                    .parser = field_parser(m, field),
                                    .scale = field->scale.fixed};
        if (field->origin != FROM_COLUMN || !field->is_direct)
            continue;
        cell->place = m->source->places[field->index];
        cell->route = cell->place == NO_COLUMN      ? ROUTE_NOTHING
                      : type_is_string(field->type) ? ROUTE_CLEAN
                                                    : ROUTE_PARSE;
    }
    return check_all_used(m, entry, err);
}

/* Gives &key_left_out if the record does not have the column, or NULL after a reject. */
static const struct value *read_field(struct record_mapper *m, const struct plan_field *field)
{
    const struct value *value = field ? field_value(m, field) : &key_left_out;
    return field && value && value->missing && m->fields[field->id].gap == GAP_ABSENT
               ? &key_left_out
               : value;
}

static inline const struct value *read_column(struct record_mapper *m,
                                              const struct bound_cell *cell,
                                              const struct plan_field *field, struct value *room)
{
    if (cell->route == ROUTE_FIELD)
        return read_field(m, field);
    if (cell->route == ROUTE_NOTHING || m->record->fields[cell->place].form == FIELD_ABSENT)
        return &key_left_out;
    struct raw_field raw = m->record->fields[cell->place];
    int rc = cell->route == ROUTE_PARSE ? value_parse(cell->parser, field_bytes(raw), cell->scale,
                                                      &m->scratch, room, &m->err)
                                        : field_clean(m, field, raw, room);
    if (rc < 0)
        reject_record(m, cell->column, "%s", m->err.text);
    return rc < 0 ? NULL : room;
}

/* Stores the columns' values back to back in the worker's `row`, and gives their size. */
static ptrdiff_t store_columns(struct record_mapper *m, const struct bound_entry *bound)
{
    const struct plan_entry *entry = bound->entry;
    const struct phoenix_rows *rows = entry->table->rows;
    m->row.len = 0;
    for (size_t i = 0; i < bound->cell_count; i++) {
        const struct sql_column *sql = &rows->layout->columns[i].sql;
        struct slot_value *slot = &bound->slots[i];
        struct value room;
        const struct value *value =
            read_column(m, &bound->cells[i], entry->column_fields[i], &room);
        if (!value)
            return -1;
        uint8_t *at = buffer_reserve(&m->row, sql_room(&sql->type, value));
        const uint8_t *end = value->missing ? at : sql_store(at, &sql->type, value, &m->err);
        *slot = (struct slot_value){at, end ? (uint32_t)(end - at) : 0,
                                    value == &key_left_out ? CELL_NONE : CELL_PUT};
        bool is_null =
            value->missing && (value != &key_left_out || (!sql->nullable && !sql->has_default));
        if (!end || (is_null && phoenix_store_null(rows, i, at, slot, &m->err) < 0))
            return reject_for_error(m, bound->cells[i].column);
        m->row.len += slot->len;
    }
    /* The buffer may have moved as it grew. */
    const uint8_t *at = m->row.data;
    for (size_t i = 0; i < bound->cell_count; at += bound->slots[i++].len)
        bound->slots[i].data = at;
    return (ptrdiff_t)m->row.len;
}

static int read_timestamp(struct record_mapper *m, const struct bound_entry *bound, int64_t *millis)
{
    const struct plan_entry *entry = bound->entry;
    const struct phoenix_rows *rows = entry->table->rows;
    const char *name = entry->key.fields[rows->timestamp_part].name;
    const struct value *value = bound->key_values[rows->timestamp_part];
    if (value->missing)
        return reject(m, name, "the value is empty or missing, but the ROW_TIMESTAMP needs one");
    *millis = value->integer;
    if (*millis < 0 || *millis == INT64_MAX)
        return reject(m, name, "%s cannot be a ROW_TIMESTAMP, which HBase holds only from 1970 on",
                      value_quote(value).text);
    if (has_expired(m->plan, entry, *millis))
        return reject(
            m, name,
            "a row of %s would be past the table's TTL of %d seconds on arrival, and never be read",
            value_quote(value).text, rows->layout->families->ttl);
    return 0;
}

static int pack_row(struct record_mapper *m, const struct bound_entry *bound, struct batch *batch)
{
    const struct plan_entry *entry = bound->entry;
    const struct phoenix_rows *rows = entry->table->rows;
    for (size_t i = 0; i < entry->key.field_count; i++)
        if (!(bound->key_values[i] = read_field(m, entry->key_fields[i])))
            return -1;
    int64_t timestamp = 0;
    bool is_timed = rows->timestamp_part != SIZE_MAX;
    ptrdiff_t size = store_columns(m, bound);
    if (size < 0 || (is_timed && read_timestamp(m, bound, &timestamp) < 0))
        return -1;
    if ((size_t)size > CELL_MAX_SIZE / 2)
        return reject(m, NULL, "%s is too much for one row; the limit is %s",
                      text_size((uint64_t)size).text, text_size(CELL_MAX_SIZE / 2).text);

    size_t room = 1 + key_room(&entry->key, bound->key_values) + sizeof timestamp + (size_t)size +
                  rows->overhead;
    uint8_t *at = batch_begin_entry(batch, room);
    *at = (uint8_t)entry->table->index;
    uint8_t *key_end = key_store(&entry->key, bound->key_values, at + 1, &m->err);
    if (!key_end)
        return reject_for_error(m, NULL);
    size_t last = entry->key.field_count - 1;
    if (rows->zero_breaks_index && !key_end[-1] && !bound->key_values[last]->missing)
        return reject(
            m, entry->key.fields[last].name,
            "the value ends in a zero byte, which Phoenix would lose in the key of an index");
    struct bytes key = bytes_of(at + 1, (size_t)(key_end - at - 1));
    if (phoenix_check_indexable(rows, key, bound->slots, &m->err) < 0)
        return reject_for_error(m, NULL);

    phoenix_fill_slots(rows, bound->slots, &m->scratch);
    at = is_timed ? store_be64(key_end, (uint64_t)timestamp) : key_end;
    for (size_t i = 0; i < rows->slot_count; i++) {
        at = pack_slot(at, &bound->slots[i]);
        m->cells += bound->slots[i].type != CELL_NONE;
    }
    batch_end_entry(batch, m->record->origin, key_end, at);
    return 0;
}

const struct entry_kind entries_of_phoenix = {bind_columns, pack_row};
