/* Repeating groups: which columns each one has. Groups that the job lists become columns that the
 * input must find; those chosen by a pattern are found here, in each header. */
#include "base/text.h"
#include "mapper/plan/worker.h"

#include <stdlib.h>
#include <strings.h>

int repeat_compile(struct compiler *c)
{
    const struct repeat_spec *spec = &c->job->repeat;
    struct plan_repeat *repeat = &c->plan->repeat;
    if (!spec->name)
        return 0;
    if (spec->columns) {
        repeat->pattern = pattern_compile(spec->columns, &c->plan->patterns, c->arena, c->err);
        if (!repeat->pattern)
            return -1;
        c->plan->input.all_columns = true;
    }
    if (!field_resolve(c, spec->name, USE_VALUE, TYPE_TEXT))
        return -1;
    repeat->lead = field_resolve(c, spec->lead->name, USE_PART, TYPE_TEXT);
    return repeat->lead ? 0 : -1;
}

/* Overwrites `out` with the name that a column has in one group. */
static int name_column(const struct group_column *column, struct bytes group, struct buffer *out,
                       struct error *err)
{
    if (!column->name) {
        buffer_assign(out, group);
        return 0;
    }
    struct value value = value_of_string(TYPE_TEXT, group);
    if (column->name->fields[0].type == TYPE_LONG)
        value = (struct value){.type = TYPE_LONG,
                               .integer = strtoll((const char *)group.data, NULL, 10)};
    const struct value *values[] = {&value};
    out->len = 0;
    return template_append(column->name, values, out, err);
}

static int compile_name(struct compiler *c, struct group_column *column)
{
    const struct repeat_spec *repeat = &c->job->repeat;
    const struct node *source = column->spec->column;
    column->name = template_parse(source->text, c->arena, c->err);
    if (!column->name)
        return node_blame(source, c->err);
    if (column->name->field_count != 1 ||
        strcmp(column->name->fields[0].name, repeat->name->text) != 0)
        return node_error(source, c->err,
                          "a column of a group is named by {%s} and no other "
                          "field; move one that does not repeat to the job's fields",
                          repeat->name->text);
    column->name->fields[0].type = repeat->is_range ? TYPE_LONG : TYPE_TEXT;
    return template_bind(column->name, c->err) < 0 ? node_blame(source, c->err) : 0;
}

static int want_listed_column(struct compiler *c, struct group_column *column, size_t item,
                              struct buffer *name)
{
    const struct repeat_spec *repeat = &c->job->repeat;
    const struct field_spec *spec = column->spec;
    const struct node *group = repeat->items.items[item];
    /* A JSON array may be shorter than the range in every record. */
    bool optional = spec->optional || (item && c->job->input.format == INPUT_JSONL);
    struct input_column wanted = {.name = spec->name->text, .optional = optional};
    if (spec->at) {
        size_t shift = item * (size_t)repeat->step;
        wanted.first = spec->first + shift;
        wanted.last = spec->last ? spec->last + shift : 0;
    } else if (!repeat->step) {
        if (name_column(column, bytes_of_string(group->text), name, c->err) < 0)
            return node_blame(group, c->err);
        wanted.name = arena_string(c->arena, buffer_string(name));
    }
    return input_want_column(c, wanted, spec->name, &column->columns[item]);
}

int repeat_want_column(struct compiler *c, const struct field_spec *spec, size_t *index)
{
    struct plan_repeat *repeat = &c->plan->repeat;
    for (*index = 0; *index < repeat->column_count; ++*index)
        if (repeat->columns[*index].spec == spec)
            return 0;
    size_t item_count = c->job->repeat.items.count;
    struct group_column *column = ARENA_PUSH(c->arena, repeat->columns, repeat->column_count);
    column->spec = spec;
    column->columns = ARENA_ARRAY(c->arena, size_t, item_count);
    int rc = spec->column ? compile_name(c, column) : 0;
    struct buffer name = {0};
    for (size_t i = 0; rc == 0 && i < item_count; i++)
        rc = want_listed_column(c, column, i, &name);
    buffer_release(&name);
    return rc;
}

static struct group *add_group(struct record_mapper *m, struct bytes name)
{
    struct group *group = ARENA_PUSH(&m->bindings, m->groups, m->group_count);
    group->name = arena_bytes(&m->bindings, name);
    group->places = ARENA_ARRAY(&m->bindings, size_t, m->plan->repeat.column_count);
    return group;
}

static size_t find_column(const struct source *source, const char *name)
{
    size_t found = NO_COLUMN;
    for (size_t i = 0; i < source->column_count; i++) {
        if (!strcmp(source->columns[i], name))
            return i;
        if (found == NO_COLUMN && !strcasecmp(source->columns[i], name))
            found = i;
    }
    return found;
}

static int bind_matched_group(struct record_mapper *m, struct bytes name, size_t own,
                              struct error *err)
{
    const struct plan_repeat *repeat = &m->plan->repeat;
    struct group *group = add_group(m, name);
    for (size_t i = 0; i < repeat->column_count; i++) {
        const struct group_column *column = &repeat->columns[i];
        if (name_column(column, group->name, &m->scratch, err) < 0)
            return -1;
        size_t place = column->name ? find_column(m->source, buffer_string(&m->scratch)) : own;
        group->places[i] = place;
        if (place != NO_COLUMN)
            m->is_named[place] = true;
        else if (!column->spec->optional && m->plan->input.format != INPUT_JSONL)
            return error_set(err, ERROR_USAGE,
                             "there is no column %s for the field %s; if it may "
                             "be absent, give the field optional: true",
                             text_quote(buffer_bytes(&m->scratch)).text, column->spec->name->text);
    }
    return 0;
}

static int bind_matched_groups(struct record_mapper *m, struct error *err)
{
    const struct pattern *pattern = m->plan->repeat.pattern;
    for (size_t place = 0; place < m->source->column_count; place++) {
        struct bytes name = bytes_of_string(m->source->columns[place]);
        if (m->is_named[place] || !name.len)
            continue;
        int found = pattern_find(pattern, name, m->matches, &name, err);
        if (found < 0 || (found && bind_matched_group(m, name, place, err) < 0))
            return -1;
    }
    if (!m->group_count && m->plan->input.format != INPUT_JSONL)
        return error_set(err, ERROR_USAGE, "no column matches '%s', the columns of repeat",
                         pattern->source);
    return 0;
}

int groups_bind(struct record_mapper *m, struct error *err)
{
    const struct plan_repeat *repeat = &m->plan->repeat;
    struct texts items = m->plan->job->repeat.items;
    m->groups = NULL;
    m->group_count = 0;
    for (size_t item = 0; item < items.count; item++) {
        struct group *group = add_group(m, bytes_of_string(items.items[item]->text));
        for (size_t i = 0; i < repeat->column_count; i++)
            group->places[i] = m->source->places[repeat->columns[i].columns[item]];
    }
    return repeat->pattern ? bind_matched_groups(m, err) : 0;
}
