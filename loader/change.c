#include "loader/change.h"

#include "base/clock.h"
#include "base/memory.h"
#include "loader/placement.h"

#include <assert.h>
#include <stdlib.h>

const char *const change_kind_names[CHANGE_KIND_COUNT] = {
    "load", "replace", "create", "truncate", "drop", "split", "merge", "compact", "rollback",
};

/* The statements below all take the table's name, the change, and the open end first. */
#define SCOPE(name, id) sql_text(name), sql_int(id), sql_int(CATALOG_OPEN_END)

static void record_state(struct database *db, int64_t id, const char *name,
                         const struct stored_table *after)
{
    database_run(db, "UPDATE tables SET until = ?2 WHERE name = ?1 AND until = ?3",
                 SQL_ARGS(SCOPE(name, id)));
    if (!after)
        return;
    struct buffer layout = {0};
    struct json_writer *w = json_writer_new(&layout, false);
    layout_write_json(after->content.layout, w, NULL);
    json_writer_free(w);
    database_run(db, "INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                 SQL_ARGS(SCOPE(name, id), sql_text(buffer_string(&layout)),
                          sql_int(after->last_timestamp),
                          sql_int(after->filled_since ? after->filled_since : id),
                          sql_digest(&after->last_load), sql_int(after->has_one_load)));
    buffer_release(&layout);
}

static void record_splits(struct database *db, int64_t id, const char *name,
                          const struct splits *before, const struct splits *after)
{
    if (splits_equal(before, after))
        return;
    database_run(db, "UPDATE regions SET until = ?2 WHERE name = ?1 AND until = ?3",
                 SQL_ARGS(SCOPE(name, id)));
    for (size_t i = 0; i < after->count; i++)
        database_run(db, "INSERT INTO regions VALUES (?, ?, ?, ?)",
                     SQL_ARGS(SCOPE(name, id), sql_blob(after->keys[i])));
}

static void add_file(struct database *db, int64_t id, const char *name,
                     const struct file_record *file)
{
    database_run(db, "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 SQL_ARGS(SCOPE(name, id), sql_text(file->path), sql_text(file->family),
                          sql_int(file->sequence), sql_int((int64_t)file->size),
                          sql_digest(&file->digest), sql_int((int64_t)file->cells),
                          sql_int((int64_t)file->rows), sql_blob(file->first_row),
                          sql_blob(file->last_row)));
}

static void retire_file(struct database *db, int64_t id, const char *name,
                        const struct file_record *file)
{
    database_run(db,
                 "UPDATE files INDEXED BY files_by_path SET until = ?2"
                 " WHERE name = ?1 AND until = ?3 AND path = ?4",
                 SQL_ARGS(SCOPE(name, id), sql_text(file->path)));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct file_record *)a)->path, ((const struct file_record *)b)->path);
}

static struct file_record *sorted_by_path(const struct manifest_table *table)
{
    struct file_record *files = NEW_ARRAY(struct file_record, table->file_count);
    for (size_t i = 0; i < table->file_count; i++)
        files[i] = table->files[i];
    qsort(files, table->file_count, sizeof *files, compare_paths);
    return files;
}

static void record_files(struct database *db, int64_t id, const char *name,
                         const struct manifest_table *before, const struct manifest_table *after)
{
    struct file_record *old = sorted_by_path(before);
    struct file_record *new = sorted_by_path(after);
    for (size_t i = 0; i < before->file_count; i++)
        if (!bsearch(&old[i], new, after->file_count, sizeof *new, compare_paths))
            retire_file(db, id, name, &old[i]);
    for (size_t i = 0; i < after->file_count; i++)
        if (!bsearch(&new[i], old, before->file_count, sizeof *old, compare_paths))
            add_file(db, id, name, &new[i]);
    free(old);
    free(new);
}

static void record_table(struct database *db, int64_t id, const struct table_change *table)
{
    static const struct manifest_table absent;
    assert(table->before || table->after);
    const struct manifest_table *before = table->before ? &table->before->content : &absent;
    const struct manifest_table *after = table->after ? &table->after->content : &absent;
    const char *name = stored_table_name(table->after ? table->after : table->before);
    change_record_touch(db, id, name);
    record_state(db, id, name, table->after);
    record_splits(db, id, name, &before->splits, &after->splits);
    record_files(db, id, name, before, after);
}

void change_record_touch(struct database *db, int64_t id, const char *name)
{
    database_run(db, "INSERT INTO touches VALUES (?2, ?1)", SQL_ARGS(sql_text(name), sql_int(id)));
    database_run(db, "INSERT INTO effects VALUES (?1, ?2, ?3, ?2)", SQL_ARGS(SCOPE(name, id)));
}

int64_t change_record(struct database *db, const struct change *change)
{
    static const struct manifest no_load;
    const struct manifest *load = change->load ? change->load : &no_load;
    int64_t id = catalog_last_change(db) + 1;
    database_run(
        db, "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_ARGS(sql_int(id), sql_int(clock_millis()), sql_text(change_kind_names[change->kind]),
                 sql_int(change->automatic), sql_text(change->command ? change->command : ""),
                 sql_digest(&load->job), sql_digest(&load->identity), sql_int(load->timestamp),
                 sql_int((int64_t)load->records.read), sql_int((int64_t)load->records.loaded),
                 sql_int((int64_t)load->records.rejected), sql_int((int64_t)load->records.skipped),
                 sql_int((int64_t)load->cells.written), sql_int((int64_t)load->cells.duplicates),
                 sql_int((int64_t)load->cells.surplus_versions)));
    for (size_t i = 0; i < load->input_count; i++) {
        const struct input_record *input = &load->inputs[i];
        database_run(db, "INSERT INTO inputs VALUES (?, ?, ?, ?, ?)",
                     SQL_ARGS(sql_int(id), sql_int((int64_t)i), sql_text(input->name),
                              sql_int((int64_t)input->size), sql_digest(&input->digest)));
    }
    for (size_t i = 0; i < change->table_count; i++)
        record_table(db, id, &change->tables[i]);
    return id;
}
