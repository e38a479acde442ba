#include "cli/call.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/machine.h"
#include "cli/meter.h"
#include "cli/output.h"
#include "mapper/job.h"
#include "pipeline/cluster/phoenix.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define MAX_THREADS 1024
#define MIN_MEMORY (64 * MIB)
#define MAX_DEFAULT_MEMORY (2 * GIB)

const char *call_option(const struct call *call, const char *name)
{
    for (size_t i = call->option_count; i-- > 0;)
        if (!strcmp(call->options[i].info->name, name))
            return call->options[i].value;
    return NULL;
}

const char **call_options(struct call *call, const char *name, size_t *count)
{
    const char **values = NULL;
    *count = 0;
    for (size_t i = 0; i < call->option_count; i++)
        if (!strcmp(call->options[i].info->name, name))
            *ARENA_PUSH(&call->arena, values, *count) = call->options[i].value;
    return values;
}

static int refuse_value(const char *name, const char *value, const char *expected,
                        struct error *err)
{
    return error_set(err, ERROR_USAGE, "--%s: %s is not %s", name,
                     text_quote(bytes_of_string(value)).text, expected);
}

int call_number(const struct call *call, const char *name, int64_t min, int64_t max,
                int64_t *number, struct error *err)
{
    const char *value = call_option(call, name);
    if (!value)
        return 0;
    char *end;
    errno = 0;
    int64_t parsed = strtoll(value, &end, 10);
    if (end != value && !*end && !errno && parsed >= min && parsed <= max) {
        *number = parsed;
        return 0;
    }
    char *expected = max == INT64_MAX
                         ? memory_format("a whole number of %" PRId64 " or more", min)
                         : memory_format("a whole number from %" PRId64 " to %" PRId64, min, max);
    refuse_value(name, value, expected, err);
    free(expected);
    return -1;
}

int call_size(const struct call *call, const char *name, uint64_t *bytes, struct error *err)
{
    const char *value = call_option(call, name);
    if (value && !text_parse_size(value, bytes))
        return refuse_value(name, value, "a size, such as 512M or 2G", err);
    return 0;
}

int call_choice(const struct call *call, const char *name, const char *const *choices, size_t count,
                size_t *choice, struct error *err)
{
    const char *value = call_option(call, name);
    if (!value)
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (!strcasecmp(value, choices[i])) {
            *choice = i;
            return 0;
        }
    }
    struct buffer expected = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&expected, "%s%s", !i ? "" : i + 1 < count ? ", " : " or ", choices[i]);
    buffer_append_string(&expected, text_suggest(value, choices, count).text);
    refuse_value(name, value, buffer_string(&expected), err);
    buffer_release(&expected);
    return -1;
}

int call_find_resources(struct call *call, struct error *err)
{
    struct machine machine = machine_measure();
    int64_t threads = machine.cpus;
    uint64_t memory = size_clamp(machine.memory / 4, MIN_MEMORY, MAX_DEFAULT_MEMORY);
    if (call_number(call, "threads", 1, MAX_THREADS, &threads, err) < 0 ||
        call_size(call, "memory", &memory, err) < 0)
        return -1;
    if (memory < MIN_MEMORY)
        return error_set(err, ERROR_USAGE, "--memory: %s is too little; give at least %zuM",
                         text_size(memory).text, MIN_MEMORY / MIB);

    /* Found now, and not after an hour, when the first run is spilled. */
    const char *tmp = call_option(call, "tmp");
    struct stat status;
    if (tmp && (stat(tmp, &status) < 0 || !S_ISDIR(status.st_mode)))
        return refuse_value("tmp", tmp, "a folder that exists", err);

    call->resources = (struct resources){(int)threads, memory, tmp, &call->progress};
    return 0;
}

const char *call_store(const struct call *call)
{
    const char *store =
        call_has(call, "store") ? call_option(call, "store") : getenv("HBULK_STORE");
    return store && *store ? store : NULL;
}

struct cluster *call_cluster(struct call *call, struct error *err)
{
    if (call->cluster.state)
        return &call->cluster;
    if (call_is_live(call) && call_has(call, "store")) {
        error_record(err, ERROR_USAGE, "--store and --hbase are two targets; give one of them");
        return NULL;
    }
    call->cluster_options.state = call_option(call, "state");
    if (call_has(call, "staging"))
        call->cluster_options.staging = call_option(call, "staging");
    progress_begin(&call->progress, "connecting", 0);
    return cluster_open(&call->cluster, &call->cluster_options, err) < 0 ? NULL : &call->cluster;
}

const char *call_require_store(struct call *call, struct error *err)
{
    if (call_is_live(call))
        return call_cluster(call, err) ? call->cluster.state : NULL;
    if (call_has(call, "state") || call_has(call, "staging")) {
        error_record(err, ERROR_USAGE, "--state and --staging are for a live cluster; add --hbase");
        return NULL;
    }
    const char *store = call_store(call);
    if (!store)
        error_record(err, ERROR_USAGE, "%s needs a store: give --store DIR, or set HBULK_STORE",
                     call->command->name);
    return store;
}

static void notify(void *context, enum notice_kind kind, const char *text)
{
    const struct call *call = context;
    if (kind == NOTICE_WARNING)
        print_notice("warning: %s", text);
    else if (!call->quiet)
        print_notice("%s", text);
}

int call_writer_options(struct call *call, struct writer_options *options, struct error *err)
{
    *options = (struct writer_options){
        .dir = call_require_store(call, err),
        .command = call->line,
        .notify = notify,
        .context = call,
    };
    return options->dir ? 0 : -1;
}

int call_with_snapshot(struct call *call,
                       int (*action)(struct call *, struct snapshot *, struct error *),
                       struct error *err)
{
    const char *store = call_require_store(call, err);
    struct snapshot *snapshot = store ? snapshot_open(store, err) : NULL;
    int rc = snapshot ? action(call, snapshot, err) : -1;
    snapshot_close(snapshot);
    return rc;
}

struct job_flag *call_job_flags(struct call *call, size_t *count)
{
    struct job_flag *flags = NULL;
    *count = 0;
    for (size_t i = 0; i < call->option_count; i++) {
        const struct given_option *given = &call->options[i];
        if (given->info->of_job)
            *ARENA_PUSH(&call->arena, flags, *count) =
                (struct job_flag){.name = given->info->name, .value = given->value};
    }
    return flags;
}

static struct job *load_job(struct call *call, struct error *err)
{
    size_t count;
    struct job_flag *flags = call_job_flags(call, &count);
    const char *table = call_option(call, "phoenix-table");
    if (table && call_has(call, "phoenix")) {
        error_record(err, ERROR_USAGE, "--phoenix-table takes the place of --phoenix; give one");
        return NULL;
    }
    if (table) {
        struct phoenix_table live;
        if (!call_cluster(call, err) || phoenix_find_table(&call->cluster, table, &live, err) < 0)
            return NULL;
        *ARENA_PUSH(&call->arena, flags, count) = (struct job_flag){"phoenix", table, live.catalog};
    }
    return job_load(call_option(call, "job"), flags, count, err);
}

int call_with_job(struct call *call,
                  int (*action)(struct call *, const struct build_request *, struct error *),
                  struct error *err)
{
    struct job *job = load_job(call, err);
    if (!job)
        return -1;
    struct build_request request = {
        .job = job,
        .inputs = call->operands,
        .input_count = call->operand_count,
        .max_rejects = call_option(call, "max-rejects"),
        .rejects_dir = call_option(call, "rejects"),
        .resources = call->resources,
    };
    if (call_has(call, "against"))
        request.inputs = call_options(call, "against", &request.input_count);
    call_show_progress(call);
    int rc = action(call, &request, err);
    job_free(job);
    return rc;
}

void call_show_progress(struct call *call)
{
    if (!call->quiet && !call->meter)
        call->meter = meter_start(&call->progress);
}

void call_hide_progress(struct call *call)
{
    meter_stop(call->meter);
    call->meter = NULL;
}

double call_seconds(const struct call *call)
{
    return meter_clock() - call->started;
}
