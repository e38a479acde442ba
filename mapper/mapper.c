/* Joins the two halves of the mapper: input/ gives records, and the plan makes entries of them. */
#include "mapper/mapper.h"

#include "base/parallel.h"
#include "mapper/input/intake.h"
#include "mapper/input/recode.h"

#include <stdlib.h>

#define DEFAULT_REJECTS_DIR "hbulk-rejects"
/* A chunk of this size stays in a core's cache from its reading to its mapping. */
#define CHUNK_SIZE (512 * KIB)
#define SMALLEST_CHUNK (64 * KIB)

struct worker {
    struct record_mapper *mapper;
    struct batch batch;
    char apart[128]; /* keeps the next worker's fields off this one's cache lines */
};

struct mapper {
    struct mapper_options options;
    const struct input_spec *spec;
    struct input_list list;
    bool was_filtered;
    struct intake *intake;
    struct worker *workers;
    struct mapper_report report;
};

static const char *rejects_dir(const struct mapper_options *options)
{
    return options->rejects_dir ? options->rejects_dir : DEFAULT_REJECTS_DIR;
}

struct mapper *mapper_open(const struct mapper_options *options, struct error *err)
{
    struct mapper *mapper = NEW(struct mapper);
    mapper->options = *options;
    mapper->spec = plan_input(options->plan);
    mapper->workers = NEW_ARRAY(struct worker, (size_t)options->resources.threads);
    int rc = mapper->spec->encoding ? recode_check(mapper->spec->encoding, err) : 0;
    for (size_t i = 0; rc == 0 && i < options->input_count; i++)
        rc = paths_add(&mapper->list, options->inputs[i], mapper->spec, rejects_dir(options), err);
    if (rc == 0)
        return mapper;
    mapper_free(mapper);
    return NULL;
}

void mapper_free(struct mapper *mapper)
{
    if (!mapper)
        return;
    intake_free(mapper->intake);
    paths_release(&mapper->list);
    free(mapper->workers);
    free(mapper);
}

static void begin_progress(const struct mapper *mapper, const char *phase)
{
    uint64_t total = 0;
    bool known = true;
    for (size_t i = 0; i < mapper->list.count; i++) {
        total += mapper->list.inputs[i].record.size;
        known &= !mapper->list.inputs[i].is_pipe;
    }
    progress_begin(mapper->options.resources.progress, phase, known ? total : 0);
}

static int digest_input(void *context, struct task *task, struct error *err)
{
    struct mapper *mapper = context;
    struct input *input = &mapper->list.inputs[task->index];
    if (input->is_pipe)
        return 0;
    struct stream stream = {0};
    bool failed =
        !stored_open(&stream, input->record.name, mapper->options.resources.progress, err) ||
        stored_finish(&stream, &input->record, err) < 0;
    stream_release(&stream);
    return failed ? error_wrap(err, "%s", input->record.name) : 0;
}

int mapper_choose_inputs(struct mapper *mapper, input_filter *wanted, void *context,
                         struct error *err)
{
    struct input_list *list = &mapper->list;
    struct parallel_work work = {
        .threads = mapper->options.resources.threads,
        .context = mapper,
        .count = list->count,
        .run = digest_input,
    };
    begin_progress(mapper, "looking for new inputs");
    if (parallel_run(&work, err) < 0)
        return -1;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->inputs[i].is_pipe || wanted(context, &list->inputs[i].record))
            list->inputs[kept++] = list->inputs[i];
    list->count = kept;
    mapper->was_filtered = true;
    return 0;
}

static int emit_batch(struct mapper *mapper, int worker, struct error *err)
{
    const struct mapper_options *options = &mapper->options;
    struct batch *batch = &mapper->workers[worker].batch;
    int rc = batch->count ? options->emit(options->context, worker, batch, err) : 0;
    batch_clear(batch);
    if (batch->entries.capacity > 2 * options->batch_size + MIB) /* a large record grew it */
        buffer_release(&batch->entries);
    return rc;
}

static int bind_source(void *context, int worker, const struct source *source, struct error *err)
{
    struct mapper *mapper = context;
    struct worker *w = &mapper->workers[worker];
    if (!w->mapper) {
        w->mapper = record_mapper_new(mapper->options.plan);
        buffer_reserve(&w->batch.entries, mapper->options.batch_size + 64 * KIB);
    }
    return record_mapper_bind(w->mapper, source, err);
}

static int take_record(void *context, int worker, const struct record *record,
                       struct rejection *why, struct error *err)
{
    struct mapper *mapper = context;
    struct worker *w = &mapper->workers[worker];
    enum record_outcome outcome = record_mapper_map(w->mapper, record, &w->batch, why);
    if (w->batch.entries.len >= mapper->options.batch_size && emit_batch(mapper, worker, err) < 0)
        return -1;
    return (int)outcome;
}

static int emit_last_batch(void *context, struct task *task, struct error *err)
{
    struct mapper *mapper = context;
    const struct batch *batch = &mapper->workers[task->index].batch;
    return batch->count ? mapper->options.emit(mapper->options.context, task->worker, batch, err)
                        : 0;
}

static struct intake *open_intake(struct mapper *mapper, struct error *err)
{
    const struct mapper_options *options = &mapper->options;
    size_t threads = (size_t)options->resources.threads;
    struct resources resources = options->resources;
    resources.memory -= size_min(threads * options->batch_size, resources.memory / 2);
    struct intake_options intake = {
        .lanes = {.spec = mapper->spec,
                  .inputs = mapper->list.inputs,
                  .input_count = mapper->list.count,
                  .resources = resources,
                  .chunk_size =
                      size_clamp(resources.memory / threads / 4, SMALLEST_CHUNK, CHUNK_SIZE),
                  .record_limit = size_min(options->record_limit, GIB)},
        .sink = {mapper, bind_source, take_record},
        .max_rejects = options->max_rejects,
        .rejects_dir = options->dry_run ? NULL : rejects_dir(options),
        .refused_dir = options->dry_run ? NULL : options->rejects_dir,
    };
    return intake_new(&intake, err);
}

static void fill_report(struct mapper *mapper, const struct intake_result *result)
{
    struct input_list *list = &mapper->list;
    struct input_record *inputs = ARENA_ARRAY(&list->arena, struct input_record, list->count);
    for (size_t i = 0; i < list->count; i++)
        inputs[i] = list->inputs[i].record;
    mapper->report = (struct mapper_report){
        .records = result->records,
        .inputs = inputs,
        .input_count = list->count,
        .rejects_dir = result->rejects_dir,
        .rejects = result->rejects,
        .reject_count = result->reject_count,
    };
    for (int i = 0; i < mapper->options.resources.threads; i++) {
        struct worker *w = &mapper->workers[i];
        if (w->mapper) {
            mapper->report.cells += record_mapper_cells(w->mapper);
            record_mapper_free(w->mapper);
        }
        buffer_release(&w->batch.entries);
    }
}

static int refuse_no_input(const struct mapper *mapper, struct error *err)
{
    const struct mapper_options *options = &mapper->options;
    const char *where = options->input_count == 1 ? options->inputs[0] : "the inputs";
    if (mapper->spec->member_count)
        return error_set(err, ERROR_REFUSED,
                         "no input: no file in %s both matches --members and holds anything",
                         where);
    return error_set(err, ERROR_REFUSED, "no input: there is nothing in %s",
                     strcmp(where, "-") != 0 ? where : "the standard input");
}

int mapper_run(struct mapper *mapper, struct error *err)
{
    if (!(mapper->intake = open_intake(mapper, err)))
        return -1;
    begin_progress(mapper, "reading");
    struct intake_result result;
    int rc = intake_run(mapper->intake, &result, err);
    /* A Hadoop job that is given only empty files succeeds. */
    bool may_be_empty =
        mapper->was_filtered || (mapper->spec->manner && mapper->options.input_count);
    if (rc == 0 && !result.found_content && !may_be_empty)
        rc = refuse_no_input(mapper, err);
    int threads = mapper->options.resources.threads;
    struct parallel_work work = {
        .threads = threads, .context = mapper, .count = (uint64_t)threads, .run = emit_last_batch};
    if (rc == 0)
        rc = parallel_run(&work, err);
    fill_report(mapper, &result);
    return rc;
}

const struct mapper_report *mapper_report(const struct mapper *mapper)
{
    return &mapper->report;
}

struct phrase mapper_describe_origin(const struct mapper *mapper, uint64_t origin)
{
    return intake_describe_origin(mapper->intake, origin);
}
