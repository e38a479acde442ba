#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*on_exhaustion)(void) = abort;

void memory_on_exhaustion(void (*handler)(void))
{
    on_exhaustion = handler;
}

void memory_keep_little(void)
{
    mallopt(M_MMAP_THRESHOLD, (int)(512 * KIB));
    mallopt(M_TRIM_THRESHOLD, (int)MIB);
}

void *memory_checked(void *block)
{
    if (block)
        return block;
    on_exhaustion();
    abort();
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(size_max(count, 1), size_max(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return memory_checked(reallocarray(block, size_max(count, 1), size_max(size, 1)));
}

char *memory_string(const char *text)
{
    return memory_checked(strdup(text));
}

char *memory_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    return memory_checked(len < 0 ? NULL : text);
}

void *memory_make_room(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        array = memory_resize(array, 2 * count, size);
    memset((char *)array + count * size, 0, size);
    return array;
}

void *memory_map(size_t size)
{
    /* Huge pages need an aligned address: map more than enough, and trim both ends. */
    size_t page = (size_t)getpagesize();
    size = (size + page - 1) / page * page;
    char *mapped = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory_checked(mapped == MAP_FAILED ? NULL : mapped);
    size_t lead = -(uintptr_t)mapped % HUGE_PAGE_SIZE;
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE_SIZE - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    return mapped + lead;
}

void memory_unmap(void *block, size_t size)
{
    if (block)
        munmap(block, size);
}
