/* The main job: inputs through mapper, sorter and settling to HFiles. */
#pragma once

#include "base/resources.h"
#include "loader/manifest.h"
#include "mapper/plan.h"

/* What to load, and with what. */
struct build_request {
    const struct job *job;
    const char *const *inputs;
    size_t input_count;
    const char *max_rejects; /* "N" or "N%"; NULL for none */
    const char *rejects_dir; /* may be NULL */
    struct resources resources;

    /* May be NULL. Asked of each input, in order, before any is parsed; `name_matters` says that
     * cells depend on its base name. Those passed over are no part of the load, and it is a success
     * if that leaves none. */
    bool (*pass_over)(void *context, const struct input_record *input, bool name_matters);
    void *pass_over_context;
};

/* Writes synced files as DIR/<namespace>/<table>/<family>/<hex name>, and describes them in a
 * manifest that starts zeroed. `dir` must exist. On failure the manifest has the counts so far, and
 * the caller removes what is in `dir`. Either way the caller releases the manifest's arena. */
int build_files(const struct build_request *request, const struct plan_options *target,
                const char *dir, struct manifest *manifest, struct error *err);
