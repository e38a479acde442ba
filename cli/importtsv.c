/* The command importtsv: ImportTsv's command line, turned into a job. */
#include "base/memory.h"
#include "base/text.h"
#include "cli/dry_run.h"
#include "cli/hadoop_tool.h"
#include "cli/load_report.h"
#include "mapper/input/spec.h"
#include "pipeline/cluster/live.h"

#include <ctype.h>
#include <strings.h>

#define ROW_KEY "HBASE_ROW_KEY"
#define ATTRIBUTES "HBASE_ATTRIBUTES_KEY"
#define MAPPERS "org.apache.hadoop.hbase.mapreduce."

struct importtsv {
    struct hadoop_tool tool;
    struct arena *arena;
    const char **columns;
    size_t column_count;
    const char *out; /* NULL to load the table itself */
    bool has_text_mapper;
};

static bool is_special(const char *column)
{
    return !strcmp(column, ROW_KEY) || !strcmp(column, IMPORTTSV_TIMESTAMP) ||
           !strcmp(column, ATTRIBUTES);
}

static size_t count_columns(const struct importtsv *t, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < t->column_count; i++)
        count += name ? !strcmp(t->columns[i], name) : !is_special(t->columns[i]);
    return count;
}

static int read_settings(struct importtsv *t, struct error *err)
{
    const char *mapper =
        tool_setting(&t->tool, "importtsv.mapper.class", MAPPERS "TsvImporterMapper");
    t->has_text_mapper = !strcmp(mapper, MAPPERS "TsvImporterTextMapper");
    t->out = tool_setting(&t->tool, "importtsv.bulk.output", NULL);
    t->columns = NULL;
    t->column_count = 0;
    char *list = arena_string(t->arena, tool_setting(&t->tool, "importtsv.columns", ""));
    for (const char *column; (column = strsep(&list, ","));)
        if (*column)
            *ARENA_PUSH(t->arena, t->columns, t->column_count) = column;

    if (!t->has_text_mapper && strcmp(mapper, MAPPERS "TsvImporterMapper") != 0)
        return error_set(err, ERROR_USAGE,
                         "hbulk cannot run the mapper %s; a job file can often do what it does",
                         mapper);
    if (count_columns(t, "HBASE_CELL_TTL") || count_columns(t, "HBASE_CELL_VISIBILITY"))
        return error_set(err, ERROR_USAGE,
                         "hbulk lacks the columns HBASE_CELL_VISIBILITY and HBASE_CELL_TTL; "
                         "\"hbulk import\" has --cell-ttl");
    if (count_columns(t, ROW_KEY) != 1 || count_columns(t, IMPORTTSV_TIMESTAMP) > 1 ||
        count_columns(t, ATTRIBUTES) > 1 || !count_columns(t, NULL))
        return error_set(err, ERROR_USAGE,
                         "-Dimporttsv.columns must list one " ROW_KEY
                         ", at most one " IMPORTTSV_TIMESTAMP ", and some FAMILY:QUALIFIER");
    return 0;
}

static const char *family_of(const struct importtsv *t, const char *column)
{
    return arena_format(t->arena, "%.*s", (int)strcspn(column, ":"), column);
}

static const char *field_of_column(const struct importtsv *t, size_t i)
{
    return is_special(t->columns[i]) ? t->columns[i] : arena_format(t->arena, "%zu", i + 1);
}

/* With escapes, so that a job finds no template or pattern in it. */
static const char *cell_of(const struct importtsv *t, const char *column)
{
    const char *cell = arena_format(t->arena, "%s:", family_of(t, column));
    for (const char *c = strchr(column, ':'); c && *++c;)
        cell =
            arena_format(t->arena, isalnum((uint8_t)*c) ? "%s%c" : "%s\\x%02X", cell, (uint8_t)*c);
    return cell;
}

static void write_table(const struct importtsv *t, bool is_new, struct json_writer *w)
{
    bool skips_empty =
        !t->has_text_mapper && tool_flag(&t->tool, "importtsv.skip.empty.columns", false);
    json_put_string(w, "name", t->tool.words[0]);
    json_put_string(w, "key", "{" ROW_KEY "}");
    json_put_string(w, "empty", skips_empty ? "skip" : "keep");
    const char *timestamp = count_columns(t, IMPORTTSV_TIMESTAMP)
                                ? IMPORTTSV_TIMESTAMP
                                : tool_setting(&t->tool, "importtsv.timestamp", NULL);
    if (timestamp)
        json_put_string(w, "timestamp", timestamp);
    json_begin_object(w, "cells");
    for (size_t i = 0; i < t->column_count; i++)
        if (!is_special(t->columns[i]))
            json_put_string(w, cell_of(t, t->columns[i]), field_of_column(t, i));
    json_end_object(w);
    if (is_new) { /* as HBase makes a table by default */
        json_put_string(w, "compression", "none");
        json_put_string(w, "block-encoding", "none");
        json_put_int(w, "versions", 1);
        json_put_int(w, "regions", 1);
    }
}

static void write_job(const struct importtsv *t, bool is_new, struct buffer *job)
{
    struct json_writer *w = json_writer_new(job, false);
    json_begin_object(w, NULL);
    json_put_string(w, "duplicates", "last");
    json_begin_object(w, "input");
    json_put_string(w, "manner", "importtsv");
    json_put_string(w, "quote", "none");
    json_put_bytes(w, "delimiter",
                   bytes_of_string(tool_setting(&t->tool, "importtsv.separator", "\t")));
    json_begin_array(w, "names");
    for (size_t i = 0; i < t->column_count; i++)
        json_put_string(w, NULL, field_of_column(t, i));
    json_end_array(w);
    json_end_object(w);
    json_begin_object(w, "tables");
    write_table(t, is_new, w);
    json_end_object(w);
    json_end_object(w);
    json_writer_free(w);
}

/* Gives 1 if the table is to be created. */
static int check_table(const struct importtsv *t, struct error *err)
{
    struct call *call = t->tool.call;
    const char *name = t->tool.words[0];
    struct existing_table table;
    if (cluster_describe(&call->cluster, name, &table, err) < 0)
        return -1;
    if (!table.layout &&
        (!t->out || strcasecmp(tool_setting(&t->tool, "create.table", "yes"), "yes") != 0))
        return error_set(err, ERROR_USAGE, "the cluster has no table %s; create it first", name);
    for (size_t i = 0; table.layout && t->out && i < t->column_count; i++)
        if (!is_special(t->columns[i]) &&
            !layout_find_family(table.layout, bytes_of_string(family_of(t, t->columns[i]))))
            call->exit_code = EXIT_TOOL_MINUS_ONE; /* the load says what is wrong */
    return !table.layout;
}

static int write_files(const struct importtsv *t, const struct build_request *request,
                       struct error *err)
{
    struct call *call = t->tool.call;
    struct writer_options writer;
    if (call_writer_options(call, &writer, err) < 0)
        return -1;
    struct load_result result = {0};
    int rc = build_for_cluster(&call->cluster, request, t->out, &writer, &result, err);
    rc = load_report(call, &result, t->out, rc);
    load_result_release(&result);
    return rc;
}

static int run(struct importtsv *t, struct error *err)
{
    struct hadoop_tool *tool = &t->tool;
    int is_new = check_table(t, err);
    if (is_new < 0)
        return -1;
    struct buffer job = {0};
    write_job(t, is_new, &job);
    struct build_request *request = tool_request(
        tool, buffer_bytes(&job), NULL, tool_flag(tool, "importtsv.skip.bad.lines", true), err);
    buffer_release(&job);
    if (!request)
        return -1;
    request->inputs = &tool->words[1];
    request->input_count = 1;
    int rc = tool_flag(tool, "importtsv.dry.run", false)
                 ? show_dry_run(tool->call, request, NULL, err)
             : t->out ? write_files(t, request, err)
                      : import_request(tool->call, request, err);
    job_free((struct job *)request->job);
    return rc;
}

int run_importtsv(struct call *call, struct error *err)
{
    struct importtsv t = {.arena = &call->arena};
    call->exit_code = EXIT_TOOL_MINUS_ONE;
    if (tool_open(&t.tool, call, err) < 0)
        return -1;
    if (t.tool.word_count != 2)
        return error_set(err, ERROR_USAGE,
                         "importtsv takes its -D options, then TABLE and one INPUT, which may be a "
                         "folder or a pattern in quotes");
    if (!t.tool.has_settings_file && read_settings(&t, err) < 0)
        return -1;
    call->exit_code = EXIT_TOOL_FAILED;
    if (tool_connect(&t.tool, "^(importtsv\\.|create\\.table$)", err) < 0)
        return -1;
    if (read_settings(&t, err) == 0)
        return run(&t, err);
    call->exit_code = EXIT_TOOL_MINUS_ONE;
    return -1;
}
