/* A growable run of bytes. All zeros is an empty buffer. Once it has storage, BYTES_SLACK bytes
 * past the reserved room can be read and overwritten. Growing moves the bytes. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct buffer {
    uint8_t *data;
    size_t len;
    size_t capacity;
};

void buffer_grow(struct buffer *b, size_t room);
void buffer_release(struct buffer *b);

/* Makes room for `room` more bytes, and gives their address. buffer_commit takes them in. */
static inline uint8_t *buffer_reserve(struct buffer *b, size_t room)
{
    if (__builtin_expect(room >= b->capacity - b->len, 0))
        buffer_grow(b, room);
    return b->data + b->len;
}

static inline void buffer_commit(struct buffer *b, const uint8_t *end)
{
    b->len = (size_t)(end - b->data);
}

/* Adds `len` bytes for the caller to fill. */
static inline uint8_t *buffer_extend(struct buffer *b, size_t len)
{
    uint8_t *at = buffer_reserve(b, len);
    b->len += len;
    return at;
}

static inline void buffer_append(struct buffer *b, struct bytes more)
{
    store_bytes(buffer_extend(b, more.len), more);
}

static inline void buffer_append_byte(struct buffer *b, uint8_t byte)
{
    *buffer_extend(b, 1) = byte;
}

static inline void buffer_append_string(struct buffer *b, const char *text)
{
    buffer_append(b, bytes_of_string(text));
}

static inline void buffer_assign(struct buffer *b, struct bytes content)
{
    b->len = 0;
    buffer_append(b, content);
}

static inline struct bytes buffer_bytes(const struct buffer *b)
{
    return bytes_of(b->data, b->len);
}

void buffer_printf(struct buffer *b, const char *format, ...) PRINTF_LIKE(2);

/* The content as a C string, valid until the buffer changes. The NUL is not counted in `len`. */
char *buffer_string(struct buffer *b);
