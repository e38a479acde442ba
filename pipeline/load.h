/* The main job from end to end: inputs to a build's folder, or inputs or a build into a store.
 *
 * Each call fills a result that starts zeroed, and that the caller releases with
 * load_result_release whether the call failed or not. After a failure the result has the counts so
 * far, and the target is as it was unless the error is ERROR_IN_DOUBT. */
#pragma once

#include "loader/writer_options.h"
#include "pipeline/build.h"

struct install;
struct store;

/* Takes a load's files in place of the store, which then only keeps the accounts. */
struct load_destination {
    /* Once the turns are held, and before the tables are read. It gets an import's request, which
     * it may change, or else the manifest of what is loaded. */
    int (*prepare)(struct load_destination *self, struct store *store,
                   struct build_request *request, const struct manifest *build, struct error *err);
    /* In place of install_finish. */
    int (*finish)(struct load_destination *self, struct install *install, const char *staging,
                  const struct resources *resources, struct error *err);
    /* Asked of a load that was the tables' latest. Gives 1 to have it made again. */
    int (*wants_repeat)(struct load_destination *self, const struct manifest *load,
                        struct error *err);
};

struct load_options {
    struct writer_options store;
    bool replace;      /* the load takes the place of all that its tables hold */
    bool skip_loaded;  /* import only: pass over inputs that the tables have */
    const char *table; /* load only: the table for a folder that has no manifest; else NULL */
    struct load_destination *destination; /* may be NULL */
};

enum load_status {
    LOAD_DONE,
    LOAD_REPEATED,    /* this very load was the tables' latest, and nothing changed */
    LOAD_NOTHING_NEW, /* skip_loaded left no input, and nothing changed */
};

struct load_result {
    enum load_status status;
    /* Counts, inputs, tables and files. After a load into a store, the paths mean nothing. */
    struct manifest manifest;
    /* The load's number in the store's history; for a repeat, that of the first time. Else 0. */
    int64_t change;

    /* With skip_loaded: how many inputs were passed over, and the names of those that were loaded
     * again because their content had changed. */
    size_t inputs_passed_over;
    const char **changed_inputs;
    size_t changed_input_count;
};

void load_result_release(struct load_result *result);

/* `out` must be new or empty, and appears whole or not at all. */
int build_into_folder(const struct build_request *request, const char *out,
                      struct load_result *result, struct error *err);

/* Both make the store and the tables if they are not there. */
int import_into_store(const struct build_request *request, const struct load_options *options,
                      struct load_result *result, struct error *err);
/* `source` is a build, or a <family>/<file> folder that another tool wrote. It is only read. */
int load_into_store(const char *source, const struct load_options *options,
                    const struct resources *resources, struct load_result *result,
                    struct error *err);
