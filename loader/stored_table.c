#include "loader/stored_table.h"

#include "loader/placement.h"

#include <stdlib.h>

static int compare_files(const void *left, const void *right)
{
    const struct file_record *a = left;
    const struct file_record *b = right;
    if (a->region != b->region)
        return a->region < b->region ? -1 : 1;
    int order = strcmp(a->family, b->family);
    if (order)
        return order;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return bytes_compare(a->first_row, b->first_row);
}

void stored_table_arrange(struct stored_table *table)
{
    struct manifest_table *content = &table->content;
    for (size_t i = 0; i < content->file_count; i++)
        content->files[i].region = region_of_row(&content->splits, content->files[i].first_row);
    if (content->file_count)
        qsort(content->files, content->file_count, sizeof *content->files, compare_files);
}

static size_t count_files_before(const struct manifest_table *table, size_t region)
{
    size_t low = 0;
    for (size_t high = table->file_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->files[middle].region < region)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct file_record *files_of_region(const struct manifest_table *table, size_t region,
                                          size_t *count)
{
    size_t first = count_files_before(table, region);
    *count = count_files_before(table, region + 1) - first;
    return *count ? &table->files[first] : NULL;
}

uint64_t total_size(const struct file_record *files, size_t count)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += files[i].size;
    return size;
}

int64_t highest_sequence(const struct file_record *files, size_t count)
{
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        if (files[i].sequence > highest)
            highest = files[i].sequence;
    return highest;
}

int64_t stored_table_next_timestamp(const struct stored_table *table, int64_t wanted)
{
    if (!table || table->last_timestamp < wanted)
        return wanted;
    /* HBase takes the highest long for "now". Between equal timestamps the sequence decides. */
    return table->last_timestamp < INT64_MAX - 1 ? table->last_timestamp + 1 : INT64_MAX - 1;
}

struct stored_table *stored_table_new(const struct table_layout *layout, struct splits splits,
                                      struct arena *arena)
{
    struct stored_table *table = ARENA_NEW(arena, struct stored_table);
    table->content.layout = layout;
    table->content.splits = splits;
    return table;
}

struct stored_table *stored_table_without_files(const struct stored_table *table,
                                                struct arena *arena)
{
    struct stored_table *copy = ARENA_NEW(arena, struct stored_table);
    *copy = *table;
    copy->content.files = NULL;
    copy->content.file_count = 0;
    return copy;
}

struct stored_table *stored_table_copy(const struct stored_table *table, struct arena *arena)
{
    struct stored_table *copy = stored_table_without_files(table, arena);
    for (size_t i = 0; i < table->content.file_count; i++)
        stored_table_add(copy, &table->content.files[i], arena);
    return copy;
}

struct stored_table *stored_table_emptied(const struct stored_table *table, struct arena *arena)
{
    struct stored_table *empty =
        stored_table_new(table->content.layout, table->content.splits, arena);
    empty->last_timestamp = table->last_timestamp;
    return empty;
}

void stored_table_add(struct stored_table *table, const struct file_record *file,
                      struct arena *arena)
{
    *ARENA_PUSH(arena, table->content.files, table->content.file_count) = *file;
}
