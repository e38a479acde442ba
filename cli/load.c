/* The commands import, build and load. */
#include "cli/dry_run.h"
#include "cli/load_report.h"

static int read_load_options(struct call *call, struct load_options *options, struct error *err)
{
    *options = (struct load_options){
        .replace = call_has(call, "replace"),
        .skip_loaded = call_has(call, "skip-loaded"),
    };
    return call_writer_options(call, &options->store, err);
}

static int import(struct call *call, const struct build_request *request, struct error *err)
{
    if (call_has(call, "dry-run"))
        return show_dry_run(call, request, call_store(call), err);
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
    if (call_has(call, "dry-run"))
        return show_dry_run(call, request, NULL, err);
    const char *out = call_option(call, "out");
    if (!out)
        return error_set(err, ERROR_USAGE, "build needs a place for its files: give --out DIR");
    struct load_result result = {0};
    int rc = load_report(call, &result, out, build_into_folder(request, out, &result, err));
    load_result_release(&result);
    return rc;
}

int run_import(struct call *call, struct error *err)
{
    return call_with_job(call, import, err);
}

int run_build(struct call *call, struct error *err)
{
    return call_with_job(call, build, err);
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
