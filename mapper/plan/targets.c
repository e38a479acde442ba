/* From compiled entries to tables: their layouts, slots, shapes, boundaries and indexes. */
#include "base/text.h"
#include "mapper/plan/worker.h"
#include "schema/index.h"
#include "schema/phoenix/rows.h"
#include "schema/splits.h"

#define FOR_EACH_ENTRY(entry, c, of_table)                                \
    for (struct plan_entry * (entry) = (c)->plan->entries;                \
         (entry) < (c)->plan->entries + (c)->job->entry_count; (entry)++) \
        if ((entry)->table == (of_table))

const struct existing_table *find_existing(const struct plan_options *options, const char *name)
{
    for (size_t i = 0; i < options->existing_count; i++)
        if (!strcmp(options->existing[i].layout->name.full, name))
            return &options->existing[i];
    return NULL;
}

static const struct family_layout *existing_family(const struct plan_table *table, const char *name)
{
    return table->existing ? layout_find_family(table->existing->layout, bytes_of_string(name))
                           : NULL;
}

static int add_family(struct compiler *c, struct plan_table *table, const char *name,
                      const struct node *at)
{
    const struct family_layout *existing = existing_family(table, name);
    struct family_layout family = existing ? *existing : family_defaults(name);
    if (table_spec_apply(table->spec, &family, c->err) < 0)
        return -1;
    if (!existing && hfile_settings_check(&family.files, c->err) < 0) {
        error_prefix(c->err, "family %s", name);
        return at->line ? node_blame(at, c->err) : -1;
    }
    return layout_add_family(table->layout, &family, c->arena, c->err) ? 0 : node_blame(at, c->err);
}

static int add_family_of_cell(struct compiler *c, const struct plan_entry *entry,
                              const struct plan_cell *cell)
{
    struct plan_table *table = entry->table;
    const char *name = cell->spec->family;
    const struct node *at = cell->spec->qualifier ? cell->spec->qualifier : entry->spec->node;
    bool is_new = !existing_family(table, name);
    if (is_new && table->existing && cell->type != CELL_PUT)
        return node_error(at, c->err, "the table %s has no family %s to delete from",
                          table->spec->name.full, text_quote(bytes_of_string(name)).text);
    if (is_new && entry->time_field && cell->type == CELL_PUT &&
        !table_spec_setting(table->spec, name, SETTING_VERSIONS))
        return node_error(entry->spec->timestamp, c->err,
                          "timestamps from a field need versions to be stated, since family %s "
                          "keeps only that many of each cell: 1 for the newest, a number, or all",
                          name);
    return add_family(c, table, name, at);
}

static int add_listed_families(struct compiler *c, struct plan_table *table)
{
    for (size_t i = 0; i < table->spec->family_count; i++) {
        const struct node *name = table->spec->families[i].name;
        if (add_family(c, table, name->text, name) < 0)
            return -1;
    }
    if (table->layout->family_count || table->existing)
        return 0;
    return add_family(c, table, DEFAULT_FAMILY, table->spec->node);
}

static struct column_layout column_of(struct compiler *c, const struct plan_cell *cell)
{
    const struct plan_field *value = cell->value;
    struct column_layout column = {.family = cell->spec->family, .qualifier = cell->qualifier};
    if (cell->qualifier_field) {
        column.qualifier = template_pattern(cell->qualifier_field->joined, c->arena);
        column.is_pattern = true;
    }
    bool is_bare_template = !value->spec && value->joined;
    column.type = is_bare_template ? template_type(value->joined) : value->type;
    column.field = is_bare_template || !*value->name ? NULL : value->name;
    return column;
}

/* All that the job spells out, merged with what the table has. */
static int make_layout(struct compiler *c, struct plan_table *table)
{
    table->layout = ARENA_NEW(c->arena, struct table_layout);
    table->layout->name = table->spec->name;
    FOR_EACH_ENTRY(entry, c, table)
    {
        layout_add_key(table->layout, &entry->key, c->arena);
        if (entry->others && add_family_of_cell(c, entry, entry->others) < 0)
            return -1;
        for (const struct plan_cell *cell = entry->cells;
             cell < entry->cells + entry->spec->cell_count; cell++) {
            if (add_family_of_cell(c, entry, cell) < 0)
                return -1;
            if (!cell->value)
                continue;
            struct column_layout column = column_of(c, cell);
            if (layout_add_column(table->layout, &column, c->arena, c->err) < 0)
                return node_blame(cell->spec->qualifier, c->err);
        }
    }
    if (add_listed_families(c, table) < 0)
        return -1;
    if (table->existing)
        table->layout = layout_merge(table->existing->layout, table->layout, c->arena, c->err);
    return table->layout ? 0 : -1;
}

static void add_row_markers(struct compiler *c, struct plan_entry *entry)
{
    const struct table_layout *layout = entry->table->layout;
    for (size_t i = 0; i < layout->family_count; i++) {
        struct cell_spec *spec = ARENA_NEW(c->arena, struct cell_spec);
        spec->family = layout->families[i].name;
        *ARENA_PUSH(c->arena, entry->cells, entry->cell_count) =
            (struct plan_cell){.spec = spec, .type = CELL_DELETE_FAMILY};
    }
}

static void place_in_family(const struct table_layout *layout, struct plan_cell *cell)
{
    const struct family_layout *family =
        layout_find_family(layout, bytes_of_string(cell->spec->family));
    cell->family = (size_t)(family - layout->families);
    if (family->ttl != TTL_FOREVER && !family->min_versions)
        cell->family_life = (int64_t)family->ttl * 1000;
}

static int place_in_slot(struct compiler *c, struct plan_entry *entry, struct plan_cell *cell)
{
    const struct node *at = cell->spec->qualifier ? cell->spec->qualifier : entry->spec->node;
    cell->slot =
        table_slot(c->plan, entry->table, cell->family, cell->qualifier, entry->table->slot_count);
    for (const struct plan_cell *earlier = entry->cells; earlier < cell; earlier++)
        if (!earlier->qualifier_field && earlier->slot == cell->slot)
            return node_error(at, c->err,
                              "the column %s:%s is written twice; give a second value "
                              "an entry of its own",
                              cell->spec->family, (const char *)cell->qualifier.data);
    if (!cell->is_default)
        return 0;
    struct column_layout column = column_of(c, cell);
    return table_add_column(c->plan, entry->table, cell->slot, &column, c->err);
}

static int place_cells(struct compiler *c, struct plan_entry *entry)
{
    if (entry->spec->deletes == DELETE_ROW)
        add_row_markers(c, entry);
    if (entry->others)
        place_in_family(entry->table->layout, entry->others);
    for (struct plan_cell *cell = entry->cells; cell < entry->cells + entry->cell_count; cell++) {
        place_in_family(entry->table->layout, cell);
        if (!cell->qualifier_field && !cell_type_deletes_family(cell->type) &&
            place_in_slot(c, entry, cell) < 0)
            return -1;
    }
    return 0;
}

static void widen_shape(const struct plan *plan, const struct plan_entry *entry,
                        const struct plan_cell *cell, struct target *target)
{
    bool has_ttl = cell->ttl || cell->ttl_field;
    /* Rows are not checked against a TTL, so what has expired goes the way that rejects it. */
    bool has_expired = cell->family_life && plan->now - entry->time >= cell->family_life;
    target->has_tags |= has_ttl;
    if (has_ttl || has_expired || cell->qualifier_field || entry->time_field ||
        entry->time != plan->timestamp ||
        (cell->type != CELL_PUT && cell->type != CELL_DELETE_COLUMN))
        target->shape = PACKED_CELLS;
}

static void choose_shape(struct compiler *c, struct plan_table *table, struct target *target)
{
    target->shape = PACKED_ROWS;
    FOR_EACH_ENTRY(entry, c, table)
    {
        if (entry->others)
            widen_shape(c->plan, entry, entry->others, target);
        for (size_t i = 0; i < entry->cell_count; i++)
            widen_shape(c->plan, entry, &entry->cells[i], target);
    }
    FOR_EACH_ENTRY(entry, c, table)
    {
        entry->kind = target->shape == PACKED_ROWS ? &entries_of_rows : &entries_of_cells;
        entry->indexed_key_fields = index_key_fields(table->layout);
    }
}

static void choose_boundaries(struct target *target, const struct existing_table *existing,
                              const struct region_spec *stated)
{
    if (existing) {
        target->splits_fixed = true;
        target->splits = existing->splits;
    } else if (stated && stated->stated) {
        target->splits_fixed = stated->has_splits;
        target->splits = stated->splits;
        target->regions = (size_t)stated->regions;
    }
}

static int add_index(struct compiler *c, struct plan_table *table, const struct index_spec *spec)
{
    struct index_request request = {
        .name = spec->name,
        .covered = texts_strings(spec->included, c->arena),
        .covered_count = spec->included.count,
    };
    if (key_outline(c, &spec->key, &request.key) < 0)
        return -1;
    return layout_add_index(table->layout, &request, c->arena, c->err) < 0
               ? node_blame(spec->node, c->err)
               : 0;
}

/* Its entries needed the layout, so that is made already. */
static void target_phoenix_table(struct compiler *c, const struct plan_table *table)
{
    struct target *target = &c->plan->targets[table->index];
    target->layout = table->layout;
    target->splits_fixed = splits_for_layout(table->layout, c->arena, &target->splits);
    choose_boundaries(target, table->existing, &table->spec->regions);
    phoenix_fill_target(table->rows, target);
}

static int compile_table(struct compiler *c, struct plan_table *table)
{
    const struct table_spec *spec = table->spec;
    if (table->existing && table->existing->layout->index_of)
        return node_error(spec->node, c->err, "%s is an index; load %s, which keeps it true",
                          spec->name.full, table->existing->layout->index_of);
    if (table->rows) {
        target_phoenix_table(c, table);
        return 0;
    }
    if (make_layout(c, table) < 0)
        return -1;
    FOR_EACH_ENTRY(entry, c, table)
    if (place_cells(c, entry) < 0)
        return -1;
    for (size_t i = 0; i < spec->index_count; i++)
        if (add_index(c, table, &spec->indexes[i]) < 0)
            return -1;

    struct target *target = &c->plan->targets[table->index];
    const struct key_layout *key = layout_key(table->layout);
    target->layout = table->layout;
    target->splits_fixed = key && splits_for_buckets(key, c->arena, &target->splits);
    choose_boundaries(target, table->existing, &spec->regions);
    choose_shape(c, table, target);
    table_publish(c->plan, table);
    return 0;
}

static int add_index_target(struct compiler *c, const struct plan_table *table,
                            const struct index_layout *index, const struct plan_options *options)
{
    struct plan *plan = c->plan;
    const char *name = index->table->name.full;
    const struct existing_table *existing = find_existing(options, name);
    const struct region_spec *stated = NULL;
    for (size_t i = 0; i < table->spec->index_count; i++)
        if (!strcmp(table->spec->indexes[i].name.full, name))
            stated = &table->spec->indexes[i].regions;
    const char *owner = existing ? existing->layout->index_of : table->spec->name.full;
    if (!owner || strcmp(owner, table->spec->name.full) != 0)
        return error_set(c->err, ERROR_USAGE,
                         "the table %s exists and is no index of %s; give the "
                         "index another name",
                         name, table->spec->name.full);
    if (plan->target_count == PACKED_MAX_TABLES)
        return error_set(c->err, ERROR_USAGE, "a load has at most %d tables, indexes included",
                         PACKED_MAX_TABLES);
    struct target *target = &plan->targets[plan->target_count++];
    *target = index_target(&plan->targets[table->index], index, existing ? existing->layout : NULL,
                           c->arena);
    choose_boundaries(target, existing, stated);
    return 0;
}

int targets_compile(struct compiler *c, const struct plan_options *options)
{
    struct plan *plan = c->plan;
    plan->targets = ARENA_ARRAY(c->arena, struct target, PACKED_MAX_TABLES);
    plan->target_count = c->job->table_count;
    for (size_t i = 0; i < c->job->table_count; i++) {
        struct plan_table *table = &plan->tables[i];

        if (compile_table(c, table) < 0)
            return -1;
        for (size_t j = 0; j < table->layout->index_count; j++)
            if (add_index_target(c, table, &table->layout->indexes[j], options) < 0)
                return -1;
    }
    return 0;
}
