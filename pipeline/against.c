#include "pipeline/against.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "pipeline/flow/comparison.h"
#include "pipeline/flow/existing.h"
#include "pipeline/source.h"

#include <assert.h>

struct against_sink {
    struct sink sink;
    struct against_result *result;
    struct source source;
    const struct remote_tables *remote; /* in place of the source, or NULL */
    struct comparison_options options;
    struct comparison *workers;
    size_t worker_count;
};

static void release_workers(struct against_sink *self)
{
    while (self->worker_count)
        comparison_release(&self->workers[--self->worker_count]);
}

static struct table_reader *find_reader(struct against_sink *self, const char *name,
                                        struct error *err)
{
    for (size_t i = 0; self->remote && i < self->remote->target.existing_count; i++)
        if (!strcmp(self->remote->target.existing[i].layout->name.full, name))
            return self->remote->readers[i];
    assert(!self->remote);
    const struct source_table *stored =
        self->source.table ? self->source.table : source_sibling(&self->source, name, err);
    return stored ? stored->reader : NULL;
}

static int begin_table(struct sink *sink, const struct sink_table *table, struct error *err)
{
    struct against_sink *self = (struct against_sink *)sink;
    const struct table_layout *layout = table->record->layout;
    self->options.layout = layout;
    self->options.stored = find_reader(self, layout->name.full, err);
    if (!self->options.stored)
        return -1;
    if (self->source.snapshot || self->remote) {
        /* A store makes each entry of the whole row, at the time of the load that last changed it.
         */
        sink->whole_rows = self->options.stored;
        self->options.load_time = table->target->indexed ? table->timestamp : self->source.now;
    }

    release_workers(self);
    self->worker_count = (size_t)table->threads;
    self->workers = ARENA_ARRAY(&self->source.arena, struct comparison, self->worker_count);
    for (size_t i = 0; i < self->worker_count; i++)
        self->workers[i].options = &self->options;
    return 0;
}

static int begin_slice(struct sink *sink, struct task *task, const struct slice *slice,
                       struct error *err)
{
    return comparison_begin(&((struct against_sink *)sink)->workers[task->worker], slice->rows,
                            err);
}

static int add_cell(struct sink *sink, int worker, const struct settled_cell *cell,
                    struct error *err)
{
    return comparison_add(&((struct against_sink *)sink)->workers[worker], cell, err);
}

static int end_slice(struct sink *sink, struct task *task, struct error *err)
{
    struct against_sink *self = (struct against_sink *)sink;
    struct comparison *found = &self->workers[task->worker];
    if (comparison_end(found, err) < 0)
        return -1;
    if (!found->differing_rows)
        return 0;
    if (task_begin_turn(task, err) < 0)
        return -1;

    struct against_result *result = self->result;
    struct arena *arena = &result->manifest.arena;
    const struct table_layout *layout = self->options.layout;
    for (size_t i = 0; i < found->differing_rows && result->difference_count < AGAINST_LISTED; i++)
        result->differences[result->difference_count++] = (struct difference){
            .table = layout->name.full,
            .row = arena_bytes(arena, found->differences[i].row),
            .text = arena_string(arena, found->differences[i].text),
        };
    result->differing_rows += found->differing_rows;
    return 0;
}

/* A store or a build is opened whole, with no one table chosen. */
static int open_stored(struct source *source, const char *path, const struct job *job,
                       struct plan_options *target, struct error *err)
{
    *source = (struct source){.dir = path, .now = target->now};
    if (manifest_exists(path)) {
        source->manifest = ARENA_NEW(&source->arena, struct manifest);
        if (manifest_read(path, source->manifest, err) < 0)
            return -1;
        target->now = source->manifest->timestamp;
        existing_in_build(source->manifest, &source->arena, target);
        return 0;
    }
    if (store_exists(path)) {
        source->snapshot = snapshot_open(path, err);
        return source->snapshot
                   ? existing_in_snapshot(source->snapshot, &source->arena, target, err)
                   : -1;
    }
    size_t tables;
    job_table_names(job, &tables);
    if (tables > 1)
        return error_set(err, ERROR_USAGE,
                         "the job has several tables, but %s is neither a store nor a build", path);
    return source_open(source, NULL, path, err);
}

static int check_no_other_table(const struct manifest *build, const struct manifest *wanted,
                                const char *path, struct error *err)
{
    for (size_t i = 0; i < build->table_count; i++) {
        const char *name = build->tables[i].layout->name.full;
        size_t match = 0;
        while (match < wanted->table_count &&
               strcmp(wanted->tables[match].layout->name.full, name) != 0)
            match++;
        if (match == wanted->table_count)
            return error_set(err, ERROR_FAILED,
                             "%s also holds table %s, which the job does not name", path, name);
    }
    return 0;
}

static int compare(struct against_sink *self, const struct build_request *request,
                   const struct plan_options *target, struct error *err)
{
    self->sink = (struct sink){begin_table, begin_slice, add_cell, .end_slice = end_slice};
    struct flow_options options = {.request = request,
                                   .target = target,
                                   .tmp = path_temp_dir(),
                                   .phase = "comparing",
                                   .writes_nothing = true};
    struct flow *flow = flow_open(&options, err);
    self->options.flow = flow;
    self->options.load_time = target->now;
    int rc = flow ? flow_run(flow, &self->sink, &self->result->manifest, err) : -1;
    release_workers(self);
    flow_free(flow);
    return rc;
}

int verify_against(const struct build_request *request, const char *path,
                   struct against_result *result, struct error *err)
{
    struct against_sink self = {.result = result};
    struct plan_options target = {.now = clock_millis()};
    int rc = open_stored(&self.source, path, request->job, &target, err);
    self.options.exact = self.source.manifest && !self.source.table;
    if (rc == 0)
        rc = compare(&self, request, &target, err);
    if (rc == 0 && self.options.exact)
        rc = check_no_other_table(self.source.manifest, &result->manifest, path, err);
    source_close(&self.source);
    return rc;
}

int verify_remote(const struct build_request *request, const struct remote_tables *remote,
                  struct against_result *result, struct error *err)
{
    struct against_sink self = {.result = result,
                                .source.now = remote->target.now,
                                .remote = remote,
                                .options.hides_tags = true};
    int rc = compare(&self, request, &remote->target, err);
    source_close(&self.source);
    return rc;
}
