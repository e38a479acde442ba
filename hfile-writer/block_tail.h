/* The growing end of a file: gives each block its offset, and links it to the last of its type. */
#pragma once

#include "formats/block.h"
#include "formats/block_index.h"

/* All zeros is the start of a file. */
struct block_tail {
    uint64_t offset;
    uint64_t after_last[BLOCK_TYPE_COUNT]; /* 1 + the offset of the last block of each type */
    uint64_t uncompressed_size;            /* as the trailer counts it */
};

/* Seals a finished block that will be the next in the file, and gives its offset. */
uint64_t block_tail_place(struct block_tail *tail, enum block_type type, uint8_t *block,
                          uint32_t size, size_t raw_size);

/* Blocks made on the spot go to the end of `bytes`, which must be written after all placed so far.
 */
struct block_output {
    struct block_tail *tail;
    struct buffer *bytes;
    struct compressor *compressor;
};

/* Makes and places a block. The entry has no key. */
struct index_entry block_output_add(const struct block_output *out, enum block_type type,
                                    struct bytes payload);
