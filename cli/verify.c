/* The command verify. */
#include "pipeline/verify.h"
#include "cli/load_report.h"
#include "cli/output.h"
#include "cli/phrases.h"
#include "pipeline/cluster/live.h"

#include <inttypes.h>

#define MAX_IGNORED_SHOWN 5

static const char *const kind_names[] = {
    [VERIFIED_STORE] = "store",
    [VERIFIED_BUILD] = "build",
    [VERIFIED_FILES] = "files",
};

static void put_json(struct json_writer *json, const struct verification *result)
{
    json_put_string(json, "kind", kind_names[result->kind]);
    json_put_int(json, "tables", (int64_t)result->tables);
    json_put_int(json, "files", (int64_t)result->files);
    json_put_int(json, "bytes", (int64_t)result->bytes);
    json_put_int(json, "cells", (int64_t)result->cells);
    json_begin_array(json, "damaged");
    for (size_t i = 0; i < result->problem_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "path", result->problems[i].path);
        json_put_int(json, "offset", (int64_t)result->problems[i].offset);
        json_put_string(json, "cause", result->problems[i].cause);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "ignored");
    for (size_t i = 0; i < result->ignored_count; i++)
        json_put_string(json, NULL, result->ignored[i]);
    json_end_array(json);
}

static void print_problems(const struct verification *result)
{
    for (size_t i = 0; i < result->problem_count; i++) {
        const struct problem *problem = &result->problems[i];
        print_line("%s: offset %" PRIu64 ": %s", problem->path, problem->offset, problem->cause);
    }
}

static void print_summary(const struct call *call, const char *path,
                          const struct verification *result)
{
    print_line("Checked the files of %s in %s: no damage", path,
               phrase_duration(call_seconds(call)).text);
    if (result->kind != VERIFIED_FILES)
        print_field("Tables", "%s", text_count(result->tables).text);
    print_field("Files", "%s, %s%s", text_count(result->files).text, text_size(result->bytes).text,
                result->kind == VERIFIED_FILES ? "" : ", each as it was recorded");
    print_field("Cells", "%s", text_count(result->cells).text);
    for (size_t i = 0; i < result->ignored_count && i < MAX_IGNORED_SHOWN; i++)
        print_field(i ? "" : "Not HFiles", "%s", result->ignored[i]);
    if (result->ignored_count > MAX_IGNORED_SHOWN)
        print_field("", "and %zu more", result->ignored_count - MAX_IGNORED_SHOWN);
}

static int check_files(struct call *call, const char *path, struct error *err)
{
    struct verification result = {0};
    int rc = verify_path(path, &call->resources, &result, err);
    if (rc == 0 && call->json)
        put_json(call->json, &result);
    else if (rc == 0 && result.problem_count)
        print_problems(&result);
    else if (rc == 0 && !call->quiet)
        print_summary(call, path, &result);
    if (rc == 0 && result.problem_count)
        rc = error_set(err, ERROR_FAILED, "%s: %s of %s failed the check", path,
                       text_count(result.problem_count).text,
                       phrase_plural(result.files, "file").text);
    arena_release(&result.arena);
    return rc;
}

static void put_differences(struct json_writer *json, const struct against_result *result)
{
    json_begin_object(json, "against");
    json_put_counts(json, &result->manifest);
    json_put_int(json, "differing_rows", (int64_t)result->differing_rows);
    json_begin_array(json, "differences");
    for (size_t i = 0; i < result->difference_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "table", result->differences[i].table);
        json_put_bytes(json, "row", result->differences[i].row);
        json_put_string(json, "difference", result->differences[i].text);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void print_differences(const struct against_result *result)
{
    for (size_t i = 0; i < result->difference_count; i++) {
        const struct difference *difference = &result->differences[i];
        print_line("%s: row %s: %s", difference->table, phrase_key(difference->row).text,
                   difference->text);
    }
}

static void print_agreement(const struct manifest *input)
{
    print_field("Input", "%s of %s: all there", phrase_plural(input->cells.written, "cell").text,
                phrase_plural(input->records.loaded, "record").text);
    if (input->records.rejected)
        print_field("", "%s rejected, and not looked for",
                    phrase_plural(input->records.rejected, "more record").text);
}

static const char *path_to_verify(const struct call *call)
{
    if (call_is_live(call))
        return "the cluster";
    return call->operand_count ? call->operands[0] : call_store(call);
}

static int check_against(struct call *call, const struct build_request *request, struct error *err)
{
    const char *path = path_to_verify(call);
    bool is_live = call_is_live(call);
    if (is_live ? !call_cluster(call, err) : check_files(call, path, err) < 0)
        return -1;
    struct against_result result = {0};
    int rc = is_live ? verify_cluster(&call->cluster, request, &result, err)
                     : verify_against(request, path, &result, err);
    if (rc == 0 && is_live && !result.differing_rows && call_wants_summary(call))
        print_line("Checked the cluster in %s", phrase_duration(call_seconds(call)).text);
    if (rc == 0 && call->json)
        put_differences(call->json, &result);
    else if (rc == 0 && result.differing_rows)
        print_differences(&result);
    else if (rc == 0 && !call->quiet)
        print_agreement(&result.manifest);
    if (rc == 0 && result.differing_rows)
        rc = error_set(err, ERROR_FAILED, "%s differs from the input in %s", path,
                       phrase_plural(result.differing_rows, "row").text);
    arena_release(&result.manifest.arena);
    return rc;
}

int run_verify(struct call *call, struct error *err)
{
    if (call_is_live(call) && (call->operand_count || !call_has(call, "against")))
        return error_set(err, ERROR_USAGE, "verify --hbase takes --against INPUT..., and no PATH");
    if (!path_to_verify(call))
        return error_set(err, ERROR_USAGE, "verify needs the PATH of a store, a build or HFiles%s",
                         call_has(call, "against") ? ", before --against" : "");
    if (call_has(call, "against"))
        return call_with_job(call, check_against, err);
    for (size_t i = 0; i < call->option_count; i++) {
        const struct option_info *option = call->options[i].info;
        if (option->of_job || !strcmp(option->name, "job"))
            return error_set(err, ERROR_USAGE, "--%s means nothing without --against INPUT...",
                             option->name);
    }
    call_show_progress(call);
    return check_files(call, path_to_verify(call), err);
}
