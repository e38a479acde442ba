/* Takes a record through every entry and group, and takes all of it back if any part is bad. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/plan/worker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct record_mapper *record_mapper_new(struct plan *plan)
{
    struct record_mapper *m = NEW(struct record_mapper);
    struct arena *arena = &m->arena;
    m->plan = plan;
    m->matches = pattern_room_new();
    m->fields = ARENA_ARRAY(arena, struct field_state, plan->field_count);
    for (size_t i = 0; i < plan->field_count; i++)
        if (plan->fields[i]->joined)
            m->fields[i].inputs =
                ARENA_ARRAY(arena, const struct value *, plan->fields[i]->joined->field_count);
    m->entry_count = plan->job->entry_count;
    m->entries = ARENA_ARRAY(arena, struct bound_entry, m->entry_count);
    for (size_t i = 0; i < m->entry_count; i++)
        m->entries[i].entry = &plan->entries[i];
    return m;
}

void record_mapper_free(struct record_mapper *mapper)
{
    if (!mapper)
        return;
    for (size_t i = 0; i < mapper->plan->field_count; i++) {
        buffer_release(&mapper->fields[i].text);
        buffer_release(&mapper->fields[i].spare);
        buffer_release(&mapper->fields[i].parsed);
    }
    pcre2_match_data_free(mapper->matches);
    buffer_release(&mapper->header);
    buffer_release(&mapper->row);
    buffer_release(&mapper->scratch);
    arena_release(&mapper->bindings);
    arena_release(&mapper->arena);
    free(mapper);
}

uint64_t record_mapper_cells(const struct record_mapper *mapper)
{
    return mapper->cells;
}

void reject_record(struct record_mapper *m, const char *column, const char *format, ...)
{
    struct rejection *why = m->why;
    why->column = column;
    int len = 0;
    if (m->group)
        len = snprintf(why->reason, sizeof why->reason,
                       "for %.64s %.64s: ", m->plan->job->repeat.name->text,
                       (const char *)m->group->name.data);
    va_list args;
    va_start(args, format);
    vsnprintf(why->reason + len, sizeof why->reason - (size_t)len, format, args);
    va_end(args);
}

static inline void begin_scope(struct record_mapper *m, enum scope scope)
{
    uint64_t moment = m->moments[SCOPE_GROUP] + 1;
    for (int i = scope; i < SCOPE_COUNT; i++)
        m->moments[i] = moment;
}

/* All that bindings depend on. It is never empty, so no source is like none at all. */
static void describe_header(const struct record_mapper *m, struct buffer *out)
{
    const struct source *source = m->source;
    buffer_assign(out, bytes_of(source->places, m->plan->input.column_count * sizeof(size_t)));
    for (size_t i = 0; i < source->column_count; i++)
        buffer_append(out, bytes_of(source->columns[i], strlen(source->columns[i]) + 1));
    buffer_append_byte(out, '\n');
}

/* Two spellings of one column would give it two sets of rules, of which one is surely a slip. */
static int mark_named_columns(struct record_mapper *m, struct error *err)
{
    const struct input_spec *input = &m->plan->input;
    const size_t *places = m->source->places;
    m->is_named = ARENA_ARRAY(&m->bindings, bool, m->source->column_count);
    for (size_t i = 0; i < input->column_count; i++) {
        if (places[i] == NO_COLUMN)
            continue;
        for (size_t earlier = 0; m->is_named[places[i]] && earlier < i; earlier++)
            if (places[earlier] == places[i])
                return error_set(err, ERROR_USAGE,
                                 "the job calls one column both %s and %s; spell it one way",
                                 text_quote(bytes_of_string(input->columns[earlier].name)).text,
                                 text_quote(bytes_of_string(input->columns[i].name)).text);
        m->is_named[places[i]] = true;
    }
    return 0;
}

int record_mapper_bind(struct record_mapper *mapper, const struct source *source, struct error *err)
{
    mapper->source = source;
    begin_scope(mapper, SCOPE_SOURCE);
    describe_header(mapper, &mapper->scratch);
    if (bytes_equal(buffer_bytes(&mapper->scratch), buffer_bytes(&mapper->header)))
        return 0;
    mapper->header.len = 0;
    arena_release(&mapper->bindings);
    if (mark_named_columns(mapper, err) < 0 || groups_bind(mapper, err) < 0)
        return -1;
    for (size_t i = 0; i < mapper->entry_count; i++)
        if (mapper->entries[i].entry->kind->bind(mapper, &mapper->entries[i], err) < 0)
            return -1;
    describe_header(mapper, &mapper->header);
    return 0;
}

static inline int pack_entries(struct record_mapper *m, enum scope scope, struct batch *batch)
{
    for (const struct bound_entry *bound = m->entries; bound < m->entries + m->entry_count;
         bound++) {
        const struct plan_entry *entry = bound->entry;
        if (entry->scope != scope)
            continue;
        int wanted = entry->when ? condition_holds(m, entry->when) : 1;
        if (wanted < 0 || (wanted && entry->kind->pack(m, bound, batch) < 0))
            return -1;
    }
    return 0;
}

static int pack_groups(struct record_mapper *m, struct batch *batch)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < m->group_count; i++) {
        m->group = &m->groups[i];
        begin_scope(m, SCOPE_GROUP);
        const struct value *lead = field_value(m, m->plan->repeat.lead);
        if (!lead || !lead->missing)
            rc = lead ? pack_entries(m, SCOPE_GROUP, batch) : -1;
    }
    m->group = NULL;
    return rc;
}

enum record_outcome record_mapper_map(struct record_mapper *mapper, const struct record *record,
                                      struct batch *batch, struct rejection *why)
{
    size_t len_before = batch->entries.len;
    size_t count_before = batch->count;
    uint64_t cells_before = mapper->cells;
    mapper->record = record;
    mapper->why = why;
    begin_scope(mapper, SCOPE_RECORD);
    if (pack_entries(mapper, SCOPE_RECORD, batch) == 0 &&
        (!mapper->group_count || pack_groups(mapper, batch) == 0))
        return batch->count > count_before ? RECORD_LOADED : RECORD_SKIPPED;
    batch->entries.len = len_before;
    batch->count = count_before;
    mapper->cells = cells_before;
    return RECORD_REJECTED;
}
