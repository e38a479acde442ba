/* The libraries are called directly because libarchive's filters let damage through: they ignore
 * gzip's CRC, and take a damaged second member for harmless trailing bytes. */
#include "mapper/input/decompress.h"

#include "base/memory.h"
#include "base/text.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <stdlib.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the constants */
#include <zstd.h>

#define INPUT_STEP (128 * KIB)

enum step {
    STEP_GOING,
    STEP_MEMBER_ENDED,
    STEP_DAMAGED,
};

struct decoder {
    const struct compression *compression;
    union {
        struct inflate_state *gzip;
        ZSTD_DStream *zstd;
        lzma_stream xz;
        bz_stream bzip2;
    };
    bool in_member;
    size_t window;
    size_t memory;
    uint64_t produced;
};

/* What a step may read and fill. It moves both past what it used. */
struct transfer {
    struct bytes in;
    uint8_t *out;
    size_t room;
};

struct compression {
    const char *name;
    bool (*starts)(struct bytes start);
    void (*begin_member)(struct decoder *d);
    enum step (*step)(struct decoder *d, struct transfer *t);
    void (*release)(struct decoder *d);
};

static void advance(struct transfer *t, size_t in_left, size_t room_left)
{
    t->in = bytes_after(t->in, t->in.len - in_left);
    t->out += t->room - room_left;
    t->room = room_left;
}

static bool gzip_starts(struct bytes start)
{
    return bytes_has_prefix(start, bytes_of("\x1F\x8B\x08", 3));
}

static void gzip_begin(struct decoder *d)
{
    if (!d->gzip)
        d->gzip = memory_resize(NULL, 1, sizeof *d->gzip);
    isal_inflate_init(d->gzip);
    d->gzip->crc_flag = ISAL_GZIP;
}

static enum step gzip_step(struct decoder *d, struct transfer *t)
{
    struct inflate_state *state = d->gzip;
    state->next_in = (uint8_t *)t->in.data;
    state->avail_in = (uint32_t)t->in.len;
    state->next_out = t->out;
    state->avail_out = (uint32_t)t->room;
    if (isal_inflate(state) != ISAL_DECOMP_OK)
        return STEP_DAMAGED;
    advance(t, state->avail_in, state->avail_out);
    return state->block_state == ISAL_BLOCK_FINISH ? STEP_MEMBER_ENDED : STEP_GOING;
}

static void gzip_release(struct decoder *d)
{
    free(d->gzip);
}

static bool zstd_starts(struct bytes start)
{
    uint32_t magic = start.len >= 8 ? load_le32(start.data) : 0;
    /* pzstd starts with a skippable frame. Its magic could be text, but its short length not. */
    bool skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    return magic == ZSTD_MAGICNUMBER || (skippable && start.data[7] == 0);
}

static void zstd_begin(struct decoder *d)
{
    if (d->zstd)
        return;
    d->zstd = memory_checked(ZSTD_createDStream());
    ZSTD_DCtx_setParameter(d->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
}

static enum step zstd_step(struct decoder *d, struct transfer *t)
{
    ZSTD_inBuffer in = {t->in.data, t->in.len, 0};
    ZSTD_outBuffer out = {t->out, t->room, 0};
    size_t hint = ZSTD_decompressStream(d->zstd, &out, &in);
    if (ZSTD_isError(hint))
        return STEP_DAMAGED;
    advance(t, in.size - in.pos, out.size - out.pos);
    d->window = ZSTD_sizeof_DStream(d->zstd);
    return hint == 0 ? STEP_MEMBER_ENDED : STEP_GOING;
}

static void zstd_release(struct decoder *d)
{
    ZSTD_freeDStream(d->zstd);
}

static bool xz_starts(struct bytes start)
{
    return bytes_has_prefix(start, bytes_of("\3757zXZ\0", 6));
}

static void xz_begin(struct decoder *d)
{
    memory_checked(lzma_stream_decoder(&d->xz, UINT64_MAX, 0) == LZMA_OK ? d : NULL);
}

static enum step xz_step(struct decoder *d, struct transfer *t)
{
    d->xz.next_in = t->in.data;
    d->xz.avail_in = t->in.len;
    d->xz.next_out = t->out;
    d->xz.avail_out = t->room;
    lzma_ret result = lzma_code(&d->xz, LZMA_RUN);
    advance(t, d->xz.avail_in, d->xz.avail_out);
    d->window = lzma_memusage(&d->xz);
    if (result == LZMA_STREAM_END)
        return STEP_MEMBER_ENDED;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? STEP_GOING : STEP_DAMAGED;
}

static void xz_release(struct decoder *d)
{
    lzma_end(&d->xz);
}

static bool bzip2_starts(struct bytes start)
{
    /* "BZh9" could be text, so look on to the mark of the first block, or of the end. */
    return start.len >= 10 && !memcmp(start.data, "BZh", 3) &&
           (!memcmp(start.data + 4, "1AY&SY", 6) || !memcmp(start.data + 4, "\027rE8P\220", 6));
}

static void bzip2_release(struct decoder *d)
{
    BZ2_bzDecompressEnd(&d->bzip2);
}

static void bzip2_begin(struct decoder *d)
{
    bzip2_release(d);
    memory_checked(BZ2_bzDecompressInit(&d->bzip2, 0, 0) == BZ_OK ? d : NULL);
}

static enum step bzip2_step(struct decoder *d, struct transfer *t)
{
    d->bzip2.next_in = (char *)t->in.data;
    d->bzip2.avail_in = (unsigned)t->in.len;
    d->bzip2.next_out = (char *)t->out;
    d->bzip2.avail_out = (unsigned)t->room;
    int result = BZ2_bzDecompress(&d->bzip2);
    advance(t, d->bzip2.avail_in, d->bzip2.avail_out);
    d->window = 4 * MIB;
    return result == BZ_STREAM_END ? STEP_MEMBER_ENDED
           : result == BZ_OK       ? STEP_GOING
                                   : STEP_DAMAGED;
}

static const struct compression compressions[] = {
    {"gzip", gzip_starts, gzip_begin, gzip_step, gzip_release},
    {"zstd", zstd_starts, zstd_begin, zstd_step, zstd_release},
    {"xz", xz_starts, xz_begin, xz_step, xz_release},
    {"bzip2", bzip2_starts, bzip2_begin, bzip2_step, bzip2_release},
};

const struct compression *compression_detect(struct bytes start)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++)
        if (compressions[i].starts(start))
            return &compressions[i];
    return NULL;
}

static int damaged(const struct decoder *d, const char *how, struct error *err)
{
    return error_set(err, ERROR_FAILED, "the %s data is %s; fetch the file again",
                     d->compression->name, how);
}

/* Passes over the zeros that tapes and xz pad with. Gives 1 at a member, and 0 at the end. */
static int find_member(struct stream *below, struct error *err)
{
    for (;;) {
        struct bytes in;
        if (stream_peek(below, INPUT_STEP, &in, err) < 0)
            return -1;
        size_t zeros = 0;
        while (zeros < in.len && !in.data[zeros])
            zeros++;
        stream_skip(below, zeros);
        if (!zeros)
            return in.len > 0;
    }
}

static ssize_t decompress_fill(struct stream *self, uint8_t *out, size_t len, struct error *err)
{
    struct decoder *d = self->state;
    struct transfer t = {.out = out, .room = size_min(len, GIB)};
    while (t.out == out) {
        if (!d->in_member) {
            int found = find_member(self->below, err);
            if (found <= 0)
                return found;
            d->compression->begin_member(d);
        }
        if (stream_peek(self->below, stream_buffered(self->below) ? 1 : INPUT_STEP, &t.in, err) < 0)
            return -1;
        size_t offered = t.in.len;
        enum step step = d->compression->step(d, &t);
        if (step == STEP_DAMAGED)
            return damaged(d, "damaged", err);
        if (step == STEP_GOING && t.out == out && t.in.len == offered)
            return damaged(d, offered ? "damaged" : "cut short", err);
        stream_skip(self->below, offered - t.in.len);
        d->in_member = step == STEP_GOING;
    }
    /* A window takes memory only as far as it is filled, so a small file may state any size. */
    d->produced += (uint64_t)(t.out - out);
    if (size_min(d->window, d->produced) > d->memory)
        return error_set(err, ERROR_USAGE,
                         "its %s window of %s is more than reading may use (%s); raise --memory",
                         d->compression->name, text_size(d->window).text,
                         text_size(d->memory).text);
    return t.out - out;
}

static void decoder_free(void *state)
{
    struct decoder *d = state;
    d->compression->release(d);
    free(d);
}

void decompress_open(struct stream *stream, struct stream *below,
                     const struct compression *compression, size_t memory)
{
    struct decoder *d = NEW(struct decoder);
    d->compression = compression;
    d->memory = memory;
    stream->fill = decompress_fill;
    stream->free_state = decoder_free;
    stream->state = d;
    stream->below = below;
}

size_t decompress_memory(const struct stream *stream)
{
    const struct decoder *d = stream->state;
    return stream->ended ? size_min(d->window, d->produced) : d->window;
}
