/* The unit of sorting: a key that orders bytewise, where it came from, and a value that the sorter
 * does not look at. Entries lie back to back, unaligned, in batches and in runs, and at least
 * BYTES_SLACK bytes after any entry can be read. */
#pragma once

#include "base/buffer.h"

struct __attribute__((packed, may_alias)) entry {
    uint64_t origin; /* ascends in input order, and so breaks ties between equal keys */
    uint32_t key_len;
    uint32_t value_len;
    uint8_t bytes[]; /* the key, then the value */
};

static inline struct bytes entry_key(const struct entry *entry)
{
    return bytes_of(entry->bytes, entry->key_len);
}

static inline struct bytes entry_value(const struct entry *entry)
{
    return bytes_of(entry->bytes + entry->key_len, entry->value_len);
}

static inline size_t entry_size(const struct entry *entry)
{
    return sizeof *entry + entry->key_len + entry->value_len;
}

/* Entries in the order that they were made. All zeros is an empty batch. */
struct batch {
    struct buffer entries;
    size_t count;
};

/* Gives where to write a key and value of at most `room` bytes together. Nothing is added until
 * batch_end_entry, so an entry can be given up half way. */
static inline uint8_t *batch_begin_entry(struct batch *batch, size_t room)
{
    return buffer_reserve(&batch->entries, sizeof(struct entry) + room) + sizeof(struct entry);
}

static inline void batch_end_entry(struct batch *batch, uint64_t origin, const uint8_t *key_end,
                                   const uint8_t *value_end)
{
    struct entry *entry = (struct entry *)(batch->entries.data + batch->entries.len);
    entry->origin = origin;
    entry->key_len = (uint32_t)(key_end - entry->bytes);
    entry->value_len = (uint32_t)(value_end - key_end);
    buffer_commit(&batch->entries, value_end);
    batch->count++;
}

static inline void batch_clear(struct batch *batch)
{
    batch->entries.len = 0;
    batch->count = 0;
}
