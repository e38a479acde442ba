#include "mapper/input/intake.h"

#include "base/parallel.h"
#include "mapper/input/rejects.h"

#include <assert.h>
#include <stdlib.h>

struct intake {
    struct intake_options options;
    struct lanes *lanes;
    struct rejects *rejects;
    struct jsonl **parsers; /* what each worker left, if the format is JSON Lines */
    struct arena arena;
    _Atomic uint64_t outcomes[RECORD_REJECTED + 1];
};

struct worker {
    struct intake *intake;
    int number;
    struct chunk chunk;
    struct cutter *file; /* held for as long as the sink is bound to its source */
    struct records records;
    struct reject_group rejected;
    uint64_t outcomes[RECORD_REJECTED + 1];
};

struct intake *intake_new(const struct intake_options *options, struct error *err)
{
    struct rejects *rejects = rejects_new(options->max_rejects, options->lanes.resources.tmp, err);
    if (!rejects)
        return NULL;
    struct intake *intake = NEW(struct intake);
    intake->options = *options;
    intake->rejects = rejects;
    intake->parsers =
        ARENA_ARRAY(&intake->arena, struct jsonl *, (size_t)options->lanes.resources.threads);
    intake->lanes = lanes_new(&options->lanes);
    return intake;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    for (int i = 0; i < intake->options.lanes.resources.threads; i++)
        jsonl_free(intake->parsers[i]);
    lanes_free(intake->lanes);
    rejects_free(intake->rejects);
    arena_release(&intake->arena);
    free(intake);
}

/* Stops the whole load at once, for a failure that is no fault of the input. */
static bool give_up(struct worker *w, const struct error *err)
{
    lanes_stop_after(w->intake->lanes, 0, err);
    return false;
}

static bool hand_in_rejects(struct worker *w)
{
    struct error err;
    uint64_t enough = UINT64_MAX;
    if (rejects_hand_in(w->intake->rejects, &w->rejected, &enough, &err) < 0)
        return give_up(w, &err);
    lanes_stop_after(w->intake->lanes, enough, NULL);
    return true;
}

static bool reject(struct worker *w, const struct rejection *why)
{
    uint64_t line = w->records.row.line;
    reject_group_add(&w->rejected, w->file, line, records_raw(&w->records), why);
    if (rejects_due(w->intake->rejects, &w->rejected) && !hand_in_rejects(w))
        return false;
    return lanes_need(w->intake->lanes, w->file->origin + line + 1);
}

static bool bind_source(struct worker *w)
{
    const struct record_sink *sink = &w->intake->options.sink;
    struct error err;
    w->records.source_changed = false;
    if (sink->bind(sink->context, w->number, &w->records.source, &err) == 0)
        return true;
    error_prefix(&err, "%s", w->file->title);
    lanes_stop_after(w->intake->lanes, w->file->origin + w->records.row.line, &err);
    return false;
}

static void split_chunk(struct worker *w)
{
    const struct record_sink sink = w->intake->options.sink;
    struct records *records = &w->records;
    struct record record;
    struct rejection why;
    struct error err;
    enum split split;
    records_start(records, &w->chunk.passage);
    while ((split = records_next(records, &record.fields, &why, &err)) > SPLIT_END) {
        int outcome = RECORD_REJECTED;
        if (split == SPLIT_RECORD) {
            record.origin = w->file->origin + records->row.line;
            if (records->source_changed && !bind_source(w))
                return;
            outcome = sink.take(sink.context, w->number, &record, &why, &err);
        }
        if (outcome < 0) {
            give_up(w, &err);
            return;
        }
        w->outcomes[outcome]++;
        if (outcome == RECORD_REJECTED && !reject(w, &why))
            return;
    }
    if (split == SPLIT_FAILED)
        lanes_fail_at(w->intake->lanes, w->file, records->row.line, &err);
    else /* The survey and the split counted lines on their own, and must have come out even. */
        assert(records->row.line == w->chunk.end_line || records->spec->format == INPUT_BLOB);
}

static int run_worker(void *context, struct task *task, struct error *err)
{
    (void)err;
    struct intake *intake = context;
    const struct lanes_options *options = &intake->options.lanes;
    struct worker w = {.intake = intake, .number = task->worker};
    records_init(&w.records, options->spec, options->record_limit);

    for (struct cutter *file; (file = lanes_next(intake->lanes, &w.chunk, &w.records.rows));) {
        struct cutter *spent = file;
        const struct passage *passage = &w.chunk.passage;
        if (passage->shape && lanes_need(intake->lanes, file->origin + passage->line)) {
            spent = w.file;
            w.file = file;
            split_chunk(&w);
        }
        if (w.rejected.count)
            hand_in_rejects(&w);
        lanes_done(intake->lanes, &w.chunk, file);
        cutter_let_go(spent);
    }

    for (size_t i = 0; i < COUNT_OF(w.outcomes); i++)
        intake->outcomes[i] += w.outcomes[i];
    cutter_let_go(w.file);
    intake->parsers[task->index] = w.records.jsonl;
    w.records.jsonl = NULL;
    records_release(&w.records);
    chunk_release(&w.chunk);
    return 0;
}

static int refuse_rejects(const struct intake *intake, const struct reject_summary *summary,
                          const struct intake_result *result, struct error *err)
{
    const char *allowance = intake->options.max_rejects;
    if (!allowance && intake->options.lanes.spec->manner)
        return error_set(err, ERROR_REFUSED, "%s; mend it, or have bad lines skipped",
                         summary->messages[0]);
    if (!allowance || !strcmp(allowance, "0"))
        return error_set(err, ERROR_REFUSED,
                         "%s; mend it, or set bad records aside with --max-rejects",
                         summary->messages[0]);
    if (!strchr(allowance, '%'))
        return error_set(err, ERROR_REFUSED,
                         "more records are bad than --max-rejects %s allows; the first is %s",
                         allowance, summary->messages[0]);
    return error_set(err, ERROR_REFUSED,
                     "%s of %s records are bad, more than --max-rejects %s allows; the first is %s",
                     text_count(summary->count).text, text_count(result->records.read).text,
                     allowance, summary->messages[0]);
}

static int conclude(struct intake *intake, struct intake_result *result, struct error *err)
{
    uint64_t end;
    const struct error *failure = lanes_failure(intake->lanes, &end);
    struct reject_summary summary;
    if (rejects_sum_up(intake->rejects, end, result->records.read, &intake->arena, &summary, err) <
        0)
        return -1;
    result->rejects = summary.messages;
    result->reject_count = summary.message_count;
    if (failure && !summary.too_many) {
        *err = *failure;
        return -1;
    }
    const struct lanes_options *options = &intake->options.lanes;
    if (!summary.too_many &&
        jsonl_check_columns(intake->parsers, (size_t)options->resources.threads, options->spec,
                            err) < 0)
        return -1;
    const char *dir = summary.too_many ? intake->options.refused_dir : intake->options.rejects_dir;
    if (dir && summary.count &&
        !(result->rejects_dir =
              rejects_save(intake->rejects, summary.count, dir, &intake->arena, err)))
        return -1;
    return summary.too_many ? refuse_rejects(intake, &summary, result, err) : 0;
}

int intake_run(struct intake *intake, struct intake_result *result, struct error *err)
{
    int threads = intake->options.lanes.resources.threads;
    struct parallel_work work = {
        .threads = threads, .context = intake, .count = (uint64_t)threads, .run = run_worker};
    int rc = parallel_run(&work, err);
    *result = (struct intake_result){.records = {.loaded = intake->outcomes[RECORD_LOADED],
                                                 .skipped = intake->outcomes[RECORD_SKIPPED],
                                                 .rejected = intake->outcomes[RECORD_REJECTED]}};
    result->records.read =
        result->records.loaded + result->records.skipped + result->records.rejected;
    result->found_content = lanes_found_content(intake->lanes);
    return rc < 0 ? -1 : conclude(intake, result, err);
}

struct phrase intake_describe_origin(const struct intake *intake, uint64_t origin)
{
    return lanes_describe_origin(intake->lanes, origin);
}
