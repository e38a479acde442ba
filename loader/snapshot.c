#include "loader/snapshot.h"

#include "base/memory.h"
#include "loader/pin.h"

#include <stdlib.h>

struct snapshot {
    struct arena arena;
    struct database catalog;
    struct file pin;
    int64_t moment;
};

static int pin_latest(struct snapshot *snapshot, const char *dir, struct error *err)
{
    /* No commit can come between reading the number and pinning it, while the transaction lasts. */
    database_begin_read(&snapshot->catalog);
    snapshot->moment = catalog_last_change(&snapshot->catalog);
    if (pin_take(&snapshot->pin, dir, snapshot->moment, err) < 0)
        return -1;
    return database_end_read(&snapshot->catalog, err);
}

struct snapshot *snapshot_open(const char *dir, struct error *err)
{
    struct snapshot *snapshot = NEW(struct snapshot);
    if (store_open_catalog(&snapshot->catalog, dir, false, err) == 0 &&
        pin_latest(snapshot, dir, err) == 0)
        return snapshot;
    snapshot_close(snapshot);
    return NULL;
}

void snapshot_close(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    database_close(&snapshot->catalog);
    file_close(&snapshot->pin);
    arena_release(&snapshot->arena);
    free(snapshot);
}

int snapshot_table_names(struct snapshot *snapshot, const char ***names, size_t *count,
                         struct error *err)
{
    database_begin_read(&snapshot->catalog);
    catalog_table_names(&snapshot->catalog, snapshot->moment, &snapshot->arena, names, count);
    return database_end_read(&snapshot->catalog, err);
}

const struct stored_table *snapshot_table(struct snapshot *snapshot, const char *name,
                                          struct error *err)
{
    struct database *catalog = &snapshot->catalog;
    struct table_name parsed;
    if (table_name_parse(name, &snapshot->arena, &parsed, err) < 0)
        return NULL;
    database_begin_read(catalog);
    const struct stored_table *table =
        catalog_table(catalog, snapshot->moment, parsed.full, &snapshot->arena);
    if (database_end_read(catalog, err) < 0)
        return NULL;
    if (!table)
        catalog_explain_absence(catalog, snapshot->moment, parsed.full, err);
    return table;
}

int snapshot_history(struct snapshot *snapshot, const struct history_filter *filter,
                     struct history_entry **entries, size_t *count, struct error *err)
{
    struct table_name name = {0};
    if (filter->table && table_name_parse(filter->table, &snapshot->arena, &name, err) < 0)
        return -1;
    struct history_filter exact = *filter;
    exact.table = name.full;
    database_begin_read(&snapshot->catalog);
    history_list(&snapshot->catalog, &exact, &snapshot->arena, entries, count);
    if (database_end_read(&snapshot->catalog, err) < 0)
        return -1;
    if (*count || !name.full)
        return 0;
    catalog_explain_absence(&snapshot->catalog, snapshot->moment, name.full, err);
    return -1;
}

int snapshot_settings(struct snapshot *snapshot, struct catalog_settings *settings,
                      struct error *err)
{
    database_begin_read(&snapshot->catalog);
    *settings = catalog_settings(&snapshot->catalog);
    return database_end_read(&snapshot->catalog, err);
}

struct database *snapshot_catalog(struct snapshot *snapshot)
{
    return &snapshot->catalog;
}

int snapshot_check_catalog(struct snapshot *snapshot, struct error *err)
{
    database_begin_read(&snapshot->catalog);
    struct query query = database_query(&snapshot->catalog, "PRAGMA integrity_check(1)", NULL);
    while (query_next(&query)) {
        const char *finding = query_text(&query, &snapshot->arena);
        if (strcmp(finding, "ok") != 0)
            database_reject(&snapshot->catalog, "%s", finding);
    }
    return database_end_read(&snapshot->catalog, err);
}
