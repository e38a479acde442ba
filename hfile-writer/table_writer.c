/* A slice has a segment maker for each family, and a region a file writer for each.
 *
 * Turns come in key order, so the turn is all the lock that the newest region needs. But a slice
 * writes its bytes after its turn, when a later one may already have moved on to the next region.
 * A region therefore counts its users: the table while it is the newest, and each slice that has a
 * place in it. Whoever leaves last completes its files, outside any turn. */
#include "hfile-writer/table_writer.h"

#include "base/memory.h"
#include "hfile-writer/file_writer.h"
#include "hfile-writer/sync_queue.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/random.h>

struct family {
    struct segment_options options;
    size_t first_slot;
    char *folder; /* NULL until it has been made */
};

struct region_file {
    struct file_writer *writer; /* NULL if the family has no cell in the region */
    struct digest_text name;
};

struct region {
    size_t index;
    atomic_size_t users;
    struct region_file *files; /* for each family, until they are complete */
};

struct slice_family {
    struct segment_maker *maker;
    struct compressor *compressor; /* that of the first family with the same codec and level */
    bool owns_compressor;
    uint64_t offset; /* where its segment was placed */
};

struct slice_writer {
    struct table_writer *table;
    struct task *task;
    size_t region_index;
    struct region *region;    /* from the start of its turn */
    struct region *left_over; /* the one before, if this slice was the first of its region */
    size_t held;              /* bytes of finished blocks */
    struct slice_family *families;

    /* Of the files that this worker completed. */
    struct arena arena;
    struct file_record *records;
    size_t record_count;
};

struct table_writer {
    struct table_writer_options options;
    struct arena arena; /* used only in turns */
    struct family *families;
    struct slice_writer **slices; /* for each worker, once it has begun one */
    struct region **regions;      /* so far; the last is the newest */
    size_t region_count;
    struct sync_queue unsynced;
};

static void plan_family(struct table_writer *w, size_t index, size_t *slot)
{
    const struct table_writer_options *o = &w->options;
    struct family *family = &w->families[index];
    family->first_slot = *slot;
    struct bytes *columns = NULL;
    size_t count = 0;
    for (; *slot < o->slot_count && o->slots[*slot].family == index; ++*slot) {
        struct bytes qualifier = arena_bytes(&w->arena, o->slots[*slot].qualifier);
        assert(!count || bytes_compare(columns[count - 1], qualifier) < 0);
        *ARENA_PUSH(&w->arena, columns, count) = qualifier;
    }
    family->options = (struct segment_options){
        o->families[index].name, &o->families[index].settings, o->has_tags, columns, count};
}

struct table_writer *table_writer_new(const struct table_writer_options *options)
{
    struct table_writer *writer = NEW(struct table_writer);
    writer->options = *options;
    writer->unsynced = SYNC_QUEUE_EMPTY;
    writer->slices = ARENA_ARRAY(&writer->arena, struct slice_writer *, (size_t)options->threads);
    writer->families = ARENA_ARRAY(&writer->arena, struct family, options->family_count);
    size_t slot = 0;
    for (size_t family = 0; family < options->family_count; family++)
        plan_family(writer, family, &slot);
    assert(slot == options->slot_count);
    return writer;
}

static void choose_compressor(struct slice_writer *slice, size_t index)
{
    const struct writer_family *families = slice->table->options.families;
    const struct hfile_settings *wanted = &families[index].settings;
    size_t first = 0;
    while (families[first].settings.codec != wanted->codec ||
           families[first].settings.level != wanted->level)
        first++;
    slice->families[index].owns_compressor = first == index;
    slice->families[index].compressor = first == index
                                            ? compressor_new(wanted->codec, wanted->level)
                                            : slice->families[first].compressor;
}

static struct slice_writer *slice_writer_new(struct table_writer *table)
{
    struct slice_writer *slice = NEW(struct slice_writer);
    slice->table = table;
    slice->families = NEW_ARRAY(struct slice_family, table->options.family_count);
    for (size_t i = 0; i < table->options.family_count; i++) {
        choose_compressor(slice, i);
        slice->families[i].maker = segment_maker_new(&table->families[i].options,
                                                     slice->families[i].compressor, &slice->held);
    }
    return slice;
}

static void slice_writer_free(struct slice_writer *slice)
{
    if (!slice)
        return;
    for (size_t i = 0; i < slice->table->options.family_count; i++) {
        segment_maker_free(slice->families[i].maker);
        if (slice->families[i].owns_compressor)
            compressor_free(slice->families[i].compressor);
    }
    free(slice->families);
    free(slice->records);
    arena_release(&slice->arena);
    free(slice);
}

static void close_region(const struct table_writer *table, struct region *region)
{
    for (size_t i = 0; region->files && i < table->options.family_count; i++)
        file_writer_free(region->files[i].writer);
    free(region->files);
    region->files = NULL;
}

void table_writer_free(struct table_writer *writer)
{
    if (!writer)
        return;
    for (int worker = 0; worker < writer->options.threads; worker++)
        slice_writer_free(writer->slices[worker]);
    for (size_t i = 0; i < writer->region_count; i++)
        close_region(writer, writer->regions[i]);
    sync_queue_release(&writer->unsynced);
    arena_release(&writer->arena);
    free(writer);
}

struct slice_writer *table_writer_begin_slice(struct table_writer *writer, struct task *task,
                                              size_t region)
{
    struct slice_writer **slice = &writer->slices[task->worker];
    if (!*slice)
        *slice = slice_writer_new(writer);
    (*slice)->task = task;
    (*slice)->region_index = region;
    (*slice)->region = (*slice)->left_over = NULL;
    return *slice;
}

static int complete_file(struct slice_writer *slice, const struct region *region, size_t family,
                         struct error *err)
{
    struct table_writer *table = slice->table;
    const char *name = table->options.families[family].name;
    struct file_record *record = ARRAY_PUSH(slice->records, slice->record_count);
    record->path = arena_format(&slice->arena, "%s/%s/%s", table->options.dir, name,
                                region->files[family].name.text);
    record->family = name;
    record->region = region->index;
    struct file file = {0};
    if (file_writer_complete(region->files[family].writer, table->options.load_time,
                             slice->families[family].compressor, &slice->arena, record, &file,
                             err) < 0)
        return -1;
    return sync_queue_add(&table->unsynced, file, err);
}

static int leave_region(struct slice_writer *slice, struct region *region, struct error *err)
{
    if (!region || atomic_fetch_sub(&region->users, 1) > 1)
        return 0;
    for (size_t i = 0; i < slice->table->options.family_count; i++)
        if (region->files[i].writer && complete_file(slice, region, i, err) < 0)
            return -1;
    close_region(slice->table, region);
    return 0;
}

static struct region *newest_region(const struct table_writer *table)
{
    return table->region_count ? table->regions[table->region_count - 1] : NULL;
}

/* Begins the slice's turn. */
static int enter_region(struct slice_writer *slice, struct error *err)
{
    if (task_begin_turn(slice->task, err) < 0)
        return -1;
    struct table_writer *table = slice->table;
    struct region *region = newest_region(table);
    if (region && region->index > slice->region_index)
        return error_set(err, ERROR_FAILED, "region %zu reached the writer after region %zu",
                         slice->region_index, region->index);
    if (!region || region->index < slice->region_index) {
        slice->left_over = region;
        region = ARENA_NEW(&table->arena, struct region);
        region->index = slice->region_index;
        region->users = 1;
        region->files = NEW_ARRAY(struct region_file, table->options.family_count);
        *ARENA_PUSH(&table->arena, table->regions, table->region_count) = region;
    }
    region->users++;
    slice->region = region;
    return 0;
}

static int create_file(struct table_writer *table, struct family *family, struct region_file *file,
                       struct error *err)
{
    if (!family->folder) {
        family->folder = arena_format(&table->arena, "%s/%s/%s", table->options.root,
                                      table->options.dir, family->options.family);
        if (path_make_work_dirs(family->folder, err) < 0)
            return -1;
    }
    /* Random, so that files of any two builds can share a folder. */
    struct digest id;
    if (getentropy(id.bytes, sizeof id.bytes) < 0)
        return error_system(err, "cannot draw a random name for a file");
    file->name = digest_hex(id);
    char *path = memory_format("%s/%s", family->folder, file->name.text);
    file->writer = file_writer_create(path, &family->options, err);
    free(path);
    return file->writer ? 0 : -1;
}

static int place_segments(struct slice_writer *slice, struct error *err)
{
    if (!slice->region && enter_region(slice, err) < 0)
        return -1;
    struct table_writer *table = slice->table;
    for (size_t i = 0; i < table->options.family_count; i++) {
        struct slice_family *family = &slice->families[i];
        struct segment *segment = segment_maker_output(family->maker);
        struct region_file *file = &slice->region->files[i];
        if (!segment->bytes.len)
            continue;
        if (!file->writer && create_file(table, &table->families[i], file, err) < 0)
            return -1;
        if (file_writer_place(file->writer, segment, family->compressor, &family->offset, err) < 0)
            return -1;
    }
    return 0;
}

static int write_segments(struct slice_writer *slice, struct error *err)
{
    for (size_t i = 0; i < slice->table->options.family_count; i++) {
        struct slice_family *family = &slice->families[i];
        struct segment *segment = segment_maker_output(family->maker);
        if (!segment->bytes.len)
            continue;
        if (file_writer_write(slice->region->files[i].writer, segment, family->offset, err) < 0)
            return -1;
        segment_clear(segment);
    }
    slice->held = 0;
    return 0;
}

/* Buffers are kept for use again. If the bulk of the data moves from family to family, that would
 * add up, so all but the largest are given back once they do. */
static void limit_idle_memory(struct slice_writer *slice)
{
    size_t count = slice->table->options.family_count;
    size_t total = 0, most = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t memory = segment_maker_memory(slice->families[i].maker);
        total += memory;
        if (memory > most) {
            most = memory;
            largest = i;
        }
    }
    for (size_t i = 0; total - most > slice->table->options.worker_memory && i < count; i++)
        if (i != largest)
            segment_maker_shrink(slice->families[i].maker);
}

/* The slice keeps its turn from here on, since more of it is to come. */
static int write_early(struct slice_writer *slice, struct error *err)
{
    if (place_segments(slice, err) < 0 || write_segments(slice, err) < 0)
        return -1;
    limit_idle_memory(slice);
    return 0;
}

static bool holds_too_much(const struct slice_writer *slice)
{
    return slice->held > slice->table->options.worker_memory;
}

int slice_writer_add(struct slice_writer *slice, size_t family, const struct cell *cell,
                     struct error *err)
{
    if (holds_too_much(slice) && write_early(slice, err) < 0)
        return -1;
    return segment_maker_add(slice->families[family].maker, cell, err);
}

int slice_writer_add_row(struct slice_writer *slice, struct bytes row, int64_t timestamp,
                         const struct slot_value *values, struct error *err)
{
    if (holds_too_much(slice) && write_early(slice, err) < 0)
        return -1;
    const struct table_writer *table = slice->table;
    for (size_t i = 0; i < table->options.family_count; i++)
        if (segment_maker_add_row(slice->families[i].maker, row, timestamp,
                                  values + table->families[i].first_slot, err) < 0)
            return -1;
    return 0;
}

int slice_writer_end(struct slice_writer *slice, struct error *err)
{
    for (size_t i = 0; i < slice->table->options.family_count; i++)
        segment_maker_end_slice(slice->families[i].maker);
    if (place_segments(slice, err) < 0)
        return -1;
    task_end_turn(slice->task);
    if (write_segments(slice, err) < 0 || leave_region(slice, slice->left_over, err) < 0)
        return -1;
    limit_idle_memory(slice);
    return leave_region(slice, slice->region, err);
}

/* Within a region, one worker made all the records, in the order of the families. */
static int compare_records(const void *a, const void *b)
{
    const struct file_record *const *x = a, *const *y = b;
    if ((*x)->region != (*y)->region)
        return (*x)->region < (*y)->region ? -1 : 1;
    return (*x > *y) - (*x < *y);
}

static void gather_records(const struct table_writer *writer, struct arena *arena,
                           struct file_record **files, size_t *count)
{
    const struct file_record **found = NULL;
    *count = 0;
    for (int worker = 0; worker < writer->options.threads; worker++)
        for (size_t i = 0; writer->slices[worker] && i < writer->slices[worker]->record_count; i++)
            *ARRAY_PUSH(found, *count) = &writer->slices[worker]->records[i];
    if (found)
        qsort(found, *count, sizeof *found, compare_records);
    *files = ARENA_ARRAY(arena, struct file_record, *count);
    for (size_t i = 0; i < *count; i++) {
        struct file_record *record = &(*files)[i];
        *record = *found[i];
        record->path = arena_string(arena, record->path);
        record->family = arena_string(arena, record->family);
        record->first_row = arena_bytes(arena, record->first_row);
        record->last_row = arena_bytes(arena, record->last_row);
    }
    free(found);
}

int table_writer_finish(struct table_writer *writer, struct arena *arena,
                        struct file_record **files, size_t *count, struct error *err)
{
    if (!writer->slices[0])
        writer->slices[0] = slice_writer_new(writer);
    if (leave_region(writer->slices[0], newest_region(writer), err) < 0 ||
        sync_queue_drain(&writer->unsynced, err) < 0)
        return -1;
    gather_records(writer, arena, files, count);
    return 0;
}
