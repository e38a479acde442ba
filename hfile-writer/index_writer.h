/* The index of a file's data blocks. Leaves go out among the data as they fill, so memory holds
 * only one leaf and an entry for each that went before. */
#pragma once

#include "formats/trailer.h"
#include "hfile-writer/block_tail.h"

/* Entries, and the arena that holds them and their keys. */
struct entry_list {
    struct arena arena;
    struct index_entry *entries;
    size_t count;
    size_t key_bytes;
};

/* Set `block_size` and zero the rest. */
struct index_writer {
    size_t block_size;
    struct entry_list leaf;
    struct entry_list leaves;
    uint64_t *leaf_starts; /* for each of `leaves`, how many data blocks are before it */
    uint64_t data_blocks;
    uint64_t payload_size; /* of all index blocks so far */
};

/* Copies the key. It may add a leaf to `out`. */
void index_writer_add(struct index_writer *index, const struct index_entry *entry,
                      const struct block_output *out);

/* Adds the last leaf, the levels between and the root, and sets the trailer's fields about them. */
void index_writer_finish(struct index_writer *index, const struct block_output *out,
                         struct trailer *trailer);

void index_writer_release(struct index_writer *index);
