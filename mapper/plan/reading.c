/* Reads a field's value from the current record. */
#include "base/text.h"
#include "formats/real.h"
#include "mapper/plan/worker.h"

static const uint8_t nothing[BYTES_SLACK + 1];

static struct raw_field raw_text(struct bytes text)
{
    return (struct raw_field){text.len ? text.data : nothing, (uint32_t)text.len, FIELD_BARE};
}

static struct raw_field raw_column(const struct record_mapper *m, size_t place)
{
    return place == NO_COLUMN ? (struct raw_field){nothing, 0, FIELD_ABSENT}
                              : m->record->fields[place];
}

static int join_inputs(struct record_mapper *m, const struct plan_field *field,
                       struct raw_field *out)
{
    struct field_state *state = &m->fields[field->id];
    const struct plan_field *lacking = NULL;
    size_t count = field->joined->field_count;
    size_t missing = 0;
    size_t absent = 0;
    for (size_t i = 0; i < count; i++) {
        const struct value *input = state->inputs[i] = field_value(m, field->inputs[i]);
        if (!input)
            return -1;
        if (input->missing) {
            lacking = field->inputs[i];
            missing++;
            absent += m->fields[lacking->id].gap == GAP_ABSENT;
        }
    }
    if (lacking && (missing == count || field->optional)) {
        *out = (struct raw_field){nothing, 0, absent == count ? FIELD_ABSENT : FIELD_BARE};
        return 0;
    }
    if (lacking && field->use == USE_PART)
        return reject(m, lacking->shown, "there is no value, but %s needs one", field->name);
    state->text.len = 0;
    if (template_append(field->joined, state->inputs, &state->text, &m->err) < 0)
        return reject_for_error(m, field->shown);
    if (state->text.len > CELL_MAX_SIZE)
        return reject(m, field->shown, "the value is longer than %s",
                      text_size(CELL_MAX_SIZE).text);
    *out = raw_text(buffer_bytes(&state->text));
    return 0;
}

static int fetch(struct record_mapper *m, const struct plan_field *field, struct raw_field *out)
{
    switch (field->origin) {
    case FROM_TEMPLATE:
        return join_inputs(m, field, out);
    case FROM_GROUP_NAME:
        *out = raw_text(m->group->name);
        return 0;
    case FROM_LABEL:
        *out = m->source->labelled[field->index];
        return 0;
    case FROM_PREAMBLE:
        *out = raw_text(m->source->preamble);
        return 0;
    case FROM_FILE_NAME:
        *out = raw_text(m->source->name);
        return 0;
    case FROM_BLOB:
        *out = m->record->fields[0];
        return 0;
    default:
        *out = raw_text(field->constant);
        return 0;
    }
}

static bool is_listed(const struct value_rules *rules, struct bytes text)
{
    bool listed = !text.len;
    for (size_t i = 0; i < rules->missing_count; i++)
        listed |= bytes_equal(text, bytes_of_string(rules->missing[i]));
    for (size_t i = 0; i < rules->replace_count; i++)
        listed |= bytes_equal(text, bytes_of_string(rules->replace[i].from));
    return listed;
}

static int apply_match(struct record_mapper *m, const struct plan_field *field, struct bytes *text)
{
    int found = pattern_find(field->match, *text, m->matches, text, &m->err);
    if (found)
        return found < 0 ? reject_for_error(m, field->shown) : 0;
    if (is_listed(&field->rules, text_trimmed(*text))) {
        *text = text_trimmed(*text);
        return 0;
    }
    if (!field->optional)
        return reject(m, field->shown, "%s does not match '%s'", text_quote(*text).text,
                      field->match->source);
    text->len = 0;
    return 0;
}

static int apply_patterns(struct record_mapper *m, const struct plan_field *field,
                          struct bytes *text)
{
    struct field_state *state = &m->fields[field->id];
    if (field->match && text->len && apply_match(m, field, text) < 0)
        return -1;
    for (size_t i = 0; text->len && i < field->substitution_count; i++) {
        const struct substitution *step = &field->substitutions[i];
        if (pattern_replace(step->pattern, *text, step->replacement, m->matches, &state->spare,
                            &m->err) < 0)
            return reject_for_error(m, field->shown);
        struct buffer result = state->spare;
        state->spare = state->text;
        state->text = result;
        *text = buffer_bytes(&result);
    }
    if (field->trimming == TRIM_ALWAYS && (field->match || field->substitution_count))
        *text = text_trimmed(*text);
    return 0;
}

/* NULL if the value gives no scale. */
static const struct decimal *choose_scale(const struct scale *scale, const struct value *by,
                                          struct decimal *room)
{
    if (scale->factors) {
        size_t choice = value_set_find(&scale->choices, by);
        return choice < scale->choices.count ? &scale->factors[choice] : scale->fixed;
    }
    if (by->missing || by->type == TYPE_DECIMAL)
        return by->missing ? NULL : &by->decimal;
    if (type_is_integer(by->type))
        *room = (struct decimal){.unscaled = by->integer};
    else if (__builtin_isfinite(by->real))
        *room = real_to_decimal(by->real, by->type == TYPE_FLOAT);
    else
        return NULL;
    return room;
}

static int parse_scaled(struct record_mapper *m, const struct plan_field *field, struct bytes text,
                        struct value *out)
{
    const struct value *by = field->scale.by ? field_value(m, field->scale.by) : NULL;
    if (field->scale.by && !by)
        return -1;
    struct decimal room;
    const struct decimal *scale = by ? choose_scale(&field->scale, by, &room) : field->scale.fixed;
    int rc = field_parse(m, field, text, scale, out);
    if (by && !scale && (rc < 0 || !out->missing)) {
        m->scratch.len = 0;
        value_show(&m->scratch, by);
        return reject(m, field->scale.by->shown, "%s gives no scale for %s%s",
                      text_quote(buffer_bytes(&m->scratch)).text, field->name,
                      field->scale.factors ? "; list it, or add a default" : "");
    }
    return rc < 0 ? reject_for_error(m, field->shown) : 0;
}

int field_fail_cut(struct record_mapper *m, const struct plan_field *field, struct raw_field raw)
{
    return error_set(&m->err, ERROR_REFUSED,
                     "the line ends inside the value %s, which takes %zu "
                     "characters; if it may be shorter, leave its end open, as in at: %zu-",
                     text_quote(field_bytes(raw)).text, field->width, field->spec->first);
}

static int read_by_all_steps(struct record_mapper *m, const struct plan_field *field,
                             struct raw_field raw, struct value *out)
{
    struct bytes text = field_trim(field, raw);
    if (apply_patterns(m, field, &text) < 0 || parse_scaled(m, field, text, out) < 0)
        return -1;
    if (field_check_whole(m, field, raw, out) < 0)
        return reject_for_error(m, field->shown);
    if (out->missing && field->fallback)
        *out = *field->fallback;
    return 0;
}

static int read_value(struct record_mapper *m, const struct plan_field *field,
                      struct field_state *state)
{
    struct raw_field raw;
    if (field->origin == FROM_COLUMN) {
        raw = raw_column(m, m->source->places[field->index]);
    } else if (field->origin == FROM_GROUP_COLUMN) {
        raw = raw_column(m, m->group->places[field->index]);
    } else if (field->origin == FROM_FILE_TIME) {
        state->value = (struct value){.type = TYPE_TIMESTAMP, .time = {m->source->modified, 0}};
        return instant_in_range(m->source->modified)
                   ? 0
                   : reject(m, field->shown, "the file's time is not within the years 1 to 9999");
    } else if (field->origin == FROM_BLOB_SIZE) {
        state->value = (struct value){.type = TYPE_LONG, .integer = m->record->fields[0].len};
        return 0;
    } else if (fetch(m, field, &raw) < 0) {
        return -1;
    }
    state->gap = gap_of(raw);
    if (!field->is_direct)
        return read_by_all_steps(m, field, raw, &state->value);
    return field_clean(m, field, raw, &state->value) < 0 ? reject_for_error(m, field->shown) : 0;
}

const struct value *field_read(struct record_mapper *m, const struct plan_field *field)
{
    struct field_state *state = &m->fields[field->id];
    if (read_value(m, field, state) < 0)
        return NULL;
    state->moment = m->moments[field->scope];
    return &state->value;
}

void reject_missing(struct record_mapper *m, const struct plan_field *field, const char *need)
{
    /* A template that stands in the job by itself has no name to blame. */
    while (!field->spec && field->joined && field->joined->field_count)
        field = field->inputs[0];
    reject_record(m, field->shown, "the value is empty or missing, but %s needs one", need);
}
