/* The commands that look at a cluster's tables but load nothing into them. They take no turns. */
#include "loader/cluster/mirror.h"
#include "loader/store_dir.h"
#include "pipeline/cluster/live.h"
#include "pipeline/cluster/rows.h"
#include "pipeline/cluster/target.h"
#include "pipeline/cluster/upload.h"
#include "pipeline/skip_loaded.h"

static int get_ready(struct cluster *cluster, struct build_request *request, const char *scratch,
                     struct plan_options *target, struct error *err)
{
    bool failed = target_of_job(cluster, request->job, target, err) < 0 ||
                  target_check_job(cluster, request->job, target, err) < 0 ||
                  target_fetch_inputs(cluster, request, scratch, err) < 0;
    return failed ? -1 : 0;
}

/* What the mirror remembers counts only if all the tables are still the ones that it knew. */
static int pass_over_loaded(struct store *store, struct cluster *cluster,
                            const struct plan_options *target, struct build_request *request,
                            struct load_result *result, struct error *err)
{
    size_t count;
    const char *const *names = job_table_names(request->job, &count);
    int known = 1;
    for (size_t i = 0; i < count && known > 0; i++)
        known = mirror_recognises(store, cluster, names[i], err);
    return known > 0 ? skip_loaded_inputs(store_catalog(store), target, request, result, err)
                     : known;
}

int dry_run_on_cluster(struct cluster *cluster, const struct build_request *request,
                       bool skip_loaded, struct dry_run_result *result, struct error *err)
{
    struct build_request own = *request;
    struct plan_options target;
    struct writer_options mirror = {.dir = cluster->state};
    struct store *store = NULL;
    struct load_result passed_over = {0};
    int rc = get_ready(cluster, &own, path_temp_dir(), &target, err);
    if (rc == 0 && skip_loaded && store_exists(mirror.dir))
        rc = (store = store_open(&mirror, false, err))
                 ? pass_over_loaded(store, cluster, &target, &own, &passed_over, err)
                 : -1;
    if (rc == 0)
        rc = dry_run_for(&own, &target, result, err);
    load_result_release(&passed_over);
    store_close(store);
    return rc;
}

static struct cursor *scan_live(const void *table, const struct scan *scan)
{
    return live_scan(table, scan->rows);
}

static struct table_reader *open_live(struct cluster *cluster, const char *name)
{
    struct live_table *table = ARENA_NEW(&cluster->arena, struct live_table);
    *table = (struct live_table){cluster->bridge, name, 0};
    return table_reader_new(&(struct table_source){.scan_elsewhere = scan_live, .context = table});
}

int verify_cluster(struct cluster *cluster, const struct build_request *request,
                   struct against_result *result, struct error *err)
{
    struct build_request own = *request;
    struct remote_tables remote = {0};
    size_t count;
    const char *const *names = job_table_names(request->job, &count);
    if (get_ready(cluster, &own, path_temp_dir(), &remote.target, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (i == remote.target.existing_count ||
            strcmp(remote.target.existing[i].layout->name.full, names[i]) != 0)
            return error_set(err, ERROR_USAGE, "the cluster has no table %s", names[i]);
    remote.readers = ARENA_ARRAY(&cluster->arena, struct table_reader *, count);
    for (size_t i = 0; i < count; i++)
        remote.readers[i] = open_live(cluster, names[i]);
    int rc = verify_remote(&own, &remote, result, err);
    for (size_t i = 0; i < count; i++)
        table_reader_free(remote.readers[i]);
    return rc;
}

static int publish(struct cluster *cluster, const struct manifest_table *table, bool is_new,
                   const char *dir, const char *out, const struct resources *resources,
                   struct error *err)
{
    struct upload upload = {0};
    for (size_t i = 0; i < table->file_count; i++) {
        const struct file_record *file = &table->files[i];
        upload_add(&upload, dir, file,
                   arena_format(&cluster->arena, "%s/%s", file->family, basename(file->path)),
                   &cluster->arena);
    }
    if (upload_run(&upload, cluster, resources, err) < 0 ||
        (is_new &&
         cluster_create(cluster, &(struct existing_table){table->layout, table->splits}, err) < 0))
        return -1;
    cluster_request(cluster, "publish", out);
    return cluster_ask(cluster, err);
}

int build_for_cluster(struct cluster *cluster, const struct build_request *request, const char *out,
                      const struct writer_options *writer, struct load_result *result,
                      struct error *err)
{
    /* The mirror lends only a staging folder, which is cleared away even after a crash. */
    struct writer_options options = *writer;
    options.dir = cluster->state;
    struct store *store = store_open(&options, true, err);
    if (!store)
        return -1;
    const char *dir = store_path(store, store_name_staging(store));
    struct build_request own = *request;
    struct plan_options target;
    cluster_request(cluster, "reserve", out);
    bool failed = cluster_ask(cluster, err) < 0 || path_make_dirs(dir, err) < 0 ||
                  get_ready(cluster, &own, dir, &target, err) < 0 ||
                  build_files(&own, &target, dir, &result->manifest, err) < 0 ||
                  publish(cluster, result->manifest.tables, !target.existing_count, dir, out,
                          &request->resources, err) < 0;
    store_close(store);
    return failed ? -1 : 0;
}
