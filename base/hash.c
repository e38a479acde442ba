#include "base/hash.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h> /* picks the widest vectors at run time */
#endif

struct hasher {
    void *allocation;
    XXH3_state_t state;
};

uint64_t hash_bytes(struct bytes data, uint64_t seed)
{
    return XXH3_64bits_withSeed(data.data, data.len, seed);
}

static struct digest canonical(XXH128_hash_t hash)
{
    struct digest digest;
    store_be64(store_be64(digest.bytes, hash.high64), hash.low64);
    return digest;
}

struct digest digest_of(struct bytes data)
{
    return canonical(XXH3_128bits(data.data, data.len));
}

struct digest_text digest_hex(struct digest digest)
{
    struct digest_text hex;
    for (size_t i = 0; i < sizeof digest.bytes; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", digest.bytes[i]);
    return hex;
}

bool digest_parse(const char *hex, struct digest *out)
{
    size_t digits = 2 * sizeof out->bytes;
    if (strspn(hex, "0123456789abcdef") != digits || hex[digits])
        return false;
    for (size_t i = 0; i < sizeof out->bytes; i++)
        out->bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return true;
}

struct hasher *hasher_new(void)
{
    /* The state wants more alignment than malloc gives. */
    size_t alignment = _Alignof(struct hasher);
    char *allocation = memory_zeroed(1, sizeof(struct hasher) + alignment);
    struct hasher *hasher = (struct hasher *)(allocation + -(uintptr_t)allocation % alignment);
    hasher->allocation = allocation;
    XXH3_128bits_reset(&hasher->state);
    return hasher;
}

void hasher_add(struct hasher *hasher, struct bytes data)
{
    XXH3_128bits_update(&hasher->state, data.data, data.len);
}

struct digest hasher_digest(const struct hasher *hasher)
{
    return canonical(XXH3_128bits_digest(&hasher->state));
}

void hasher_free(struct hasher *hasher)
{
    if (hasher)
        free(hasher->allocation);
}
