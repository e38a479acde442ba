#include "pipeline/skip_loaded.h"

#include "base/file.h"
#include "loader/history.h"
#include "loader/loaded_inputs.h"

struct skipping {
    struct loaded_inputs *tables;
    size_t table_count;
    struct load_result *result;
};

static bool pass_over(void *context, const struct input_record *input, bool name_matters)
{
    const struct skipping *skipping = context;
    struct load_result *result = skipping->result;
    struct arena *arena = &result->manifest.arena;
    struct input_record known_as = *input;
    known_as.name = input_lasting_name(input->name, arena);

    bool is_loaded = true;
    bool has_changed = false;
    for (size_t i = 0; i < skipping->table_count; i++) {
        enum input_standing standing =
            loaded_inputs_find(&skipping->tables[i], &known_as, name_matters);
        is_loaded &= standing == INPUT_LOADED;
        has_changed |= standing == INPUT_CHANGED;
    }
    result->inputs_passed_over += is_loaded;
    if (has_changed)
        *ARENA_PUSH(arena, result->changed_inputs, result->changed_input_count) =
            arena_string(arena, path_as_named(input->name));
    return is_loaded;
}

static struct loaded_inputs recall_inputs(struct database *catalog, const char *name,
                                          struct arena *arena)
{
    const struct stored_table *table = catalog_table(catalog, CATALOG_NOW, name, arena);
    struct input_record *inputs = NULL;
    size_t count = 0;
    if (table)
        history_loaded_inputs(catalog, table, arena, &inputs, &count);
    return loaded_inputs_of(inputs, count, arena);
}

int skip_loaded_inputs(struct database *catalog, const struct plan_options *target,
                       struct build_request *request, struct load_result *result, struct error *err)
{
    struct plan *plan = plan_compile(request->job, target, err);
    if (!plan)
        return -1;
    struct arena *arena = &result->manifest.arena;
    struct skipping *skipping = ARENA_NEW(arena, struct skipping);
    skipping->result = result;
    request->pass_over = pass_over;
    request->pass_over_context = skipping;

    size_t count;
    const struct target *targets = plan_targets(plan, &count);
    database_begin_read(catalog);
    /* An index has no say: even a new one is made from its table's rows, not from the inputs. */
    for (size_t i = 0; i < count && !targets[i].indexed; i++)
        *ARENA_PUSH(arena, skipping->tables, skipping->table_count) =
            recall_inputs(catalog, targets[i].layout->name.full, arena);
    plan_free(plan);
    return database_end_read(catalog, err);
}
