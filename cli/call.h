/* One run of a command: what was asked, and what the command has to say of how it went.
 *
 * A command returns 0, or -1 with an error, and main turns that into the message, the exit code and
 * the `status` and `error` of the JSON object. With `json` set it adds members to that object,
 * after a failure too; otherwise it prints through cli/output.h. */
#pragma once

#include "base/json.h"
#include "base/resources.h"
#include "cli/commands.h"
#include "loader/cluster/cluster.h"
#include "loader/snapshot.h"
#include "loader/writer_options.h"
#include "pipeline/build.h"

struct given_option {
    const struct option_info *info;
    const char *value; /* "" for a switch */
};

/* What a load came to, whether it failed or not. */
struct load_totals {
    struct record_counts records;
    struct cell_counts cells;
    uint64_t inputs_read;
    uint64_t inputs_passed_over;
    uint64_t inputs_changed;
};

struct call {
    struct arena arena; /* for the command's use too */
    const struct command *command;
    const char *line; /* the whole command line, quoted for a shell */
    const char **operands;
    size_t operand_count;
    struct given_option *options; /* in the order given */
    size_t option_count;

    struct resources resources;
    bool quiet;
    struct json_writer *json; /* inside the one object; NULL without --json */
    double started;           /* by meter_clock */

    /* For the command to set. */
    const char *status; /* of a success, if there is more to say than "ok" */
    bool changed;       /* the target has changed, so no later failure may say that it has not */
    bool has_rejects;   /* a success, but not for every record */
    struct load_totals totals;
    int exit_code; /* if not 0, that of a failure; for commands that are `as_tool` */

    struct cluster_options cluster_options;
    struct cluster cluster; /* opened by call_cluster */
    struct progress progress;
    struct meter *meter;
    bool json_begun; /* the command itself has written "{" and some members, each with its comma */
};

/* The value that the option was last given, or NULL. */
const char *call_option(const struct call *call, const char *name);
/* All its values, in order. */
const char **call_options(struct call *call, const char *name, size_t *count);

static inline bool call_has(const struct call *call, const char *name)
{
    return call_option(call, name) != NULL;
}

/* Each of these leaves its result alone if the option was not given. */
int call_number(const struct call *call, const char *name, int64_t min, int64_t max,
                int64_t *number, struct error *err);
int call_size(const struct call *call, const char *name, uint64_t *bytes, struct error *err);
int call_choice(const struct call *call, const char *name, const char *const *choices, size_t count,
                size_t *choice, struct error *err);

/* Fills in `resources` from the common options and the machine. */
int call_find_resources(struct call *call, struct error *err);

/* The store that --store or $HBULK_STORE names, or NULL. */
const char *call_store(const struct call *call);
/* The same, but having none is an error. For a live cluster it is the state folder. */
const char *call_require_store(struct call *call, struct error *err);

/* Whether the target is a live cluster and not a store. */
static inline bool call_is_live(const struct call *call)
{
    return call_has(call, "hbase") || call->command->as_tool;
}

/* Connects on the first call, and stays connected until the command has returned. */
struct cluster *call_cluster(struct call *call, struct error *err);

/* For a command that changes that store, or the cluster. Its notices go to standard error. */
int call_writer_options(struct call *call, struct writer_options *options, struct error *err);

/* Runs `action` on a snapshot of that store. */
int call_with_snapshot(struct call *call,
                       int (*action)(struct call *, struct snapshot *, struct error *),
                       struct error *err);

/* Those of the options that are flags of a job, in order. */
struct job_flag *call_job_flags(struct call *call, size_t *count);

/* Runs `action` on the job that --job and its flags state, with progress shown. The inputs are the
 * values of --against, or else the operands. */
int call_with_job(struct call *call,
                  int (*action)(struct call *, const struct build_request *, struct error *),
                  struct error *err);

/* Shows resources.progress until the command returns, unless that is unwanted or cannot be seen. */
void call_show_progress(struct call *call);
/* For a command that goes on to write its results before it returns. */
void call_hide_progress(struct call *call);

/* Whether to print a summary for people: neither --json nor --quiet. */
static inline bool call_wants_summary(const struct call *call)
{
    return !call->json && !call->quiet;
}

double call_seconds(const struct call *call);
