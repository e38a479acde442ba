/* Many small allocations with one lifetime. All zeros is an empty arena. For one thread at a time.
 * What it gives is zeroed, aligned for any type, followed by BYTES_SLACK readable bytes, and stays
 * where it is until the arena is released. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct arena {
    struct arena_block *newest;
    size_t size; /* all that it holds, for callers that keep to a budget */
};

void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void arena_release(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* As ARRAY_PUSH, for an array in an arena. Growing moves the array. */
#define ARENA_PUSH(arena, array, count) \
    ((array) = arena_make_room(arena, array, count, sizeof *(array)), &(array)[(count)++])
void *arena_make_room(struct arena *arena, void *array, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Copies. Each is followed by a NUL, so `arena_bytes(...).data` is also a C string. */
struct bytes arena_bytes(struct arena *arena, struct bytes original);
char *arena_string(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
