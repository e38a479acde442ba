/* How the files of one family are written. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

enum codec {
    CODEC_NONE,
    CODEC_GZ,
    CODEC_SNAPPY,
    CODEC_LZ4,
    CODEC_ZSTD,        /* a bare stream, as Hadoop's native codec has it */
    CODEC_ZSTD_FRAMED, /* in Hadoop's block framing, as HBase's own codec has it */
    CODEC_COUNT,
};

enum block_encoding {
    ENCODING_NONE,
    ENCODING_PREFIX,
    ENCODING_DIFF,
    ENCODING_FAST_DIFF,
    ENCODING_ROW_INDEX_V1,
    ENCODING_COUNT,
};

enum bloom_type {
    BLOOM_NONE,
    BLOOM_ROW,
    BLOOM_ROWCOL,
    BLOOM_ROWPREFIX,
    BLOOM_COUNT,
};

/* The names that users type, in the order of the enums. */
extern const char *const codec_names[CODEC_COUNT];
extern const char *const block_encoding_names[ENCODING_COUNT];
extern const char *const bloom_type_names[BLOOM_COUNT];

struct hfile_settings {
    enum codec codec;
    int level; /* 0 for the codec's default */
    enum block_encoding encoding;
    enum bloom_type bloom;
    uint32_t bloom_prefix; /* the prefix length of BLOOM_ROWPREFIX */
    double bloom_error_rate;
    uint32_t block_size;
    uint32_t index_block_size;
};

extern const struct hfile_settings hfile_default_settings;

/* Fails with ERROR_USAGE, and says what is allowed, if files cannot be written that way. */
int hfile_settings_check(const struct hfile_settings *settings, struct error *err);
