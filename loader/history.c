#include "loader/history.h"

#include "loader/retention.h"

/* Of a row of `changes`, given the open end as ?1. */
#define IS_IN_EFFECT                                                      \
    "((SELECT count(*) FROM effects WHERE change = id AND until = ?1) = " \
    "(SELECT count(*) FROM touches WHERE change = id))"

static struct input_record query_input(struct query *query, struct arena *arena)
{
    struct input_record input;
    input.name = query_text(query, arena);
    input.size = (uint64_t)query_int(query);
    input.digest = query_digest(query);
    return input;
}

static void read_details(struct database *catalog, struct history_entry *entry, struct arena *arena)
{
    const struct sql_value *which = SQL_ARGS(sql_int(entry->id));
    struct query query =
        database_query(catalog, "SELECT name FROM touches WHERE change = ? ORDER BY name", which);
    while (query_next(&query))
        *ARENA_PUSH(arena, entry->tables, entry->table_count) = query_text(&query, arena);
    query = database_query(
        catalog, "SELECT path, size, digest FROM inputs WHERE change = ? ORDER BY place", which);
    while (query_next(&query))
        *ARENA_PUSH(arena, entry->inputs, entry->input_count) = query_input(&query, arena);
}

static void query_entry(struct query *query, struct arena *arena, struct history_entry *entry)
{
    entry->id = query_int(query);
    entry->time = query_int(query);
    entry->kind = query_text(query, arena);
    entry->automatic = query_int(query);
    entry->in_effect = query_int(query);
    entry->command = query_text(query, arena);
    entry->job = query_digest(query);
    entry->timestamp = query_int(query);
    entry->records.read = (uint64_t)query_int(query);
    entry->records.loaded = (uint64_t)query_int(query);
    entry->records.rejected = (uint64_t)query_int(query);
    entry->records.skipped = (uint64_t)query_int(query);
    entry->cells.written = (uint64_t)query_int(query);
    entry->cells.duplicates = (uint64_t)query_int(query);
    entry->cells.surplus_versions = (uint64_t)query_int(query);
}

void history_list(struct database *catalog, const struct history_filter *filter,
                  struct arena *arena, struct history_entry **entries, size_t *count)
{
    *entries = NULL;
    *count = 0;
    struct query query = database_query(
        catalog,
        "SELECT * FROM (SELECT id, time, kind, automatic, " IS_IN_EFFECT ", command, job,"
        " timestamp, read, loaded, rejected, skipped, cells, duplicates, surplus_versions FROM "
        "changes"
        " WHERE id >= ?2 AND (?3 OR NOT automatic)"
        " AND (?4 = '' OR EXISTS (SELECT 1 FROM touches WHERE change = id AND name = ?4))"
        " ORDER BY id DESC LIMIT ?5) ORDER BY id",
        SQL_ARGS(sql_int(CATALOG_OPEN_END), sql_int(filter->first_id),
                 sql_int(filter->with_automatic), sql_text(filter->table ? filter->table : ""),
                 sql_int(filter->limit ? filter->limit : -1)));
    while (query_next(&query))
        query_entry(&query, arena, ARENA_PUSH(arena, *entries, *count));
    int64_t horizon = retention_horizon(catalog);
    for (size_t i = 0; i < *count; i++) {
        struct history_entry *entry = &(*entries)[i];
        entry->is_retained = entry->id > horizon;
        read_details(catalog, entry, arena);
    }
}

int64_t history_find_load(struct database *catalog, struct digest identity)
{
    return database_number(
        catalog, "SELECT id FROM changes WHERE identity = ?2 AND " IS_IN_EFFECT " ORDER BY id DESC",
        SQL_ARGS(sql_int(CATALOG_OPEN_END), sql_digest(&identity)));
}

bool history_ends_in_drop(struct database *catalog, const char *table)
{
    return database_number(catalog,
                           "SELECT kind = ? FROM effects JOIN changes ON id = change"
                           " WHERE until = ? AND name = ? ORDER BY change DESC",
                           SQL_ARGS(sql_text(change_kind_names[CHANGE_DROP]),
                                    sql_int(CATALOG_OPEN_END), sql_text(table)));
}

void history_loaded_inputs(struct database *catalog, const struct stored_table *table,
                           struct arena *arena, struct input_record **inputs, size_t *count)
{
    *inputs = NULL;
    *count = 0;
    struct query query =
        database_query(catalog,
                       "SELECT path, size, digest FROM effects JOIN inputs USING (change)"
                       " WHERE until = ? AND name = ? AND change >= ? ORDER BY change, place",
                       SQL_ARGS(sql_int(CATALOG_OPEN_END), sql_text(stored_table_name(table)),
                                sql_int(table->filled_since)));
    while (query_next(&query))
        *ARENA_PUSH(arena, *inputs, *count) = query_input(&query, arena);
}
