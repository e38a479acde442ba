/* GZ is one gzip member, and bare ZSTD one zstd frame. The others are in Hadoop's block framing:
 * the raw length, then for each chunk its compressed length and bytes. */
#include "formats/codec.h"

#include "base/memory.h"

#include <assert.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lz4hc.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zstd.h>

#define FRAME_LENGTH_SIZE 4
/* Hadoop reads a chunk into 256 KiB, which this many bytes fit even if Snappy makes them grow. */
#define FRAME_CHUNK_SIZE 218422
#define GZIP_DEFAULT_LEVEL 1

static const struct {
    int max_level;
    size_t max_ratio; /* no valid input grows more, so a false size is refused unallocated */
} limits[CODEC_COUNT] = {
    [CODEC_NONE] = {0, 1},      [CODEC_GZ] = {ISAL_DEF_MAX_LEVEL, 1032},
    [CODEC_SNAPPY] = {0, 22},   [CODEC_LZ4] = {LZ4HC_CLEVEL_MAX, 255},
    [CODEC_ZSTD] = {22, 32768}, [CODEC_ZSTD_FRAMED] = {22, 32768},
};

int codec_max_level(enum codec codec)
{
    return limits[codec].max_level;
}

struct gzip_state {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL3_DEFAULT];
};

struct compressor {
    enum codec codec;
    int level;
    struct gzip_state *gzip;
    LZ4_streamHC_t *lz4_high;
    ZSTD_CCtx *zstd;
};

struct compressor *compressor_new(enum codec codec, int level)
{
    assert(level >= 0 && level <= codec_max_level(codec));
    struct compressor *c = NEW(struct compressor);
    c->codec = codec;
    c->level = level;
    if (codec == CODEC_GZ)
        c->gzip = NEW(struct gzip_state);
    else if (codec == CODEC_LZ4 && level > 1)
        c->lz4_high = NEW(LZ4_streamHC_t);
    else if (codec == CODEC_ZSTD || codec == CODEC_ZSTD_FRAMED)
        c->zstd = memory_checked(ZSTD_createCCtx());
    return c;
}

void compressor_free(struct compressor *compressor)
{
    if (!compressor)
        return;
    free(compressor->gzip);
    free(compressor->lz4_high);
    ZSTD_freeCCtx(compressor->zstd);
    free(compressor);
}

/* Each of these is given room for the worst case, so it has no way to fail but for memory. */
static void compress_gzip(struct compressor *c, struct bytes raw, struct buffer *out)
{
    size_t room = raw.len + raw.len / 1024 + 1024;
    struct isal_zstream *stream = &c->gzip->stream;
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->level = c->level ? (uint32_t)c->level : GZIP_DEFAULT_LEVEL;
    stream->level_buf = c->gzip->tables;
    stream->level_buf_size = sizeof c->gzip->tables;
    stream->next_out = buffer_reserve(out, room);
    stream->avail_out = (uint32_t)room;
    stream->next_in = raw.len ? (uint8_t *)raw.data : stream->next_out;
    stream->avail_in = (uint32_t)raw.len;
    int status = isal_deflate_stateless(stream);
    assert(status == COMP_OK);
    buffer_commit(out, stream->next_out);
}

static void compress_snappy(struct bytes raw, struct buffer *out)
{
    size_t size = snappy_max_compressed_length(raw.len);
    char *at = (char *)buffer_reserve(out, size);
    snappy_status status = snappy_compress((const char *)raw.data, raw.len, at, &size);
    assert(status == SNAPPY_OK);
    out->len += size;
}

static void compress_lz4(struct compressor *c, struct bytes raw, struct buffer *out)
{
    const char *from = (const char *)raw.data;
    int len = (int)raw.len;
    int room = LZ4_compressBound(len);
    char *at = (char *)buffer_reserve(out, (size_t)room);
    int size = c->lz4_high ? LZ4_compress_HC_extStateHC(c->lz4_high, from, at, len, room, c->level)
                           : LZ4_compress_default(from, at, len, room);
    assert(size > 0);
    out->len += (size_t)size;
}

static void compress_zstd(struct compressor *c, struct bytes raw, struct buffer *out)
{
    size_t room = ZSTD_compressBound(raw.len);
    size_t size =
        ZSTD_compressCCtx(c->zstd, buffer_reserve(out, room), room, raw.data, raw.len, c->level);
    if (ZSTD_isError(size))
        memory_checked(NULL);
    out->len += size;
}

static void compress_framed(struct compressor *c, struct bytes raw, struct buffer *out)
{
    store_be32(buffer_extend(out, FRAME_LENGTH_SIZE), (uint32_t)raw.len);
    while (raw.len) {
        struct bytes chunk = bytes_of(raw.data, size_min(raw.len, FRAME_CHUNK_SIZE));
        buffer_extend(out, FRAME_LENGTH_SIZE);
        size_t start = out->len;
        if (c->codec == CODEC_SNAPPY)
            compress_snappy(chunk, out);
        else if (c->codec == CODEC_LZ4)
            compress_lz4(c, chunk, out);
        else
            compress_zstd(c, chunk, out);
        store_be32(out->data + start - FRAME_LENGTH_SIZE, (uint32_t)(out->len - start));
        raw = bytes_after(raw, chunk.len);
    }
}

void compressor_append(struct compressor *compressor, struct bytes raw, struct buffer *out)
{
    if (compressor->codec == CODEC_NONE)
        buffer_append(out, raw);
    else if (compressor->codec == CODEC_GZ)
        compress_gzip(compressor, raw, out);
    else if (compressor->codec == CODEC_ZSTD)
        compress_zstd(compressor, raw, out);
    else
        compress_framed(compressor, raw, out);
}

/* Each part is made when first needed. */
struct decompressor {
    struct inflate_state *gzip;
    ZSTD_DCtx *zstd;
};

struct decompressor *decompressor_new(void)
{
    return NEW(struct decompressor);
}

void decompressor_free(struct decompressor *decompressor)
{
    if (!decompressor)
        return;
    free(decompressor->gzip);
    ZSTD_freeDCtx(decompressor->zstd);
    free(decompressor);
}

/* Each of these writes at most `room` bytes, and gives how many, or DAMAGED. */
#define DAMAGED SIZE_MAX

static size_t expand_gzip(struct decompressor *d, struct bytes stored, uint8_t *out, size_t room)
{
    if (!d->gzip)
        d->gzip = NEW(struct inflate_state);
    struct inflate_state *state = d->gzip;
    isal_inflate_init(state);
    state->next_in = (uint8_t *)stored.data;
    state->avail_in = (uint32_t)stored.len;
    /* Read apart, so that optional parts of the header are skipped and copied nowhere. */
    struct isal_gzip_header header = {0};
    if (isal_read_gzip_header(state, &header) != ISAL_DECOMP_OK)
        return DAMAGED;
    state->crc_flag = ISAL_GZIP_NO_HDR_VER;
    state->next_out = out;
    state->avail_out = (uint32_t)room;
    return isal_inflate_stateless(state) == ISAL_DECOMP_OK ? room - state->avail_out : DAMAGED;
}

static size_t expand_snappy(struct bytes stored, uint8_t *out, size_t room)
{
    snappy_status status =
        snappy_uncompress((const char *)stored.data, stored.len, (char *)out, &room);
    return status == SNAPPY_OK ? room : DAMAGED;
}

static size_t expand_lz4(struct bytes stored, uint8_t *out, size_t room)
{
    int size =
        LZ4_decompress_safe((const char *)stored.data, (char *)out, (int)stored.len, (int)room);
    return size < 0 ? DAMAGED : (size_t)size;
}

static size_t expand_zstd(struct decompressor *d, struct bytes stored, uint8_t *out, size_t room)
{
    if (!d->zstd)
        d->zstd = memory_checked(ZSTD_createDCtx());
    size_t size = ZSTD_decompressDCtx(d->zstd, out, room, stored.data, stored.len);
    return ZSTD_isError(size) ? DAMAGED : size;
}

static bool take_length(struct bytes *stored, size_t *len)
{
    if (stored->len < FRAME_LENGTH_SIZE)
        return false;
    *len = load_be32(stored->data);
    *stored = bytes_after(*stored, FRAME_LENGTH_SIZE);
    return true;
}

/* Hadoop may write several groups of chunks, each with its raw length, and an empty one last. */
static size_t expand_framed(struct decompressor *d, enum codec codec, struct bytes stored,
                            uint8_t *out, size_t room)
{
    size_t done = 0;
    for (size_t due; stored.len;) {
        if (!take_length(&stored, &due) || due > room - done)
            return DAMAGED;
        for (size_t len; due;) {
            if (!take_length(&stored, &len) || len > stored.len)
                return DAMAGED;
            struct bytes chunk = bytes_of(stored.data, len);
            size_t size = codec == CODEC_SNAPPY ? expand_snappy(chunk, out + done, due)
                          : codec == CODEC_LZ4  ? expand_lz4(chunk, out + done, due)
                                                : expand_zstd(d, chunk, out + done, due);
            if (size == DAMAGED)
                return DAMAGED;
            done += size;
            due -= size;
            stored = bytes_after(stored, len);
        }
    }
    return done;
}

enum codec codec_zstd_layout(struct bytes stored, size_t raw_size)
{
    bool bare = stored.len >= FRAME_LENGTH_SIZE && load_le32(stored.data) == ZSTD_MAGICNUMBER &&
                load_be32(stored.data) != raw_size;
    return bare ? CODEC_ZSTD : CODEC_ZSTD_FRAMED;
}

static size_t expand(struct decompressor *d, enum codec codec, struct bytes stored, uint8_t *out,
                     size_t room)
{
    if (codec == CODEC_NONE || !stored.len)
        return stored.len > room ? DAMAGED : (size_t)(store_bytes(out, stored) - out);
    if (codec == CODEC_GZ)
        return expand_gzip(d, stored, out, room);
    if (codec == CODEC_ZSTD)
        return expand_zstd(d, stored, out, room);
    return expand_framed(d, codec, stored, out, room);
}

int decompressor_run(struct decompressor *decompressor, enum codec codec, struct bytes stored,
                     size_t raw_size, struct buffer *out, struct error *err)
{
    if (codec == CODEC_ZSTD || codec == CODEC_ZSTD_FRAMED)
        codec = codec_zstd_layout(stored, raw_size);
    out->len = 0;
    if (raw_size / limits[codec].max_ratio > stored.len ||
        expand(decompressor, codec, stored, buffer_reserve(out, raw_size), raw_size) != raw_size)
        return error_set(err, ERROR_FAILED,
                         "the block's %zu stored bytes (codec %s) do not decompress to the %zu "
                         "that its header states",
                         stored.len, codec_names[codec], raw_size);
    out->len = raw_size;
    return 0;
}
