#include "pipeline/table_admin.h"

#include "base/text.h"
#include "loader/history.h"
#include "loader/placement.h"
#include "pipeline/reshape.h"
#include "pipeline/rewrite.h"
#include "schema/splits.h"

static void add_table(struct store *store, struct change *change, const struct stored_table *before,
                      struct stored_table *after)
{
    *ARENA_PUSH(store_arena(store), change->tables, change->table_count) =
        (struct table_change){before, after};
}

static int commit(struct store *store, struct change *change, int64_t *id, struct error *err)
{
    *id = 0;
    change->command = store_options(store)->command;
    if (change->table_count && store_commit(store, change, id, err) < 0)
        return -1;
    store_free_expired(store);
    return 0;
}

/* Takes the turn of a table, which need not be there, and gives its full name in `name`. */
static int claim(struct store *store, const char **name, const struct stored_table **table,
                 struct error *err)
{
    struct table_name parsed;
    if (table_name_parse(*name, store_arena(store), &parsed, err) < 0)
        return -1;
    *name = parsed.full;
    return store_take_turns(store, name, 1, err) < 0 ? -1
                                                     : store_find_table(store, *name, table, err);
}

static const struct stored_table *claim_existing(struct store *store, const char *name,
                                                 struct error *err)
{
    const struct stored_table *table;
    if (claim(store, &name, &table, err) < 0)
        return NULL;
    if (!table)
        catalog_explain_absence(store_catalog(store), CATALOG_NOW, name, err);
    return table;
}

/* Puts a table and its indexes in the change, with no state after it yet. */
static int add_with_indexes(struct store *store, struct change *change,
                            const struct stored_table *table, struct error *err)
{
    add_table(store, change, table, NULL);
    const struct table_layout *layout = table->content.layout;
    for (size_t i = 0; i < layout->index_count; i++) {
        const struct stored_table *index;
        if (store_find_table(store, layout->indexes[i].table->name.full, &index, err) < 0)
            return -1;
        if (index)
            add_table(store, change, index, NULL);
    }
    return 0;
}

static bool same_family(const struct family_layout *a, const struct family_layout *b)
{
    const struct hfile_settings *x = &a->files;
    const struct hfile_settings *y = &b->files;
    return a->versions == b->versions && a->min_versions == b->min_versions && a->ttl == b->ttl &&
           a->keep_deleted == b->keep_deleted && x->codec == y->codec && x->level == y->level &&
           x->encoding == y->encoding && x->bloom == y->bloom &&
           x->bloom_prefix == y->bloom_prefix && x->bloom_error_rate == y->bloom_error_rate &&
           x->block_size == y->block_size && x->index_block_size == y->index_block_size;
}

static bool is_as_declared(const struct manifest_table *table,
                           const struct existing_table *declared)
{
    for (size_t i = 0; i < declared->layout->family_count; i++) {
        const struct family_layout *wanted = &declared->layout->families[i];
        const struct family_layout *found =
            layout_find_family(table->layout, bytes_of_string(wanted->name));
        if (!found || !same_family(found, wanted))
            return false;
    }
    /* Regions split by themselves, so it may have more. */
    for (size_t i = 0; i < declared->splits.count; i++)
        if (!splits_contain(&table->splits, declared->splits.keys[i]))
            return false;
    return !table->layout->index_of;
}

int table_create(struct store *store, const struct existing_table *tables, size_t count,
                 int64_t *id, struct error *err)
{
    const char **names = ARENA_ARRAY(store_arena(store), const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = tables[i].layout->name.full;
    if (store_take_turns(store, names, count, err) < 0)
        return -1;

    struct change change = {.kind = CHANGE_CREATE};
    for (size_t i = 0; i < count; i++) {
        const struct stored_table *table;
        if (store_find_table(store, names[i], &table, err) < 0)
            return -1;
        if (!table)
            add_table(store, &change, NULL,
                      stored_table_new(tables[i].layout, tables[i].splits, store_arena(store)));
        else if (!is_as_declared(&table->content, &tables[i]))
            return error_set(err, ERROR_USAGE,
                             "%s is there already, with other families, settings or regions; "
                             "`hbulk table describe` shows them, and `hbulk table drop` makes room",
                             names[i]);
    }
    return commit(store, &change, id, err);
}

int table_truncate(struct store *store, const char *name, int64_t *id, struct error *err)
{
    const struct stored_table *table = claim_existing(store, name, err);
    if (!table)
        return -1;
    const char *indexed = table->content.layout->index_of;
    if (indexed)
        return error_set(err, ERROR_USAGE,
                         "%s is an index of %s, and would no longer be true to it; truncate that "
                         "table, or drop the index",
                         stored_table_name(table), indexed);

    struct change change = {.kind = CHANGE_TRUNCATE};
    if (stored_table_has_loads(table) && add_with_indexes(store, &change, table, err) < 0)
        return -1;
    for (size_t i = 0; i < change.table_count; i++)
        change.tables[i].after = stored_table_emptied(change.tables[i].before, store_arena(store));
    return commit(store, &change, id, err);
}

static int detach_index(struct store *store, struct change *change,
                        const struct table_layout *index, struct error *err)
{
    const struct stored_table *indexed;
    if (store_find_table(store, index->index_of, &indexed, err) < 0)
        return -1;
    if (!indexed)
        return 0;
    struct table_layout *layout = layout_copy(indexed->content.layout, store_arena(store));
    size_t kept = 0;
    for (size_t i = 0; i < layout->index_count; i++)
        if (strcmp(layout->indexes[i].table->name.full, index->name.full) != 0)
            layout->indexes[kept++] = layout->indexes[i];
    layout->index_count = kept;
    struct stored_table *after = stored_table_copy(indexed, store_arena(store));
    after->content.layout = layout;
    add_table(store, change, indexed, after);
    return 0;
}

int table_drop(struct store *store, const char *name, int64_t *id, struct error *err)
{
    const struct stored_table *table;
    if (claim(store, &name, &table, err) < 0)
        return -1;
    if (!table && !history_ends_in_drop(store_catalog(store), name)) {
        catalog_explain_absence(store_catalog(store), CATALOG_NOW, name, err);
        return -1;
    }
    struct change change = {.kind = CHANGE_DROP};
    if (table && add_with_indexes(store, &change, table, err) < 0)
        return -1;
    if (table && table->content.layout->index_of &&
        detach_index(store, &change, table->content.layout, err) < 0)
        return -1;
    return commit(store, &change, id, err);
}

static int commit_boundaries(struct store *store, enum change_kind kind,
                             const struct stored_table *table, struct splits splits,
                             const struct resources *resources, int64_t *id, struct error *err)
{
    if (splits.count >= SPLITS_MAX_REGIONS)
        return error_set(err, ERROR_USAGE, "a table can have at most %d regions",
                         SPLITS_MAX_REGIONS);
    struct change change = {.kind = kind};
    if (!splits_equal(&splits, &table->content.splits)) {
        struct stored_table *after = reshape(store, table, splits, resources, err);
        if (!after)
            return -1;
        add_table(store, &change, table, after);
    }
    return commit(store, &change, id, err);
}

int table_split(struct store *store, const char *name, const struct splits *at,
                const struct resources *resources, int64_t *id, struct error *err)
{
    const struct stored_table *table = claim_existing(store, name, err);
    if (!table)
        return -1;
    const struct splits *old = &table->content.splits;
    struct splits middles = {0};
    for (size_t region = 0; !at->count && region <= old->count; region++)
        if (reshape_cut_region(store, table, region, 2, &middles, err) < 0)
            return -1;
    struct splits splits = splits_union(old, at->count ? at : &middles, store_arena(store));
    return commit_boundaries(store, CHANGE_SPLIT, table, splits, resources, id, err);
}

int table_merge(struct store *store, const char *name, const struct splits *at,
                const struct resources *resources, int64_t *id, struct error *err)
{
    const struct stored_table *table = claim_existing(store, name, err);
    if (!table)
        return -1;
    const struct splits *old = &table->content.splits;
    for (size_t i = 0; i < at->count; i++)
        if (!splits_contain(old, at->keys[i]))
            return error_set(
                err, ERROR_USAGE,
                "no region of %s starts at %s; `hbulk table describe` shows where they do",
                stored_table_name(table), text_quote(at->keys[i]).text);
    struct splits splits = {0};
    for (size_t i = 0; at->count && i < old->count; i++)
        if (!splits_contain(at, old->keys[i]))
            *ARENA_PUSH(store_arena(store), splits.keys, splits.count) = old->keys[i];
    return commit_boundaries(store, CHANGE_MERGE, table, splits, resources, id, err);
}

int table_compact(struct store *store, const char *name, const struct resources *resources,
                  int64_t *id, struct error *err)
{
    const struct stored_table *table = claim_existing(store, name, err);
    struct change change = {.kind = CHANGE_COMPACT};
    if (!table || (table->content.file_count && add_with_indexes(store, &change, table, err) < 0))
        return -1;
    for (size_t i = 0; i < change.table_count; i++) {
        const struct stored_table *before = change.tables[i].before;
        change.tables[i].after = stored_table_without_files(before, store_arena(store));
        if (rewrite_into_table(store, before->content.files, before->content.file_count,
                               VIEW_MAJOR_COMPACTION, change.tables[i].after, resources, err) < 0)
            return -1;
    }
    return commit(store, &change, id, err);
}
