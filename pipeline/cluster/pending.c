#include "pipeline/cluster/pending.h"

#include "base/interrupt.h"
#include "loader/cluster/mirror.h"
#include "pipeline/cluster/delivery.h"

#include <unistd.h>

#define PENDING "pending"

static int mark_tables(const struct delivery *d, struct error *err)
{
    for (size_t i = 0; i < d->load->table_count; i++)
        if (mirror_mark(d->store, d->cluster, &d->load->tables[i], d->load->timestamp, err) < 0)
            return -1;
    return 0;
}

/* By one rename, into the folder that the store clears away on closing. */
static int retire(const struct delivery *d, struct error *err)
{
    if (path_rename(d->dir, store_path(d->store, store_name_staging(d->store)), err) < 0)
        return -1;
    return path_sync_dir(store_path(d->store, PENDING), err);
}

static int record(struct install *install, struct error *err)
{
    for (size_t i = 0; i < install->change.table_count; i++)
        install->change.tables[i].after->content.file_count = 0;
    if (install->result->status == LOAD_REPEATED)
        return 0; /* its last owner died with only the folder left to remove */
    return store_commit(install->store, &install->change, &install->result->change, err);
}

static int leave_unfinished(const struct delivery *d, struct error *err)
{
    err->code = ERROR_IN_DOUBT;
    return error_wrap(err,
                      "the load is not complete; run the same command again to finish it (its "
                      "files are kept in %s)",
                      d->dir);
}

static int complete(struct delivery *d, struct install *install, struct error *err)
{
    bool failed = delivery_load(d, err) < 0 || mark_tables(d, err) < 0 ||
                  record(install, err) < 0 || retire(d, err) < 0;
    return failed ? leave_unfinished(d, err) : 0;
}

/* Moves the change's files into `dir`, and makes that a build. */
static int collect(struct install *install, const char *dir, struct manifest *load,
                   struct error *err)
{
    struct arena *arena = store_arena(install->store);
    *load = *install->change.load;
    load->table_count = install->change.table_count;
    load->tables = ARENA_ARRAY(arena, struct manifest_table, load->table_count);
    if (path_make_dirs(dir, err) < 0)
        return -1;
    for (size_t t = 0; t < load->table_count; t++) {
        stored_table_arrange(install->change.tables[t].after);
        load->tables[t] = install->change.tables[t].after->content;
        for (size_t i = 0; i < load->tables[t].file_count; i++) {
            struct file_record *file = &load->tables[t].files[i];
            const char *from = store_path(install->store, file->path);
            file->path = arena_format(arena, "%zu-%zu", t, i);
            if (path_rename(from, arena_format(arena, "%s/%s", dir, file->path), err) < 0)
                return -1;
        }
    }
    return manifest_write(load, dir, err) < 0 ? -1 : path_sync_dir(dir, err);
}

static int create_tables(const struct change *change, struct cluster *cluster, struct error *err)
{
    for (size_t i = 0; i < change->table_count; i++) {
        const struct manifest_table *table = &change->tables[i].after->content;
        if (!change->tables[i].before &&
            cluster_create(cluster, &(struct existing_table){table->layout, table->splits}, err) <
                0)
            return -1;
    }
    return 0;
}

int pending_run(struct install *install, struct cluster *cluster, const struct resources *resources,
                struct error *err)
{
    struct store *store = install->store;
    struct manifest load;
    struct delivery d = {store, cluster, resources, &load,
                         .dir = store_path(store, store_name_staging(store))};
    const char *kept = arena_format(store_arena(store), "%s/%s", store_path(store, PENDING),
                                    digest_hex(install->change.load->identity).text);
    if (collect(install, d.dir, &load, err) < 0 || delivery_stage(&d, err) < 0 ||
        interrupt_check(err) < 0 || create_tables(&install->change, cluster, err) < 0 ||
        mark_tables(&d, err) < 0 || path_rename(d.dir, kept, err) < 0)
        return -1;
    d.dir = kept;
    if (path_sync_dir(store_path(store, PENDING), err) < 0)
        return leave_unfinished(&d, err);
    return complete(&d, install, err);
}

/* Whoever truncated or dropped a table wants no more of an older load in it, or in its indexes. */
static int drop_replaced_tables(struct delivery *d, struct manifest *load, struct error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < load->table_count; i++) {
        const struct table_layout *layout = load->tables[i].layout;
        int same = mirror_recognises(d->store, d->cluster, layout->name.full, err);
        if (same > 0 && layout->index_of)
            same = mirror_recognises(d->store, d->cluster, layout->index_of, err);
        if (same < 0)
            return -1;
        if (same)
            load->tables[kept++] = load->tables[i];
        else
            writer_notify(store_options(d->store), NOTICE_WARNING,
                          "%s was truncated or dropped after a load into it had stopped half way; "
                          "that load is given up",
                          layout->name.full);
    }
    load->table_count = kept;
    return 0;
}

static int resume(struct delivery *d, struct load_result *result, struct error *err)
{
    d->load = &result->manifest;
    if (drop_replaced_tables(d, &result->manifest, err) < 0)
        return leave_unfinished(d, err);
    if (!d->load->table_count)
        return retire(d, err);
    writer_notify(store_options(d->store), NOTICE_INFO,
                  "finishing a load into %s that had stopped half way",
                  d->load->tables->layout->name.full);
    struct install install;
    if (install_plan(&install, d->store, false, result, err) < 0 || delivery_stage(d, err) < 0)
        return leave_unfinished(d, err);
    return complete(d, &install, err);
}

/* The names of the turns, and then those of the load that they lack. */
static size_t join_turns(struct store *store, const struct manifest *load, const char ***names)
{
    const struct turns *turns = store_turns(store);
    struct arena *arena = store_arena(store);
    size_t count = 0;
    for (size_t i = 0; i < turns->count; i++)
        *ARENA_PUSH(arena, *names, count) = turns->names[i];
    for (size_t i = 0; i < load->table_count; i++)
        if (!turns_cover(turns, load->tables[i].layout->name.full))
            *ARENA_PUSH(arena, *names, count) =
                arena_string(arena, load->tables[i].layout->name.full);
    return count;
}

/* Gives 1 if it has finished the load or taken more turns, and 0 if the load is none of ours. */
static int consider(struct delivery d, struct load_result *finished, struct error *err)
{
    struct load_result result = {0};
    const char **names = NULL;
    int rc = manifest_read(d.dir, &result.manifest, err);
    size_t held = store_turns(d.store)->count;
    size_t wanted = join_turns(d.store, &result.manifest, &names);
    if (rc < 0)
        rc = access(d.dir, F_OK) < 0 ? 0 : -1; /* its owner may just have finished it */
    else if (wanted == held + result.manifest.table_count)
        rc = 0;
    else if (wanted > held)
        rc = store_take_turns(d.store, names, wanted, err) < 0 ? -1 : 1;
    else
        rc = resume(&d, &result, err) < 0 ? -1 : 1;

    load_result_release(result.change ? finished : &result);
    if (result.change)
        *finished = result;
    return rc;
}

int pending_resume(struct store *store, struct cluster *cluster, const struct resources *resources,
                   struct load_result *finished, struct error *err)
{
    const char *folder = store_path(store, PENDING);
    int acted = path_make_dirs(folder, err) < 0 ? -1 : 1;
    while (acted > 0) {
        char **names;
        size_t count;
        acted = path_list(folder, store_arena(store), &names, &count, err);
        for (size_t i = 0; acted == 0 && i < count; i++) {
            const char *dir = arena_format(store_arena(store), "%s/%s", folder, names[i]);
            acted =
                consider((struct delivery){store, cluster, resources, .dir = dir}, finished, err);
        }
    }
    return acted;
}
