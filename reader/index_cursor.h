/* A position among the data blocks of an HFile, through an index of any depth. */
#pragma once

#include "reader/block_reader.h"

/* The index block that the cursor is in at one level. */
struct index_level {
    const struct index_entry *entries;
    uint32_t count;
    uint32_t position;
    struct block_reader block; /* this and `decoded` are not used by the root */
    struct index_entry *decoded;

    /* Totals of the blocks that were entered. After one walk from first to last, of the level. */
    uint64_t blocks_seen;
    uint64_t entries_seen;
    uint64_t offsets_seen; /* their sum */
};

/* For one thread at a time. After a failure only index_cursor_release is legal. */
struct index_cursor {
    const struct hfile *hfile;
    struct index_level *levels; /* from the root down */
    struct index_level *leaf;   /* the last of them */
};

/* The file must have cells, and outlive the cursor. Releasing accepts all zeros. */
void index_cursor_init(struct index_cursor *cursor, const struct hfile *hfile);
void index_cursor_release(struct index_cursor *cursor);

/* Goes to the block that would hold `key`: the last whose index key is not above it, or else the
 * first. NULL stands for a key above all others. Index blocks already at hand are not read again.
 */
int index_cursor_seek(struct index_cursor *cursor, const struct cell *key, struct fault *fault);
int index_cursor_first(struct index_cursor *cursor, struct fault *fault);

/* Each gives 1 after moving, or 0 and stays if there is no further block. */
int index_cursor_next(struct index_cursor *cursor, struct fault *fault);
int index_cursor_previous(struct index_cursor *cursor, struct fault *fault);

/* Valid until the cursor moves. */
static inline const struct index_entry *index_cursor_entry(const struct index_cursor *cursor)
{
    return &cursor->leaf->entries[cursor->leaf->position];
}

/* The offset of the index block that holds that entry. */
static inline uint64_t index_cursor_leaf_offset(const struct index_cursor *cursor)
{
    return cursor->leaf->block.offset;
}

/* The key of an entry that a cursor or an open file gave, all of which are known to parse. */
struct cell index_entry_key(const struct index_entry *entry);

/* A key below every cell of the row, and above those of earlier rows. */
static inline struct cell first_key_of_row(struct bytes row)
{
    return (struct cell){.row = row, .timestamp = INT64_MAX, .type = CELL_FIRST};
}
