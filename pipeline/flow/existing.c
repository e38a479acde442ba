#include "pipeline/flow/existing.h"

static void add_existing(const struct manifest_table *table, struct arena *arena,
                         struct plan_options *target)
{
    struct existing_table *list = (struct existing_table *)target->existing;
    *ARENA_PUSH(arena, list, target->existing_count) =
        (struct existing_table){table->layout, table->splits};
    target->existing = list;
}

int existing_in_snapshot(struct snapshot *snapshot, struct arena *arena,
                         struct plan_options *target, struct error *err)
{
    const char **names;
    size_t count;
    if (snapshot_table_names(snapshot, &names, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const struct stored_table *table = snapshot_table(snapshot, names[i], err);
        if (!table)
            return -1;
        add_existing(&table->content, arena, target);
    }
    return 0;
}

void existing_in_build(const struct manifest *build, struct arena *arena,
                       struct plan_options *target)
{
    for (size_t i = 0; i < build->table_count; i++)
        add_existing(&build->tables[i], arena, target);
}
