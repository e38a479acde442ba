/* XXH3: a quick 64-bit hash for checks in memory, and a 128-bit digest that names content.
 * A file's digest is what `xxhsum -H2` prints for it. Neither resists a forger. */
#pragma once

#include "base/bytes.h"

uint64_t hash_bytes(struct bytes data, uint64_t seed);

struct digest {
    uint8_t bytes[16];
};

struct digest_text {
    char text[33];
};

struct digest digest_of(struct bytes data);
struct digest_text digest_hex(struct digest digest);
bool digest_parse(const char *hex, struct digest *out);

static inline bool digest_equal(struct digest a, struct digest b)
{
    return !memcmp(a.bytes, b.bytes, sizeof a.bytes);
}

/* The digest of bytes that come in pieces; how they are cut makes no difference. */
struct hasher;
struct hasher *hasher_new(void);
void hasher_add(struct hasher *hasher, struct bytes data);
struct digest hasher_digest(const struct hasher *hasher);
void hasher_free(struct hasher *hasher);
