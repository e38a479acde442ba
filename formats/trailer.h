/* The fixed-size end of an HFile, from which everything else is found. No checksum covers it. */
#pragma once

#include "base/buffer.h"
#include "formats/hfile_settings.h"

/* Of version 3, and the most of any version. */
#define TRAILER_SIZE 4096

/* The first and last data offset of a file with no cells. */
#define TRAILER_NO_DATA UINT64_MAX

struct trailer {
    uint64_t file_info_offset;
    uint64_t load_on_open_offset; /* where the root of the data index starts */
    uint64_t index_size;          /* the payloads of all data index blocks, uncompressed */
    /* Blocks with their headers, and the trailer, but not the root or intermediate data index. */
    uint64_t uncompressed_size;
    uint64_t cell_count;
    uint64_t first_data_offset;
    uint64_t last_data_offset; /* where the last data block starts */
    uint32_t root_count;       /* entries in the root of the data index */
    uint32_t meta_count;
    uint32_t index_levels;
    enum codec codec; /* the two layouts of ZSTD share a number, which decodes as CODEC_ZSTD */

    /* The rest is only decoded: what we write is version 3.3, in HBase's usual order. */
    int major_version;
    int minor_version;
    uint32_t size;
    bool stray_bytes;     /* the padding is not all zeros */
    char comparator[256]; /* a Java class; clipped if longer */
};

/* Appends TRAILER_SIZE bytes. */
void trailer_encode(struct buffer *out, const struct trailer *trailer);

/* `tail` is the last TRAILER_SIZE bytes of a file, or all of a shorter one. A version, codec or
 * encryption that we cannot read is refused by name. Offsets are not checked against the file. */
int trailer_decode(struct bytes tail, struct trailer *trailer, struct error *err);

/* Whether `tail` has a trailer's magic where some version has it. */
bool trailer_is_in(struct bytes tail);

/* Before version 2.1 blocks had a shorter header and no checksums. */
static inline bool trailer_has_checksums(const struct trailer *trailer)
{
    return trailer->major_version > 2 || trailer->minor_version >= 1;
}
