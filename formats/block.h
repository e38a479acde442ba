/* The block, which is what an HFile is made of up to its trailer:
 *
 *   header  stored payload (compressed by the file's codec)  checksums
 *
 * There is one checksum for each `bytes_per_checksum` of header and stored payload together. */
#pragma once

#include "base/buffer.h"
#include "formats/codec.h"

#define BLOCK_HEADER_SIZE 33
/* Files of version 2.0 have no checksums, and their headers end before the fields about them. */
#define BLOCK_OLD_HEADER_SIZE 24
/* The most that a block may take, on disk or decompressed. */
#define BLOCK_MAX_SIZE ((size_t)1 << 30)

enum block_type {
    BLOCK_DATA,
    BLOCK_ENCODED_DATA,
    BLOCK_LEAF_INDEX,
    BLOCK_BLOOM_CHUNK,
    BLOCK_META,
    BLOCK_INTERMEDIATE_INDEX,
    BLOCK_ROOT_INDEX,
    BLOCK_FILE_INFO,
    BLOCK_BLOOM_META,
    BLOCK_DELETE_BLOOM_META,
    BLOCK_TYPE_COUNT,
};

/* For people: "data", "leaf index". */
const char *block_type_name(enum block_type type);

static inline bool block_type_is_data(enum block_type type)
{
    return type == BLOCK_DATA || type == BLOCK_ENCODED_DATA;
}

/* The numbers are HBase's. */
enum checksum_type {
    CHECKSUM_NONE,
    CHECKSUM_CRC32,
    CHECKSUM_CRC32C,
};

struct block_header {
    enum block_type type;
    uint32_t header_size;
    uint32_t stored_size; /* the payload as it is in the file */
    uint32_t raw_size;    /* the payload decompressed */
    uint32_t size;        /* the whole block, as index entries give it */
    int64_t previous;     /* the offset of the last block of this type before it, or -1 */
    enum checksum_type checksum;
    uint32_t bytes_per_checksum;
};

/* Reads the header that `start` begins with, and checks that its sizes agree with each other and
 * with BLOCK_MAX_SIZE. `has_checksums` is false only for version 2.0. */
int block_header_parse(struct bytes start, bool has_checksums, struct block_header *header,
                       struct error *err);

/* `block` is the header->size bytes that the header was read from. */
int block_check(const struct block_header *header, const uint8_t *block, struct error *err);

static inline struct bytes block_stored(const struct block_header *header, const uint8_t *block)
{
    return bytes_of(block + header->header_size, header->stored_size);
}

/* Writing takes two steps, because a block is made before its place in the file is known.
 * block_append adds a whole block but for its previous-block offset and checksums, and gives its
 * size. block_seal fills those in. */
size_t block_append(struct buffer *out, enum block_type type, struct bytes payload,
                    struct compressor *compressor);
void block_seal(uint8_t *block, int64_t previous);
