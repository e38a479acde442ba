/* A job compiled for one load: everything that can be decided before the first record. */
#pragma once

#include "base/hash.h"
#include "mapper/job.h"
#include "schema/target.h"

enum duplicate_rule {
    DUPLICATES_ERROR,
    DUPLICATES_FIRST,
    DUPLICATES_LAST,
};

struct plan;

struct plan_options {
    int64_t now; /* milliseconds: the load's timestamp unless the job gives one; TTLs run to it */
    const struct existing_table *existing;
    size_t existing_count;
};

/* The job and the existing tables must outlive the plan. Disagreement is ERROR_USAGE. */
struct plan *plan_compile(const struct job *job, const struct plan_options *options,
                          struct error *err);
void plan_free(struct plan *plan);

/* The tables that a job would create, with their families and boundaries but no key, columns or
 * indexes. The job needs no key for this. The arena and the job hold the results. */
int job_declared_tables(const struct job *job, struct arena *arena, struct existing_table **tables,
                        size_t *count, struct error *err);

/* Entries name their table by its place in this list. Index tables come last, and get no entries
 * from the mapper. A job that takes its columns from the headers gains slots and columns while the
 * mapper runs; the list is complete once that has returned. */
const struct target *plan_targets(const struct plan *plan, size_t *count);

/* The timestamp of cells that bring none of their own. */
int64_t plan_timestamp(const struct plan *plan);
enum duplicate_rule plan_duplicate_rule(const struct plan *plan);

/* Of all in the job that bears on the cells, however it was spelled; never of the clock. */
struct digest plan_digest(const struct plan *plan);
/* Whether cells depend on the names of the inputs. */
bool plan_uses_file_names(const struct plan *plan);
