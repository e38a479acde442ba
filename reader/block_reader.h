/* Blocks of an open HFile, one at a time: length, then checksum, then decompression. */
#pragma once

#include "reader/hfile.h"

/* All zeros is ready for use. For one thread at a time. */
struct block_reader {
    /* Of the last block that was read. BYTES_SLACK bytes after the payload can be read. */
    uint64_t offset;
    struct block_header header;
    struct bytes payload;

    struct buffer stored;
    struct buffer raw;
    struct decompressor *decompressor;
};

/* Leaves it ready for use again. */
void block_reader_release(struct block_reader *reader);

/* Reads the block that an index entry leads to, which must have that size and type. */
int block_read_entry(struct block_reader *reader, const struct hfile *hfile,
                     const struct index_entry *entry, enum block_type type, struct fault *fault);

/* Reads whatever block starts at `offset`. */
int block_read_at(struct block_reader *reader, const struct hfile *hfile, uint64_t offset,
                  struct fault *fault);

/* The two steps, for a caller that reads the bytes itself. `start` is the header's bytes or more,
 * and `block` is header.size bytes with slack after them, into which the payload may point. */
int block_take_header(struct block_reader *reader, const struct hfile *hfile, uint64_t offset,
                      struct bytes start, struct fault *fault);
int block_take_payload(struct block_reader *reader, const struct hfile *hfile, const uint8_t *block,
                       struct fault *fault);

int block_expect_type(const struct block_reader *reader, enum block_type type, struct fault *fault);
int block_expect_size(const struct block_reader *reader, const struct index_entry *entry,
                      struct fault *fault);
