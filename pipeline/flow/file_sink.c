#include "pipeline/flow/file_sink.h"

#include "base/memory.h"
#include "hfile-writer/table_writer.h"

#include <stdlib.h>

struct file_sink {
    struct sink sink;
    const char *dir;
    int64_t load_time;
    struct arena *arena;

    struct manifest_table *table;
    struct table_writer *writer;
    struct slice_writer **slices; /* for each worker */
};

static int begin_table(struct sink *sink, const struct sink_table *table, struct error *err)
{
    (void)err;
    struct file_sink *self = (struct file_sink *)sink;
    struct arena *arena = self->arena;
    self->table = table->record;
    const struct table_layout *layout = self->table->layout;

    struct writer_family *families = ARENA_ARRAY(arena, struct writer_family, layout->family_count);
    for (size_t i = 0; i < layout->family_count; i++)
        families[i] = (struct writer_family){layout->families[i].name, layout->families[i].files};
    self->slices = ARENA_ARRAY(arena, struct slice_writer *, (size_t)table->threads);
    self->writer = table_writer_new(&(struct table_writer_options){
        .root = self->dir,
        .dir = arena_format(arena, "%s/%s", layout->name.space, layout->name.table),
        .families = families,
        .family_count = layout->family_count,
        .slots = table->slots,
        .slot_count = table->target->slot_count,
        .has_tags = table->target->has_tags,
        .load_time = self->load_time,
        .threads = table->threads,
        .worker_memory = table->worker_memory,
    });
    return 0;
}

static int begin_slice(struct sink *sink, struct task *task, const struct slice *slice,
                       struct error *err)
{
    (void)err;
    struct file_sink *self = (struct file_sink *)sink;
    self->slices[task->worker] = table_writer_begin_slice(self->writer, task, slice->region);
    return 0;
}

static int add_cell(struct sink *sink, int worker, const struct settled_cell *cell,
                    struct error *err)
{
    struct file_sink *self = (struct file_sink *)sink;
    return slice_writer_add(self->slices[worker], cell->family, &cell->cell, err);
}

static int add_row(struct sink *sink, int worker, struct bytes row, int64_t timestamp,
                   const struct slot_value *values, struct error *err)
{
    struct file_sink *self = (struct file_sink *)sink;
    return slice_writer_add_row(self->slices[worker], row, timestamp, values, err);
}

static int end_slice(struct sink *sink, struct task *task, struct error *err)
{
    struct file_sink *self = (struct file_sink *)sink;
    return slice_writer_end(self->slices[task->worker], err);
}

static int end_table(struct sink *sink, struct error *err)
{
    struct file_sink *self = (struct file_sink *)sink;
    struct manifest_table *table = self->table;
    int rc = table_writer_finish(self->writer, self->arena, &table->files, &table->file_count, err);
    table_writer_free(self->writer);
    self->writer = NULL;
    return rc;
}

struct sink *file_sink_new(const char *dir, int64_t load_time, struct arena *arena)
{
    struct file_sink *self = NEW(struct file_sink);
    self->sink = (struct sink){begin_table, begin_slice, add_cell,
                               add_row,     end_slice,   .end_table = end_table};
    self->dir = dir;
    self->load_time = load_time;
    self->arena = arena;
    return &self->sink;
}

void file_sink_free(struct sink *sink)
{
    if (sink)
        table_writer_free(((struct file_sink *)sink)->writer);
    free(sink);
}
