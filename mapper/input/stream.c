#include "mapper/input/stream.h"

#include "base/interrupt.h"
#include "base/memory.h"

#define DRAIN_STEP (256 * KIB)

static ssize_t fill(struct stream *stream, uint8_t *out, size_t len, struct error *err)
{
    if (stream->ended)
        return 0;
    ssize_t got = stream->fill(stream, out, len, err);
    stream->ended = got == 0;
    return got;
}

int stream_peek(struct stream *stream, size_t len, struct bytes *ahead, struct error *err)
{
    struct buffer *buffer = &stream->ahead;
    if (stream->taken && stream_buffered(stream) < len) {
        buffer->len = stream_buffered(stream);
        memmove(buffer->data, buffer->data + stream->taken, buffer->len);
        stream->taken = 0;
    }
    while (stream_buffered(stream) < len && !stream->ended) {
        size_t missing = len - stream_buffered(stream);
        ssize_t got = fill(stream, buffer_reserve(buffer, missing), missing, err);
        if (got < 0)
            return -1;
        buffer->len += (size_t)got;
    }
    *ahead = bytes_after(buffer_bytes(buffer), stream->taken);
    return 0;
}

ssize_t stream_read(struct stream *stream, uint8_t *out, size_t len, struct error *err)
{
    size_t done = size_min(len, stream_buffered(stream));
    if (done)
        memcpy(out, stream->ahead.data + stream->taken, done);
    stream->taken += done;
    while (done < len && !stream->ended) {
        ssize_t got = fill(stream, out + done, len - done, err);
        if (got < 0)
            return -1;
        done += (size_t)got;
    }
    return (ssize_t)done;
}

int stream_drain(struct stream *stream, uint64_t len, struct error *err)
{
    while (len > 0 && (stream_buffered(stream) || !stream->ended)) {
        struct bytes ahead;
        if (interrupt_check(err) < 0 ||
            stream_peek(stream, size_min(len, DRAIN_STEP), &ahead, err) < 0)
            return -1;
        size_t step = size_min(len, ahead.len);
        stream_skip(stream, step);
        len -= step;
    }
    return 0;
}

void stream_close(struct stream *stream)
{
    if (stream->free_state)
        stream->free_state(stream->state);
    *stream = (struct stream){.ahead = stream->ahead};
    stream->ahead.len = 0;
}

void stream_release(struct stream *stream)
{
    stream_close(stream);
    buffer_release(&stream->ahead);
}
