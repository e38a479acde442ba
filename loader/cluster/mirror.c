#include "loader/cluster/mirror.h"

#include "base/memory.h"
#include "loader/placement.h"

/* So many files give their first and last rows to a mark; hbulk/Marks.java says what for. */
#define WITNESS_FILES 8

static int read_mark(struct store *store, const char *name, struct bytes *mark, struct error *err)
{
    struct database *catalog = store_catalog(store);
    *mark = (struct bytes){0};
    database_run(catalog, "CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, mark BLOB)",
                 NULL);
    struct query query =
        database_query(catalog, "SELECT mark FROM marks WHERE name = ?", SQL_ARGS(sql_text(name)));
    while (query_next(&query))
        *mark = query_bytes(&query, store_arena(store));
    return database_check(catalog, err);
}

/* Gives 1 if the table has a mark that no longer fits. */
static int was_replaced(struct store *store, struct cluster *cluster, const char *name,
                        struct bytes *mark, struct error *err)
{
    if (read_mark(store, name, mark, err) < 0)
        return -1;
    if (!mark->len)
        return 0;
    words_add(cluster_request(cluster, "recognise", name), *mark);
    return cluster_ask(cluster, err) < 0 ? error_wrap(err, "table %s", name)
                                         : !words_take_number(&cluster->exchange.answer);
}

int mirror_recognises(struct store *store, struct cluster *cluster, const char *name,
                      struct error *err)
{
    struct bytes mark;
    int replaced = was_replaced(store, cluster, name, &mark, err);
    return replaced < 0 ? -1 : mark.len && !replaced;
}

int mirror_mark(struct store *store, struct cluster *cluster, const struct manifest_table *table,
                int64_t timestamp, struct error *err)
{
    const char *name = table->layout->name.full;
    struct bytes mark;
    int replaced = was_replaced(store, cluster, name, &mark, err);
    if (replaced)
        return replaced < 0
                   ? -1
                   : error_set(err, ERROR_FAILED, "%s was truncated or dropped meanwhile", name);
    struct buffer *request = cluster_request(cluster, "mark", name);
    words_add(request, mark);
    words_add_number(request, timestamp);
    for (size_t i = 0; i < table->file_count; i += divide_up(table->file_count, WITNESS_FILES)) {
        words_add(request, table->files[i].first_row);
        words_add(request, table->files[i].last_row);
    }
    if (cluster_ask(cluster, err) < 0)
        return error_wrap(err, "table %s", name);
    database_run(store_catalog(store), "REPLACE INTO marks VALUES (?, ?)",
                 SQL_ARGS(sql_text(name), sql_blob(words_take(&cluster->exchange.answer))));
    return database_check(store_catalog(store), err);
}

static bool same_layout(const struct table_layout *a, const struct table_layout *b)
{
    struct buffer texts[2] = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct json_writer *w = json_writer_new(&texts[i], false);
        layout_write_json(i ? b : a, w, NULL);
        json_writer_free(w);
    }
    bool same = bytes_equal(buffer_bytes(&texts[0]), buffer_bytes(&texts[1]));
    buffer_release(&texts[0]);
    buffer_release(&texts[1]);
    return same;
}

static bool is_live(const struct turns *turns, const struct existing_table *live, const char *name)
{
    for (size_t i = 0; i < turns->count; i++)
        if (!strcmp(turns->names[i], name))
            return live[i].layout != NULL;
    return false;
}

/* The live families, with as much of the rest as still has something to stand on. */
static struct table_layout *recall_layout(struct store *store, const struct table_layout *known,
                                          const struct existing_table *live, size_t at)
{
    struct table_layout *layout = layout_copy(known, store_arena(store));
    layout->families = live[at].layout->families;
    layout->family_count = live[at].layout->family_count;
    layout->column_count = layout->index_count = 0;
    for (size_t i = 0; i < known->column_count; i++)
        if (layout_find_family(layout, bytes_of_string(known->columns[i].family)))
            layout->columns[layout->column_count++] = known->columns[i];
    for (size_t i = 0; i < known->index_count; i++)
        if (is_live(store_turns(store), live, known->indexes[i].table->name.full))
            layout->indexes[layout->index_count++] = known->indexes[i];
    if (!layout->index_of)
        layout->index_of = live[at].layout->index_of;
    return layout;
}

static int record(struct store *store, enum change_kind kind, struct table_change table,
                  struct error *err)
{
    bool loses_loads = kind == CHANGE_DROP || kind == CHANGE_TRUNCATE;
    struct change change = {.kind = kind,
                            .automatic = !loses_loads,
                            .command = "(found so on the cluster)",
                            .tables = &table,
                            .table_count = 1};
    struct database *catalog = store_catalog(store);
    database_begin_write(catalog);
    change_record(catalog, &change);
    if (loses_loads)
        database_run(catalog, "DELETE FROM marks WHERE name = ?",
                     SQL_ARGS(sql_text(stored_table_name(table.before))));
    if (database_commit(catalog, err) == 0)
        return 0;
    err->code = ERROR_FAILED; /* whatever became of the catalog, the cluster is unchanged */
    return -1;
}

static int refresh_table(struct store *store, struct cluster *cluster,
                         const struct existing_table *live, size_t at, bool forget_layout,
                         struct error *err)
{
    struct arena *arena = store_arena(store);
    const char *name = store_turns(store)->names[at];
    const struct stored_table *known;
    struct bytes mark;
    int replaced = was_replaced(store, cluster, name, &mark, err);
    if (replaced < 0 || store_find_table(store, name, &known, err) < 0)
        return -1;
    if (!known && replaced) { /* its first load was never finished */
        database_run(store_catalog(store), "DELETE FROM marks WHERE name = ?",
                     SQL_ARGS(sql_text(name)));
        if (database_check(store_catalog(store), err) < 0)
            return -1;
    }
    if (!live[at].layout)
        return known ? record(store, CHANGE_DROP, (struct table_change){known, NULL}, err) : 0;

    struct stored_table *now = stored_table_new(live[at].layout, live[at].splits, arena);
    if (!known || replaced)
        return record(store, known ? CHANGE_TRUNCATE : CHANGE_CREATE,
                      (struct table_change){known, now}, err);
    struct manifest_table content = now->content;
    const struct table_layout *last = known->content.layout;
    bool has_index = last->index_count || last->index_of;
    if (!last->phoenix && (has_index || !forget_layout))
        content.layout = recall_layout(store, last, live, at);
    if (same_layout(content.layout, last) && splits_equal(&content.splits, &known->content.splits))
        return 0;
    *now = *known;
    now->content = content;
    return record(store, CHANGE_SPLIT, (struct table_change){known, now}, err);
}

int mirror_refresh(struct store *store, struct cluster *cluster, const struct existing_table *live,
                   bool forget_layouts, struct error *err)
{
    for (size_t i = 0; i < store_turns(store)->count; i++)
        if (refresh_table(store, cluster, live, i, forget_layouts, err) < 0)
            return -1;
    return 0;
}
