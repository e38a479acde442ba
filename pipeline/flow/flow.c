#include "pipeline/flow/flow.h"

#include "base/memory.h"
#include "pipeline/flow/settle.h"

#include <malloc.h>
#include <stdlib.h>

struct flow {
    struct flow_options options;
    const struct resources *resources;
    struct reading_budget budget;
    struct plan *plan;
    struct mapper *mapper;
    struct sorting rows;
    struct sorting index_entries;
};

static struct sorter *new_sorter(const struct flow *flow, size_t memory)
{
    const char *tmp = flow->resources->tmp ? flow->resources->tmp : flow->options.tmp;
    return sorter_new(&(struct sorter_options){flow->budget.threads, memory, tmp});
}

static struct mapper *open_mapper(struct flow *flow, struct error *err)
{
    const struct build_request *request = flow->options.request;
    struct mapper_options options = {
        .plan = flow->plan,
        .inputs = request->inputs,
        .input_count = request->input_count,
        .resources = request->resources,
        .batch_size = flow->budget.batch_size,
        .record_limit = flow->budget.record_limit,
        .max_rejects = request->max_rejects,
        .rejects_dir = request->rejects_dir,
        .dry_run = flow->options.writes_nothing,
        .emit = sorting_add,
        .context = &flow->rows,
    };
    options.resources.threads = flow->budget.threads;
    options.resources.memory = flow->budget.mapper;
    return mapper_open(&options, err);
}

struct flow *flow_open(const struct flow_options *options, struct error *err)
{
    struct flow *flow = NEW(struct flow);
    flow->options = *options;
    flow->resources = &options->request->resources;
    flow->budget = budget_for_reading(flow->resources);
    flow->rows.sorter = new_sorter(flow, flow->budget.sorter);
    flow->plan = plan_compile(options->request->job, options->target, err);
    if (flow->plan && (flow->mapper = open_mapper(flow, err)))
        return flow;
    flow_free(flow);
    return NULL;
}

void flow_free(struct flow *flow)
{
    if (!flow)
        return;
    sorter_free(flow->index_entries.sorter);
    sorter_free(flow->rows.sorter);
    mapper_free(flow->mapper);
    plan_free(flow->plan);
    free(flow);
}

struct phrase flow_describe_origin(const struct flow *flow, uint64_t origin)
{
    return mapper_describe_origin(flow->mapper, origin);
}

static struct phrase describe_origin(const void *flow, uint64_t origin)
{
    return flow_describe_origin(flow, origin);
}

static struct digest load_identity(const struct flow *flow, const struct manifest *manifest)
{
    struct hasher *hasher = hasher_new();
    hasher_add(hasher, bytes_of(&manifest->job, sizeof manifest->job));
    for (size_t i = 0; i < manifest->input_count; i++) {
        const struct input_record *input = &manifest->inputs[i];
        const char *name = plan_uses_file_names(flow->plan) ? basename(input->name) : "";
        hasher_add(hasher, bytes_of(&input->digest, sizeof input->digest));
        hasher_add(hasher, bytes_of(name, strlen(name) + 1));
    }
    struct digest identity = hasher_digest(hasher);
    hasher_free(hasher);
    return identity;
}

static void record_inputs(const struct flow *flow, struct manifest *manifest)
{
    const struct mapper_report *report = mapper_report(flow->mapper);
    manifest->records = report->records;
    for (size_t i = 0; i < report->input_count; i++) {
        struct input_record *input =
            ARENA_PUSH(&manifest->arena, manifest->inputs, manifest->input_count);
        *input = report->inputs[i];
        input->name = arena_string(&manifest->arena, input->name);
    }
    if (report->rejects_dir)
        manifest->rejects_dir = arena_string(&manifest->arena, report->rejects_dir);
    for (size_t i = 0; i < report->reject_count; i++)
        *ARENA_PUSH(&manifest->arena, manifest->rejects, manifest->reject_count) =
            arena_string(&manifest->arena, report->rejects[i]);
    manifest->timestamp = plan_timestamp(flow->plan);
    manifest->job = plan_digest(flow->plan);
    manifest->identity = load_identity(flow, manifest);
}

/* Settles the job's tables, or else its index tables, and frees the sorter that held them. */
static int settle_tables(const struct flow *flow, const struct settle_options *options,
                         bool indexes, struct error *err)
{
    size_t count;
    const struct target *targets = plan_targets(flow->plan, &count);
    struct sorter **sorter = &options->sorting->sorter;
    progress_begin(flow->resources->progress, indexes ? "indexing" : flow->options.phase,
                   sorter_estimate(*sorter, (struct key_range){0}));
    for (size_t table = 0; table < count; table++)
        if ((targets[table].indexed != NULL) == indexes &&
            settle_table(options, &targets[table], table, err) < 0)
            return -1;
    sorter_free(*sorter);
    *sorter = NULL;
    return sorting_check(options->sorting, err);
}

static int settle_data(struct flow *flow, struct settle_options options, struct error *err)
{
    struct indexing_options indexing = {.timestamp = options.timestamp,
                                        .sorting = &flow->index_entries,
                                        .batch_size = flow->budget.batch_size};
    indexing.targets = plan_targets(flow->plan, &indexing.target_count);
    options.sorting = &flow->rows;
    options.rule = plan_duplicate_rule(flow->plan);
    options.budget = budget_for_writing(flow->resources, sorter_largest_entry(flow->rows.sorter));

    /* The index entries are sorted while the rows are still held, so the two share one budget. */
    size_t shared = options.budget.merge.kept;
    if (indexing.targets[indexing.target_count - 1].indexed) {
        options.indexing = &indexing;
        shared -= size_min(shared / 2, flow->budget.batches);
        options.budget.merge.kept = shared / 4 * 3;
    }
    if (sorter_finish(flow->rows.sorter, &options.budget.merge, err) < 0)
        return -1;
    if (options.indexing)
        flow->index_entries.sorter = new_sorter(
            flow, shared - size_min(sorter_held(flow->rows.sorter), options.budget.merge.kept));

    if (settle_tables(flow, &options, false, err) < 0)
        return -1;
    const struct cell_counts *cells = &options.manifest->cells;
    if (cells->written + cells->duplicates != mapper_report(flow->mapper)->cells)
        return accounts_differ("the cells that were settled are not as many as were mapped", err);
    return 0;
}

static int settle_indexes(struct flow *flow, struct settle_options options, struct error *err)
{
    struct sorter *sorter = flow->index_entries.sorter;
    options.sorting = &flow->index_entries;
    options.rule = DUPLICATES_ERROR; /* no two rows share an entry */
    options.budget = budget_for_writing(flow->resources, sorter_largest_entry(sorter));
    if (sorter_finish(sorter, &options.budget.merge, err) < 0)
        return -1;
    return settle_tables(flow, &options, true, err);
}

static bool is_wanted(void *context, const struct input_record *input)
{
    const struct flow *flow = context;
    const struct build_request *request = flow->options.request;
    return !request->pass_over(request->pass_over_context, input, plan_uses_file_names(flow->plan));
}

int flow_run(struct flow *flow, struct sink *sink, struct manifest *manifest, struct error *err)
{
    if (flow->options.request->pass_over &&
        mapper_choose_inputs(flow->mapper, is_wanted, flow, err) < 0)
        return -1;
    int rc = mapper_run(flow->mapper, err);
    record_inputs(flow, manifest);
    malloc_trim(0); /* the mapper's working space passes to the writers */
    if (!manifest->input_count)
        return rc;

    struct settle_options options = {
        .timestamp = manifest->timestamp,
        .origins = {describe_origin, flow},
        .sink = sink,
        .manifest = manifest,
    };
    if (rc == 0)
        rc = settle_data(flow, options, err);
    if (rc == 0 && flow->index_entries.sorter)
        rc = settle_indexes(flow, options, err);
    return rc;
}
