/* The hash functions that an HFile's bloom may name, as HBase computes them. */
#pragma once

#include "base/bytes.h"

/* The numbers are HBase's. */
enum bloom_hash_type {
    BLOOM_HASH_JENKINS,
    BLOOM_HASH_MURMUR, /* HBase's default, and what we write */
    BLOOM_HASH_MURMUR3,
    BLOOM_HASH_COUNT,
};

extern const char *const bloom_hash_names[BLOOM_HASH_COUNT];

/* Probe i of a key is at first + i * step. */
struct bloom_hash {
    uint32_t first;
    uint32_t step;
};

struct bloom_hash bloom_hash(enum bloom_hash_type type, struct bytes key);
