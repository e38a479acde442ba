/* Files are merged by HBase's size ratio: an old file takes part only once the newer ones together
 * have grown to about its size. So a cell is rewritten a logarithmic number of times, and a family
 * of a region has a logarithmic number of files. */
#include "pipeline/upkeep.h"

#include "base/interrupt.h"
#include "loader/placement.h"
#include "pipeline/reshape.h"
#include "pipeline/rewrite.h"
#include "schema/splits.h"

#define SIZE_RATIO 1.2

struct file_list {
    struct file_record *files;
    size_t count;
};

static void list_append(struct file_list *list, const struct file_record *files, size_t count,
                        struct arena *arena)
{
    for (size_t i = 0; i < count; i++)
        *ARENA_PUSH(arena, list->files, list->count) = files[i];
}

/* How many of the oldest files of one region and family to leave as they are. */
static size_t count_settled(const struct file_record *files, size_t count, int64_t compact_after)
{
    uint64_t newer = total_size(files, count);
    size_t settled = 0;
    for (; settled < count; settled++) {
        newer -= files[settled].size;
        if ((double)files[settled].size <= SIZE_RATIO * (double)newer)
            break;
    }
    return compact_after && (int64_t)(count - settled) >= compact_after ? settled : count;
}

static size_t count_alike(const struct file_record *files, size_t count)
{
    size_t alike = 1;
    while (alike < count && files[alike].region == files->region &&
           !strcmp(files[alike].family, files->family))
        alike++;
    return alike;
}

static int compact_piles(struct store *store, const struct stored_table *table,
                         const struct catalog_settings *settings, const struct resources *resources,
                         struct error *err)
{
    struct arena *arena = store_arena(store);
    struct file_list kept = {0};
    struct file_list minor = {0};
    struct file_list major = {0};
    for (size_t at = 0; at < table->content.file_count;) {
        const struct file_record *pile = &table->content.files[at];
        size_t count = count_alike(pile, table->content.file_count - at);
        size_t settled = count_settled(pile, count, settings->compact_after);
        list_append(&kept, pile, settled, arena);
        list_append(settled ? &minor : &major, pile + settled, count - settled, arena);
        at += count;
    }
    if (kept.count == table->content.file_count)
        return 0;

    struct stored_table *after = stored_table_without_files(table, arena);
    after->content.files = kept.files;
    after->content.file_count = kept.count;
    if (rewrite_into_table(store, minor.files, minor.count, VIEW_MINOR_COMPACTION, after, resources,
                           err) < 0 ||
        rewrite_into_table(store, major.files, major.count, VIEW_MAJOR_COMPACTION, after, resources,
                           err) < 0)
        return -1;
    struct change change = {.kind = CHANGE_COMPACT,
                            .automatic = true,
                            .tables = &(struct table_change){table, after},
                            .table_count = 1};
    int64_t id;
    return store_commit(store, &change, &id, err);
}

static int split_large_regions(struct store *store, const struct stored_table *table,
                               const struct catalog_settings *settings,
                               const struct resources *resources, struct error *err)
{
    const struct splits *old = &table->content.splits;
    uint64_t limit = (uint64_t)settings->region_size;
    struct splits cuts = {0};
    for (size_t region = 0; region <= old->count; region++) {
        size_t count;
        const struct file_record *files = files_of_region(&table->content, region, &count);
        uint64_t size = total_size(files, count);
        /* To about half the limit each, so that they have room to grow. */
        if (size > limit &&
            reshape_cut_region(store, table, region, 2 * size / limit, &cuts, err) < 0)
            return -1;
    }
    if (!cuts.count || old->count + cuts.count >= SPLITS_MAX_REGIONS)
        return 0;
    struct splits splits = splits_union(old, &cuts, store_arena(store));
    struct table_change reshaped = {.before = table};
    if (!(reshaped.after = reshape(store, table, splits, resources, err)))
        return -1;
    struct change change = {
        .kind = CHANGE_SPLIT, .automatic = true, .tables = &reshaped, .table_count = 1};
    int64_t id;
    return store_commit(store, &change, &id, err);
}

static int keep_table(struct store *store, const char *name, const struct resources *resources,
                      struct error *err)
{
    struct catalog_settings settings = catalog_settings(store_catalog(store));
    const struct stored_table *table;
    if (store_find_table(store, name, &table, err) < 0)
        return -1;
    if (!table)
        return 0;
    if (compact_piles(store, table, &settings, resources, err) < 0 ||
        store_find_table(store, name, &table, err) < 0)
        return -1;
    return split_large_regions(store, table, &settings, resources, err);
}

void upkeep(struct store *store, const struct resources *resources)
{
    const struct turns *turns = store_turns(store);
    for (size_t i = 0; i < turns->count && !interrupt_signal(); i++) {
        struct error err;
        if (keep_table(store, turns->names[i], resources, &err) == 0 || interrupt_signal())
            continue;
        writer_notify(store_options(store), NOTICE_WARNING,
                      "%s is complete, but could not be compacted or split: %s", turns->names[i],
                      err.text);
        if (err.code == ERROR_IN_DOUBT)
            return;
    }
    store_free_expired(store);
}
