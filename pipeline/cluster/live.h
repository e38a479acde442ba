/* The pipeline's commands, aimed at a live cluster. Results are as for their namesakes. */
#pragma once

#include "loader/cluster/cluster.h"
#include "pipeline/against.h"
#include "pipeline/dry_run.h"
#include "pipeline/load.h"

/* `options->store.dir` is not used. ERROR_IN_DOUBT means that the tables may have part of the load,
 * and that the next load into one of them will finish it first. */
int import_into_cluster(struct cluster *cluster, const struct build_request *request,
                        const struct load_options *options, struct load_result *result,
                        struct error *err);
int load_into_cluster(struct cluster *cluster, const char *source,
                      const struct load_options *options, const struct resources *resources,
                      struct load_result *result, struct error *err);

/* Writes the job's one table as `out`/<family>/<file>, on any of Hadoop's file systems, and creates
 * the table if it is not there. The folder must be new, and appears whole. */
int build_for_cluster(struct cluster *cluster, const struct build_request *request, const char *out,
                      const struct writer_options *writer, struct load_result *result,
                      struct error *err);

int dry_run_on_cluster(struct cluster *cluster, const struct build_request *request,
                       bool skip_loaded, struct dry_run_result *result, struct error *err);
int verify_cluster(struct cluster *cluster, const struct build_request *request,
                   struct against_result *result, struct error *err);
