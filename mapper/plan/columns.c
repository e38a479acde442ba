/* The columns of a table, and how a source fills them. A job with default cells learns most of its
 * columns from headers, on any worker and in any order. A slot keeps the number that it first got,
 * since rows are already packed by it; the layout's order is worked out from the headers alone. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/plan/worker.h"

#include <stdlib.h>
#include <strings.h>

size_t table_slot(struct plan *plan, struct plan_table *table, size_t family,
                  struct bytes qualifier, size_t guess)
{
    size_t count = table->slot_count;
    for (size_t i = 0; i < count; i++) {
        size_t slot = (guess + i) % count;
        if (table->slots[slot].family == family &&
            bytes_equal(table->slots[slot].qualifier, qualifier))
            return slot;
    }
    ARENA_PUSH(&plan->arena, table->orders, count)->rank = SIZE_MAX;
    *ARENA_PUSH(&plan->arena, table->slots, table->slot_count) =
        (struct slot){family, arena_bytes(&plan->arena, qualifier)};
    return table->slot_count - 1;
}

int table_add_column(struct plan *plan, struct plan_table *table, size_t slot,
                     const struct column_layout *column, struct error *err)
{
    struct slot_order *order = &table->orders[slot];
    size_t count = table->layout->column_count;
    if (order->is_checked && order->column.type == column->type)
        return 0;
    const struct column_layout *known = layout_same_column(table->layout, column);
    if (known && known->type != column->type)
        return error_set(err, ERROR_USAGE,
                         "column %s of table %s holds %s, but this job would write %s; "
                         "state its type, as in --type %s=%s",
                         column_quote(column->family, column->qualifier).text,
                         table->layout->name.full, value_type_names[known->type],
                         value_type_names[column->type], column->field,
                         value_type_names[known->type]);
    if (layout_add_column(table->layout, column, &plan->arena, err) < 0)
        return -1;
    order->is_checked = true;
    order->follows_header = !known;
    order->column = known ? *known : table->layout->columns[count];
    return 0;
}

static int compare_orders(const void *left, const void *right)
{
    const struct slot_order *a = left;
    const struct slot_order *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    int order = bytes_compare(a->column.qualifier, b->column.qualifier);
    return order ? order : strcmp(a->column.family, b->column.family);
}

void table_publish(struct plan *plan, struct plan_table *table)
{
    struct slot_order *sorted = NEW_ARRAY(struct slot_order, table->slot_count);
    size_t count = 0;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->orders[i].follows_header)
            sorted[count++] = table->orders[i];
    qsort(sorted, count, sizeof *sorted, compare_orders);
    for (size_t i = 0; i < count; i++)
        table->layout->columns[table->layout->column_count - count + i] = sorted[i].column;
    free(sorted);

    struct target *target = &plan->targets[table->index];
    if (target->shape == PACKED_ROWS) {
        target->slots = table->slots;
        target->slot_count = table->slot_count;
    }
}

static enum cell_route choose_route(const struct plan_cell *cell, size_t place)
{
    const struct plan_field *value = cell->value;
    if (!value || value->origin != FROM_COLUMN || !value->is_direct || cell->when)
        return ROUTE_FIELD;
    if (place == NO_COLUMN)
        return ROUTE_NOTHING;
    if (cell->empty != EMPTY_SKIP)
        return ROUTE_CLEAN;
    if (!type_is_string(value->type))
        return ROUTE_PARSE;
    return value->parser || value->trimming != TRIM_NEVER ? ROUTE_TEXT : ROUTE_COPY;
}

static struct bound_cell *bind_cell(struct record_mapper *m, struct bound_entry *bound,
                                    const struct plan_cell *cell, size_t place)
{
    struct bound_cell *out = ARENA_PUSH(&m->bindings, bound->cells, bound->cell_count);
    *out = (struct bound_cell){
        .route = choose_route(cell, place),
        .place = place,
        .cell = cell,
        .qualifier = cell->qualifier,
        .slot = cell->slot,
    };
    if (cell->value) {
        out->parser = field_parser(m, cell->value);
        out->scale = cell->value->scale.fixed;
        out->column = cell->value->shown;
    }
    return out;
}

/* The table's spelling of a name that differs from one of its columns only in letter case. */
static const char *respell(const struct record_mapper *m, const struct plan_entry *entry,
                           const char *name)
{
    const struct existing_table *existing = entry->table->existing;
    const char *spelling = name;
    for (size_t i = 0; existing && i < existing->layout->column_count; i++) {
        const struct column_layout *column = &existing->layout->columns[i];
        const char *known = (const char *)column->qualifier.data;
        if (column->is_pattern || column->qualifier.len != strlen(name) ||
            strncasecmp(known, name, column->qualifier.len) != 0 ||
            strcmp(column->family, entry->others->spec->family) != 0)
            continue;
        if (bytes_equal(column->qualifier, bytes_of_string(name)))
            return name;
        spelling = known;
    }
    for (size_t i = 0; spelling != name && i < m->source->column_count; i++)
        if (!strncmp(m->source->columns[i], spelling, strlen(name)) &&
            strlen(m->source->columns[i]) == strlen(name))
            return name;
    return spelling;
}

static int bind_other_column(struct record_mapper *m, struct bound_entry *bound, size_t place,
                             struct error *err)
{
    const struct plan_entry *entry = bound->entry;
    struct plan_table *table = entry->table;
    const char *name = m->source->columns[place];
    struct bytes qualifier = bytes_of(respell(m, entry, name), strlen(name));
    if (qualifier.len > QUALIFIER_MAX_SIZE)
        return error_set(err, ERROR_REFUSED, "the column %s has a name of more than %s",
                         text_quote(qualifier).text, text_size(QUALIFIER_MAX_SIZE).text);
    size_t guess = bound->cell_count ? bound->cells[bound->cell_count - 1].slot + 1 : 0;
    size_t slot = table_slot(m->plan, table, entry->others->family, qualifier, guess);
    for (size_t i = 0; i < entry->cell_count; i++)
        if (!entry->cells[i].qualifier_field && entry->cells[i].slot == slot)
            return error_set(err, ERROR_USAGE,
                             "the column %s and another value of the job would both "
                             "go to %s:%s; rename one of them under fields",
                             text_quote(qualifier).text, entry->others->spec->family, name);

    struct bound_cell *cell = bind_cell(m, bound, entry->others, place);
    cell->slot = slot;
    cell->qualifier = table->slots[slot].qualifier;
    cell->column = (const char *)cell->qualifier.data;
    struct column_layout column = {
        .family = entry->others->spec->family,
        .qualifier = cell->qualifier,
        .type = TYPE_TEXT,
        .field = cell->column,
    };
    return table_add_column(m->plan, table, slot, &column, err);
}

static int bind_other_columns(struct record_mapper *m, struct bound_entry *bound, struct error *err)
{
    struct plan_table *table = bound->entry->table;
    const struct source *source = m->source;
    int rc = 0;
    for (size_t place = 0; rc == 0 && m->plan->input.all_columns && place < source->column_count;
         place++)
        if (!m->is_named[place] && *source->columns[place])
            rc = bind_other_column(m, bound, place, err);
    for (size_t i = 0; i < bound->cell_count; i++) {
        const struct bound_cell *cell = &bound->cells[i];
        if (cell->cell->is_default)
            table->orders[cell->slot].rank = size_min(table->orders[cell->slot].rank, cell->place);
    }
    table_publish(m->plan, table);
    return rc;
}

int cells_bind(struct record_mapper *m, struct bound_entry *bound, struct error *err)
{
    const struct plan_entry *entry = bound->entry;
    bound->cells = NULL;
    bound->cell_count = 0;
    for (size_t i = 0; i < entry->cell_count; i++) {
        const struct plan_cell *cell = &entry->cells[i];
        bool has_column = cell->value && cell->value->origin == FROM_COLUMN;
        bind_cell(m, bound, cell, has_column ? m->source->places[cell->value->index] : NO_COLUMN);
    }
    if (!entry->others)
        return 0;
    pthread_mutex_lock(&m->plan->lock);
    int rc = bind_other_columns(m, bound, err);
    pthread_mutex_unlock(&m->plan->lock);
    if (rc == 0 && !bound->cell_count && m->plan->input.format != INPUT_JSONL)
        return error_set(err, ERROR_USAGE, NO_CELLS_MESSAGE);
    return rc;
}
