/* The commands import, build and load. */
#include "cli/dry_run.h"
#include "cli/load_report.h"
#include "pipeline/cluster/live.h"
#include "pipeline/export.h"

static int read_load_options(struct call *call, struct load_options *options, struct error *err)
{
    *options = (struct load_options){
        .replace = call_has(call, "replace"),
        .skip_loaded = call_has(call, "skip-loaded"),
    };
    return call_writer_options(call, &options->store, err);
}

static const char *name_target(const struct call *call, const struct load_options *options)
{
    return call_is_live(call) ? "the cluster" : options->store.dir;
}

int import_request(struct call *call, const struct build_request *request, struct error *err)
{
    if (call_has(call, "dry-run"))
        return show_dry_run(call, request, call_store(call), err);
    struct load_options options;
    if (read_load_options(call, &options, err) < 0)
        return -1;
    struct load_result result = {0};
    int rc = call_is_live(call)
                 ? import_into_cluster(&call->cluster, request, &options, &result, err)
                 : import_into_store(request, &options, &result, err);
    rc = load_report(call, &result, name_target(call, &options), rc);
    load_result_release(&result);
    return rc;
}

static const char *require_out(const struct call *call, struct error *err)
{
    const char *out = call_option(call, "out");
    if (!out)
        error_record(err, ERROR_USAGE, "build needs a place for its files: give --out DIR");
    return out;
}

static int build(struct call *call, const struct build_request *request, struct error *err)
{
    if (call_has(call, "dry-run"))
        return show_dry_run(call, request, NULL, err);
    const char *out = require_out(call, err);
    if (!out)
        return -1;
    struct load_result result = {0};
    int rc = load_report(call, &result, out, build_into_folder(request, out, &result, err));
    load_result_release(&result);
    return rc;
}

int run_import(struct call *call, struct error *err)
{
    return call_with_job(call, import_request, err);
}

static int build_stored_table(struct call *call, const char *table, struct error *err)
{
    for (size_t i = 0; i < call->option_count; i++) {
        const struct option_info *info = call->options[i].info;
        if (info->of_job || !strcmp(info->section, "Job"))
            return error_set(err, ERROR_USAGE,
                             "--from-store writes a table as it is, and takes no --%s", info->name);
    }
    const char *store = call_require_store(call, err);
    const char *out = store ? require_out(call, err) : NULL;
    if (!out)
        return -1;
    call_show_progress(call);
    struct load_result result = {0};
    int rc = build_from_store(store, table, out, &call->resources, &result, err);
    rc = load_report(call, &result, out, rc);
    load_result_release(&result);
    return rc;
}

int run_build(struct call *call, struct error *err)
{
    const char *table = call_option(call, "from-store");
    if ((table != NULL) == (call->operand_count > 0))
        return error_set(
            err, ERROR_USAGE,
            "build needs either INPUT... or --from-store TABLE; \"hbulk build --help\" "
            "has examples");
    if (table)
        return build_stored_table(call, table, err);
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
    const char *source = call->operands[0];
    int rc = call_is_live(call) ? load_into_cluster(&call->cluster, source, &options,
                                                    &call->resources, &result, err)
                                : load_into_store(source, &options, &call->resources, &result, err);
    rc = load_report(call, &result, name_target(call, &options), rc);
    load_result_release(&result);
    return rc;
}
