/* One open HFile: its trailer and what the trailer leads to directly, which is a few small blocks.
 * Nothing in it changes after opening, so any number of threads may read through it. */
#pragma once

#include "base/file.h"
#include "base/memory.h"
#include "formats/block.h"
#include "formats/block_index.h"
#include "formats/bloom.h"
#include "formats/cell_decoder.h"
#include "formats/file_info.h"
#include "formats/trailer.h"
#include "reader/fault.h"

/* Limits on what a file may claim, beside BLOCK_MAX_SIZE for data and meta blocks. */
#define HFILE_MAX_INDEX_LEVELS 32
#define HFILE_MAX_STRUCTURE_SIZE (64 * MIB) /* a block of index or bloom, decompressed */

struct hfile_bloom {
    enum bloom_type type; /* BLOOM_NONE if there is none that can be used */
    uint32_t prefix_len;
    uint64_t offset; /* of its metadata block; 0 if there is none */
    struct bloom_meta meta;
    struct index_entry *chunks;
};

struct hfile {
    struct file file;
    uint64_t size;
    uint64_t trailer_offset;
    struct trailer trailer;
    struct file_info info;
    struct cell_format format;
    enum checksum_type checksum; /* that of the root index block */

    struct index_entry *root; /* its keys are known to parse */
    uint32_t root_size;       /* decompressed */
    bool has_mid_key;
    struct mid_key mid_key;
    struct index_entry *meta_blocks;
    struct hfile_bloom bloom;
    struct hfile_bloom delete_family_bloom;
    struct cell first_key; /* both are all zeros if there are no cells */
    struct cell last_key;

    struct arena arena;
};

/* `hfile` must be all zeros, but for its arena, which may be in use. Call hfile_close whatever the
 * outcome. `size` is set as soon as it is known. */
int hfile_open(struct hfile *hfile, const char *path, struct fault *fault);
void hfile_close(struct hfile *hfile);

static inline bool hfile_is_empty(const struct hfile *hfile)
{
    return hfile->trailer.root_count == 0;
}

static inline enum block_type hfile_data_type(const struct hfile *hfile)
{
    return hfile->format.encoding == ENCODING_NONE ? BLOCK_DATA : BLOCK_ENCODED_DATA;
}
