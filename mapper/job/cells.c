/* What an entry of `tables` writes: its `cells`, or the markers of its `delete`. */
#include "base/memory.h"
#include "mapper/job/spec.h"

struct cell_reader {
    struct entry_spec *entry;
    struct cell_spec defaults;
    struct arena *arena;
    struct error *err;
};

static int read_empty_rule(const struct node *map, enum empty_rule *out, struct error *err)
{
    static const char *const rules[] = {"skip", "keep", "delete", "quoted"};
    int rule = (int)*out;
    int rc = node_read_choice(node_get(map, "empty"), rules, COUNT_OF(rules), &rule, err);
    *out = rule;
    return rc;
}

/* "family:qualifier", or a qualifier alone. A colon inside braces belongs to a filter. */
static void read_column(struct cell_reader *r, const struct node *column, struct cell_spec *cell)
{
    size_t family_len = strcspn(column->text, ":{");
    cell->qualifier = column;
    if (column->text[family_len] != ':')
        return;
    cell->family = (const char *)arena_bytes(r->arena, bytes_of(column->text, family_len)).data;
    cell->qualifier =
        node_new_text(r->arena, bytes_of_string(column->text + family_len + 1), column);
}

static int read_cell_settings(struct cell_reader *r, const struct node *map, struct cell_spec *cell)
{
    static const char *const words[] = {"value", "constant", "when", "empty", "ttl", NULL};
    if (map->count == 1 && map->members[0].value->blank)
        return node_check_text(map, r->err);
    if (node_check_map(map, "a cell", words, r->err) < 0 ||
        read_empty_rule(map, &cell->empty, r->err) < 0)
        return -1;
    const struct node *constant = node_get(map, "constant");
    cell->value = node_get(map, "value");
    if (constant && cell->value)
        return node_error(map, r->err, "a cell has a value or a constant, not both");
    if (constant)
        cell->value = constant;
    cell->is_constant = constant != NULL;
    cell->when = node_get(map, "when");
    if (node_get(map, "ttl"))
        cell->ttl = node_get(map, "ttl");
    return 0;
}

/* With no value, a cell holds the field that has its qualifier's name. */
static int read_cell(struct cell_reader *r, const struct node *column, const struct node *value)
{
    struct entry_spec *entry = r->entry;
    struct cell_spec cell = r->defaults;
    read_column(r, column, &cell);
    cell.value = value && !value->blank ? value : NULL;
    if (value && value->kind == NODE_MAP && read_cell_settings(r, value, &cell) < 0)
        return -1;
    if (cell.value && node_check_text(cell.value, r->err) < 0)
        return -1;
    if (!strcmp(cell.qualifier->text, "*")) {
        if (entry->others.family || cell.when || cell.is_constant ||
            (cell.value && strcmp(cell.value->text, "*") != 0))
            return node_error(column, r->err,
                              "* stands for all other fields: give it once, with "
                              "the value \"*\" and no condition");
        entry->others = cell;
        return 0;
    }
    if (!cell.value && !entry->deletes &&
        (is_template(cell.qualifier->text) || !*cell.qualifier->text))
        return node_error(column, r->err,
                          "this cell needs a value: a field, or \"\" for an empty one");
    if (!cell.value)
        cell.value = cell.qualifier;
    cell.is_constant |= !*cell.value->text;
    *ARENA_PUSH(r->arena, entry->cells, entry->cell_count) = cell;
    return 0;
}

static int read_pairs(struct cell_reader *r, const struct node *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (read_cell(r, map->members[i].key, map->members[i].value) < 0)
            return -1;
    return 0;
}

static int read_cell_list(struct cell_reader *r, const struct node *cells)
{
    if (cells->kind == NODE_MAP)
        return read_pairs(r, cells);
    struct texts names = {0};
    if (cells->kind == NODE_TEXT)
        node_read_names(cells, r->arena, &names, r->err);
    for (size_t i = 0; i < names.count + cells->count; i++) {
        const struct node *item = names.count ? names.items[i] : cells->members[i].value;
        if (item->kind == NODE_LIST)
            return node_check_text(item, r->err);
        if ((item->kind == NODE_MAP ? read_pairs(r, item) : read_cell(r, item, NULL)) < 0)
            return -1;
    }
    return 0;
}

/* One marker for each family named. Those of a whole row wait until the table's are known. */
static int read_family_markers(struct cell_reader *r, struct texts families)
{
    struct entry_spec *entry = r->entry;
    const struct node *cells = node_get(entry->node, "cells");
    if (cells)
        return node_error(cells, r->err, "a delete of a family or row takes no cells");
    for (size_t i = 0; entry->deletes != DELETE_ROW && i < size_max(families.count, 1); i++) {
        struct cell_spec *cell = ARENA_PUSH(r->arena, entry->cells, entry->cell_count);
        cell->family = families.count ? families.items[i]->text : r->defaults.family;
        cell->qualifier = node_new(r->arena, NODE_TEXT, entry->node);
    }
    return 0;
}

int read_cells(struct entry_spec *entry, const struct node *root, struct arena *arena,
               struct error *err)
{
    struct cell_reader r = {
        .entry = entry,
        .defaults = {.family = DEFAULT_FAMILY, .ttl = node_get(entry->node, "cell-ttl")},
        .arena = arena,
        .err = err,
    };
    struct texts families = {0};
    if (read_empty_rule(root, &r.defaults.empty, err) < 0 ||
        read_empty_rule(entry->node, &r.defaults.empty, err) < 0 ||
        node_read_names(node_get(entry->node, "family"), arena, &families, err) < 0)
        return -1;
    if (entry->deletes >= DELETE_FAMILY)
        return read_family_markers(&r, families);
    if (families.count > 1)
        return node_error(families.items[1], err,
                          "cells have one default family; name others "
                          "under cells, as \"family:qualifier\"");
    if (families.count)
        r.defaults.family = families.items[0]->text;

    const struct node *cells = node_get(entry->node, "cells");
    if (!cells)
        entry->others = r.defaults;
    else if (read_cell_list(&r, cells) < 0)
        return -1;
    if (!entry->cell_count && !entry->others.family)
        return node_error(cells, err, "cells is empty; leave it out to store every field");
    if (entry->deletes && entry->others.family)
        return node_error(entry->node, err,
                          "a delete of columns must name them, under cells or "
                          "with --cells");
    return 0;
}
