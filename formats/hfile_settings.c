#include "formats/hfile_settings.h"

#include "base/memory.h"
#include "formats/cell.h"
#include "formats/codec.h"

#define MIN_BLOOM_ERROR_RATE 1e-9
#define MAX_BLOCK_SIZE (16 * MIB) /* HBase refuses a table with more */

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

static int check_level(const struct hfile_settings *s, struct error *err)
{
    int most = codec_max_level(s->codec);
    if (s->level >= 0 && s->level <= most)
        return 0;
    if (most == 0)
        return error_set(
            err, ERROR_USAGE,
            "compression %s has no levels; leave the level out, or use gz, lz4 or zstd",
            codec_names[s->codec]);
    return error_set(err, ERROR_USAGE, "compression %s has levels 1 to %d, not %d",
                     codec_names[s->codec], most, s->level);
}

static int check_bloom(const struct hfile_settings *s, struct error *err)
{
    if (s->bloom == BLOOM_ROWPREFIX && (s->bloom_prefix < 1 || s->bloom_prefix > ROW_MAX_SIZE))
        return error_set(err, ERROR_USAGE, "the bloom %s needs a prefix length from 1 to %d",
                         bloom_type_names[s->bloom], ROW_MAX_SIZE);
    if (!(s->bloom_error_rate >= MIN_BLOOM_ERROR_RATE && s->bloom_error_rate < 1))
        return error_set(err, ERROR_USAGE,
                         "the bloom's error rate must be at least %g and below 1 (0.01 is one "
                         "percent), not %g",
                         MIN_BLOOM_ERROR_RATE, s->bloom_error_rate);
    return 0;
}

static int check_size(const char *what, uint32_t size, struct error *err)
{
    if (size < 1 || size > MAX_BLOCK_SIZE)
        return error_set(err, ERROR_USAGE, "the %s must be from 1 byte to %zu MiB, not %u bytes",
                         what, MAX_BLOCK_SIZE / MIB, size);
    return 0;
}

int hfile_settings_check(const struct hfile_settings *settings, struct error *err)
{
    if (check_level(settings, err) < 0 || check_bloom(settings, err) < 0 ||
        check_size("block size", settings->block_size, err) < 0)
        return -1;
    return check_size("index block size", settings->index_block_size, err);
}
