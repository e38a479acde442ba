/* Bytes in sequence, with look-ahead. Streams stack: a file at the bottom, then decompressors,
 * archive members and an encoding, each reading the one below. For one thread at a time. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>

/* All zeros is a closed stream. One that has been closed keeps its buffer for the next use, since
 * a load may open 100,000 in turn; stream_release frees that. */
struct stream {
    /* Gives from 1 to `len` bytes, or 0 at an end that has passed all of its checks. */
    ssize_t (*fill)(struct stream *self, uint8_t *out, size_t len, struct error *err);
    void (*free_state)(void *state); /* may be NULL */
    void *state;
    struct stream *below;

    struct buffer ahead; /* filled, and from `taken` on not yet read */
    size_t taken;
    bool ended;
};

/* Shows what comes next: at least `len` bytes, unless the end is nearer. They are valid until the
 * next peek or read, and the BYTES_SLACK bytes after them may be overwritten. */
int stream_peek(struct stream *stream, size_t len, struct bytes *ahead, struct error *err);

/* Passes over bytes that a peek has shown. */
static inline void stream_skip(struct stream *stream, size_t len)
{
    stream->taken += len;
}

static inline size_t stream_buffered(const struct stream *stream)
{
    return stream->ahead.len - stream->taken;
}

/* Gives less than `len` only at the end. */
ssize_t stream_read(struct stream *stream, uint8_t *out, size_t len, struct error *err);

/* Passes over `len` bytes, or all that are left, so that the checks on them are made. */
int stream_drain(struct stream *stream, uint64_t len, struct error *err);

void stream_close(struct stream *stream);
void stream_release(struct stream *stream);
