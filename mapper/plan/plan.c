#include "base/memory.h"
#include "mapper/plan/compiled.h"
#include "mapper/record.h"

#include <stdlib.h>

/* The load's own timestamp is the one that the job states for all entries, if there is one. */
static int choose_timestamp(struct compiler *c)
{
    const struct job *job = c->job;
    const struct node *stated = job->entries[0].timestamp;
    for (size_t i = 1; stated && i < job->entry_count; i++)
        if (!job->entries[i].timestamp ||
            strcmp(job->entries[i].timestamp->text, stated->text) != 0)
            stated = NULL;
    c->plan->timestamp = c->plan->now;
    return fixed_time_read(c, stated, &c->plan->timestamp) < 0 ? -1 : 0;
}

static int compile_entries(struct compiler *c, const struct plan_options *options)
{
    const struct job *job = c->job;
    struct plan *plan = c->plan;
    plan->tables = ARENA_ARRAY(c->arena, struct plan_table, job->table_count);
    for (size_t i = 0; i < job->table_count; i++)
        plan->tables[i] =
            (struct plan_table){.index = i,
                                .spec = &job->tables[i],
                                .existing = find_existing(options, job->tables[i].name.full)};
    plan->entries = ARENA_ARRAY(c->arena, struct plan_entry, job->entry_count);
    for (size_t i = 0; i < job->entry_count; i++) {
        const struct entry_spec *spec = &job->entries[i];
        plan->entries[i] = (struct plan_entry){.spec = spec, .table = &plan->tables[spec->table]};
        if (entry_compile(c, &plan->entries[i]) < 0)
            return -1;
    }
    enum scope widest = SCOPE_RECORD;
    for (size_t i = 0; i < job->entry_count; i++) {
        if (entry_add_default_cells(c, &plan->entries[i]) < 0)
            return -1;
        widest = scope_widest(widest, plan->entries[i].scope);
    }
    if (job->repeat.name && widest != SCOPE_GROUP)
        return node_error(job->repeat.name, c->err,
                          "no entry of tables uses a field of this repeat");
    return 0;
}

static int compile(struct compiler *c, const struct plan_options *options)
{
    const struct job *job = c->job;
    c->uses = ARENA_ARRAY(c->arena, size_t, job->field_count);
    for (size_t i = 0; i < job->field_count; i++)
        if (!field_resolve(c, job->fields[i].name, USE_VALUE, TYPE_TEXT))
            return -1;
    if (repeat_compile(c) < 0 || choose_timestamp(c) < 0 || compile_entries(c, options) < 0 ||
        phoenix_check_fields(c) < 0)
        return -1;
    c->plan->digest = fingerprint_plan(c->plan);
    return targets_compile(c, options);
}

struct plan *plan_compile(const struct job *job, const struct plan_options *options,
                          struct error *err)
{
    struct plan *plan = NEW(struct plan);
    *plan = (struct plan){.job = job, .now = options->now, .input = job->input};
    pthread_mutex_init(&plan->lock, NULL);
    struct compiler compiler = {.plan = plan, .job = job, .arena = &plan->arena, .err = err};
    if (compile(&compiler, options) < 0) {
        plan_free(plan);
        return NULL;
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    patterns_release(plan->patterns);
    pthread_mutex_destroy(&plan->lock);
    arena_release(&plan->arena);
    free(plan);
}

const struct input_spec *plan_input(const struct plan *plan)
{
    return &plan->input;
}

const struct target *plan_targets(const struct plan *plan, size_t *count)
{
    *count = plan->target_count;
    return plan->targets;
}

int64_t plan_timestamp(const struct plan *plan)
{
    return plan->timestamp;
}

enum duplicate_rule plan_duplicate_rule(const struct plan *plan)
{
    return plan->job->duplicates;
}

struct digest plan_digest(const struct plan *plan)
{
    return plan->digest;
}

bool plan_uses_file_names(const struct plan *plan)
{
    return plan->input.uses_file_facts;
}
