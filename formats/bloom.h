/* HBase's compound bloom filter: chunks of bits, each a block of its own for a range of keys, and
 * one block of metadata that ends in an index of the chunks, in the root index's format.
 *
 * A key belongs to the last chunk whose first key is not above it. ROW and ROWPREFIX keys order
 * bytewise, and ROWCOL keys as cell keys. Neighbouring ROWPREFIX chunks may have the same first
 * key, which is then in both. The delete-family bloom is a ROW bloom of the rows with such markers.
 */
#pragma once

#include "base/buffer.h"
#include "formats/bloom_hash.h"
#include "formats/cell.h"
#include "formats/hfile_settings.h"

/* What a bloom of that type holds for a cell. It points into the cell's row, or into `scratch`. */
struct bytes bloom_key(enum bloom_type type, uint32_t prefix_len, const struct cell *cell,
                       struct buffer *scratch);

/* `bits` is a chunk's whole payload. An empty one holds nothing. */
bool bloom_chunk_contains(struct bytes bits, uint32_t hash_count, struct bloom_hash hash);

/* The dimensions that give an error rate. */
struct bloom_shape {
    uint32_t hash_count;
    double bits_per_key;
    size_t chunk_keys; /* the most that one chunk should hold */
};

struct bloom_shape bloom_shape(enum bloom_type type, double error_rate);

/* Replaces the content of `bits` with a chunk that is just large enough for those keys. */
void bloom_chunk_make(const struct bloom_shape *shape, const struct bloom_hash *hashes,
                      size_t count, struct buffer *bits);

/* The most that the block of metadata may hold, since a reader keeps it all in memory. */
#define BLOOM_META_MAX_SIZE ((size_t)63 << 20)

struct bloom_meta {
    uint64_t byte_size; /* of all chunks, decompressed */
    uint32_t hash_count;
    enum bloom_hash_type hash_type;
    uint64_t key_count;
    uint64_t max_keys; /* how many the chunks were made for */
    uint32_t chunk_count;
    bool has_cell_keys; /* it names a comparator, as it must for ROWCOL */
};

/* The metadata up to the index. */
void bloom_meta_append(struct buffer *out, const struct bloom_meta *meta);
/* `index` is set to the rest of the payload. */
int bloom_meta_parse(struct bytes payload, struct bloom_meta *meta, struct bytes *index,
                     struct error *err);
