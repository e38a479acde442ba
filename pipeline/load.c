#include "pipeline/load.h"

#include "base/clock.h"
#include "base/memory.h"
#include "loader/copy.h"
#include "loader/loaded_inputs.h"
#include "loader/output_folder.h"
#include "pipeline/foreign.h"
#include "pipeline/install.h"
#include "pipeline/skip_loaded.h"
#include "pipeline/upkeep.h"

#include <stdlib.h>

void load_result_release(struct load_result *result)
{
    arena_release(&result->manifest.arena);
    *result = (struct load_result){0};
}

int build_into_folder(const struct build_request *request, const char *out,
                      struct load_result *result, struct error *err)
{
    struct output_folder folder = {0};
    struct plan_options target = {.now = clock_millis()};
    bool failed = output_folder_open(&folder, out, err) < 0 ||
                  build_files(request, &target, folder.work, &result->manifest, err) < 0 ||
                  manifest_write(&result->manifest, folder.work, err) < 0 ||
                  output_folder_publish(&folder, err) < 0;
    output_folder_close(&folder);
    return failed ? -1 : 0;
}

/* The tables whose turns are held, and a timestamp above theirs even if the clock went back. */
static int describe_target(struct store *store, struct plan_options *target, struct error *err)
{
    const struct turns *turns = store_turns(store);
    struct existing_table *existing =
        ARENA_ARRAY(store_arena(store), struct existing_table, turns->count);
    *target = (struct plan_options){.now = clock_millis(), .existing = existing};
    for (size_t i = 0; i < turns->count; i++) {
        const struct stored_table *table;
        if (store_find_table(store, turns->names[i], &table, err) < 0)
            return -1;
        target->now = stored_table_next_timestamp(table, target->now);
        if (table)
            existing[target->existing_count++] =
                (struct existing_table){table->content.layout, table->content.splits};
    }
    return 0;
}

static int prepare(struct store *store, const struct load_options *options,
                   struct build_request *request, const struct manifest *build, struct error *err)
{
    struct load_destination *to = options->destination;
    return to ? to->prepare(to, store, request, build, err) : 0;
}

static int plan(struct install *install, struct store *store, const struct load_options *options,
                struct load_result *result, struct error *err)
{
    struct load_destination *to = options->destination;
    int rc = install_plan(install, store, options->replace, result, err);
    if (rc == 0 && to && result->status == LOAD_REPEATED)
        rc = to->wants_repeat(to, &result->manifest, err);
    if (rc > 0)
        result->status = LOAD_DONE;
    return rc < 0 ? -1 : 0;
}

static int finish(struct install *install, const struct load_options *options, const char *staging,
                  const struct resources *resources, struct error *err)
{
    struct load_destination *to = options->destination;
    return to ? to->finish(to, install, staging, resources, err)
              : install_finish(install, staging, resources, err);
}

static int import(struct store *store, struct build_request request,
                  const struct load_options *options, struct load_result *result, struct error *err)
{
    size_t name_count;
    const char *const *names = job_table_names(request.job, &name_count);
    struct plan_options target;
    if (store_take_turns(store, names, name_count, err) < 0 ||
        prepare(store, options, &request, NULL, err) < 0 ||
        describe_target(store, &target, err) < 0 ||
        (options->skip_loaded &&
         skip_loaded_inputs(store_catalog(store), &target, &request, result, err) < 0))
        return -1;

    const char *staging = store_name_staging(store);
    const char *dir = store_path(store, staging);
    if (path_make_work_dirs(dir, err) < 0 ||
        build_files(&request, &target, dir, &result->manifest, err) < 0)
        return -1;
    if (options->skip_loaded && !result->manifest.input_count) {
        result->status = LOAD_NOTHING_NEW;
        return 0;
    }
    struct manifest *manifest = &result->manifest;
    for (size_t i = 0; i < manifest->input_count; i++)
        manifest->inputs[i].name = input_lasting_name(manifest->inputs[i].name, &manifest->arena);

    struct install install;
    if (plan(&install, store, options, result, err) < 0)
        return -1;
    if (result->status == LOAD_REPEATED)
        return 0;
    return finish(&install, options, staging, &request.resources, err);
}

int import_into_store(const struct build_request *request, const struct load_options *options,
                      struct load_result *result, struct error *err)
{
    if (options->replace && options->skip_loaded)
        return error_set(err, ERROR_USAGE,
                         "--replace with --skip-loaded would throw away the rows of the inputs "
                         "that it passes over; give one or the other");
    struct store *store = store_open(&options->store, true, err);
    int rc = store ? import(store, *request, options, result, err) : -1;
    if (rc == 0)
        upkeep(store, &request->resources);
    store_close(store);
    return rc;
}

static int take_turns_of(struct store *store, const struct manifest *manifest, struct error *err)
{
    const char **names = ARENA_ARRAY(store_arena(store), const char *, manifest->table_count);
    for (size_t i = 0; i < manifest->table_count; i++)
        names[i] = manifest->tables[i].layout->name.full;
    return store_take_turns(store, names, manifest->table_count, err);
}

static int copy_to_staging(struct store *store, const char *source, const struct manifest *manifest,
                           const char *staging, const struct resources *resources,
                           struct error *err)
{
    struct arena *arena = store_arena(store);
    const char *dir = store_path(store, staging);
    struct file_copy *copies = NULL;
    size_t count = 0;
    for (size_t t = 0; t < manifest->table_count; t++) {
        for (size_t i = 0; i < manifest->tables[t].file_count; i++) {
            const struct file_record *file = &manifest->tables[t].files[i];
            struct file_copy *copy = ARENA_PUSH(arena, copies, count);
            *copy = (struct file_copy){arena_format(arena, "%s/%s", source, file->path),
                                       arena_format(arena, "%s/%s", dir, file->path), file};
            char *folder = path_parent(copy->to);
            int rc = path_make_work_dirs(folder, err);
            free(folder);
            if (rc < 0)
                return -1;
        }
    }
    return copy_files(copies, count, resources, err);
}

static void tell_if_outdated(const struct install *install)
{
    for (size_t i = 0; i < install->change.table_count; i++) {
        const struct stored_table *table = install->change.tables[i].after;
        if (table->content.file_count && !table->content.layout->index_of &&
            table->last_timestamp > install->change.load->timestamp)
            writer_notify(store_options(install->store), NOTICE_INFO,
                          "%s has a load with a later timestamp than this build's, and cells that "
                          "both have will keep that load's values",
                          stored_table_name(table));
    }
}

static int load(struct store *store, const char *source, bool is_foreign,
                const struct load_options *options, const struct resources *resources,
                struct load_result *result, struct error *err)
{
    struct install install;
    if (take_turns_of(store, &result->manifest, err) < 0 ||
        prepare(store, options, NULL, &result->manifest, err) < 0 ||
        (is_foreign && foreign_take_settings(store, &result->manifest, err) < 0) ||
        plan(&install, store, options, result, err) < 0)
        return -1;
    if (result->status == LOAD_REPEATED)
        return 0;
    if (!is_foreign)
        tell_if_outdated(&install);
    const char *staging = store_name_staging(store);
    if (copy_to_staging(store, source, &result->manifest, staging, resources, err) < 0)
        return -1;
    return finish(&install, options, staging, resources, err);
}

int load_into_store(const char *source, const struct load_options *options,
                    const struct resources *resources, struct load_result *result,
                    struct error *err)
{
    bool is_foreign = !manifest_exists(source);
    if (!is_foreign && options->table)
        return error_set(err, ERROR_USAGE,
                         "%s is a build, which names its own tables; leave out --table, or load "
                         "one table's folder, %s/<namespace>/<table>",
                         source, source);
    if ((is_foreign ? foreign_describe(source, options, resources, &result->manifest, err)
                    : manifest_read(source, &result->manifest, err)) < 0)
        return -1;
    struct store *store = store_open(&options->store, true, err);
    int rc = store ? load(store, source, is_foreign, options, resources, result, err) : -1;
    if (rc == 0)
        upkeep(store, resources);
    store_close(store);
    return rc;
}
