#include "hfile-writer/index_writer.h"

#include "base/memory.h"

#include <stdlib.h>

/* However long the keys, a block takes this many, which keeps the tree shallow. */
#define MIN_ENTRIES 8

static void level_add(struct entry_list *level, struct index_entry entry)
{
    entry.key = arena_bytes(&level->arena, entry.key);
    *ARRAY_PUSH(level->entries, level->count) = entry;
    level->key_bytes += entry.key.len;
}

static void level_release(struct entry_list *level)
{
    arena_release(&level->arena);
    free(level->entries);
    *level = (struct entry_list){0};
}

static bool level_is_full(const struct index_writer *index, const struct entry_list *level)
{
    return level->count >= MIN_ENTRIES &&
           index_block_size(level->count, level->key_bytes) >= index->block_size;
}

/* Empties `level` into a block, and lists that in `parent`. */
static void write_level(struct index_writer *index, struct entry_list *level, enum block_type type,
                        struct entry_list *parent, const struct block_output *out)
{
    struct buffer payload = {0};
    index_block_encode(&payload, level->entries, level->count);
    struct index_entry entry = block_output_add(out, type, buffer_bytes(&payload));
    entry.key = level->entries[0].key;
    level_add(parent, entry);
    index->payload_size += payload.len;
    buffer_release(&payload);
    level_release(level);
}

static void write_leaf(struct index_writer *index, const struct block_output *out)
{
    size_t count = index->leaves.count;
    *ARRAY_PUSH(index->leaf_starts, count) = index->data_blocks - index->leaf.count;
    write_level(index, &index->leaf, BLOCK_LEAF_INDEX, &index->leaves, out);
}

void index_writer_add(struct index_writer *index, const struct index_entry *entry,
                      const struct block_output *out)
{
    if (level_is_full(index, &index->leaf))
        write_leaf(index, out);
    level_add(&index->leaf, *entry);
    index->data_blocks++;
}

static struct mid_key find_mid_key(const struct index_writer *index)
{
    uint64_t middle = (index->data_blocks - 1) / 2;
    size_t leaf = index->leaves.count - 1;
    while (index->leaf_starts[leaf] > middle)
        leaf--;
    const struct index_entry *entry = &index->leaves.entries[leaf];
    return (struct mid_key){entry->offset, entry->size,
                            (uint32_t)(middle - index->leaf_starts[leaf])};
}

/* Writes `top` out as intermediate blocks, and replaces it with the level that lists those. */
static void raise_level(struct index_writer *index, struct entry_list *top,
                        const struct block_output *out)
{
    struct entry_list parent = {0}, block = {0};
    for (size_t i = 0; i < top->count; i++) {
        level_add(&block, top->entries[i]);
        if (level_is_full(index, &block) || i + 1 == top->count)
            write_level(index, &block, BLOCK_INTERMEDIATE_INDEX, &parent, out);
    }
    level_release(top);
    *top = parent;
}

void index_writer_finish(struct index_writer *index, const struct block_output *out,
                         struct trailer *trailer)
{
    struct entry_list *top = &index->leaf;
    struct mid_key mid = {0};
    trailer->index_levels = 1;
    if (index->leaves.count) {
        write_leaf(index, out);
        mid = find_mid_key(index);
        top = &index->leaves;
        trailer->index_levels++;
    }

    /* HBase leaves the blocks above the leaves out of the file's uncompressed size. */
    uint64_t uncompressed_size = out->tail->uncompressed_size;
    for (; top == &index->leaves && top->count > MIN_ENTRIES && level_is_full(index, top);
         trailer->index_levels++)
        raise_level(index, top, out);

    struct buffer root = {0};
    for (size_t i = 0; i < top->count; i++)
        root_index_append(&root, &top->entries[i]);
    if (trailer->index_levels > 1)
        mid_key_encode(&root, &mid);
    trailer->load_on_open_offset =
        block_output_add(out, BLOCK_ROOT_INDEX, buffer_bytes(&root)).offset;
    trailer->root_count = (uint32_t)top->count;
    trailer->index_size = index->payload_size + root.len;
    out->tail->uncompressed_size = uncompressed_size;
    buffer_release(&root);
}

void index_writer_release(struct index_writer *index)
{
    level_release(&index->leaf);
    level_release(&index->leaves);
    free(index->leaf_starts);
    *index = (struct index_writer){0};
}
