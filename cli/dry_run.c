#include "cli/dry_run.h"

#include "base/memory.h"
#include "cli/grid.h"
#include "cli/json_text.h"
#include "cli/load_report.h"
#include "cli/output.h"
#include "cli/phrases.h"
#include "cli/table_format.h"
#include "pipeline/cluster/live.h"

#define MAX_REGIONS_SHOWN 64

struct listed_cells {
    struct cursor cursor;
    const struct cell *cells;
    size_t left;
};

static int next_listed(struct cursor *self, struct cell *cell, struct error *err)
{
    (void)err;
    struct listed_cells *listed = (struct listed_cells *)self;
    if (!listed->left)
        return 0;
    listed->left--;
    *cell = *listed->cells++;
    return 1;
}

static int print_first_cells(const struct table_layout *layout, const struct table_preview *preview,
                             struct arena *arena, struct error *err)
{
    struct scan scan = {0};
    for (size_t i = 0; i < preview->cell_count; i++)
        if (preview->cells[i].type != CELL_PUT)
            scan.view = VIEW_RAW;
    struct line_wishes wishes = {.per_cell = true, .for_people = true};
    struct line_shape shape = line_shape_for(layout, layout, &scan, wishes, arena);
    struct listed_cells cells = {{.next = next_listed}, preview->cells, preview->cell_count};
    return format_table(&shape, &cells.cursor, false, err);
}

static struct bytes region_start(const struct splits *splits, size_t region)
{
    return region ? splits->keys[region - 1] : (struct bytes){0};
}

static void print_regions(const struct splits *splits, const struct region_preview *regions)
{
    uint64_t largest = 0;
    for (size_t i = 0; i <= splits->count; i++)
        largest = size_max(largest, regions[i].bytes);
    struct grid *grid = grid_new((const char *[]){"region from", "rows", "size", ""}, 4);
    for (size_t i = 0; i <= splits->count && i < MAX_REGIONS_SHOWN; i++) {
        grid_add_string(grid, i ? phrase_key(region_start(splits, i)).text : "(start)", ALIGN_LEFT);
        grid_add_string(grid, text_count(regions[i].rows).text, ALIGN_RIGHT);
        grid_add_string(grid, text_size(regions[i].bytes).text, ALIGN_RIGHT);
        struct phrase bar = phrase_bar(regions[i].bytes, largest);
        grid_add(grid, bytes_of(bar.text, strcspn(bar.text, " ")), ALIGN_LEFT);
    }
    grid_finish(grid);
    if (splits->count >= MAX_REGIONS_SHOWN)
        print_line("and %zu more, which --json lists; the largest of all has %s",
                   splits->count + 1 - MAX_REGIONS_SHOWN, text_size(largest).text);
}

static int print_table(const struct manifest_table *table, const struct table_preview *preview,
                       struct arena *arena, struct error *err)
{
    const struct table_layout *layout = table->layout;
    print_line("%s %s: %s in %s", layout->index_of ? "Index" : "Table", layout->name.full,
               phrase_plural(table->rows, "row").text,
               phrase_plural(table->splits.count + 1, "region").text);
    for (size_t i = 0; i < layout->key_count; i++)
        print_line("Key: %s", key_describe(&layout->keys[i], arena));
    print_blank();
    if (print_first_cells(layout, preview, arena, err) < 0)
        return -1;
    print_blank();
    print_regions(&table->splits, preview->regions);
    print_blank();
    return 0;
}

static int print_preview(struct call *call, const struct dry_run_result *result, struct error *err)
{
    const struct manifest *manifest = &result->manifest;
    for (size_t i = 0; i < manifest->table_count; i++)
        if (print_table(&manifest->tables[i], &result->tables[i], &call->arena, err) < 0)
            return -1;
    print_line("Dry run: nothing was written, and sizes are before compression");
    print_counts(manifest);
    return output_flush(err);
}

static void put_table(struct json_writer *json, const struct manifest_table *table,
                      const struct table_preview *preview)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", table->layout->name.full);
    json_put_int(json, "rows", (int64_t)table->rows);
    json_put_string(json, "leading_time", preview->leading_time);
    json_begin_array(json, "first_cells");
    for (size_t i = 0; i < preview->cell_count; i++) {
        json_begin_object(json, NULL);
        json_put_cell_key(json, &preview->cells[i]);
        json_put_bytes(json, "value", preview->cells[i].value);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "regions");
    for (size_t i = 0; i <= table->splits.count; i++) {
        json_begin_object(json, NULL);
        json_put_bytes(json, "start", region_start(&table->splits, i));
        json_put_int(json, "rows", (int64_t)preview->regions[i].rows);
        json_put_int(json, "bytes", (int64_t)preview->regions[i].bytes);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_preview(struct json_writer *json, const struct dry_run_result *result)
{
    json_put_bool(json, "dry_run", true);
    json_begin_array(json, "tables");
    for (size_t i = 0; i < result->manifest.table_count; i++)
        put_table(json, &result->manifest.tables[i], &result->tables[i]);
    json_end_array(json);
}

static void warn_of_leading_times(const struct dry_run_result *result)
{
    for (size_t i = 0; i < result->manifest.table_count; i++)
        if (result->tables[i].leading_time)
            print_notice("warning: the key of %s begins with the time %s, so every later load will "
                         "go to one region; put another field first, or add a salt",
                         result->manifest.tables[i].layout->name.full,
                         result->tables[i].leading_time);
}

int show_dry_run(struct call *call, const struct build_request *request, const char *store,
                 struct error *err)
{
    struct dry_run_result result = {0};
    bool skip_loaded = call_has(call, "skip-loaded");
    int rc = -1;
    if (!call_is_live(call))
        rc = dry_run(request, store, skip_loaded, &result, err);
    else if (call_cluster(call, err))
        rc = dry_run_on_cluster(&call->cluster, request, skip_loaded, &result, err);
    call_hide_progress(call);
    if (call->json)
        json_put_counts(call->json, &result.manifest);
    if (rc == 0 && call->json)
        put_preview(call->json, &result);
    else if (rc == 0 && !call->quiet)
        rc = print_preview(call, &result, err);
    if (rc == 0) {
        warn_of_leading_times(&result);
        report_rejects(call, &result.manifest);
    }
    arena_release(&result.manifest.arena);
    return rc;
}
