#include "pipeline/build.h"

#include "pipeline/flow/file_sink.h"
#include "pipeline/flow/flow.h"
#include "pipeline/flow/sorting.h"

static int check_files_hold_all(const struct manifest *manifest, struct error *err)
{
    uint64_t cells = 0;
    for (size_t table = 0; table < manifest->table_count; table++)
        for (size_t file = 0; file < manifest->tables[table].file_count; file++)
            cells += manifest->tables[table].files[file].cells;
    if (cells != manifest->cells.written)
        return accounts_differ("the cells in the files are not as many as were settled", err);
    return 0;
}

int build_files(const struct build_request *request, const struct plan_options *target,
                const char *dir, struct manifest *manifest, struct error *err)
{
    struct flow_options options = {
        .request = request, .target = target, .tmp = dir, .phase = "writing"};
    struct flow *flow = flow_open(&options, err);
    if (!flow)
        return -1;
    struct sink *files = file_sink_new(dir, target->now, &manifest->arena);
    int rc = flow_run(flow, files, manifest, err);
    file_sink_free(files);
    flow_free(flow);
    return rc < 0 ? -1 : check_files_hold_all(manifest, err);
}
