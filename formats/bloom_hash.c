#include "formats/bloom_hash.h"

#include "base/memory.h"

const char *const bloom_hash_names[BLOOM_HASH_COUNT] = {"jenkins", "murmur", "murmur3"};

static uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

/* MurmurHash2, except that HBase sign-extends each of the bytes after the last whole word. */
static inline uint32_t murmur(struct bytes key, uint32_t seed)
{
    const uint32_t factor = 0x5BD1E995;
    uint32_t hash = seed ^ (uint32_t)key.len;
    size_t at = 0;
    for (; at + 4 <= key.len; at += 4) {
        uint32_t word = load_le32(key.data + at) * factor;
        hash = (hash * factor) ^ ((word ^ word >> 24) * factor);
    }
    if (at < key.len) {
        for (int shift = 0; at < key.len; shift += 8)
            hash ^= (uint32_t)(int8_t)key.data[at++] << shift;
        hash *= factor;
    }
    hash = (hash ^ hash >> 13) * factor;
    return hash ^ hash >> 15;
}

/* The little-endian word at `at`, with zeros for what lies past the end. */
static uint32_t word_at(struct bytes key, size_t at)
{
    uint8_t word[4] = {0};
    if (at < key.len)
        memcpy(word, key.data + at, size_min(sizeof word, key.len - at));
    return load_le32(word);
}

/* MurmurHash3, x86, 32 bits. */
static uint32_t murmur3(struct bytes key, uint32_t seed)
{
    uint32_t hash = seed;
    for (size_t at = 0; at < key.len; at += 4) {
        hash ^= rotate(word_at(key, at) * 0xCC9E2D51, 15) * 0x1B873593;
        if (at + 4 <= key.len)
            hash = rotate(hash, 13) * 5 + 0xE6546B64;
    }
    hash ^= (uint32_t)key.len;
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    return hash ^ hash >> 16;
}

/* Bob Jenkins's lookup3 ("hashlittle"). Its rounds take the three words of the state in turn. */
static uint32_t jenkins(struct bytes key, uint32_t seed)
{
    static const int mixing[] = {4, 6, 8, 16, 19, 4};
    static const int closing[] = {14, 11, 25, 16, 4, 14, 24};
    uint32_t initial = 0xDEADBEEF + (uint32_t)key.len + seed;
    uint32_t state[3] = {initial, initial, initial};
    for (size_t at = 0; at < key.len; at += sizeof state) {
        for (size_t i = 0; at > 0 && i < COUNT_OF(mixing); i++) {
            uint32_t *before = &state[(i + 2) % 3];
            state[i % 3] = (state[i % 3] - *before) ^ rotate(*before, mixing[i]);
            *before += state[(i + 1) % 3];
        }
        for (size_t i = 0; i < 3; i++)
            state[i] += word_at(key, at + 4 * i);
    }
    for (size_t i = 0; key.len && i < COUNT_OF(closing); i++) {
        uint32_t before = state[(i + 1) % 3];
        state[(i + 2) % 3] = (state[(i + 2) % 3] ^ before) - rotate(before, closing[i]);
    }
    return state[2];
}

struct bloom_hash bloom_hash(enum bloom_hash_type type, struct bytes key)
{
    if (type == BLOOM_HASH_MURMUR) {
        uint32_t first = murmur(key, 0);
        return (struct bloom_hash){first, murmur(key, first)};
    }
    uint32_t (*hash)(struct bytes, uint32_t) = type == BLOOM_HASH_JENKINS ? jenkins : murmur3;
    uint32_t first = hash(key, 0);
    return (struct bloom_hash){first, hash(key, first)};
}
