/* What is settled with the cluster before any input is read. */
#pragma once

#include "loader/cluster/cluster.h"
#include "pipeline/build.h"

/* As cluster_describe for each name. Those that the job or the build has as indexes say so. */
struct existing_table *target_describe(struct cluster *cluster, const char *const *names,
                                       size_t count, const struct job *job,
                                       const struct manifest *build, struct error *err);

/* Whether the cluster can take a load with that layout: ERROR_USAGE for a family that the table
 * lacks, a codec that the cluster lacks, an index that would not have the table's older rows, or
 * any difference from what Phoenix has. */
int target_check_layout(struct cluster *cluster, const struct table_layout *layout,
                        struct error *err);

/* The same for each table of a job. */
int target_check_job(struct cluster *cluster, const struct job *job,
                     const struct plan_options *target, struct error *err);

/* The job's tables as the cluster has them, for a command that takes no turns. */
int target_of_job(struct cluster *cluster, const struct job *job, struct plan_options *target,
                  struct error *err);

/* Puts local copies in place of the inputs that are on one of Hadoop's file systems. They go under
 * `scratch`, unless the request has a place for temporary files. */
int target_fetch_inputs(struct cluster *cluster, struct build_request *request, const char *scratch,
                        struct error *err);
