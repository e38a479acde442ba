/* A job's tables as they are before any load. */
#include "mapper/job/spec.h"
#include "schema/splits.h"

static int add_family(struct table_layout *layout, const struct table_spec *spec, const char *name,
                      struct arena *arena, struct error *err)
{
    if (!name)
        return 0;
    struct family_layout family = family_defaults(name);
    if (table_spec_apply(spec, &family, err) < 0)
        return -1;
    if (hfile_settings_check(&family.files, err) < 0)
        return error_wrap(err, "family %s", name);
    return layout_add_family(layout, &family, arena, err) ? 0 : -1;
}

static int add_families(struct table_layout *layout, const struct job *job, size_t table,
                        struct arena *arena, struct error *err)
{
    const struct table_spec *spec = &job->tables[table];
    for (const struct entry_spec *entry = job->entries; entry < job->entries + job->entry_count;
         entry++) {
        if (entry->table != table)
            continue;
        if (add_family(layout, spec, entry->others.family, arena, err) < 0)
            return -1;
        for (size_t i = 0; i < entry->cell_count; i++)
            if (add_family(layout, spec, entry->cells[i].family, arena, err) < 0)
                return -1;
    }
    for (size_t i = 0; i < spec->family_count; i++)
        if (add_family(layout, spec, spec->families[i].name->text, arena, err) < 0)
            return -1;
    return layout->family_count ? 0 : add_family(layout, spec, DEFAULT_FAMILY, arena, err);
}

static int choose_splits(const struct job *job, size_t table, struct arena *arena,
                         struct splits *out, struct error *err)
{
    const struct region_spec *regions = &job->tables[table].regions;
    if (regions->regions > 1 && !regions->has_splits)
        return node_error(
            node_get(regions->stated, "regions"), err,
            "with no data to cut evenly, "
            "regions need --split-algorithm hex, decimal or uniform; or give --splits");
    *out = regions->splits;
    for (size_t i = 0; !regions->stated && i < job->entry_count; i++) {
        struct key_layout salted = {.salt = (uint32_t)job->entries[i].key.salt};
        if (job->entries[i].table == table && salted.salt)
            splits_for_buckets(&salted, arena, out);
    }
    return 0;
}

static int add_phoenix_tables(const struct table_spec *spec, struct arena *arena,
                              struct existing_table *tables, size_t at, size_t *count,
                              struct error *err)
{
    struct table_layout *layout = layout_copy(spec->phoenix, arena);
    for (size_t i = 0; i <= layout->index_count; i++) {
        struct existing_table *table = &tables[i ? (*count)++ : at];
        table->layout = i ? layout->indexes[i - 1].table : layout;
        if (i || !spec->regions.stated)
            splits_for_layout(table->layout, arena, &table->splits);
    }
    return table_spec_apply_all(spec, layout, err);
}

int job_declared_tables(const struct job *job, struct arena *arena, struct existing_table **tables,
                        size_t *count, struct error *err)
{
    *count = job->table_count;
    *tables = ARENA_ARRAY(arena, struct existing_table, job->table_name_count);
    for (size_t i = 0; i < job->table_count; i++) {
        struct table_layout *layout = ARENA_NEW(arena, struct table_layout);
        layout->name = job->tables[i].name;
        (*tables)[i].layout = layout;
        if (add_families(layout, job, i, arena, err) < 0 ||
            choose_splits(job, i, arena, &(*tables)[i].splits, err) < 0)
            return -1;
        if (job->tables[i].phoenix &&
            add_phoenix_tables(&job->tables[i], arena, *tables, i, count, err) < 0)
            return -1;
    }
    return 0;
}
