#include "formats/hfile_settings.h"

const char *const codec_names[CODEC_COUNT] = {"none", "gz", "snappy", "lz4", "zstd", "zstd-framed"};
const char *const block_encoding_names[ENCODING_COUNT] = {"none", "prefix", "diff", "fast_diff",
                                                          "row_index_v1"};
const char *const bloom_type_names[BLOOM_COUNT] = {"none", "row", "rowcol",
                                                   "rowprefix_fixed_length"};

const struct hfile_settings hfile_default_settings = {
    .codec = CODEC_SNAPPY,
    .encoding = ENCODING_FAST_DIFF,
    .bloom = BLOOM_ROW,
    .bloom_error_rate = 0.01,
    .block_size = 64 * 1024,
    .index_block_size = 128 * 1024,
};
