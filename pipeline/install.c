#include "pipeline/install.h"

#include "loader/history.h"
#include "loader/placement.h"
#include "pipeline/reindex.h"
#include "pipeline/rewrite.h"

static struct table_change *find_table(const struct change *change, const char *name)
{
    for (size_t i = 0; i < change->table_count; i++)
        if (!strcmp(stored_table_name(change->tables[i].after), name))
            return &change->tables[i];
    return NULL;
}

static bool same_or_both_null(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

static int check_role(const struct table_layout *existing, const struct table_layout *incoming,
                      struct error *err)
{
    if (same_or_both_null(existing->index_of, incoming->index_of))
        return 0;
    if (existing->index_of)
        return error_set(err, ERROR_USAGE,
                         "%s is an index of %s, and changes only with it; load that table, or "
                         "choose another name",
                         existing->name.full, existing->index_of);
    return error_set(err, ERROR_USAGE,
                     "%s is a table of its own, and cannot become an index of %s; drop it, or "
                     "choose another name",
                     existing->name.full, incoming->index_of);
}

static int plan_table(struct install *install, const struct manifest_table *incoming,
                      struct error *err)
{
    struct arena *arena = store_arena(install->store);
    const struct manifest *load = &install->result->manifest;
    const struct stored_table *before;
    if (store_find_table(install->store, incoming->layout->name.full, &before, err) < 0)
        return -1;

    struct stored_table *after;
    if (before) {
        after = install->change.kind == CHANGE_REPLACE ? stored_table_emptied(before, arena)
                                                       : stored_table_copy(before, arena);
        if (check_role(before->content.layout, incoming->layout, err) < 0)
            return -1;
        after->content.layout = layout_merge(before->content.layout, incoming->layout, arena, err);
        if (!after->content.layout)
            return -1;
    } else {
        after = stored_table_new(incoming->layout, incoming->splits, arena);
    }
    after->has_one_load = !stored_table_has_loads(after);
    after->last_load = load->identity;
    if (after->last_timestamp < load->timestamp)
        after->last_timestamp = load->timestamp;
    *ARENA_PUSH(arena, install->change.tables, install->change.table_count) =
        (struct table_change){before, after};
    return 0;
}

/* A load need not know of its tables' indexes. */
static int plan_other_indexes(struct install *install, struct error *err)
{
    for (size_t t = 0; t < install->change.table_count; t++) {
        const struct table_layout *layout = install->change.tables[t].after->content.layout;
        for (size_t i = 0; i < layout->index_count; i++) {
            struct manifest_table index = {.layout = layout->indexes[i].table};
            if (!find_table(&install->change, index.layout->name.full) &&
                plan_table(install, &index, err) < 0)
                return -1;
        }
    }
    return 0;
}

static bool is_repeat(const struct change *change)
{
    for (size_t i = 0; i < change->table_count; i++) {
        const struct stored_table *before = change->tables[i].before;
        if (!before || !digest_equal(before->last_load, change->load->identity) ||
            (change->kind == CHANGE_REPLACE && !before->has_one_load))
            return false;
    }
    return change->table_count > 0;
}

int install_plan(struct install *install, struct store *store, bool replace,
                 struct load_result *result, struct error *err)
{
    const struct manifest *load = &result->manifest;
    /* An export that failed often leaves a file with only its header. */
    if (replace && !load->cells.written)
        return error_set(err, ERROR_REFUSED,
                         "the input gives no cells, so --replace would leave the table empty; if "
                         "that is meant, use `hbulk table truncate`");
    *install = (struct install){
        .store = store,
        .result = result,
        .change = {.kind = replace ? CHANGE_REPLACE : CHANGE_LOAD,
                   .command = store_options(store)->command,
                   .load = load},
    };
    for (size_t i = 0; i < load->table_count; i++)
        if (plan_table(install, &load->tables[i], err) < 0)
            return -1;
    if (plan_other_indexes(install, err) < 0)
        return -1;
    /* A changed input must be recorded under its name, or it would be one again every night. */
    if (result->changed_input_count || !is_repeat(&install->change))
        return 0;
    result->status = LOAD_REPEATED;
    result->change = history_find_load(store_catalog(store), load->identity);
    return database_check(store_catalog(store), err);
}

static int add_files(struct install *install, const struct manifest_table *incoming,
                     struct stored_table *table, const char *staging,
                     const struct resources *resources, struct error *err)
{
    struct arena *arena = store_arena(install->store);
    int64_t first_sequence = highest_sequence(table->content.files, table->content.file_count) + 1;
    for (size_t i = 0; i < incoming->file_count; i++) {
        struct file_record file = incoming->files[i];
        file.path = arena_format(arena, "%s/%s", staging, file.path);
        file.sequence += first_sequence;
        if (file_fits_one_region(&file, &table->content.splits))
            stored_table_add(table, &file, arena);
        else if (rewrite_into_table(install->store, &file, 1, VIEW_STORED, table, resources, err) <
                 0)
            return -1;
    }
    return 0;
}

static const struct manifest_table *find_incoming(const struct manifest *load, const char *name)
{
    for (size_t i = 0; i < load->table_count; i++)
        if (!strcmp(load->tables[i].layout->name.full, name))
            return &load->tables[i];
    return NULL;
}

/* A load's own index files know only its own cells, so they serve only a table that was empty. */
static int add_table_with_indexes(struct install *install, const struct manifest_table *incoming,
                                  struct stored_table *table, const char *staging,
                                  const struct resources *resources, struct error *err)
{
    const struct manifest *load = install->change.load;
    const struct table_layout *layout = table->content.layout;
    size_t old_file_count = table->content.file_count;
    if (add_files(install, incoming, table, staging, resources, err) < 0)
        return -1;

    for (size_t i = 0; i < layout->index_count; i++) {
        const char *name = layout->indexes[i].table->name.full;
        const struct manifest_table *built = find_incoming(load, name);
        struct table_change *index = find_table(&install->change, name);
        struct reindex_request request = {
            .table = &table->content,
            .old_file_count = index->before ? old_file_count : 0,
            .index = &layout->indexes[i],
            .index_table = index->after,
        };
        /* Above every marker that the index has, whatever the timestamp of the load's cells. */
        request.timestamp = stored_table_next_timestamp(index->before, load->timestamp);
        int rc = built && !old_file_count && !index->after->content.file_count
                     ? add_files(install, built, index->after, staging, resources, err)
                     : reindex(install->store, &request, resources, err);
        if (rc < 0)
            return error_wrap(err, "index %s", name);
    }
    return 0;
}

int install_gather(struct install *install, const char *staging, const struct resources *resources,
                   struct error *err)
{
    const struct manifest *load = install->change.load;
    for (size_t i = 0; i < load->table_count; i++)
        if (!load->tables[i].layout->index_of &&
            add_table_with_indexes(install, &load->tables[i], install->change.tables[i].after,
                                   staging, resources, err) < 0)
            return -1;
    return 0;
}

int install_finish(struct install *install, const char *staging, const struct resources *resources,
                   struct error *err)
{
    if (install_gather(install, staging, resources, err) < 0)
        return -1;
    return store_commit(install->store, &install->change, &install->result->change, err);
}
