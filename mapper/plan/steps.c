/* Compiles what is done to a field's text: trim, match, substitute, parse, scale and default. */
#include "mapper/plan/worker.h"

#include <ctype.h>

static bool is_read_from_input(const struct plan_field *field)
{
    return field->origin == FROM_COLUMN || field->origin == FROM_GROUP_COLUMN ||
           field->origin == FROM_LABEL;
}

/* A typed field has one spelling in a template, whatever the habits of the input. */
static bool is_spelled_by_us(const struct plan_field *field, bool (*is_kind)(enum value_type))
{
    for (size_t i = 0; field->joined && i < field->joined->field_count; i++)
        if (is_kind(field->inputs[i]->type) || is_spelled_by_us(field->inputs[i], is_kind))
            return true;
    return false;
}

static bool has_fraction(enum value_type type)
{
    return type_is_number(type) && !type_is_integer(type);
}

static bool is_time(enum value_type type)
{
    return type == TYPE_TIMESTAMP;
}

static enum trimming choose_trimming(const struct job *job, const struct plan_field *field,
                                     const struct field_spec *spec)
{
    if (spec->match && spec->has_trim && !spec->rules.trim)
        return TRIM_NEVER; /* the pattern is to see the padding, even of a number */
    if (!type_is_string(field->type) || spec->rules.trim)
        return TRIM_ALWAYS;
    if (spec->has_trim || !is_read_from_input(field))
        return TRIM_NEVER;
    if (job->defaults.trim || job->input.format == INPUT_FIXED)
        return TRIM_ALWAYS;
    return field->use == USE_PART ? TRIM_UNQUOTED : TRIM_NEVER;
}

static void add_common_markers(struct compiler *c, struct value_rules *rules)
{
    const struct value_rules *common = &c->job->defaults;
    const char **markers =
        ARENA_ARRAY(c->arena, const char *, rules->missing_count + common->missing_count);
    for (size_t i = 0; i < rules->missing_count; i++)
        markers[i] = rules->missing[i];
    for (size_t i = 0; i < common->missing_count; i++)
        markers[rules->missing_count++] = common->missing[i];
    rules->missing = markers;
}

static const bool *list_marker_starts(const struct value_rules *rules, struct arena *arena)
{
    bool *starts = ARENA_ARRAY(arena, bool, UINT8_MAX + 1);
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        starts[byte] = may_be_padding((uint8_t)byte);
    for (size_t i = 0; i < rules->missing_count + rules->replace_count; i++) {
        const char *marker = i < rules->missing_count
                                 ? rules->missing[i]
                                 : rules->replace[i - rules->missing_count].from;
        struct bytes text = text_trimmed(bytes_of_string(marker));
        if (!text.len)
            return NULL;
        starts[text.data[0]] = true;
    }
    return starts;
}

static int add_parser(struct compiler *c, struct plan_field *field, const struct field_spec *spec)
{
    const struct value_rules *common = &c->job->defaults;
    struct value_rules *rules = &field->rules;
    *rules = spec->rules;
    rules->type = field->type;
    rules->trim = field->trimming == TRIM_ALWAYS;
    if (is_read_from_input(field) && !spec->has_no_markers)
        add_common_markers(c, rules);
    if (rules->mark == MARK_EITHER)
        rules->mark = is_spelled_by_us(field, has_fraction) ? MARK_POINT : common->mark;
    enum value_type type = field->wish ? sql_kinds[field->wish->type->kind].holder : field->type;
    if (!rules->format && is_time(type) && !is_spelled_by_us(field, is_time))
        rules->format = common->format;
    bool is_binary =
        field->origin == FROM_BLOB || (field->joined && template_type(field->joined) != TYPE_TEXT);
    if (!rules->format && type == TYPE_BYTES && is_binary)
        rules->format = "raw";

    if (field->wish) {
        rules->sql = field->wish->type;
        rules->array_delimiter = field->wish->phoenix->array_delimiter;
        if (!rules->format && type == TYPE_BYTES)
            rules->format = field->wish->phoenix->binary;
    }

    bool is_as_written =
        field->type == TYPE_TEXT || (is_binary && !spec->rules.format && field->type == TYPE_BYTES);
    if (is_as_written && !(rules->sql && rules->sql->is_array) && !rules->missing_count &&
        !rules->replace_count)
        return 0;
    if (field->type == TYPE_TEXT)
        field->marker_starts = list_marker_starts(rules, c->arena);
    field->parser = field->parser_among_commas = value_parser_new(rules, c->arena, c->err);
    if (field->parser && type_is_number(type) && rules->mark == MARK_EITHER &&
        (field->origin == FROM_COLUMN || field->origin == FROM_GROUP_COLUMN)) {
        struct value_rules unsure = *rules;
        unsure.mark = MARK_UNSURE;
        field->parser_among_commas = value_parser_new(&unsure, c->arena, c->err);
    }
    return field->parser_among_commas ? 0 : node_blame(spec->name, c->err);
}

static int add_patterns(struct compiler *c, struct plan_field *field, const struct field_spec *spec)
{
    struct pattern **patterns = &c->plan->patterns;
    if (spec->match) {
        field->match = pattern_compile(spec->match, patterns, c->arena, c->err);
        if (!field->match)
            return -1;
    }
    for (size_t i = 0; spec->substitute && i < spec->substitute->count; i++) {
        struct member pair = spec->substitute->members[i];
        const struct pattern *pattern = pattern_compile(pair.key, patterns, c->arena, c->err);
        if (!pattern)
            return -1;
        *ARENA_PUSH(c->arena, field->substitutions, field->substitution_count) =
            (struct substitution){pattern, pair.value->text};
    }
    return 0;
}

static const struct decimal *read_factor(struct compiler *c, const struct node *node)
{
    struct value *factor = ARENA_NEW(c->arena, struct value);
    if (node_check_text(node, c->err) < 0)
        return NULL;
    if (value_parse_word(TYPE_DECIMAL, node->text, c->arena, factor, c->err) < 0)
        node_record_place(node, c->err);
    else if (factor->missing)
        (void)node_error(node, c->err, "a scale is a number, such as 0.1");
    else
        return &factor->decimal;
    return NULL;
}

static int add_scale_choices(struct compiler *c, struct scale *scale, const struct node *map)
{
    const struct node *by = node_get(map, "by");
    if (!by || by->kind != NODE_TEXT || map->count < 2)
        return node_error(map, c->err,
                          "a scale is a number, a field, or a choice such as "
                          "{by: element, TMAX: 0.1, default: 1}");
    scale->by = field_resolve(c, by, USE_PART, TYPE_TEXT);
    if (!scale->by)
        return -1;
    scale->factors = ARENA_ARRAY(c->arena, struct decimal, map->count);
    for (size_t i = 0; i < map->count; i++) {
        struct member choice = map->members[i];
        if (choice.value == by)
            continue;
        const struct decimal *factor = read_factor(c, choice.value);
        if (!factor)
            return -1;
        scale->factors[scale->choices.count] = *factor;
        if (!strcmp(choice.key->text, "default"))
            scale->fixed = factor;
        else if (value_set_add(c, &scale->choices, scale->by, choice.key) < 0)
            return -1;
    }
    return 0;
}

static int add_scale(struct compiler *c, struct scale *scale, const struct node *node)
{
    if (node->kind != NODE_TEXT)
        return add_scale_choices(c, scale, node);
    if (isdigit((unsigned char)*node->text) || strchr("+-.", *node->text)) {
        scale->fixed = read_factor(c, node);
        return scale->fixed ? 0 : -1;
    }
    scale->by = field_resolve(c, node, USE_PART, TYPE_DECIMAL);
    if (scale->by && !type_is_number(scale->by->type))
        return node_error(node, c->err, "the scale %s is of type %s, not a number", node->text,
                          value_type_names[scale->by->type]);
    return scale->by ? 0 : -1;
}

int field_add_steps(struct compiler *c, struct plan_field *field, const struct field_spec *spec)
{
    field->optional = spec->optional;
    if (spec->last && !type_is_string(field->type))
        field->width = spec->last - spec->first + 1;
    field->trimming = choose_trimming(c->job, field, spec);
    if (add_patterns(c, field, spec) < 0 || add_parser(c, field, spec) < 0 ||
        (spec->scale && add_scale(c, &field->scale, spec->scale) < 0))
        return -1;
    if (field->scale.by)
        field->scope = scope_widest(field->scope, field->scale.by->scope);
    struct value_set fallback = {0};
    if (spec->fallback && value_set_add(c, &fallback, field, spec->fallback) < 0)
        return -1;
    field->fallback = fallback.values;
    field->is_direct =
        !field->match && !field->substitution_count && !field->scale.by && !field->fallback;
    return 0;
}

int value_set_add(struct compiler *c, struct value_set *set, const struct plan_field *field,
                  const struct node *text)
{
    if (node_check_text(text, c->err) < 0)
        return -1;
    struct value_rules rules = {.type = field->type,
                                .mark = MARK_POINT,
                                .zone = field->rules.zone,
                                .sql = field->rules.sql,
                                .array_delimiter = field->rules.array_delimiter};
    const struct value_parser *parser = value_parser_new(&rules, c->arena, c->err);
    struct value *value = ARENA_PUSH(c->arena, set->values, set->count);
    struct buffer room = {0};
    int rc =
        parser ? value_parse(parser, bytes_of_string(text->text), NULL, &room, value, c->err) : -1;
    if (rc == 0 && !value->missing && type_is_string(value->type))
        value->bytes = arena_bytes(c->arena, value->bytes);
    buffer_release(&room);
    return rc < 0 ? node_blame(text, c->err) : 0;
}
