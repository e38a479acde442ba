/* A load into a cluster is a load into its mirror, up to the moment of the commit. Here is what
 * comes before, so that the mirror is true, and what takes the commit's place. */
#include "base/clock.h"
#include "loader/cluster/mirror.h"
#include "pipeline/cluster/live.h"
#include "pipeline/cluster/pending.h"
#include "pipeline/cluster/phoenix.h"
#include "pipeline/cluster/rows.h"
#include "pipeline/cluster/target.h"
#include "pipeline/rewrite.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

struct cluster_destination {
    struct load_destination destination;
    struct cluster *cluster;
    const struct resources *resources;
    struct load_result resumed;
};

/* The name is ours for as long as the turn is, so whatever else is staged under it is litter. */
static int open_staging(struct cluster *cluster, struct store *store, const char *table,
                        struct error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    char state[PATH_MAX];
    gethostname(host, sizeof host - 1);
    if (!realpath(cluster->state, state))
        return error_system(err, "cannot open %s", cluster->state);
    const char *owner = arena_format(store_arena(store), "%s %s %s", host, state, table);
    const char *folder = cluster->options->staging;
    words_add_text(cluster_request(cluster, "staging", folder ? folder : ""),
                   digest_hex(digest_of(bytes_of_string(owner))).text);
    return cluster_ask(cluster, err);
}

static int check_load(struct cluster *cluster, const struct build_request *request,
                      const struct manifest *build, struct error *err)
{
    struct plan_options target;
    if (request)
        return target_of_job(cluster, request->job, &target, err) < 0
                   ? -1
                   : target_check_job(cluster, request->job, &target, err);
    for (size_t i = 0; i < build->table_count; i++)
        if (target_check_layout(cluster, build->tables[i].layout, err) < 0)
            return -1;
    return 0;
}

static int prepare(struct load_destination *destination, struct store *store,
                   struct build_request *request, const struct manifest *build, struct error *err)
{
    struct cluster_destination *self = (struct cluster_destination *)destination;
    struct cluster *cluster = self->cluster;
    const struct turns *turns = store_turns(store);
    if (open_staging(cluster, store, turns->count ? turns->names[0] : "", err) < 0 ||
        pending_resume(store, cluster, self->resources, &self->resumed, err) < 0)
        return -1;
    bool as_hadoop_job = cluster->options->as_hadoop_job;
    const struct existing_table *live = target_describe(cluster, turns->names, turns->count,
                                                        request ? request->job : NULL, build, err);
    if (!live || mirror_refresh(store, cluster, live, as_hadoop_job, err) < 0 ||
        check_load(cluster, request, build, err) < 0)
        return -1;
    if (!request)
        return 0;
    const char *scratch = store_path(store, store_name_staging(store));
    return path_make_dirs(scratch, err) < 0 ? -1
                                            : target_fetch_inputs(cluster, request, scratch, err);
}

/* A table whose rows were all deleted, as by Phoenix's DELETE FROM, plainly has no load. */
static int wants_repeat(struct load_destination *destination, const struct manifest *load,
                        struct error *err)
{
    const struct cluster_destination *self = (struct cluster_destination *)destination;
    if (self->resumed.change || self->cluster->options->as_hadoop_job)
        return !self->resumed.change;
    int has_rows = 1;
    for (size_t i = 0; i < load->table_count && has_rows > 0; i++) {
        struct live_table table = {self->cluster->bridge, load->tables[i].layout->name.full, 0};
        struct cursor *cells = live_scan(&table, (struct row_range){0});
        has_rows = load->tables[i].file_count ? cells->next(cells, &(struct cell){0}, err) : 1;
        cells->close(cells);
    }
    return has_rows < 0 ? -1 : !has_rows;
}

/* A new table is to have ZSTD in the cluster's own layout, whichever the job named. */
static int adapt_codecs(struct cluster *cluster, struct stored_table *table, struct error *err)
{
    struct table_layout *layout = layout_copy(table->content.layout, &cluster->arena);
    table->content.layout = layout;
    for (size_t i = 0; i < layout->family_count; i++)
        if (cluster_adapt_codec(cluster, &layout->families[i].files.codec, err) < 0)
            return -1;
    return 0;
}

/* Only the table's own codecs are known to be readable there, and another tool states none. */
static bool needs_recoding(const struct manifest *load, const struct table_layout *incoming,
                           const struct table_layout *table)
{
    bool differs = digest_equal(load->job, (struct digest){0});
    for (const struct family_layout *family = incoming->families;
         family < incoming->families + incoming->family_count; family++) {
        const struct family_layout *kept = layout_find_family(table, bytes_of_string(family->name));
        differs |= kept->files.codec != family->files.codec;
    }
    return differs;
}

static struct rewrite rewriting(struct store *store, const char *staging,
                                const struct manifest_table *incoming,
                                const struct stored_table *table)
{
    return (struct rewrite){
        .from_root = store_path(store, staging),
        .files = incoming->files,
        .file_count = incoming->file_count,
        .view = VIEW_STORED,
        .layout = table->content.layout,
        .splits = &table->content.splits,
    };
}

static int recode(struct cluster_destination *self, struct install *install, const char *staging,
                  size_t at, struct error *err)
{
    struct manifest *load = &install->result->manifest;
    struct stored_table *table = install->change.tables[at].after;
    if (adapt_codecs(self->cluster, table, err) < 0)
        return -1;
    if (!needs_recoding(load, load->tables[at].layout, table->content.layout))
        return 0;
    struct rewrite rewrite = rewriting(install->store, staging, &load->tables[at], table);
    rewrite.to_root = rewrite.from_root;
    rewrite.dir = arena_format(&load->arena, ".recoded-%zu", at);
    load->tables[at].files = NULL;
    load->tables[at].file_count = 0;
    return rewrite_files(&rewrite, self->resources, &load->arena, &load->tables[at], err);
}

/* Gives an indexed table what the cluster has of the rows that are loaded, as files. Its indexes
 * are then corrected just as in a store. */
static int fetch_old_rows(struct cluster_destination *self, struct install *install,
                          const char *staging, size_t at, struct error *err)
{
    struct store *store = install->store;
    struct stored_table *table = install->change.tables[at].after;
    struct live_table live = {self->cluster->bridge, stored_table_name(table), 0};
    if (!install->change.tables[at].before || !table->content.layout->index_count)
        return 0;
    int has_rows = live_has_cells(&live, err);
    if (has_rows <= 0)
        return has_rows;
    struct rewrite rewrite = rewriting(store, staging, &install->change.load->tables[at], table);
    rewrite.substitute = live_rows_of;
    rewrite.context = &live;
    rewrite.to_root = store_options(store)->dir;
    rewrite.dir = store_name_staging(store);
    struct manifest_table old = {0};
    if (rewrite_files(&rewrite, self->resources, store_arena(store), &old, err) < 0)
        return -1;
    for (size_t i = 0; i < old.file_count; i++)
        stored_table_add(table, &old.files[i], store_arena(store));
    return 0;
}

/* Others write to a live index too, and corrections must be newer than what they correct. */
static void date_indexes(struct install *install)
{
    for (size_t i = 0; i < install->change.table_count; i++) {
        struct table_change *table = &install->change.tables[i];
        if (!table->before || !table->before->content.layout->index_of)
            continue;
        struct stored_table *before = stored_table_copy(table->before, store_arena(install->store));
        before->last_timestamp = stored_table_next_timestamp(before, clock_millis()) - 1;
        table->before = before;
    }
}

static int finish(struct load_destination *destination, struct install *install,
                  const char *staging, const struct resources *resources, struct error *err)
{
    struct cluster_destination *self = (struct cluster_destination *)destination;
    size_t count = install->change.load->table_count;
    size_t *old_counts = ARENA_ARRAY(store_arena(install->store), size_t, count);
    for (size_t i = 0; i < count; i++) {
        /* Again, since an ALTER TABLE or a new index may have come while the files were made. */
        if (phoenix_check_live(self->cluster, install->change.load->tables[i].layout, err) < 0 ||
            recode(self, install, staging, i, err) < 0 ||
            fetch_old_rows(self, install, staging, i, err) < 0)
            return -1;
        old_counts[i] = install->change.tables[i].after->content.file_count;
    }
    date_indexes(install);
    if (install_gather(install, staging, resources, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct manifest_table *table = &install->change.tables[i].after->content;
        if (old_counts[i]) {
            table->files += old_counts[i];
            table->file_count -= old_counts[i];
        }
        /* ImportTsv names no key, so its loads must not bind later jobs to one. */
        const struct stored_table *before = install->change.tables[i].before;
        if (self->cluster->options->as_hadoop_job && before && !table->layout->phoenix)
            table->layout = before->content.layout;
    }
    return pending_run(install, self->cluster, resources, err);
}

static int begin(struct cluster_destination *self, struct load_options *options, struct error *err)
{
    self->destination = (struct load_destination){
        .prepare = prepare, .finish = finish, .wants_repeat = wants_repeat};
    options->destination = &self->destination;
    options->store.dir = self->cluster->state;
    if (options->replace)
        return error_set(err, ERROR_USAGE,
                         "a live table cannot be replaced in one step; truncate it with the HBase "
                         "shell, and load without --replace");
    return 0;
}

/* A command that had only an earlier attempt to finish reports that as its own work. */
static int end(struct cluster_destination *self, struct load_result *result, int rc)
{
    if (rc == 0 && self->resumed.change && result->status != LOAD_DONE) {
        result->manifest.timestamp = self->resumed.manifest.timestamp;
        if (result->status == LOAD_NOTHING_NEW) {
            struct manifest none = result->manifest;
            result->manifest = self->resumed.manifest;
            self->resumed.manifest = none;
        }
        result->status = LOAD_DONE;
        result->change = self->resumed.change;
    }
    load_result_release(&self->resumed);
    return rc;
}

int import_into_cluster(struct cluster *cluster, const struct build_request *request,
                        const struct load_options *options, struct load_result *result,
                        struct error *err)
{
    struct cluster_destination self = {.cluster = cluster, .resources = &request->resources};
    struct load_options own = *options;
    int rc = begin(&self, &own, err) < 0 ? -1 : import_into_store(request, &own, result, err);
    return end(&self, result, rc);
}

int load_into_cluster(struct cluster *cluster, const char *source,
                      const struct load_options *options, const struct resources *resources,
                      struct load_result *result, struct error *err)
{
    struct cluster_destination self = {.cluster = cluster, .resources = resources};
    struct load_options own = *options;
    int rc =
        begin(&self, &own, err) < 0 ? -1 : load_into_store(source, &own, resources, result, err);
    return end(&self, result, rc);
}
