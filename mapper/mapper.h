/* Inputs to entries, on all workers. */
#pragma once

#include "base/counts.h"
#include "base/resources.h"
#include "base/text.h"
#include "mapper/plan.h"

struct mapper_options {
    struct plan *plan;
    const char *const *inputs; /* files, folders, archives, or "-" */
    size_t input_count;

    struct resources resources; /* `memory` is the mapper's own share, batches included */
    size_t batch_size;          /* a worker hands its batch over once it has this many bytes */
    size_t record_limit;        /* the largest record, in bytes */

    const char *max_rejects; /* "N" or "N%"; NULL for none */
    const char *rejects_dir; /* NULL for "hbulk-rejects", made only if some are let through */
    bool dry_run;            /* rejects are counted and reported, but not saved */

    /* Takes a batch, on the worker that made it; workers call at the same time. The entries are in
     * no promised order, and are the mapper's again on return. */
    int (*emit)(void *context, int worker, const struct batch *batch, struct error *err);
    void *context;
};

struct mapper_report {
    struct record_counts records;
    uint64_t cells;                    /* in all entries together */
    const struct input_record *inputs; /* in input order, without those passed over */
    size_t input_count;

    const char *rejects_dir;    /* the folder that the rejects were saved in; NULL if none were */
    const char *const *rejects; /* the first few, each as "file: line 7: column temp: reason" */
    size_t reject_count;
};

struct mapper;

/* Finds the input files, and reads none yet. The options are copied, but not what they point to. */
struct mapper *mapper_open(const struct mapper_options *options, struct error *err);
void mapper_free(struct mapper *mapper);

/* Says whether to read an input, given its name, size and digest. */
typedef bool input_filter(void *context, const struct input_record *input);

/* Before the run: digests each file without parsing it, then asks `wanted` about each, in input
 * order and on the calling thread. The run passes over those that it declines, and succeeds if that
 * is all of them. A pipe can be read only once, so it is always read and never asked about. */
int mapper_choose_inputs(struct mapper *mapper, input_filter *wanted, void *context,
                         struct error *err);

/* Reads everything, once. Success means that the parsed ranges covered each input, and that the
 * rejects are within the allowance; past it the error is ERROR_REFUSED. */
int mapper_run(struct mapper *mapper, struct error *err);

/* What has been read, after success or failure. It lives as long as the mapper. */
const struct mapper_report *mapper_report(const struct mapper *mapper);

/* Where an entry came from, such as "obs.tar: 2020.csv.gz: line 812". For use after the run. */
struct phrase mapper_describe_origin(const struct mapper *mapper, uint64_t origin);
