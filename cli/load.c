/* The commands import, build and load. */
#include "cli/load_report.h"

static int read_load_options(struct call *call, struct load_options *options, struct error *err)
{
    *options = (struct load_options){
        .replace = call_has(call, "replace"),
        .skip_loaded = call_has(call, "skip-loaded"),
    };
    return call_writer_options(call, &options->store, err);
}

static struct build_request request_for(const struct call *call, const struct job *job)
{
    return (struct build_request){
        .job = job,
        .inputs = call->operands,
        .input_count = call->operand_count,
        .max_rejects = call_option(call, "max-rejects"),
        .rejects_dir = call_option(call, "rejects"),
        .resources = call->resources,
    };
}

static int import(struct call *call, const struct build_request *request, struct error *err)
{
    struct load_options options;
    if (read_load_options(call, &options, err) < 0)
        return -1;
    struct load_result result = {0};
    int rc = import_into_store(request, &options, &result, err);
    rc = load_report(call, &result, options.store.dir, rc);
    load_result_release(&result);
    return rc;
}

static int build(struct call *call, const struct build_request *request, struct error *err)
{
    const char *out = call_option(call, "out");
    if (!out)
        return error_set(err, ERROR_USAGE, "build needs a place for its files: give --out DIR");
    struct load_result result = {0};
    int rc = load_report(call, &result, out, build_into_folder(request, out, &result, err));
    load_result_release(&result);
    return rc;
}

static int run_job(struct call *call,
                   int (*action)(struct call *, const struct build_request *, struct error *),
                   struct error *err)
{
    struct job *job = call_job(call, err);
    if (!job)
        return -1;
    struct build_request request = request_for(call, job);
    call_show_progress(call);
    int rc = action(call, &request, err);
    job_free(job);
    return rc;
}

int run_import(struct call *call, struct error *err)
{
    return run_job(call, import, err);
}

int run_build(struct call *call, struct error *err)
{
    return run_job(call, build, err);
}

int run_load(struct call *call, struct error *err)
{
    struct load_options options;
    if (read_load_options(call, &options, err) < 0)
        return -1;
    options.table = call_option(call, "table");
    call_show_progress(call);
    struct load_result result = {0};
    int rc = load_into_store(call->operands[0], &options, &call->resources, &result, err);
    rc = load_report(call, &result, options.store.dir, rc);
    load_result_release(&result);
    return rc;
}
