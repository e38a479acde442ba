#include "cli/load_report.h"

#include "cli/output.h"
#include "cli/phrases.h"

#include <inttypes.h>

#define MAX_NAMES_SHOWN 10

struct table_totals {
    uint64_t cells;
    uint64_t bytes;
};

static struct table_totals total_of(const struct manifest_table *table)
{
    struct table_totals totals = {0};
    for (size_t i = 0; i < table->file_count; i++) {
        totals.cells += table->files[i].cells;
        totals.bytes += table->files[i].size;
    }
    return totals;
}

static bool reads_input(const struct call *call)
{
    return call->command->takes_job || call->command->as_tool;
}

static uint64_t input_bytes(const struct manifest *manifest)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < manifest->input_count; i++)
        bytes += manifest->inputs[i].size;
    return bytes;
}

void json_put_counts(struct json_writer *json, const struct manifest *manifest)
{
    const struct record_counts *records = &manifest->records;
    json_begin_object(json, "records");
    json_put_int(json, "read", (int64_t)records->read);
    json_put_int(json, "loaded", (int64_t)records->loaded);
    json_put_int(json, "rejected", (int64_t)records->rejected);
    json_put_int(json, "skipped", (int64_t)records->skipped);
    json_end_object(json);

    json_begin_object(json, "cells");
    json_put_int(json, "written", (int64_t)manifest->cells.written);
    json_put_int(json, "duplicates", (int64_t)manifest->cells.duplicates);
    json_put_int(json, "surplus_versions", (int64_t)manifest->cells.surplus_versions);
    json_end_object(json);

    json_put_string(json, "rejects_dir", manifest->rejects_dir);
    json_begin_array(json, "first_rejects");
    for (size_t i = 0; i < manifest->reject_count; i++)
        json_put_string(json, NULL, manifest->rejects[i]);
    json_end_array(json);
}

static void put_inputs(struct json_writer *json, const struct load_result *result)
{
    const struct manifest *manifest = &result->manifest;
    json_begin_object(json, "inputs");
    json_put_int(json, "files", (int64_t)manifest->input_count);
    json_put_int(json, "bytes", (int64_t)input_bytes(manifest));
    json_put_int(json, "passed_over", (int64_t)result->inputs_passed_over);
    json_begin_array(json, "changed");
    for (size_t i = 0; i < result->changed_input_count; i++)
        json_put_string(json, NULL, result->changed_inputs[i]);
    json_end_array(json);
    json_end_object(json);
}

static void put_outcome(struct json_writer *json, const struct load_result *result)
{
    const struct manifest *manifest = &result->manifest;
    json_begin_array(json, "tables");
    for (size_t i = 0; i < manifest->table_count; i++) {
        const struct manifest_table *table = &manifest->tables[i];
        struct table_totals totals = total_of(table);
        json_begin_object(json, NULL);
        json_put_string(json, "name", table->layout->name.full);
        json_put_int(json, "rows", (int64_t)table->rows);
        json_put_int(json, "cells", (int64_t)totals.cells);
        json_put_int(json, "regions", (int64_t)table->splits.count + 1);
        json_put_int(json, "files", (int64_t)table->file_count);
        json_put_int(json, "bytes", (int64_t)totals.bytes);
        json_end_object(json);
    }
    json_end_array(json);
    if (result->status == LOAD_DONE)
        json_put_int(json, "timestamp", manifest->timestamp);
    if (result->change)
        json_put_int(json, "change", result->change);
}

/* Adds ", 3 rejected" and the like, unless the count is 0. */
static void append_count(struct buffer *line, uint64_t count, const char *words)
{
    if (count)
        buffer_printf(line, ", %s %s", text_count(count).text, words);
}

static void print_records(const struct record_counts *records)
{
    struct buffer rest = {0};
    append_count(&rest, records->rejected, "rejected");
    append_count(&rest, records->skipped, "skipped");
    if (rest.len)
        print_field("Records", "%s read: %s loaded%s", text_count(records->read).text,
                    text_count(records->loaded).text, buffer_string(&rest));
    else
        print_field("Records", "%s read, none rejected", text_count(records->read).text);
    buffer_release(&rest);
}

static void print_inputs(const struct load_result *result)
{
    const struct manifest *manifest = &result->manifest;
    struct buffer rest = {0};
    append_count(&rest, result->inputs_passed_over, "more passed over as loaded already");
    print_field("Input", "%s, %s%s", phrase_plural(manifest->input_count, "file").text,
                text_size(input_bytes(manifest)).text, buffer_string(&rest));
    buffer_release(&rest);
    for (size_t i = 0; i < result->changed_input_count && i < MAX_NAMES_SHOWN; i++)
        print_field("", "%s has changed, and was loaded again", result->changed_inputs[i]);
    if (result->changed_input_count > MAX_NAMES_SHOWN)
        print_field("", "and %zu more", result->changed_input_count - MAX_NAMES_SHOWN);
}

static void print_cells(const struct cell_counts *cells)
{
    struct buffer rest = {0};
    append_count(&rest, cells->duplicates, "dropped as duplicates");
    append_count(&rest, cells->surplus_versions, "beyond the versions that their family keeps");
    print_field("Cells", "%s written%s", text_count(cells->written).text, buffer_string(&rest));
    buffer_release(&rest);
}

void print_counts(const struct manifest *manifest)
{
    if (manifest->records.read)
        print_records(&manifest->records);
    print_cells(&manifest->cells);
}

static void print_table(const struct manifest_table *table)
{
    print_field(table->layout->index_of ? "Index" : "Table", "%s: %s, %s in %s, %s",
                table->layout->name.full, phrase_plural(table->rows, "row").text,
                text_size(total_of(table).bytes).text,
                phrase_plural(table->file_count, "file").text,
                phrase_plural(table->splits.count + 1, "region").text);
}

static void print_summary(const struct call *call, const struct load_result *result,
                          const char *place)
{
    const struct manifest *manifest = &result->manifest;
    bool has_records = manifest->records.read != 0; /* another tool's files come with none */
    double seconds = call_seconds(call);
    print_line("%s %s into %s in %s", result->change ? "Loaded" : "Built",
               has_records ? phrase_plural(manifest->records.loaded, "record").text
                           : phrase_plural(manifest->cells.written, "cell").text,
               place, phrase_duration(seconds).text);
    if (has_records)
        print_inputs(result);
    print_counts(manifest);
    for (size_t i = 0; i < manifest->table_count; i++)
        print_table(&manifest->tables[i]);
    if (reads_input(call) && seconds >= 0.1) /* less is mostly waiting for the disk */
        print_field("Speed", "%s records/s, %s/s",
                    text_count((uint64_t)((double)manifest->records.read / seconds)).text,
                    text_size((uint64_t)((double)input_bytes(manifest) / seconds)).text);
    if (result->change)
        print_field("History", "change %" PRId64, result->change);
}

static void print_outcome(const struct call *call, const struct load_result *result,
                          const char *place)
{
    if (result->status == LOAD_REPEATED)
        print_line("Nothing changed: %s has this very load already, as change %" PRId64, place,
                   result->change);
    else if (result->status == LOAD_NOTHING_NEW)
        print_line("Nothing new for %s: %s passed over as loaded already", place,
                   phrase_plural(result->inputs_passed_over, "file").text);
    else
        print_summary(call, result, place);
}

void report_rejects(struct call *call, const struct manifest *manifest)
{
    if (!manifest->records.rejected)
        return;
    call->has_rejects = true;
    call->status = "rejects";
    for (size_t i = 0; i < manifest->reject_count; i++)
        print_notice("%s", manifest->rejects[i]);
    const char *dir = manifest->rejects_dir;
    print_notice("warning: %s rejected, within --max-rejects%s%s",
                 phrase_plural(manifest->records.rejected, "record").text, dir ? "; see " : "",
                 dir ? dir : "");
}

int load_report(struct call *call, const struct load_result *result, const char *place, int rc)
{
    call->totals = (struct load_totals){result->manifest.records, result->manifest.cells,
                                        result->manifest.input_count, result->inputs_passed_over,
                                        result->changed_input_count};
    if (call->json) {
        json_put_counts(call->json, &result->manifest);
        put_inputs(call->json, result);
    }
    if (rc < 0)
        return rc;

    call->changed = result->status == LOAD_DONE;
    if (!call->changed)
        call->status = result->status == LOAD_REPEATED ? "already-loaded" : "nothing-new";
    else if (reads_input(call)) /* a build's rejects were reported when it was made */
        report_rejects(call, &result->manifest);
    if (call->json)
        put_outcome(call->json, result);
    else if (!call->quiet)
        print_outcome(call, result, place);
    return 0;
}
