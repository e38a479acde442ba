/* Compiles an entry of `tables`: its key, its timestamp and its cells. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/plan/compiled.h"

#include <ctype.h>
#include <strings.h>

/* Takes "|desc" off a part of a key, or " desc" where that cannot be part of the name. */
static bool take_order(struct compiler *c, char *name)
{
    size_t len = strlen(name);
    if (len <= strlen("|desc") || job_find_field(c->job, name))
        return false;
    char *suffix = name + len - strlen("|desc");
    char mark = *suffix;
    if (strcasecmp(suffix + 1, "desc") != 0 || (mark != '|' && mark != ' '))
        return false;
    *suffix = '\0';
    if (mark == '|' || job_find_field(c->job, name))
        return true;
    *suffix = mark;
    return false;
}

int key_outline(struct compiler *c, const struct key_spec *spec, struct key_layout *key)
{
    if (!spec->node && spec->owner->line)
        return node_error(spec->owner, c->err, "a key is needed, such as key: [station, date]");
    if (!spec->node)
        return error_set(c->err, ERROR_USAGE,
                         "name the fields of the row key, as in --key station,date");
    for (size_t i = 0; i < spec->parts.count; i++) {
        char *name = arena_string(c->arena, spec->parts.items[i]->text);
        bool descending = take_order(c, name);
        key_add_part(key, name, descending, c->arena);
    }
    if (!spec->parts.count && key_set_template(key, spec->node->text, c->arena, c->err) < 0)
        return node_blame(spec->node, c->err);
    key->salt = (uint32_t)spec->salt;
    return 0;
}

static void widen(struct plan_entry *entry, const struct plan_field *field)
{
    if (field)
        entry->scope = scope_widest(entry->scope, field->scope);
}

static int compile_key(struct compiler *c, struct plan_entry *entry)
{
    const struct key_spec *spec = &entry->spec->key;
    struct key_layout *key = &entry->key;
    if (key_outline(c, spec, key) < 0)
        return -1;
    entry->key_fields = fields_resolve(c, key->fields, key->field_count, spec->node, USE_PART);
    if (!entry->key_fields)
        return -1;
    for (size_t i = 0; i < key->field_count; i++)
        widen(entry, entry->key_fields[i]);
    return key_bind(key, c->err) < 0 ? node_blame(spec->node, c->err) : 0;
}

static bool is_written_out(const struct compiler *c, const struct node *node)
{
    return (isdigit((unsigned char)*node->text) || *node->text == '-') &&
           !job_find_field(c->job, node->text);
}

int fixed_time_read(struct compiler *c, const struct node *node, int64_t *millis)
{
    if (!node || !is_written_out(c, node))
        return 0;
    if (!node->text[1 + strspn(node->text + 1, "0123456789")])
        return node_read_int(node, 0, INT64_MAX - 1, millis, c->err) < 0 ? -1 : 1;
    struct value time;
    if (value_parse_word(TYPE_TIMESTAMP, node->text, c->arena, &time, c->err) < 0)
        return node_blame(node, c->err);
    if (time.missing || time.time.millis < 0)
        return node_error(node, c->err, "a cell's timestamp cannot be before 1970");
    *millis = time.time.millis;
    return 1;
}

static int compile_time(struct compiler *c, struct plan_entry *entry)
{
    const struct node *node = entry->spec->timestamp;
    entry->time = c->plan->timestamp;
    int fixed = fixed_time_read(c, node, &entry->time);
    if (!node || fixed)
        return fixed < 0 ? -1 : 0;
    const struct plan_field *field = entry->time_field =
        field_resolve(c, node, USE_PART, TYPE_LONG);
    if (!field)
        return -1;
    if (field->type != TYPE_TIMESTAMP && !type_is_integer(field->type))
        return node_error(node, c->err,
                          "%s is of type %s, but a cell's timestamp needs a "
                          "timestamp, or a long of milliseconds",
                          field->name, value_type_names[field->type]);
    widen(entry, field);
    return 0;
}

static int compile_ttl(struct compiler *c, struct plan_cell *cell)
{
    const struct node *node = cell->spec->ttl;
    if (!node || cell->type != CELL_PUT)
        return 0;
    if (node->kind != NODE_TEXT || is_written_out(c, node)) {
        int rc = node_read_seconds(node, &cell->ttl, c->err);
        cell->ttl *= 1000;
        return rc;
    }
    cell->ttl_field = field_resolve(c, node, USE_PART, TYPE_LONG);
    if (cell->ttl_field && !type_is_integer(cell->ttl_field->type))
        return node_error(node, c->err, "%s is of type %s, but a TTL is a whole number of seconds",
                          node->text, value_type_names[cell->ttl_field->type]);
    return cell->ttl_field ? 0 : -1;
}

static int compile_qualifier(struct compiler *c, struct plan_cell *cell)
{
    const struct node *node = cell->spec->qualifier;
    if (is_template(node->text)) {
        cell->qualifier_field = field_resolve(c, node, USE_PART, TYPE_TEXT);
        return cell->qualifier_field ? 0 : -1;
    }
    cell->qualifier = node_unescaped(node, c->arena);
    if (cell->qualifier.len > QUALIFIER_MAX_SIZE)
        return node_error(node, c->err, "a qualifier has at most %s",
                          text_size(QUALIFIER_MAX_SIZE).text);
    return 0;
}

static void add_cell(struct compiler *c, struct plan_entry *entry, const struct plan_cell *cell)
{
    widen(entry, cell->qualifier_field);
    widen(entry, cell->value);
    widen(entry, cell->ttl_field);
    if (cell->when)
        entry->scope = scope_widest(entry->scope, cell->when->scope);
    *ARENA_PUSH(c->arena, entry->cells, entry->cell_count) = *cell;
}

static int compile_cell(struct compiler *c, struct plan_entry *entry, const struct cell_spec *spec)
{
    static const enum cell_type types[] = {
        [DELETE_NOTHING] = CELL_PUT,
        [DELETE_COLUMN] = CELL_DELETE_COLUMN,
        [DELETE_VERSION] = CELL_DELETE,
        [DELETE_FAMILY] = CELL_DELETE_FAMILY,
        [DELETE_FAMILY_VERSION] = CELL_DELETE_FAMILY_VERSION,
    };
    struct plan_cell cell = {
        .spec = spec,
        .type = types[entry->spec->deletes],
        .empty = spec->is_constant ? EMPTY_KEEP : spec->empty,
    };
    if (compile_qualifier(c, &cell) < 0 || compile_ttl(c, &cell) < 0 ||
        condition_compile(c, spec->when, &cell.when) < 0)
        return -1;
    if (cell.type == CELL_PUT) {
        cell.value = spec->is_constant ? field_constant(c, spec->value)
                                       : field_resolve(c, spec->value, USE_VALUE, TYPE_TEXT);
        if (!cell.value)
            return -1;
    }
    add_cell(c, entry, &cell);
    return 0;
}

/* Columns that an index needs must be in the layout before any header is read. */
static int name_indexed_columns(struct compiler *c, const struct index_spec *index)
{
    struct key_layout key = {0};
    if (key_outline(c, &index->key, &key) < 0)
        return -1;
    for (size_t i = 0; i < key.field_count + index->included.count; i++) {
        const char *name = i < key.field_count ? key.fields[i].name
                                               : index->included.items[i - key.field_count]->text;
        if (*name == '$' || strchr(name, ':'))
            continue;
        const struct node *node = node_new_text(c->arena, bytes_of_string(name), index->node);
        if (!field_resolve(c, node, USE_VALUE, TYPE_TEXT))
            return -1;
    }
    return 0;
}

static int compile_others(struct compiler *c, struct plan_entry *entry)
{
    const struct cell_spec *spec = &entry->spec->others;
    const struct table_spec *table = entry->table->spec;
    struct plan_cell *model = entry->others = ARENA_NEW(c->arena, struct plan_cell);
    *model = (struct plan_cell){
        .spec = spec, .is_default = true, .type = CELL_PUT, .empty = spec->empty};
    model->value = field_of_header(c, entry->spec->node);
    if (!model->value || compile_ttl(c, model) < 0)
        return -1;
    widen(entry, model->ttl_field);
    for (size_t i = 0; i < table->index_count; i++)
        if (name_indexed_columns(c, &table->indexes[i]) < 0)
            return -1;
    enum input_format format = c->job->input.format;
    c->plan->input.all_columns |= format != INPUT_FIXED && format != INPUT_BLOB;
    return 0;
}

int entry_compile(struct compiler *c, struct plan_entry *entry)
{
    const struct entry_spec *spec = entry->spec;
    entry->scope = SCOPE_RECORD;
    if ((!spec->phoenix && compile_key(c, entry) < 0) || compile_time(c, entry) < 0 ||
        condition_compile(c, spec->when, &entry->when) < 0)
        return -1;
    if (entry->when)
        entry->scope = scope_widest(entry->scope, entry->when->scope);
    for (size_t i = 0; i < spec->cell_count; i++)
        if (compile_cell(c, entry, &spec->cells[i]) < 0)
            return -1;
    for (size_t i = 0; i < spec->omitted.count; i++)
        if (!field_resolve(c, spec->omitted.items[i], USE_VALUE, TYPE_TEXT))
            return -1;
    if (spec->phoenix)
        return phoenix_entry_compile(c, entry);
    return spec->others.family ? compile_others(c, entry) : 0;
}

static bool template_names(const struct plan_field *field, const char *name)
{
    for (size_t i = 0; field && i < field->joined->field_count; i++)
        if (!strcmp(field->inputs[i]->name, name))
            return true;
    return false;
}

static bool is_stored_by_default(const struct compiler *c, const struct plan_entry *entry,
                                 const char *name)
{
    const struct field_spec *spec = job_find_field(c->job, name);
    bool stored = !spec || !spec->omitted;
    for (size_t i = 0; i < entry->spec->omitted.count; i++)
        stored &= strcmp(entry->spec->omitted.items[i]->text, name) != 0;
    for (size_t i = 0; i < entry->key.field_count; i++)
        stored &= !key_holds_whole(&entry->key, i) || strcmp(entry->key.fields[i].name, name) != 0;
    for (size_t i = 0; i < entry->spec->cell_count; i++)
        stored &= strcmp(entry->cells[i].value->name, name) != 0 &&
                  !template_names(entry->cells[i].qualifier_field, name);
    return stored;
}

static int add_default_cell(struct compiler *c, struct plan_entry *entry, const struct node *name)
{
    if (!is_stored_by_default(c, entry, name->text))
        return 0;
    struct plan_cell cell = *entry->others;
    cell.qualifier = bytes_of_string(name->text + (*name->text == '$'));
    cell.value = field_resolve(c, name, USE_VALUE, TYPE_TEXT);
    if (!cell.value)
        return -1;
    add_cell(c, entry, &cell);
    return 0;
}

int entry_add_default_cells(struct compiler *c, struct plan_entry *entry)
{
    static const char *const blob_fields[] = {"$bytes", "$size", "$modified"};
    const struct node *node = entry->spec->node;
    if (!entry->others)
        return 0;
    for (size_t i = 0; c->job->input.format == INPUT_BLOB && i < COUNT_OF(blob_fields); i++)
        if (add_default_cell(c, entry,
                             node_new_text(c->arena, bytes_of_string(blob_fields[i]), node)) < 0)
            return -1;
    for (size_t i = 0; i < c->names.count; i++)
        if (add_default_cell(c, entry, c->names.items[i]) < 0)
            return -1;
    if (!entry->cell_count && !c->plan->input.all_columns)
        return node_error(node, c->err, NO_CELLS_MESSAGE);
    return 0;
}
