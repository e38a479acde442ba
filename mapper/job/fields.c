/* The `fields` and `repeat` sections. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/job/spec.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

const struct field_spec *job_find_field(const struct job *job, const char *name)
{
    for (size_t i = 0; i < job->field_count; i++)
        if (!strcmp(job->fields[i].name->text, name))
            return &job->fields[i];
    return NULL;
}

int read_value_settings(const struct node *map, struct value_rules *rules, struct arena *arena,
                        struct error *err)
{
    static const char *const marks[] = {"point", "comma", ".", ","};
    static const char *const choices[] = {"earlier", "later"};
    const struct node *zone = node_get(map, "zone");
    struct texts markers = {0};
    int mark = -1;
    int choice = -1;
    bool truncate = rules->fine_time == FINE_TIME_DROP;
    if (node_read_texts(node_get(map, "missing"), arena, &markers, err) < 0 ||
        node_read_bool(node_get(map, "trim"), &rules->trim, err) < 0 ||
        node_read_choice(node_get(map, "decimal"), marks, COUNT_OF(marks), &mark, err) < 0 ||
        node_read_choice(node_get(map, "ambiguous"), choices, COUNT_OF(choices), &choice, err) <
            0 ||
        node_read_bool(node_get(map, "truncate"), &truncate, err) < 0 ||
        node_read_text(zone, &rules->zone, err) < 0)
        return -1;
    if (zone && !zone_open(zone->text, arena, err))
        return node_blame(zone, err);
    rules->missing = texts_strings(markers, arena);
    rules->missing_count = markers.count;
    if (mark >= 0)
        rules->mark = mark % 2 ? MARK_COMMA : MARK_POINT;
    if (choice >= 0)
        rules->repeated = choice ? REPEATED_LATER : REPEATED_EARLIER;
    rules->fine_time = truncate ? FINE_TIME_DROP : FINE_TIME_REFUSE;
    return 0;
}

/* Reads "7-10", "7" (which ends where it starts) or "7-" (whose end is -1). */
static bool parse_range(const char *text, int64_t *first, int64_t *last)
{
    char *end = NULL;
    if (!isdigit((unsigned char)*text))
        return false;
    *first = *last = strtoll(text, &end, 10);
    end += strspn(end, " ");
    if (*end == '-') {
        const char *second = end + 1 + strspn(end + 1, " ");
        if (!*second) {
            *last = -1;
            return *first <= INT32_MAX;
        }
        *last = strtoll(second, &end, 10);
    }
    return !*end && *first <= *last && *last <= INT32_MAX;
}

static int read_position(const struct job *job, struct field_spec *field, struct error *err)
{
    int64_t first = 0;
    int64_t last = 0;
    if (job->input.format != INPUT_FIXED)
        return node_error(field->at, err,
                          "at is for fixed-width input; add input: {format: fixed}");
    if (!parse_range(field->at->text, &first, &last) || first < 1)
        return node_error(field->at, err,
                          "%s is not a place such as 14-19, 28 or 106-; the first "
                          "character is 1",
                          text_quote(bytes_of_string(field->at->text)).text);
    field->first = (size_t)first;
    field->last = last < 0 ? 0 : (size_t)last;
    return 0;
}

static int read_source(const struct job *job, struct field_spec *field, const struct node *map,
                       struct error *err)
{
    const struct {
        const char *word;
        const struct node **out;
    } sources[] = {
        {"column", &field->column}, {"path", &field->column},       {"at", &field->at},
        {"from", &field->from},     {"preamble", &field->preamble}, {"constant", &field->constant}};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const struct node *node = node_get(map, sources[i].word);
        if (!node)
            continue;
        if (found)
            return node_error(node, err, "a field has one source, but this one has both %s and %s",
                              found, sources[i].word);
        if (node_check_text(node, err) < 0)
            return -1;
        found = sources[i].word;
        *sources[i].out = node;
    }
    if (node_get(map, "path") && job->input.format != INPUT_JSONL)
        return node_error(field->column, err, "path is for JSON; add input: {format: jsonl}");
    return field->at ? read_position(job, field, err) : 0;
}

static int check_pairs(const struct node *map, const char *example, struct error *err)
{
    if (map && map->kind != NODE_MAP)
        return node_error(map, err, "pairs are expected here, as in %s", example);
    for (size_t i = 0; map && i < map->count; i++)
        if (node_check_text(map->members[i].value, err) < 0)
            return -1;
    return 0;
}

static int read_replacements(struct field_spec *field, const struct node *map, struct arena *arena,
                             struct error *err)
{
    const struct node *replace = node_get(map, "replace");
    field->substitute = node_get(map, "substitute");
    if (check_pairs(field->substitute, "substitute: {'^0': '10'}", err) < 0 ||
        check_pairs(replace, "replace: {T: 0}", err) < 0)
        return -1;
    if (!replace)
        return 0;
    struct replacement *pairs = ARENA_ARRAY(arena, struct replacement, replace->count);
    for (size_t i = 0; i < replace->count; i++)
        pairs[i] =
            (struct replacement){replace->members[i].key->text, replace->members[i].value->text};
    field->rules.replace = pairs;
    field->rules.replace_count = replace->count;
    return 0;
}

static int read_type(struct field_spec *field, const struct node *node, struct error *err)
{
    int type = TYPE_TEXT;
    if (node_read_choice(node, value_type_names, TYPE_COUNT, &type, err) < 0)
        return -1;
    field->rules.type = type;
    field->has_type = node != NULL;
    return 0;
}

/* A setting that does nothing for the field's type most likely means that the type was forgotten.
 */
/* A field that fills a Phoenix column has its type. Gives the type that its settings must suit. */
static enum value_type imply_type(const struct job *job, struct field_spec *field)
{
    const struct sql_type *sql = field->has_type ? NULL : job_column_type(job, field->name->text);
    if (sql && !type_is_string(sql_holder(sql))) {
        field->rules.type = sql_holder(sql);
        field->has_type = true;
    }
    return sql ? sql_kinds[sql->kind].holder : field->rules.type;
}

static int check_type_suits(enum value_type type, const struct node *map, struct error *err)
{
    const struct {
        const char *word;
        bool suits;
        const char *example;
    } settings[] = {
        {"scale", type_is_number(type), "double"},
        {"decimal", type_is_number(type), "double"},
        {"format", type == TYPE_TIMESTAMP || type == TYPE_BYTES, "timestamp"},
        {"zone", type == TYPE_TIMESTAMP, "timestamp"},
        {"ambiguous", type == TYPE_TIMESTAMP, "timestamp"},
        {"truncate", type == TYPE_TIMESTAMP, "timestamp"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct node *node = node_get(map, settings[i].word);
        if (node && !settings[i].suits)
            return node_error(node, err,
                              "%s does nothing for a field of type %s; give it a type "
                              "such as %s",
                              settings[i].word, value_type_names[type], settings[i].example);
    }
    return 0;
}

static int read_settings(struct job *job, struct field_spec *field, const struct node *map,
                         struct error *err)
{
    static const char *const words[] = {
        "type",  "column",     "path",     "at",       "from",  "preamble", "constant", "trim",
        "match", "substitute", "missing",  "replace",  "scale", "default",  "decimal",  "format",
        "zone",  "ambiguous",  "truncate", "optional", "omit",  NULL};
    if (node_check_map(map, "a field", words, err) < 0 ||
        read_type(field, node_get(map, "type"), err) < 0 || read_source(job, field, map, err) < 0 ||
        read_value_settings(map, &field->rules, &job->arena, err) < 0 ||
        read_replacements(field, map, &job->arena, err) < 0 ||
        node_read_text(node_get(map, "format"), &field->rules.format, err) < 0 ||
        node_read_bool(node_get(map, "optional"), &field->optional, err) < 0 ||
        node_read_bool(node_get(map, "omit"), &field->omitted, err) < 0)
        return -1;
    field->has_trim = node_get(map, "trim") != NULL;
    field->has_no_markers = node_get(map, "missing") && !field->rules.missing_count;
    field->scale = node_get(map, "scale");
    field->match = node_get(map, "match");
    field->fallback = node_get(map, "default");
    if ((field->match && node_check_text(field->match, err) < 0) ||
        (field->fallback && node_check_text(field->fallback, err) < 0))
        return -1;
    return check_type_suits(imply_type(job, field), map, err);
}

static int read_field(struct job *job, struct member member, bool in_group, struct error *err)
{
    const char *name = member.key->text;
    if (!*name || *name == '$' || is_template(name))
        return node_error(member.key, err,
                          "%s cannot name a field; choose another name, and give "
                          "this one as its column",
                          text_quote(bytes_of_string(name)).text);
    if (job_find_field(job, name))
        return node_error(member.key, err, "the field %s is defined twice", name);
    struct field_spec *field = ARENA_PUSH(&job->arena, job->fields, job->field_count);
    *field = field_spec_plain(job, member.key);
    field->in_group = in_group;
    if (member.value->kind != NODE_TEXT)
        return read_settings(job, field, member.value, err);
    field->omitted = word_equal(member.value->text, "omit");
    return field->omitted || member.value->blank ? 0 : read_type(field, member.value, err);
}

struct field_spec field_spec_plain(const struct job *job, const struct node *name)
{
    return (struct field_spec){
        .name = name,
        .rules = {.zone = job->defaults.zone,
                  .repeated = job->defaults.repeated,
                  .fine_time = job->defaults.fine_time},
    };
}

static int read_section(struct job *job, const struct node *fields, bool in_group,
                        struct error *err)
{
    if (fields && fields->kind != NODE_MAP)
        return node_error(fields, err,
                          "fields must be names with their settings, such as "
                          "\"temp: {type: double}\", and no dashes before them");
    for (size_t i = 0; fields && i < fields->count; i++)
        if (read_field(job, fields->members[i], in_group, err) < 0)
            return -1;
    return 0;
}

static int read_items(struct job *job, const struct node *in, struct error *err)
{
    struct repeat_spec *repeat = &job->repeat;
    int64_t first = 0;
    int64_t last = 0;
    repeat->is_range = in->kind == NODE_TEXT && parse_range(in->text, &first, &last);
    if (!repeat->is_range && node_read_names(in, &job->arena, &repeat->items, err) < 0)
        return -1;
    for (int64_t i = first; repeat->is_range && i <= last && i - first <= REPEAT_MAX_GROUPS; i++) {
        struct bytes number = bytes_of_string(arena_format(&job->arena, "%" PRId64, i));
        *ARENA_PUSH(&job->arena, repeat->items.items, repeat->items.count) =
            node_new_text(&job->arena, number, in);
    }
    if (!repeat->items.count || repeat->items.count > REPEAT_MAX_GROUPS)
        return node_error(in, err,
                          "in must be a range such as 1-31, or a list, with at most %d "
                          "values",
                          REPEAT_MAX_GROUPS);
    return 0;
}

static int read_repeat(struct job *job, const struct node *map, struct error *err)
{
    static const char *const words[] = {"for", "in", "columns", "step", "fields", NULL};
    struct repeat_spec *repeat = &job->repeat;
    size_t lead = job->field_count;
    const struct node *in = node_get(map, "in");
    repeat->name = node_get(map, "for");
    repeat->columns = node_get(map, "columns");
    if (node_check_map(map, "repeat", words, err) < 0 ||
        node_read_int(node_get(map, "step"), 1, UINT16_MAX, &repeat->step, err) < 0 ||
        read_section(job, node_get(map, "fields"), true, err) < 0)
        return -1;
    if (!repeat->name || !in == !repeat->columns || job->field_count == lead)
        return node_error(map, err, "repeat needs for, fields, and either in or columns");
    if (node_check_text(repeat->name, err) < 0)
        return -1;
    if ((job->input.format == INPUT_FIXED) != (in && repeat->step))
        return node_error(map, err,
                          "repeat takes in with step for fixed-width input, and only then");
    repeat->lead = &job->fields[lead];
    return in ? read_items(job, in, err) : node_check_text(repeat->columns, err);
}

int job_read_fields(struct job *job, const struct node *root, struct error *err)
{
    const struct node *repeat = node_get(root, "repeat");
    if (read_section(job, node_get(root, "fields"), false, err) < 0)
        return -1;
    return repeat ? read_repeat(job, repeat, err) : 0;
}
