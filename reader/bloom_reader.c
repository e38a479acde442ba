#include "reader/bloom_reader.h"

#include "formats/cell_key.h"

void bloom_reader_release(struct bloom_reader *reader)
{
    block_reader_release(&reader->block);
    buffer_release(&reader->key);
    reader->chunk = NULL;
}

int bloom_compare_keys(const struct hfile_bloom *bloom, struct bytes a, struct bytes b)
{
    struct cell left;
    struct cell right;
    if (bloom->type == BLOOM_ROWCOL && cell_key_parse(a, &left) && cell_key_parse(b, &right))
        return cell_compare(&left, &right);
    return bytes_compare(a, b);
}

static bool chunk_covers(const struct hfile_bloom *bloom, const struct index_entry *chunk,
                         struct bytes key)
{
    return bloom_compare_keys(bloom, chunk->key, key) <= 0 &&
           (chunk + 1 == bloom->chunks + bloom->meta.chunk_count ||
            bloom_compare_keys(bloom, key, chunk[1].key) < 0);
}

/* The last chunk whose first key is not above `key`, or NULL. */
static const struct index_entry *find_chunk(const struct hfile_bloom *bloom, struct bytes key)
{
    uint32_t low = 0;
    uint32_t high = bloom->meta.chunk_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (bloom_compare_keys(bloom, bloom->chunks[middle].key, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &bloom->chunks[low - 1] : NULL;
}

int bloom_reader_admits(struct bloom_reader *reader, const struct cell *cell, struct fault *fault)
{
    const struct hfile_bloom *bloom = reader->bloom;
    struct bytes key = bloom_key(bloom->type, bloom->prefix_len, cell, &reader->key);
    if (!reader->chunk || !chunk_covers(bloom, reader->chunk, key)) {
        const struct index_entry *chunk = find_chunk(bloom, key);
        reader->chunk = NULL;
        if (!chunk)
            return 0;
        if (block_read_entry(&reader->block, reader->hfile, chunk, BLOCK_BLOOM_CHUNK, fault) < 0)
            return -1;
        reader->chunk = chunk;
    }
    return bloom_chunk_contains(reader->block.payload, bloom->meta.hash_count,
                                bloom_hash(bloom->meta.hash_type, key));
}
