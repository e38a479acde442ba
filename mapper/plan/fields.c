/* From names to fields, and where each field's text comes from. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/plan/compiled.h"

#include <strings.h>

#define MAX_DEFINITION_DEPTH 64

/* A field that is being compiled, and the one that asked for it. */
struct definition {
    const struct field_spec *spec;
    const struct definition *outer;
    int depth;
};

static const struct builtin {
    const char *name;
    enum field_origin origin;
    enum value_type type;
    enum scope scope;
} builtins[] = {
    {"$file", FROM_FILE_NAME, TYPE_TEXT, SCOPE_SOURCE},
    {"$modified", FROM_FILE_TIME, TYPE_TIMESTAMP, SCOPE_SOURCE},
    {"$preamble", FROM_PREAMBLE, TYPE_TEXT, SCOPE_SOURCE},
    {"$bytes", FROM_BLOB, TYPE_BYTES, SCOPE_RECORD},
    {"$size", FROM_BLOB_SIZE, TYPE_LONG, SCOPE_RECORD},
};

static int fail_unknown(struct compiler *c, const struct node *at, const char *name,
                        const char *advice)
{
    const struct input_spec *input = &c->job->input;
    const char **known = NULL;
    size_t count = 0;
    for (size_t i = 0; i < c->job->field_count; i++)
        if (strcmp(c->job->fields[i].name->text, name) != 0)
            *ARENA_PUSH(c->arena, known, count) = c->job->fields[i].name->text;
    for (size_t i = 0; i < input->name_count; i++)
        *ARENA_PUSH(c->arena, known, count) = input->names[i];
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        *ARENA_PUSH(c->arena, known, count) = builtins[i].name;
    struct phrase nearest = text_suggest(name, known, count);
    return node_error(at, c->err, "there is no field %s%s", text_quote(bytes_of_string(name)).text,
                      *nearest.text ? nearest.text : advice);
}

static int check_column_exists(struct compiler *c, const struct input_column *column,
                               const struct node *at)
{
    const struct input_spec *input = &c->job->input;
    if (input->format == INPUT_BLOB)
        return fail_unknown(c, at, column->name, "; a blob has $file, $bytes, $size and $modified");
    if (input->format == INPUT_FIXED && !column->first)
        return fail_unknown(c, at, column->name,
                            "; in fixed-width input each needs its place, such as {at: 1-11}");
    bool found = !input->name_count || column->optional;
    for (size_t i = 0; i < input->name_count; i++)
        found |= !strcasecmp(input->names[i], column->name);
    return found ? 0 : fail_unknown(c, at, column->name, " among the names of the columns");
}

int input_want_column(struct compiler *c, struct input_column column, const struct node *at,
                      size_t *index)
{
    struct plan *plan = c->plan;
    if (check_column_exists(c, &column, at) < 0)
        return -1;
    for (*index = 0; *index < plan->input.column_count; ++*index) {
        struct input_column *known = &plan->columns[*index];
        if (known->first == column.first && known->last == column.last &&
            !strcmp(known->name, column.name)) {
            known->optional &= column.optional;
            return 0;
        }
    }
    *ARENA_PUSH(c->arena, plan->columns, plan->input.column_count) = column;
    plan->input.columns = plan->columns;
    return 0;
}

static int use_builtin(struct compiler *c, struct plan_field *field, const struct builtin *builtin,
                       const struct node *at)
{
    if (builtin->scope == SCOPE_RECORD && c->job->input.format != INPUT_BLOB)
        return node_error(at, c->err, "only the blob format has %s", builtin->name);
    field->origin = builtin->origin;
    field->type = builtin->type;
    field->scope = builtin->scope;
    if (builtin->origin == FROM_FILE_NAME || builtin->origin == FROM_FILE_TIME)
        c->plan->input.uses_file_facts = true;
    return 0;
}

static int use_template(struct compiler *c, struct plan_field *field, const struct node *source)
{
    const char *text = source->text;
    if (!is_template(text))
        text = arena_format(c->arena, "{%s}", text);
    struct text_template *joined = template_parse(text, c->arena, c->err);
    if (!joined)
        return node_blame(source, c->err);
    field->origin = FROM_TEMPLATE;
    field->joined = joined;
    field->inputs = fields_resolve(c, joined->fields, joined->field_count, source, field->use);
    if (!field->inputs)
        return -1;
    if (template_bind(joined, c->err) < 0)
        return node_blame(source, c->err);
    for (size_t i = 0; i < joined->field_count; i++)
        field->scope = scope_widest(field->scope, field->inputs[i]->scope);
    if (field->type == TYPE_TEXT && template_type(joined) != TYPE_TEXT &&
        !(field->spec && field->spec->has_type))
        field->type = TYPE_BYTES;
    return 0;
}

static void use_label(struct compiler *c, struct plan_field *field, const char *label)
{
    struct plan *plan = c->plan;
    field->origin = FROM_LABEL;
    while (field->index < plan->input.label_count && strcmp(plan->labels[field->index], label) != 0)
        field->index++;
    if (field->index == plan->input.label_count)
        *ARENA_PUSH(c->arena, plan->labels, plan->input.label_count) = label;
    plan->input.labels = plan->labels;
}

static int use_column(struct compiler *c, struct plan_field *field, const struct field_spec *spec)
{
    if (spec->in_group) {
        field->origin = FROM_GROUP_COLUMN;
        field->scope = SCOPE_GROUP;
        return repeat_want_column(c, spec, &field->index);
    }
    const struct node *name = spec->column ? spec->column : spec->name;
    field->origin = FROM_COLUMN;
    field->scope = SCOPE_RECORD;
    field->shown = name->text;
    struct input_column column = {name->text, spec->first, spec->last,
                                  spec->optional || (field->wish && field->wish->is_optional)};
    return input_want_column(c, column, name, &field->index);
}

static bool names_groups(const struct job *job, const char *name)
{
    return job->repeat.name && !strcmp(job->repeat.name->text, name);
}

static int find_origin(struct compiler *c, struct plan_field *field, const struct field_spec *spec)
{
    if (names_groups(c->job, field->name)) {
        if (spec->column || spec->at || spec->from || spec->preamble || spec->constant)
            return node_error(spec->name, c->err,
                              "%s names the groups of repeat, so it can have "
                              "no other source",
                              field->name);
        field->origin = FROM_GROUP_NAME;
        field->scope = SCOPE_GROUP;
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (!strcmp(field->name, builtins[i].name))
            return use_builtin(c, field, &builtins[i], spec->name);
    if (*field->name == '$')
        return fail_unknown(c, spec->name, field->name,
                            "; to name a column that starts with $, give a field that column");
    if (spec->from || is_template(field->name))
        return use_template(c, field, spec->from ? spec->from : spec->name);
    if (spec->preamble) {
        use_label(c, field, spec->preamble->text);
        return 0;
    }
    if (!spec->constant)
        return use_column(c, field, spec);
    field->origin = FROM_CONSTANT;
    field->constant = bytes_of_string(spec->constant->text);
    return 0;
}

static const struct plan_field *add_field(struct compiler *c, struct plan_field *field,
                                          const struct field_spec *spec)
{
    if (field_add_steps(c, field, spec) < 0)
        return NULL;
    field->fingerprint = fingerprint_field(field, spec);
    field->id = c->plan->field_count;
    *ARENA_PUSH(c->arena, c->plan->fields, c->plan->field_count) = field;
    return field;
}

static void note_name(struct compiler *c, const struct node *name)
{
    for (size_t i = 0; i < c->names.count; i++)
        if (!strcmp(c->names.items[i]->text, name->text))
            return;
    *ARENA_PUSH(c->arena, c->names.items, c->names.count) = name;
}

static int check_no_circle(struct compiler *c, const struct field_spec *spec, const struct node *at)
{
    for (const struct definition *d = c->defining; d; d = d->outer)
        if (d->spec == spec)
            return node_error(at, c->err, "the fields %s and %s are made from each other",
                              spec->name->text, c->defining->spec->name->text);
    if (c->defining && c->defining->depth == MAX_DEFINITION_DEPTH)
        return node_error(at, c->err, "fields are made from each other more than %d deep",
                          MAX_DEFINITION_DEPTH);
    return 0;
}

static const struct plan_field *define(struct compiler *c, const struct plan_field *wanted,
                                       const struct node *name)
{
    struct field_spec plain = field_spec_plain(c->job, name);
    const struct field_spec *spec = wanted->spec ? wanted->spec : &plain;
    if (check_no_circle(c, spec, name) < 0)
        return NULL;
    if (*name->text != '$' && !is_template(name->text))
        note_name(c, name);

    struct plan_field *field = ARENA_NEW(c->arena, struct plan_field);
    *field = *wanted;
    struct definition definition = {spec, c->defining, c->defining ? c->defining->depth + 1 : 1};
    c->defining = &definition;
    const struct plan_field *done =
        find_origin(c, field, spec) < 0 ? NULL : add_field(c, field, spec);
    c->defining = definition.outer;
    return done;
}

const struct plan_field *field_resolve(struct compiler *c, const struct node *name,
                                       enum field_use use, enum value_type implied)
{
    if (!*name->text) {
        (void)node_error(name, c->err, "the name of a field is empty");
        return NULL;
    }
    const struct field_spec *spec = job_find_field(c->job, name->text);
    /* Within its own definition, a name means the column. */
    if (c->defining && c->defining->spec == spec)
        spec = NULL;
    if (spec)
        c->uses[spec - c->job->fields]++;
    if (names_groups(c->job, name->text) && c->job->repeat.is_range && implied == TYPE_TEXT)
        implied = TYPE_INT;
    struct plan_field wanted = {.name = name->text, .shown = name->text, .spec = spec};
    wanted.type = wanted.asked_type = spec && spec->has_type ? spec->rules.type : implied;
    wanted.use = type_is_string(wanted.type) ? use : USE_PART;
    for (size_t i = 0; i < c->plan->field_count; i++) {
        const struct plan_field *known = c->plan->fields[i];
        if (known->spec == spec && !known->wish && known->asked_type == wanted.type &&
            known->use == wanted.use && !strcmp(known->name, wanted.name))
            return known;
    }
    return define(c, &wanted, name);
}

const struct plan_field *field_for_column(struct compiler *c, const struct node *name,
                                          enum field_use use, const struct column_wish *wish)
{
    const struct field_spec *spec = job_find_field(c->job, name->text);
    enum value_type stated = spec && spec->has_type ? spec->rules.type : TYPE_TEXT;
    enum value_type needed = sql_kinds[wish->type->kind].holder;
    /* A value of another kind reaches the column as its text. */
    if (!type_is_string(stated) && stated != needed &&
        !(type_is_number(stated) && type_is_number(needed))) {
        name = node_new_text(c->arena, bytes_of_string(arena_format(c->arena, "{%s}", name->text)),
                             name);
        spec = NULL;
    }
    if (spec)
        c->uses[spec - c->job->fields]++;
    struct plan_field wanted = {
        .name = name->text, .shown = name->text, .spec = spec, .wish = wish};
    wanted.type = wanted.asked_type = sql_holder(wish->type);
    wanted.use = type_is_string(wanted.type) ? use : USE_PART;
    return define(c, &wanted, name);
}

const struct plan_field **fields_resolve(struct compiler *c, struct field *fields, size_t count,
                                         const struct node *at, enum field_use use)
{
    const struct plan_field **resolved = ARENA_ARRAY(c->arena, const struct plan_field *, count);
    for (size_t i = 0; i < count; i++) {
        const struct node *name = node_new_text(c->arena, bytes_of_string(fields[i].name), at);
        resolved[i] = field_resolve(c, name, use, TYPE_TEXT);
        if (!resolved[i])
            return NULL;
        fields[i].type = resolved[i]->type;
    }
    return resolved;
}

static const struct plan_field *add_nameless(struct compiler *c, const struct node *at,
                                             struct plan_field model)
{
    struct field_spec spec = field_spec_plain(c->job, node_new(c->arena, NODE_TEXT, at));
    struct plan_field *field = ARENA_NEW(c->arena, struct plan_field);
    *field = model;
    field->name = field->shown = "";
    return add_field(c, field, &spec);
}

const struct plan_field *field_constant(struct compiler *c, const struct node *text)
{
    struct plan_field model = {.origin = FROM_CONSTANT, .constant = bytes_of_string(text->text)};
    return add_nameless(c, text, model);
}

const struct plan_field *field_of_header(struct compiler *c, const struct node *at)
{
    return add_nameless(c, at, (struct plan_field){.origin = FROM_COLUMN, .scope = SCOPE_RECORD});
}
