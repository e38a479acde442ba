#include "reader/index_cursor.h"

#include "base/text.h"
#include "formats/cell_key.h"

#include <inttypes.h>
#include <stdlib.h>

void index_cursor_init(struct index_cursor *cursor, const struct hfile *hfile)
{
    struct index_level *levels = NEW_ARRAY(struct index_level, hfile->trailer.index_levels);
    levels[0] = (struct index_level){
        .entries = hfile->root,
        .count = hfile->trailer.root_count,
        .block.offset = hfile->trailer.load_on_open_offset,
        .blocks_seen = 1,
        .entries_seen = hfile->trailer.root_count,
    };
    *cursor = (struct index_cursor){hfile, levels, &levels[hfile->trailer.index_levels - 1]};
}

void index_cursor_release(struct index_cursor *cursor)
{
    for (struct index_level *level = cursor->levels; level && level <= cursor->leaf; level++) {
        block_reader_release(&level->block);
        free(level->decoded);
    }
    free(cursor->levels);
    *cursor = (struct index_cursor){0};
}

struct cell index_entry_key(const struct index_entry *entry)
{
    struct cell key = {0};
    cell_key_parse(entry->key, &key);
    return key;
}

static int decode_level(struct index_level *level, struct fault *fault)
{
    struct index_block block;
    if (index_block_decode(level->block.payload, &block, &fault->cause) < 0)
        return fault_at(fault, level->block.offset);
    level->decoded = memory_resize(level->decoded, block.count, sizeof *level->decoded);
    for (uint32_t i = 0; i < block.count; i++) {
        struct cell key;
        level->decoded[i] = index_block_entry(&block, i);
        if (!cell_key_parse(level->decoded[i].key, &key))
            return fault_set(fault, level->block.offset, "index entry %u has a malformed key",
                             i + 1);
    }
    level->entries = level->decoded;
    level->count = block.count;
    level->blocks_seen++;
    level->entries_seen += block.count;
    level->offsets_seen += level->block.offset;
    return 0;
}

/* The limit on one index block holds for those of a path together, since all are kept. */
static int check_path_size(const struct index_cursor *cursor, const struct index_level *newest,
                           struct fault *fault)
{
    size_t size = 0;
    for (const struct index_level *level = cursor->levels; level <= cursor->leaf; level++)
        size += level->block.payload.len;
    if (size <= HFILE_MAX_STRUCTURE_SIZE)
        return 0;
    return fault_set(fault, newest->block.offset, "the index blocks down to here hold more than %s",
                     text_size(HFILE_MAX_STRUCTURE_SIZE).text);
}

/* Makes `level` the block that the level above it points to. */
static int enter(struct index_cursor *cursor, struct index_level *level, struct fault *fault)
{
    const struct index_entry *link = &level[-1].entries[level[-1].position];
    enum block_type type = level == cursor->leaf ? BLOCK_LEAF_INDEX : BLOCK_INTERMEDIATE_INDEX;
    if (!level->entries || level->block.offset != link->offset) {
        if (block_read_entry(&level->block, cursor->hfile, link, type, fault) < 0 ||
            check_path_size(cursor, level, fault) < 0 || decode_level(level, fault) < 0)
            return -1;
    }
    if (!bytes_equal(link->key, level->entries[0].key))
        return fault_set(fault, level[-1].block.offset,
                         "an index key is not the first key of the index block at %" PRIu64,
                         link->offset);
    return 0;
}

static uint32_t search(const struct index_level *level, const struct cell *key)
{
    uint32_t low = 0;
    uint32_t high = level->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        struct cell probe = index_entry_key(&level->entries[middle]);
        if (!key || cell_compare(&probe, key) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

int index_cursor_seek(struct index_cursor *cursor, const struct cell *key, struct fault *fault)
{
    for (struct index_level *level = cursor->levels; level <= cursor->leaf; level++) {
        if (level != cursor->levels && enter(cursor, level, fault) < 0)
            return -1;
        level->position = search(level, key);
    }
    return 0;
}

/* Follows first or last entries from the position at `level` down to a data block. */
static int descend(struct index_cursor *cursor, struct index_level *level, bool to_first,
                   struct fault *fault)
{
    while (level++ < cursor->leaf) {
        if (enter(cursor, level, fault) < 0)
            return -1;
        level->position = to_first ? 0 : level->count - 1;
    }
    return 0;
}

int index_cursor_first(struct index_cursor *cursor, struct fault *fault)
{
    cursor->levels->position = 0;
    return descend(cursor, cursor->levels, true, fault);
}

static int step(struct index_cursor *cursor, bool forward, struct fault *fault)
{
    struct index_entry from = *index_cursor_entry(cursor);
    struct index_level *level = cursor->leaf;
    for (; level->position == (forward ? level->count - 1 : 0); level--)
        if (level == cursor->levels)
            return 0;
    level->position = forward ? level->position + 1 : level->position - 1;
    if (descend(cursor, level, forward, fault) < 0)
        return -1;

    /* Without this, a few index blocks that point to each other could make a walk endless. */
    const struct index_entry *earlier = forward ? &from : index_cursor_entry(cursor);
    const struct index_entry *later = forward ? index_cursor_entry(cursor) : &from;
    if (later->offset <= earlier->offset || later->offset - earlier->offset < earlier->size ||
        later->offset >= cursor->hfile->trailer.load_on_open_offset)
        return fault_set(fault, index_cursor_leaf_offset(cursor),
                         "the index puts a data block at %" PRIu64 ", which cannot follow the one "
                         "of %u bytes at %" PRIu64,
                         later->offset, earlier->size, earlier->offset);
    return 1;
}

int index_cursor_next(struct index_cursor *cursor, struct fault *fault)
{
    return step(cursor, true, fault);
}

int index_cursor_previous(struct index_cursor *cursor, struct fault *fault)
{
    return step(cursor, false, fault);
}
