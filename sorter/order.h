/* The order of entries, seven key bytes at a time.
 *
 * A word is the seven bytes of a key from some depth, padded with zeros, above a byte that tells
 * how many were real (8 if the key goes on). Among keys that agree up to that depth, words compare
 * as the keys do, and equal words that do not go on mean equal keys. */
#pragma once

#include "base/entry.h"

#define WORD_BYTES 7

static inline uint64_t entry_word(const struct entry *entry, size_t depth)
{
    size_t left = entry->key_len - depth;
    uint64_t word = load_be64(entry->bytes + depth);
    if (left > WORD_BYTES)
        return (word & ~(uint64_t)0xFF) | 8;
    return (word & ~(UINT64_MAX >> 8 * left)) | left;
}

static inline bool word_goes_on(uint64_t word)
{
    return word & 8;
}

/* For entries whose keys agree up to `depth`. */
static inline bool entry_precedes(const struct entry *a, const struct entry *b, size_t depth)
{
    size_t common = a->key_len < b->key_len ? a->key_len : b->key_len;
    for (; depth < common; depth += 8) {
        uint64_t difference = load_le64(a->bytes + depth) ^ load_le64(b->bytes + depth);
        if (difference) {
            depth += (size_t)__builtin_ctzll(difference) / 8;
            break;
        }
    }
    if (depth < common)
        return a->bytes[depth] < b->bytes[depth];
    return a->key_len != b->key_len ? a->key_len < b->key_len : a->origin < b->origin;
}
