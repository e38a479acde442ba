#include "base/buffer.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_grow(struct buffer *b, size_t room)
{
    b->capacity = size_max(b->len + room + 1, b->capacity + b->capacity / 2);
    b->data = memory_resize(b->data, b->capacity + BYTES_SLACK, 1);
}

void buffer_release(struct buffer *b)
{
    free(b->data);
    *b = (struct buffer){0};
}

void buffer_printf(struct buffer *b, const char *format, ...)
{
    for (size_t room = 64;;) {
        va_list args;
        va_start(args, format);
        int len = vsnprintf((char *)buffer_reserve(b, room), room + 1, format, args);
        va_end(args);
        if (len < 0)
            return;
        if ((size_t)len <= room) {
            b->len += (size_t)len;
            return;
        }
        room = (size_t)len;
    }
}

char *buffer_string(struct buffer *b)
{
    *buffer_reserve(b, 1) = 0;
    return (char *)b->data;
}
