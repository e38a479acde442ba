/* The facts about one HFile that can be had quickly, from its index and a sample of its data. */
#pragma once

#include "formats/block_index.h"
#include "formats/cell.h"
#include "formats/file_info.h"
#include "formats/trailer.h"

/* Bucket 0 counts zeros, and bucket i the values from 2^(i-1) to 2^i - 1. */
struct histogram {
    uint64_t count;
    uint64_t sum;
    uint64_t min;
    uint64_t max;
    uint64_t buckets[65];
};

struct index_level_facts {
    uint64_t blocks;
    uint64_t entries;
};

struct bloom_facts {
    enum bloom_type type; /* BLOOM_NONE if the file has no such bloom */
    uint64_t size;        /* bytes of bits */
    uint64_t keys;
    uint64_t max_keys;
    uint32_t chunks;
    uint32_t hashes;
    uint32_t probes;            /* with made-up keys, spread over some chunks */
    double false_positive_rate; /* the share of the probes that it let through */
};

struct data_facts {
    /* If set, all of this describes only `blocks_read` blocks, spread evenly over the file, and a
     * row that is longer than a block counts as the part that was seen. */
    bool sampled;
    uint64_t blocks_read;
    uint64_t stored_size;       /* as on disk */
    uint64_t encoded_size;      /* decompressed, but still in the block encoding */
    uint64_t plain_size;        /* as cells with no encoding */
    struct histogram row_sizes; /* as cells with no encoding */
    struct histogram row_cells;
    struct histogram key_sizes;
    struct histogram value_sizes;
};

struct hfile_facts {
    uint64_t size;
    struct trailer trailer; /* its codec tells the two layouts of ZSTD apart */
    struct file_info info;  /* file_info_describe gives the text of each entry */
    const char *checksum;   /* "CRC32C", "CRC32" or "none" */
    /* Keys, all zeros if there are no cells. The middle one, where HBase would split the file, is
     * an index key and so may be shortened. */
    struct cell first_key;
    struct cell middle_key;
    struct cell last_key;

    uint64_t data_blocks;
    struct index_level_facts *levels; /* trailer.index_levels of them, from the root down */
    struct index_entry *root;         /* trailer.root_count of them */
    struct index_entry *meta_blocks;  /* trailer.meta_count of them; the key is the block's name */
    struct bloom_facts bloom;
    struct bloom_facts delete_family_bloom;
    struct data_facts data;
};

/* All parts of the facts live in the arena. */
int hfile_inspect(const char *path, struct arena *arena, struct hfile_facts *facts,
                  struct error *err);
