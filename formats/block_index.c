/* Root entry:       offset (8), size (4), key length (Hadoop vint), key.
 * Non-root payload: count (4), count + 1 starts (4 each), then entries of offset, size and key. */
#include "formats/block_index.h"

#include "formats/message.h"
#include "formats/vint.h"

#define POINTER_SIZE 12
#define START_SIZE ((size_t)4)

static uint8_t *store_pointer(uint8_t *at, uint64_t offset, uint32_t size)
{
    return store_be32(store_be64(at, offset), size);
}

static struct index_entry load_pointer(const uint8_t *at)
{
    return (struct index_entry){.offset = load_be64(at), .size = load_be32(at + 8)};
}

size_t root_index_entry_size(size_t key_len)
{
    uint8_t length[VINT_MAX_SIZE];
    return POINTER_SIZE + (size_t)(store_vint(length, (int64_t)key_len) - length) + key_len;
}

void root_index_append(struct buffer *out, const struct index_entry *entry)
{
    uint8_t *at = buffer_extend(out, root_index_entry_size(entry->key.len));
    at = store_pointer(at, entry->offset, entry->size);
    store_bytes(store_vint(at, (int64_t)entry->key.len), entry->key);
}

static bool take_root_entry(struct bytes *payload, struct index_entry *entry)
{
    if (payload->len < POINTER_SIZE)
        return false;
    *entry = load_pointer(payload->data);
    *payload = bytes_after(*payload, POINTER_SIZE);
    return byte_array_take(payload, &entry->key);
}

int root_index_decode(struct bytes *payload, uint32_t count, struct arena *arena,
                      struct index_entry **entries, struct error *err)
{
    if (count > payload->len / root_index_entry_size(0))
        return error_set(err, ERROR_FAILED, "an index of %zu bytes cannot hold %u entries",
                         payload->len, count);
    *entries = ARENA_ARRAY(arena, struct index_entry, count);
    for (uint32_t i = 0; i < count; i++)
        if (!take_root_entry(payload, &(*entries)[i]))
            return error_set(err, ERROR_FAILED, "index entry %u of %u runs past its block", i + 1,
                             count);
    return 0;
}

void mid_key_encode(struct buffer *out, const struct mid_key *mid)
{
    uint8_t *at = buffer_extend(out, MID_KEY_SIZE);
    store_be32(store_pointer(at, mid->leaf_offset, mid->leaf_size), mid->position);
}

bool mid_key_decode(struct bytes rest, struct mid_key *mid)
{
    if (rest.len < MID_KEY_SIZE)
        return false;
    struct index_entry leaf = load_pointer(rest.data);
    *mid = (struct mid_key){leaf.offset, leaf.size, load_be32(rest.data + POINTER_SIZE)};
    return true;
}

size_t index_block_size(size_t count, size_t key_bytes)
{
    return START_SIZE * (count + 2) + POINTER_SIZE * count + key_bytes;
}

void index_block_encode(struct buffer *out, const struct index_entry *entries, size_t count)
{
    uint8_t *at = store_be32(buffer_extend(out, START_SIZE * (count + 2)), (uint32_t)count);
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        at = store_be32(at, (uint32_t)start);
        start += POINTER_SIZE + entries[i].key.len;
    }
    store_be32(at, (uint32_t)start);

    at = buffer_extend(out, start);
    for (size_t i = 0; i < count; i++)
        at = store_bytes(store_pointer(at, entries[i].offset, entries[i].size), entries[i].key);
}

static size_t start_of(const struct index_block *block, uint32_t position)
{
    return load_be32(block->starts + START_SIZE * position);
}

int index_block_decode(struct bytes payload, struct index_block *block, struct error *err)
{
    uint32_t count = payload.len < START_SIZE ? 0 : load_be32(payload.data);
    if (!count || index_block_size(count, 0) > payload.len)
        return error_set(err, ERROR_FAILED, "an index block of %zu bytes cannot hold %u entries",
                         payload.len, count);
    struct bytes entries = bytes_after(payload, START_SIZE * ((size_t)count + 2));
    *block = (struct index_block){count, payload.data + START_SIZE, entries.data};

    bool sound = start_of(block, 0) == 0 && start_of(block, count) == entries.len;
    for (uint32_t i = 0; sound && i < count; i++)
        sound = start_of(block, i) + POINTER_SIZE <= start_of(block, i + 1);
    return sound ? 0 : error_set(err, ERROR_FAILED, "the entries of an index block do not fit it");
}

struct index_entry index_block_entry(const struct index_block *block, uint32_t position)
{
    size_t start = start_of(block, position);
    struct index_entry entry = load_pointer(block->entries + start);
    entry.key = bytes_of(block->entries + start + POINTER_SIZE,
                         start_of(block, position + 1) - start - POINTER_SIZE);
    return entry;
}
