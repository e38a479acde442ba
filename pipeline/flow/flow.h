/* A record's path, from the inputs to a sink:
 *
 *   mapper ─> sorter ─> settle ─┬─> sink
 *                               └─> index entries ─> second sorter ─> settle ─> sink
 *
 * On the way it proves that nothing was lost: the entries that were settled are those that were
 * mapped, by count and by summed hash, and each of their cells was written or was a duplicate. */
#pragma once

#include "mapper/mapper.h"
#include "pipeline/build.h"
#include "pipeline/flow/sink.h"

struct flow_options {
    const struct build_request *request;
    const struct plan_options *target;
    const char *tmp; /* where to spill, unless the request says */
    /* What the sink does, as progress names it. */
    const char *phase;
    /* Rejects are counted but not saved. */
    bool writes_nothing;
};

struct flow;

/* Compiles the job and finds the inputs. The options' parts must outlive the flow. */
struct flow *flow_open(const struct flow_options *options, struct error *err);
void flow_free(struct flow *flow);

/* Runs once. Fills a manifest that starts zeroed; after a failure it has the counts so far. */
int flow_run(struct flow *flow, struct sink *sink, struct manifest *manifest, struct error *err);

/* For a sink's messages: where a settled cell came from. */
struct phrase flow_describe_origin(const struct flow *flow, uint64_t origin);
