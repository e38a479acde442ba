/* The payloads of index blocks. The root form also lists meta blocks and bloom chunks; the
 * non-root form is that of leaves and of the levels between. Keys are borrowed, and not parsed. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

struct index_entry {
    uint64_t offset;
    uint32_t size; /* on disk: header, stored payload and checksums */
    struct bytes key;
};

/* The root form is entries back to back; their count is kept elsewhere. */
size_t root_index_entry_size(size_t key_len);
void root_index_append(struct buffer *out, const struct index_entry *entry);
/* Takes `count` entries off the front of `payload`. The array lives in the arena. */
int root_index_decode(struct bytes *payload, uint32_t count, struct arena *arena,
                      struct index_entry **entries, struct error *err);

/* Follows the root's entries when there are two levels or more, and says where to find the entry
 * of data block (n - 1) / 2, at which HBase would split the file. */
struct mid_key {
    uint64_t leaf_offset;
    uint32_t leaf_size;
    uint32_t position; /* of the entry in that leaf */
};

#define MID_KEY_SIZE 16

void mid_key_encode(struct buffer *out, const struct mid_key *mid);
/* `rest` is what root_index_decode left. False if there is no such record. */
bool mid_key_decode(struct bytes rest, struct mid_key *mid);

/* The size of a non-root payload of `count` entries whose keys add up to `key_bytes`. */
size_t index_block_size(size_t count, size_t key_bytes);
void index_block_encode(struct buffer *out, const struct index_entry *entries, size_t count);

/* A non-root payload that has been checked: it has an entry or more, all within bounds. */
struct index_block {
    uint32_t count;
    const uint8_t *starts;
    const uint8_t *entries;
};

int index_block_decode(struct bytes payload, struct index_block *block, struct error *err);
struct index_entry index_block_entry(const struct index_block *block, uint32_t position);
