#include "tests/unit/mapper/plan_support.h"

#include "base/text.h"
#include "formats/tags.h"

#include <inttypes.h>
#include <strings.h>

static const char **split(struct arena *arena, const char *text, const char *separator,
                          size_t *count)
{
    const char **parts = NULL;
    *count = 0;
    for (char *rest = text ? arena_string(arena, text) : NULL; rest;)
        *ARENA_PUSH(arena, parts, *count) = strsep(&rest, separator);
    return parts;
}

int trial_try(struct trial *t, const char *yaml, const char *flags,
              const struct existing_table *existing)
{
    *t = (struct trial){0};
    size_t count = 0;
    const char **words = split(&t->arena, flags, " ", &count);
    struct job_flag *given = ARENA_ARRAY(&t->arena, struct job_flag, count);
    for (size_t i = 0; i < count; i++) {
        char *value = arena_string(&t->arena, words[i]);
        given[i].name = strsep(&value, "=");
        given[i].value = value;
    }
    struct plan_options options = {TRIAL_NOW, existing, existing != NULL};
    t->job = job_parse(bytes_of_string(yaml), *yaml ? "job.yaml" : "", given, count, &t->err);
    t->plan = t->job ? plan_compile(t->job, &options, &t->err) : NULL;
    t->mapper = t->plan ? record_mapper_new(t->plan) : NULL;
    return t->plan ? 0 : -1;
}

void trial_start(struct trial *t, const char *yaml, const char *header)
{
    cr_assert(trial_try(t, yaml, NULL, NULL) == 0 && trial_bind(t, header) == 0, "%s", t->err.text);
}

void trial_end(struct trial *t)
{
    record_mapper_free(t->mapper);
    plan_free(t->plan);
    job_free(t->job);
    buffer_release(&t->batch.entries);
    arena_release(&t->arena);
}

int trial_bind(struct trial *t, const char *header)
{
    const struct input_spec *spec = plan_input(t->plan);
    struct source *source = t->source = ARENA_NEW(&t->arena, struct source);
    size_t *places = ARENA_ARRAY(&t->arena, size_t, spec->column_count);
    source->name = arena_bytes(&t->arena, bytes_of_string("725755-2014.csv"));
    source->columns = split(&t->arena, header, "|", &source->column_count);
    source->places = places;
    for (size_t i = 0; i < spec->column_count; i++) {
        places[i] = NO_COLUMN;
        for (size_t place = 0; place < source->column_count; place++)
            if (!strcasecmp(source->columns[place], spec->columns[i].name))
                places[i] = place;
        cr_assert(places[i] != NO_COLUMN || spec->columns[i].optional, "%s", spec->columns[i].name);
    }
    return record_mapper_bind(t->mapper, source, &t->err);
}

static void show_cell(struct buffer *out, size_t table, const struct family_layout *family,
                      const struct cell *cell)
{
    buffer_append_string(out, out->len ? "; " : "");
    if (table)
        buffer_printf(out, "%zu/", table);
    text_escape(out, cell->row);
    buffer_printf(out, " %s:", family->name);
    text_escape(out, cell->qualifier);
    buffer_printf(out, cell->type == CELL_PUT ? "=" : " %s", cell_type_name(cell->type));
    text_escape(out, cell->value);
    if (cell->timestamp != TRIAL_NOW)
        buffer_printf(out, "@%" PRId64, cell->timestamp);
    int64_t ttl = 0;
    if (tags_find_ttl(cell->tags, &ttl))
        buffer_printf(out, " ttl %" PRId64, ttl);
}

/* Gives the number of cells. */
static size_t show_entry(struct trial *t, const struct entry *entry, struct buffer *out)
{
    size_t count = 0;
    size_t table = packed_table(entry_key(entry));
    const struct target *target = &plan_targets(t->plan, &count)[table];
    if (target->shape == PACKED_CELLS) {
        struct buffer scratch = {0};
        struct cell cell = {0};
        size_t family = 0;
        unpack_cell(entry, &scratch, &family, &cell);
        show_cell(out, table, &target->layout->families[family], &cell);
        buffer_release(&scratch);
        return 1;
    }
    uint32_t *places = ARENA_ARRAY(&t->arena, uint32_t, target->slot_count);
    struct slot_value *values = ARENA_ARRAY(&t->arena, struct slot_value, target->slot_count);
    for (uint32_t i = 0; i < target->slot_count; i++)
        places[i] = i;
    unpack_slots(entry_value(entry), places, target->slot_count, values);
    count = 0;
    for (size_t i = 0; i < target->slot_count; i++) {
        struct cell cell = {
            .row = bytes_after(entry_key(entry), 1),
            .qualifier = target->slots[i].qualifier,
            .timestamp = plan_timestamp(t->plan),
            .type = values[i].type,
            .value = bytes_of(values[i].data, values[i].len),
        };
        if (cell.type != CELL_NONE)
            show_cell(out, table, &target->layout->families[target->slots[i].family], &cell);
        count += cell.type != CELL_NONE;
    }
    return count;
}

static const struct raw_field *split_record(struct trial *t, const char *line)
{
    size_t count = 0;
    const char **parts = split(&t->arena, line, "|", &count);
    cr_assert_eq(count, t->source->column_count);
    struct raw_field *fields = ARENA_ARRAY(&t->arena, struct raw_field, count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *text = (const uint8_t *)parts[i];
        uint32_t len = (uint32_t)strlen(parts[i]);
        fields[i] = (struct raw_field){text, len, FIELD_BARE};
        if (*text == '"')
            fields[i] = (struct raw_field){text + 1, len - 2, FIELD_QUOTED};
        if (*text == '~')
            fields[i] = (struct raw_field){text, 0, FIELD_ABSENT};
    }
    return fields;
}

const char *trial_map(struct trial *t, const char *line)
{
    struct record record = {.fields = split_record(t, line)};
    struct rejection why;
    uint64_t cells = record_mapper_cells(t->mapper);
    batch_clear(&t->batch);
    enum record_outcome outcome = record_mapper_map(t->mapper, &record, &t->batch, &why);

    struct buffer out = {0};
    const uint8_t *at = t->batch.entries.data;
    for (size_t i = 0; i < t->batch.count; i++, at += entry_size((const struct entry *)at))
        cells += show_entry(t, (const struct entry *)at, &out);
    cr_assert_eq(cells, record_mapper_cells(t->mapper));
    if (outcome == RECORD_SKIPPED)
        buffer_append_string(&out, "skipped");
    if (outcome == RECORD_REJECTED)
        buffer_printf(&out, "%s: %s", why.column ? why.column : "record", why.reason);
    const char *shown = arena_string(&t->arena, buffer_string(&out));
    buffer_release(&out);
    return shown;
}
