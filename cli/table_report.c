/* The commands table list and table describe. */
#include "base/memory.h"
#include "cli/call.h"
#include "cli/grid.h"
#include "cli/output.h"
#include "cli/phrases.h"
#include "loader/snapshot.h"
#include "reader/table.h"

#include <inttypes.h>

/* Of files as they are stored, so with old versions and delete markers until they are compacted. */
struct totals {
    uint64_t files;
    uint64_t cells;
    uint64_t bytes;
};

static struct totals totals_of(const struct file_record *files, size_t count)
{
    struct totals totals = {.files = count, .bytes = total_size(files, count)};
    for (size_t i = 0; i < count; i++)
        totals.cells += files[i].cells;
    return totals;
}

static struct totals region_totals(const struct manifest_table *table, size_t region)
{
    size_t count;
    const struct file_record *files = files_of_region(table, region, &count);
    return totals_of(files, count);
}

static void put_totals(struct json_writer *json, struct totals totals)
{
    json_put_int(json, "files", (int64_t)totals.files);
    json_put_int(json, "cells", (int64_t)totals.cells);
    json_put_int(json, "bytes", (int64_t)totals.bytes);
}

static void add_totals(struct grid *grid, struct totals totals)
{
    grid_add_string(grid, text_count(totals.files).text, ALIGN_RIGHT);
    grid_add_string(grid, text_count(totals.cells).text, ALIGN_RIGHT);
    grid_add_string(grid, text_size(totals.bytes).text, ALIGN_RIGHT);
}

static void put_listed(struct json_writer *json, const struct manifest_table *table)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", table->layout->name.full);
    json_put_string(json, "namespace", table->layout->name.space);
    json_put_string(json, "index_of", table->layout->index_of);
    json_put_int(json, "regions", (int64_t)table->splits.count + 1);
    put_totals(json, totals_of(table->files, table->file_count));
    json_end_object(json);
}

static void add_listed(struct call *call, struct grid *grid, const struct manifest_table *table)
{
    const char *indexed = table->layout->index_of;
    grid_add_string(grid, table->layout->name.full, ALIGN_LEFT);
    grid_add_string(grid, text_count(table->splits.count + 1).text, ALIGN_RIGHT);
    add_totals(grid, totals_of(table->files, table->file_count));
    grid_add_string(grid, indexed ? arena_format(&call->arena, "index of %s", indexed) : "",
                    ALIGN_LEFT);
}

static void show_list(struct call *call, const struct manifest_table *tables, size_t count)
{
    if (call->json) {
        json_begin_array(call->json, "tables");
        for (size_t i = 0; i < count; i++)
            put_listed(call->json, &tables[i]);
        json_end_array(call->json);
        return;
    }
    static const char *const columns[] = {"table", "regions", "files", "cells", "size", ""};
    struct grid *grid = grid_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++)
        add_listed(call, grid, &tables[i]);
    grid_finish(grid);
}

static int list_tables(struct call *call, struct snapshot *snapshot, struct error *err)
{
    const char **names;
    size_t name_count;
    if (snapshot_table_names(snapshot, &names, &name_count, err) < 0)
        return -1;
    struct manifest_table *tables = NULL;
    size_t count = 0;
    for (size_t i = 0; i < name_count; i++) {
        const struct stored_table *table = snapshot_table(snapshot, names[i], err);
        if (!table)
            return -1;
        if (!call->operand_count || !strcmp(table->content.layout->name.space, call->operands[0]))
            *ARENA_PUSH(&call->arena, tables, count) = table->content;
    }
    show_list(call, tables, count);
    return 0;
}

int run_table_list(struct call *call, struct error *err)
{
    return call_with_snapshot(call, list_tables, err);
}

static void put_description(struct json_writer *json, const struct stored_table *table)
{
    const struct manifest_table *content = &table->content;
    json_put_string(json, "name", content->layout->name.full);
    put_totals(json, totals_of(content->files, content->file_count));
    json_put_int(json, "last_timestamp", table->last_timestamp);
    layout_write_json(content->layout, json, "layout");
    json_begin_array(json, "regions");
    for (size_t region = 0; region <= content->splits.count; region++) {
        struct row_range rows = row_range_piece((struct row_range){0}, &content->splits, region);
        json_begin_object(json, NULL);
        json_put_bytes(json, "start", rows.start);
        json_put_bytes(json, "stop", rows.stop);
        put_totals(json, region_totals(content, region));
        json_end_object(json);
    }
    json_end_array(json);
}

static void print_family(const struct family_layout *family)
{
    struct buffer rules = {0};
    if (family->ttl != TTL_FOREVER)
        buffer_printf(&rules, ", TTL %s", phrase_period(family->ttl).text);
    if (family->min_versions)
        buffer_printf(&rules, ", at least %" PRId32 " kept", family->min_versions);
    if (family->keep_deleted)
        buffer_append_string(&rules, ", keeps deleted cells");
    const struct hfile_settings *files = &family->files;
    print_field("Family", "%s: %s%s; compression %s, encoding %s, bloom %s, blocks of %s",
                family->name, phrase_plural((uint64_t)family->versions, "version").text,
                buffer_string(&rules), codec_names[files->codec],
                block_encoding_names[files->encoding], bloom_type_names[files->bloom],
                text_size(files->block_size).text);
    buffer_release(&rules);
}

static void print_layout(const struct table_layout *layout, struct arena *arena)
{
    if (layout->index_of)
        print_field("Index of", "%s", layout->index_of);
    for (size_t i = 0; i < layout->key_count; i++)
        print_field("Key", "%s", key_describe(&layout->keys[i], arena));
    for (size_t i = 0; i < layout->family_count; i++)
        print_family(&layout->families[i]);
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *column = &layout->columns[i];
        if (layout->phoenix)
            print_field(i ? "" : "Columns", "%s.%s %s", column->family, column->field,
                        sql_type_name(&column->sql.type).text);
        else
            print_field(i ? "" : "Columns", "%s:%s %s", column->family,
                        phrase_key(column->qualifier).text, value_type_names[column->type]);
    }
    for (size_t i = 0; i < layout->index_count; i++) {
        const struct table_layout *index = layout->indexes[i].table;
        print_field("Index", "%s: %s", index->name.full, key_describe(index->keys, arena));
    }
}

static void print_regions(const struct manifest_table *table)
{
    uint64_t largest = 0;
    for (size_t region = 0; region <= table->splits.count; region++)
        largest = size_max(largest, region_totals(table, region).bytes);

    static const char *const columns[] = {"files", "cells", "size", "", "first row"};
    struct grid *grid = grid_new(columns, COUNT_OF(columns));
    struct buffer start = {0};
    for (size_t region = 0; region <= table->splits.count; region++) {
        struct totals totals = region_totals(table, region);
        add_totals(grid, totals);
        grid_add_string(grid, phrase_bar(totals.bytes, largest).text, ALIGN_LEFT);
        start.len = 0;
        if (region > 0)
            text_escape(&start, table->splits.keys[region - 1]);
        grid_add(grid, buffer_bytes(&start), ALIGN_LEFT);
    }
    grid_finish(grid);
    buffer_release(&start);
}

static int describe_table(struct call *call, struct snapshot *snapshot, struct error *err)
{
    const struct stored_table *table = snapshot_table(snapshot, call->operands[0], err);
    if (!table)
        return -1;
    if (call->json) {
        put_description(call->json, table);
        return 0;
    }
    const struct manifest_table *content = &table->content;
    struct totals totals = totals_of(content->files, content->file_count);
    print_line("%s: %s, %s in %s, %s", stored_table_name(table),
               phrase_plural(totals.cells, "stored cell").text, text_size(totals.bytes).text,
               phrase_plural(totals.files, "file").text,
               phrase_plural(content->splits.count + 1, "region").text);
    print_layout(content->layout, &call->arena);
    print_blank();
    print_regions(content);
    return 0;
}

int run_table_describe(struct call *call, struct error *err)
{
    return call_with_snapshot(call, describe_table, err);
}
