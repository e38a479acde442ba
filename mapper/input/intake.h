/* From files to records, on all workers: the whole of the input side behind one call. */
#pragma once

#include "mapper/input/lanes.h"

/* Where records go. Each worker calls with its own number, and all call at the same time. */
struct record_sink {
    void *context;
    /* As record_mapper_bind. */
    int (*bind)(void *context, int worker, const struct source *source, struct error *err);
    /* Gives a record_outcome, or -1 to fail the load. */
    int (*take)(void *context, int worker, const struct record *record, struct rejection *why,
                struct error *err);
};

struct intake_options {
    struct lanes_options lanes;
    struct record_sink sink;
    const char *max_rejects;
    /* Where to save rejects when the load goes on without them, and when it is refused. Either may
     * be NULL for nowhere. */
    const char *rejects_dir, *refused_dir;
};

struct intake_result {
    struct record_counts records;
    bool found_content; /* some file was not empty */
    const char *rejects_dir;
    const char *const *rejects;
    size_t reject_count;
};

struct intake;

/* The options are copied, but not what they point to. */
struct intake *intake_new(const struct intake_options *options, struct error *err);
void intake_free(struct intake *intake);

/* Reads everything, once. The result is filled after a failure too, and lasts as the intake does.
 */
int intake_run(struct intake *intake, struct intake_result *result, struct error *err);

struct phrase intake_describe_origin(const struct intake *intake, uint64_t origin);
