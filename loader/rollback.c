#include "loader/rollback.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "loader/retention.h"

#include <inttypes.h>

/* The catalog's tables whose rows hold for a span of changes, with their other columns. */
static const struct {
    const char *name;
    const char *columns;
} spanned[] = {
    {"tables", "layout, last_timestamp, filled_since, last_load, has_one_load"},
    {"regions", "start_row"},
    {"effects", "change"},
    {"files", "path, family, sequence, size, digest, cells, rows, first_row, last_row"},
};

static bool restores(const struct rollback_plan *plan, const char *table)
{
    for (size_t i = 0; i < plan->point_count; i++)
        if (!strcmp(plan->points[i].table, table))
            return true;
    return false;
}

/* A later rollback does not count: it and what it undid, all later too, come to nothing. */
static bool goes_along(const struct rollback_plan *plan, const struct history_entry *later)
{
    if (!later->in_effect || !strcmp(later->kind, change_kind_names[CHANGE_ROLLBACK]))
        return false;
    for (size_t i = 0; i < later->table_count; i++)
        if (restores(plan, later->tables[i]))
            return true;
    return false;
}

static void add_change(struct rollback_plan *plan, const struct history_entry *entry,
                       struct arena *arena)
{
    *ARENA_PUSH(arena, plan->changes, plan->change_count) = entry;
    for (size_t i = 0; i < entry->table_count; i++)
        if (!restores(plan, entry->tables[i]))
            *ARENA_PUSH(arena, plan->points, plan->point_count) =
                (struct restore_point){entry->tables[i], entry->id};
}

static int check_retained(struct database *catalog, int64_t id, struct error *err)
{
    int64_t horizon = retention_horizon(catalog);
    if (database_check(catalog, err) < 0)
        return -1;
    if (id > horizon)
        return 0;
    return error_set(err, ERROR_USAGE,
                     "change %" PRId64 " is older than the store's retention, and can no longer be "
                     "rolled back; `hbulk settings` shows and sets the retention",
                     id);
}

static int make_plan(struct database *catalog, int64_t id, struct arena *arena,
                     struct rollback_plan *plan, struct error *err)
{
    *plan = (struct rollback_plan){0};
    struct history_entry *entries;
    size_t count;
    database_begin_read(catalog);
    history_list(catalog, &(struct history_filter){.first_id = id, .with_automatic = true}, arena,
                 &entries, &count);
    if (database_end_read(catalog, err) < 0)
        return -1;
    if (!count || entries->id != id)
        return error_set(err, ERROR_USAGE,
                         "there is no change %" PRId64 "; `hbulk history` lists them", id);
    if (!entries->in_effect)
        return 0;
    add_change(plan, entries, arena);
    for (size_t i = 1; i < count; i++)
        if (goes_along(plan, &entries[i]))
            add_change(plan, &entries[i], arena);
    return check_retained(catalog, id, err);
}

int rollback_prepare(struct store *store, int64_t id, struct rollback_plan *plan, struct error *err)
{
    /* The writers that we wait for can add to the plan, so make it until it is made in our turn. */
    for (;;) {
        if (make_plan(store_catalog(store), id, store_arena(store), plan, err) < 0)
            return -1;
        const char **names = ARENA_ARRAY(store_arena(store), const char *, plan->point_count);
        bool has_turns = true;
        for (size_t i = 0; i < plan->point_count; i++) {
            names[i] = plan->points[i].table;
            has_turns &= turns_cover(store_turns(store), names[i]);
        }
        if (has_turns)
            return 0;
        if (store_take_turns(store, names, plan->point_count, err) < 0)
            return -1;
    }
}

static void restore(struct database *catalog, const struct restore_point *point, int64_t id,
                    struct arena *arena)
{
    const struct sql_value *args = SQL_ARGS(sql_text(point->table), sql_int(id),
                                            sql_int(CATALOG_OPEN_END), sql_int(point->before));
    for (size_t i = 0; i < COUNT_OF(spanned); i++) {
        database_run(catalog,
                     arena_format(arena,
                                  "UPDATE %s SET until = ?2"
                                  " WHERE name = ?1 AND until = ?3 AND since >= ?4",
                                  spanned[i].name),
                     args);
        database_run(catalog,
                     arena_format(arena,
                                  "INSERT INTO %s SELECT name, ?2, ?3, %s FROM %s"
                                  " WHERE name = ?1 AND since < ?4 AND until >= ?4 AND until < ?3",
                                  spanned[i].name, spanned[i].columns, spanned[i].name),
                     args);
    }
    change_record_touch(catalog, id, point->table);
}

int rollback_commit(struct store *store, const struct rollback_plan *plan, int64_t *id,
                    struct error *err)
{
    if (interrupt_check(err) < 0)
        return -1;
    struct database *catalog = store_catalog(store);
    database_begin_write(catalog);
    /* A writer to any other table may have moved the horizon meanwhile. */
    if (check_retained(catalog, plan->changes[0]->id, err) < 0)
        return -1;
    *id = change_record(catalog, &(struct change){.kind = CHANGE_ROLLBACK,
                                                  .command = store_options(store)->command});
    for (size_t i = 0; i < plan->point_count; i++)
        restore(catalog, &plan->points[i], *id, store_arena(store));
    return store_commit_catalog(store, err);
}
