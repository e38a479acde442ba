/* Each writer has a random id, a staging folder of that name, and a lock that shows it to be alive.
 * The folder is made before any of the writer's files is put among the data, and removed only when
 * those that the catalog does not name are gone again. So a folder whose lock is free is all that
 * it takes to find a crash and undo it, and a store without one needs no search. */
#include "loader/store.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "loader/data_files.h"
#include "loader/placement.h"
#include "loader/retention.h"
#include "loader/store_dir.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

struct store {
    const struct writer_options *options;
    struct arena arena;
    struct database catalog;
    struct turns turns;

    struct file_namer namer;
    struct lock alive;
    unsigned staging_count;
    bool may_have_strays; /* files were placed, and their commit failed */
    bool in_doubt;
};

const struct writer_options *store_options(const struct store *store)
{
    return store->options;
}

struct database *store_catalog(struct store *store)
{
    return &store->catalog;
}

struct arena *store_arena(struct store *store)
{
    return &store->arena;
}

const struct turns *store_turns(const struct store *store)
{
    return &store->turns;
}

const char *store_path(struct store *store, const char *path)
{
    return arena_format(&store->arena, "%s/%s", store->options->dir, path);
}

static const char *lock_path(struct store *store, const char *name)
{
    return arena_format(&store->arena, "%s/" STORE_LOCKS "/%s", store->options->dir, name);
}

static const char *staging_path(struct store *store, const char *writer_id)
{
    return arena_format(&store->arena, "%s/" STORE_STAGING "/%s", store->options->dir, writer_id);
}

const char *store_name_staging(struct store *store)
{
    return arena_format(&store->arena, STORE_STAGING "/%s/%u", store->namer.writer_id,
                        store->staging_count++);
}

static int lock_data_files(struct store *store, struct lock *lock, struct error *err)
{
    return lock_take(lock, lock_path(store, STORE_DATA), "the store's data folder", store->options,
                     err);
}

static int remove_strays(struct store *store, const char *writer_id, struct error *err)
{
    /* The writer may have died between its commit and the sync of it. What is decided here, and by
     * the load that finds its work done already, must not be undone by a power cut. */
    struct lock lock = {0};
    if (path_sync_dir(store->options->dir, err) < 0 || lock_data_files(store, &lock, err) < 0)
        return -1;
    int rc = data_files_remove_strays(store->options->dir, writer_id, &store->catalog, err);
    lock_release(&lock);
    return rc;
}

static int sweep_writer(struct store *store, const char *writer_id, struct error *err)
{
    if (strlen(writer_id) != WRITER_ID_LEN || writer_id[strspn(writer_id, "0123456789abcdef")])
        return 0;
    struct lock alive = {0};
    int is_dead = lock_try(&alive, lock_path(store, writer_id), err);
    if (is_dead <= 0)
        return is_dead;
    int rc = remove_strays(store, writer_id, err);
    if (rc == 0)
        rc = path_remove_tree(staging_path(store, writer_id), err);
    lock_release(&alive);
    return rc;
}

static int sweep_lock(struct store *store, const char *name, struct error *err)
{
    struct lock lock = {0};
    int rc = lock_try(&lock, lock_path(store, name), err);
    lock_release(&lock);
    return rc;
}

static void sweep_folder(struct store *store, const char *folder,
                         int (*sweep)(struct store *, const char *, struct error *))
{
    struct error err;
    char **names;
    size_t count;
    bool failed = path_list(store_path(store, folder), &store->arena, &names, &count, &err) < 0;
    for (size_t i = 0; i < count && !interrupt_signal(); i++)
        failed |= sweep(store, names[i], &err) < 0;
    if (failed && !interrupt_signal())
        writer_notify(store->options, NOTICE_WARNING,
                      "could not sweep up after an earlier command: %s", err.text);
}

static int start_work(struct store *store, struct error *err)
{
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) < 0)
        return error_system(err, "cannot get a random number");
    char *id = store->namer.writer_id;
    snprintf(id, sizeof store->namer.writer_id, "%016" PRIx64, random);
    if (lock_take(&store->alive, lock_path(store, id), "a staging folder", store->options, err) < 0)
        return -1;
    /* Synced, since after a power cut only this folder would lead to our stray files. */
    return path_make_dirs(staging_path(store, id), err);
}

static int prepare(struct store *store, bool create, struct error *err)
{
    if (store_open_catalog(&store->catalog, store->options->dir, create, err) < 0 ||
        database_require_writable(&store->catalog, err) < 0 ||
        path_make_dirs(store_path(store, STORE_LOCKS), err) < 0 ||
        path_make_dirs(store_path(store, STORE_STAGING), err) < 0)
        return -1;
    sweep_folder(store, STORE_STAGING, sweep_writer);
    sweep_folder(store, STORE_LOCKS, sweep_lock);
    return start_work(store, err);
}

struct store *store_open(const struct writer_options *options, bool create, struct error *err)
{
    struct store *store = NEW(struct store);
    store->options = options;
    if (prepare(store, create, err) == 0)
        return store;
    store_close(store);
    return NULL;
}

static void end_work(struct store *store)
{
    const char *id = store->namer.writer_id;
    struct error err;
    if ((store->may_have_strays && remove_strays(store, id, &err) < 0) ||
        path_remove_tree(staging_path(store, id), &err) < 0)
        writer_notify(store->options, NOTICE_WARNING,
                      "%s; the next command that changes the store will sweep up", err.text);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    database_roll_back(&store->catalog);
    if (store->alive.file.path && !store->in_doubt)
        end_work(store);
    lock_release(&store->alive);
    turns_release(&store->turns);
    database_close(&store->catalog);
    arena_release(&store->arena);
    free(store);
}

int store_take_turns(struct store *store, const char *const *names, size_t count, struct error *err)
{
    if (turns_take(&store->turns, names, count, store_path(store, STORE_LOCKS), &store->catalog,
                   store->options, err) < 0)
        return -1;
    /* The writer before us may have died while we waited. */
    sweep_folder(store, STORE_STAGING, sweep_writer);
    return 0;
}

int store_find_table(struct store *store, const char *name, const struct stored_table **table,
                     struct error *err)
{
    assert(turns_cover(&store->turns, name));
    database_begin_read(&store->catalog);
    *table = catalog_table(&store->catalog, CATALOG_NOW, name, &store->arena);
    return database_end_read(&store->catalog, err);
}

int store_commit_catalog(struct store *store, struct error *err)
{
    if (database_commit(&store->catalog, err) == 0)
        return 0;
    store->in_doubt = err->code == ERROR_IN_DOUBT;
    if (store->in_doubt)
        error_prefix(err,
                     "the change may or may not have been made, so run the same command again");
    return -1;
}

static int place_files(struct store *store, struct change *change, struct error *err)
{
    for (size_t t = 0; t < change->table_count; t++) {
        struct stored_table *table = change->tables[t].after;
        if (!table)
            continue;
        assert(turns_cover(&store->turns, stored_table_name(table)));
        stored_table_arrange(table);
        for (size_t i = 0; i < table->content.file_count; i++)
            assert(file_fits_one_region(&table->content.files[i], &table->content.splits));
    }
    struct lock lock = {0};
    if (lock_data_files(store, &lock, err) < 0)
        return -1;
    store->may_have_strays = true;
    int rc = data_files_place(store->options->dir, change, &store->namer, &store->arena, err);
    lock_release(&lock);
    return rc;
}

int store_commit(struct store *store, struct change *change, int64_t *id, struct error *err)
{
    bool had_strays = store->may_have_strays;
    if (interrupt_check(err) < 0 || place_files(store, change, err) < 0)
        return -1;
    database_begin_write(&store->catalog);
    int64_t recorded = change_record(&store->catalog, change);
    if (store_commit_catalog(store, err) < 0)
        return -1;
    store->may_have_strays = had_strays;
    *id = recorded;
    return 0;
}

void store_free_expired(struct store *store)
{
    if (store->in_doubt || interrupt_signal())
        return;
    struct error err;
    struct lock lock = {0};
    if (lock_data_files(store, &lock, &err) < 0 ||
        retention_free(store->options->dir, &store->catalog, &err) < 0)
        writer_notify(store->options, NOTICE_WARNING, "could not free the space of old files: %s",
                      err.text);
    lock_release(&lock);
}
