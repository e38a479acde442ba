#include "pipeline/cluster/target.h"

#include "base/clock.h"
#include "base/text.h"
#include "pipeline/cluster/phoenix.h"
#include "pipeline/cluster/rows.h"

#include <ctype.h>

static const char *owner_in_build(const struct manifest *build, const char *name)
{
    for (size_t i = 0; build && i < build->table_count; i++)
        if (!strcmp(build->tables[i].layout->name.full, name))
            return build->tables[i].layout->index_of;
    return NULL;
}

struct existing_table *target_describe(struct cluster *cluster, const char *const *names,
                                       size_t count, const struct job *job,
                                       const struct manifest *build, struct error *err)
{
    struct existing_table *live = ARENA_ARRAY(&cluster->arena, struct existing_table, count);
    for (size_t i = 0; i < count; i++) {
        if (cluster_describe(cluster, names[i], &live[i], err) < 0)
            return NULL;
        if (!live[i].layout)
            continue;
        struct table_layout *layout = layout_copy(live[i].layout, &cluster->arena);
        layout->index_of = job ? job_indexed_table(job, names[i]) : owner_in_build(build, names[i]);
        live[i].layout = layout;
    }
    return live;
}

static int check_new_table(struct cluster *cluster, const struct table_layout *layout,
                           struct error *err)
{
    for (size_t i = 0; i < layout->family_count; i++) {
        enum codec codec = layout->families[i].files.codec;
        if (cluster_adapt_codec(cluster, &codec, err) < 0)
            return error_wrap(err, "a new table needs another --compression, such as gz");
    }
    struct existing_table owner = {0};
    if (layout->index_of && cluster_describe(cluster, layout->index_of, &owner, err) < 0)
        return -1;
    struct live_table rows = {cluster->bridge, layout->index_of, 0};
    int has_rows = owner.layout ? live_has_cells(&rows, err) : 0;
    if (has_rows > 0)
        return error_set(err, ERROR_USAGE,
                         "it would be a new index, and lack the rows that %s has already; load "
                         "both into new tables",
                         layout->index_of);
    return has_rows;
}

static int check_families(const struct table_layout *live, const struct table_layout *layout,
                          struct arena *arena, struct error *err)
{
    const char *names = "";
    for (size_t i = 0; i < live->family_count; i++)
        names = arena_format(arena, "%s%s%s", names, i ? ", " : "", live->families[i].name);
    for (size_t i = 0; i < layout->family_count; i++) {
        struct bytes name = bytes_of_string(layout->families[i].name);
        if (!layout_find_family(live, name))
            return error_set(err, ERROR_USAGE,
                             "it has no family %s, only %s; name one of those, or add it with the "
                             "HBase shell's alter",
                             text_quote(name).text, names);
    }
    return 0;
}

int target_check_layout(struct cluster *cluster, const struct table_layout *layout,
                        struct error *err)
{
    struct existing_table live;
    if (phoenix_check_live(cluster, layout, err) < 0 ||
        cluster_describe(cluster, layout->name.full, &live, err) < 0)
        return -1;
    int rc = live.layout ? check_families(live.layout, layout, &cluster->arena, err)
                         : check_new_table(cluster, layout, err);
    return rc < 0 ? error_wrap(err, "table %s", layout->name.full) : 0;
}

int target_check_job(struct cluster *cluster, const struct job *job,
                     const struct plan_options *target, struct error *err)
{
    struct plan *plan = plan_compile(job, target, err);
    if (!plan)
        return -1;
    size_t count;
    const struct target *targets = plan_targets(plan, &count);
    int rc = 0;
    for (size_t i = 0; i < count && rc == 0; i++)
        rc = target_check_layout(cluster, targets[i].layout, err);
    plan_free(plan);
    return rc;
}

int target_of_job(struct cluster *cluster, const struct job *job, struct plan_options *target,
                  struct error *err)
{
    size_t count;
    const char *const *names = job_table_names(job, &count);
    struct existing_table *live = target_describe(cluster, names, count, job, NULL, err);
    if (!live)
        return -1;
    *target = (struct plan_options){.now = clock_millis(), .existing = live};
    for (size_t i = 0; i < count; i++)
        if (live[i].layout)
            live[target->existing_count++] = live[i];
    return 0;
}

static bool is_uri(const char *input)
{
    size_t scheme = 0;
    while (isalnum((uint8_t)input[scheme]))
        scheme++;
    return scheme && !strncmp(input + scheme, "://", strlen("://"));
}

int target_fetch_inputs(struct cluster *cluster, struct build_request *request, const char *scratch,
                        struct error *err)
{
    const char **files = NULL;
    size_t count = 0;
    if (request->resources.tmp)
        scratch = request->resources.tmp;
    progress_begin(request->resources.progress, "fetching", 0);
    for (size_t i = 0; i < request->input_count; i++) {
        const char *input = request->inputs[i];
        if (!cluster->options->as_hadoop_job && !is_uri(input))
            *ARENA_PUSH(&cluster->arena, files, count) = input;
        else if (cluster_download(cluster, input, scratch, &files, &count, err) < 0)
            return -1;
    }
    request->inputs = files;
    request->input_count = count;
    return 0;
}
