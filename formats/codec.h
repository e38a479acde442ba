/* The codecs, each in the layout that HBase gives a block's payload. Both handles keep their
 * library's working memory between blocks, serve one thread at a time, and may be freed as NULL. */
#pragma once

#include "base/buffer.h"
#include "formats/hfile_settings.h"

/* Levels run from 1 to this; it is 0 for a codec that has none. */
int codec_max_level(enum codec codec);

/* `level` is 0 for the codec's default. */
struct compressor;
struct compressor *compressor_new(enum codec codec, int level);
void compressor_free(struct compressor *compressor);
void compressor_append(struct compressor *compressor, struct bytes raw, struct buffer *out);

struct decompressor;
struct decompressor *decompressor_new(void);
void decompressor_free(struct decompressor *decompressor);

/* Replaces the content of `out` with exactly `raw_size` bytes, or fails; `stored` may be anything.
 * CODEC_ZSTD and CODEC_ZSTD_FRAMED both read either layout. */
int decompressor_run(struct decompressor *decompressor, enum codec codec, struct bytes stored,
                     size_t raw_size, struct buffer *out, struct error *err);

/* A file does not say which layout of ZSTD it has, but each stored payload shows it. */
enum codec codec_zstd_layout(struct bytes stored, size_t raw_size);
