/* The commands history and rollback. */
#include "base/memory.h"
#include "cli/grid.h"
#include "cli/load_report.h"
#include "cli/output.h"
#include "cli/phrases.h"
#include "loader/rollback.h"
#include "loader/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_load(const struct history_entry *entry)
{
    return entry->input_count || entry->cells.written;
}

static void put_load(struct json_writer *json, const struct history_entry *entry)
{
    json_put_string(json, "job", digest_hex(entry->job).text);
    json_put_int(json, "timestamp", entry->timestamp);
    json_put_counts(json, &(struct manifest){.records = entry->records, .cells = entry->cells});
    json_begin_array(json, "inputs");
    for (size_t i = 0; i < entry->input_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", entry->inputs[i].name);
        json_put_int(json, "size", (int64_t)entry->inputs[i].size);
        json_put_string(json, "digest", digest_hex(entry->inputs[i].digest).text);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_entry(struct json_writer *json, const struct history_entry *entry)
{
    json_begin_object(json, NULL);
    json_put_int(json, "id", entry->id);
    json_put_int(json, "time", entry->time);
    json_put_string(json, "kind", entry->kind);
    json_put_bool(json, "automatic", entry->automatic);
    json_put_bool(json, "rolled_back", !entry->in_effect);
    json_put_bool(json, "can_roll_back", entry->in_effect && entry->is_retained);
    json_put_string(json, "command", entry->command);
    json_begin_array(json, "tables");
    for (size_t i = 0; i < entry->table_count; i++)
        json_put_string(json, NULL, entry->tables[i]);
    json_end_array(json);
    if (is_load(entry))
        put_load(json, entry);
    json_end_object(json);
}

static const char *list_tables(const struct history_entry *entry, struct arena *arena)
{
    const char *list = "";
    for (size_t i = 0; i < entry->table_count; i++)
        list = arena_format(arena, "%s%s%s", list, i ? ", " : "", entry->tables[i]);
    return list;
}

static const char *list_inputs(const struct history_entry *entry, struct arena *arena)
{
    const char *first = entry->input_count ? basename(entry->inputs[0].name) : "";
    if (entry->input_count > 1)
        return arena_format(arena, "%s and %zu more", first, entry->input_count - 1);
    return first;
}

static const char *const columns[] = {"id",      "time",  "change", "tables",
                                      "records", "cells", "job",    "inputs or command"};

static void add_entry(struct grid *grid, const struct history_entry *entry)
{
    struct arena arena = {0};
    const struct record_counts *records = &entry->records;
    const char *rejected = records->rejected ? arena_format(&arena, " (+%s rejected)",
                                                            text_count(records->rejected).text)
                                             : "";
    grid_add_string(grid, arena_format(&arena, "%" PRId64, entry->id), ALIGN_RIGHT);
    grid_add_string(grid, phrase_time(entry->time).text, ALIGN_LEFT);
    grid_add_string(grid,
                    arena_format(&arena, "%s%s%s", entry->automatic ? "automatic " : "",
                                 entry->kind, entry->in_effect ? "" : " (rolled back)"),
                    ALIGN_LEFT);
    grid_add_string(grid, list_tables(entry, &arena), ALIGN_LEFT);
    grid_add_string(grid,
                    records->read
                        ? arena_format(&arena, "%s%s", text_count(records->loaded).text, rejected)
                        : "",
                    ALIGN_RIGHT);
    grid_add_string(grid, is_load(entry) ? text_count(entry->cells.written).text : "", ALIGN_RIGHT);
    grid_add(grid, bytes_of(digest_hex(entry->job).text, records->read ? 8 : 0), ALIGN_LEFT);
    grid_add_string(grid, is_load(entry) ? list_inputs(entry, &arena) : entry->command, ALIGN_LEFT);
    arena_release(&arena);
}

static int show_history(struct call *call, struct snapshot *snapshot, struct error *err)
{
    struct history_filter filter = {.table = call->operand_count ? call->operands[0] : NULL,
                                    .with_automatic = call_has(call, "all")};
    struct history_entry *entries;
    size_t count;
    if (call_number(call, "limit", 1, INT64_MAX, &filter.limit, err) < 0 ||
        snapshot_history(snapshot, &filter, &entries, &count, err) < 0)
        return -1;
    if (call->json) {
        json_begin_array(call->json, "changes");
        for (size_t i = 0; i < count; i++)
            put_entry(call->json, &entries[i]);
        json_end_array(call->json);
        return 0;
    }
    struct grid *grid = grid_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++)
        add_entry(grid, &entries[i]);
    grid_finish(grid);
    return 0;
}

int run_history(struct call *call, struct error *err)
{
    return call_with_snapshot(call, show_history, err);
}

/* The changes after the first that somebody asked for, as "7, 9". */
static const char *list_later(const struct rollback_plan *plan, struct arena *arena)
{
    struct buffer list = {0};
    for (size_t i = 1; i < plan->change_count; i++)
        if (!plan->changes[i]->automatic)
            buffer_printf(&list, "%s%" PRId64, list.len ? ", " : "", plan->changes[i]->id);
    const char *kept = arena_string(arena, buffer_string(&list));
    buffer_release(&list);
    return kept;
}

/* Before the commit, and whatever the form of the output. */
static int announce(struct call *call, const struct rollback_plan *plan, struct error *err)
{
    const char *later = list_later(plan, &call->arena);
    if (call->json) {
        json_begin_array(call->json, "undone");
        for (size_t i = 0; i < plan->change_count; i++)
            put_entry(call->json, plan->changes[i]);
        json_end_array(call->json);
    }
    if (!call_wants_summary(call)) {
        if (*later)
            print_notice("warning: later changes go with it: %s", later);
        return 0;
    }
    print_line("Rolling back change %" PRId64 " undoes %s:", plan->changes[0]->id,
               *later ? "later changes with it" : "only that");
    struct grid *grid = grid_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < plan->change_count; i++)
        if (i == 0 || !plan->changes[i]->automatic)
            add_entry(grid, plan->changes[i]);
    grid_finish(grid);
    return output_flush(err);
}

static int roll_back(struct call *call, struct store *store, int64_t id, struct error *err)
{
    struct rollback_plan plan;
    if (rollback_prepare(store, id, &plan, err) < 0)
        return -1;
    if (!plan.change_count) {
        call->status = "unchanged";
        if (call_wants_summary(call))
            print_line("Nothing changed: change %" PRId64 " is rolled back already", id);
        return 0;
    }
    if (announce(call, &plan, err) < 0)
        return -1;
    if (call_has(call, "dry-run")) {
        call->status = "dry-run";
        return 0;
    }
    int64_t own_id;
    if (rollback_commit(store, &plan, &own_id, err) < 0)
        return -1;
    call->changed = true;
    if (call->json)
        json_put_int(call->json, "change", own_id);
    else if (!call->quiet)
        print_line("Rolled back, as change %" PRId64 "; rolling that back brings it all back",
                   own_id);
    return 0;
}

int run_rollback(struct call *call, struct error *err)
{
    char *end;
    int64_t id = strtoll(call->operands[0], &end, 10);
    if (*end || id < 1)
        return error_set(err, ERROR_USAGE,
                         "%s is not the number of a change; `hbulk history` lists them",
                         text_quote(bytes_of_string(call->operands[0])).text);
    struct writer_options options;
    if (call_writer_options(call, &options, err) < 0)
        return -1;
    struct store *store = store_open(&options, false, err);
    int rc = store ? roll_back(call, store, id, err) : -1;
    if (rc == 0 && !call_has(call, "dry-run"))
        store_free_expired(store);
    store_close(store);
    return rc;
}
