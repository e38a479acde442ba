#include "pipeline/skip_loaded.h"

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
    bool is_loaded = true;
    bool has_changed = false;
    for (size_t i = 0; i < skipping->table_count; i++) {
        enum input_standing standing =
            loaded_inputs_find(&skipping->tables[i], input, name_matters);
        is_loaded &= standing == INPUT_LOADED;
        has_changed |= standing == INPUT_CHANGED;
    }
    struct load_result *result = skipping->result;
    struct arena *arena = &result->manifest.arena;
    result->inputs_passed_over += is_loaded;
    if (has_changed)
        *ARENA_PUSH(arena, result->changed_inputs, result->changed_input_count) =
            arena_string(arena, input->name);
    return is_loaded;
}

int skip_loaded_inputs(struct store *store, struct build_request *request,
                       struct load_result *result, struct error *err)
{
    struct arena *arena = store_arena(store);
    struct skipping *skipping = ARENA_NEW(arena, struct skipping);
    const char *const *names = job_table_names(request->job, &skipping->table_count);
    skipping->tables = ARENA_ARRAY(arena, struct loaded_inputs, skipping->table_count);
    skipping->result = result;
    for (size_t i = 0; i < skipping->table_count; i++) {
        const struct stored_table *table;
        if (store_find_table(store, names[i], &table, err) < 0)
            return -1;
        /* An index is made from its table's rows, and so has what that has. */
        if (table && table->content.layout->index_of &&
            store_find_table(store, table->content.layout->index_of, &table, err) < 0)
            return -1;
        if (!table)
            continue;
        struct input_record *inputs;
        size_t count;
        history_loaded_inputs(store_catalog(store), table, arena, &inputs, &count);
        skipping->tables[i] = loaded_inputs_of(inputs, count, arena);
    }
    request->pass_over = pass_over;
    request->pass_over_context = skipping;
    return database_check(store_catalog(store), err);
}
