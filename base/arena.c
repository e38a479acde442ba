#include "base/arena.h"

#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct arena_block {
    struct arena_block *older;
    size_t used;
    size_t capacity;
    alignas(max_align_t) uint8_t data[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t len;
    if (__builtin_mul_overflow(count, size, &len) || len > SIZE_MAX / 2)
        len = SIZE_MAX / 2; /* more than any machine has, so it ends as exhaustion */
    len = (len + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);

    struct arena_block *block = arena->newest;
    if (!block || len > block->capacity - block->used) {
        size_t capacity = size_max(len, size_clamp(arena->size, KIB, 256 * KIB));
        block = memory_zeroed(1, sizeof *block + capacity + BYTES_SLACK);
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
        arena->size += capacity;
    }
    block->used += len;
    return block->data + block->used - len;
}

void arena_release(struct arena *arena)
{
    /* An arena may live inside a structure that it holds. */
    struct arena_block *block = arena->newest;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void *arena_make_room(struct arena *arena, void *array, size_t count, size_t size)
{
    if (count & (count - 1)) {
        memset((char *)array + count * size, 0, size);
        return array;
    }
    void *larger = arena_alloc(arena, size_max(2 * count, 1), size);
    store_bytes(larger, bytes_of(array, count * size));
    return larger;
}

struct bytes arena_bytes(struct arena *arena, struct bytes original)
{
    uint8_t *copy = arena_alloc(arena, original.len + 1, 1);
    store_bytes(copy, original);
    return bytes_of(copy, original.len);
}

char *arena_string(struct arena *arena, const char *text)
{
    return (char *)arena_bytes(arena, bytes_of_string(text)).data;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int len = vsnprintf(NULL, 0, format, args);
    va_end(args);

    size_t size = len < 0 ? 1 : (size_t)len + 1;
    char *text = arena_alloc(arena, size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}
