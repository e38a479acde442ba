/* Allocation that does not fail. Sizes that come from files are checked against limits before they
 * get here, and every stage keeps to a budget, so exhaustion is not an error to hand upwards. */
#pragma once

#include "base/error.h"

#include <stddef.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t amount, size_t parts)
{
    return (amount + parts - 1) / parts;
}

static inline size_t size_clamp(size_t value, size_t low, size_t high)
{
    return size_max(low, size_min(value, high));
}

/* Sets what happens when memory runs out. It must not return; the default aborts. */
void memory_on_exhaustion(void (*handler)(void));

/* Makes free give large blocks straight back to the kernel. Left alone, the allocator keeps them
 * for each thread, and the process outgrows its budget. */
void memory_keep_little(void);

/* The results are never NULL, and are released with free. */
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_string(const char *text) __attribute__((returns_nonnull));
char *memory_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Passes on what a library allocated, and takes NULL for exhaustion. */
void *memory_checked(void *block) __attribute__((returns_nonnull));

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* Adds one zeroed element to a malloc'd array that has never grown otherwise, and gives its
 * address. The capacity is the next power of two, so it needs no field of its own. */
#define ARRAY_PUSH(array, count) \
    ((array) = memory_make_room(array, count, sizeof *(array)), &(array)[(count)++])
void *memory_make_room(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Zeroed memory straight from the kernel, in huge pages where it offers them: far fewer faults for
 * blocks of megabytes, and unmapping really gives them back. */
#define HUGE_PAGE_SIZE (2 * MIB)
void *memory_map(size_t size) __attribute__((returns_nonnull));
void memory_unmap(void *block, size_t size);
