#include "sorter/run.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

/* A spilled page is at least this many times its first key, which stays in memory. */
#define PAGE_TO_KEY_RATIO 64

/* A run is read once, so time to compress counts for more than size. */
#define SPILL_LEVEL (-10)

static struct page *add_page(struct run *run, struct page page)
{
    run->size += page.size;
    run->largest_page = size_max(run->largest_page, page.size);
    struct page *added = ARRAY_PUSH(run->pages, run->page_count);
    *added = page;
    return added;
}

static void finish_pages(struct run *run)
{
    run->pages = memory_resize(run->pages, run->page_count, sizeof *run->pages);
    run->held = run->mapped + run->keys.size + run->page_count * sizeof *run->pages;
}

static size_t mapping_for(size_t len)
{
    /* A whole huge page is cheaper than a good part of one in small pages. */
    size_t size = len + BYTES_SLACK;
    size_t rest = -size % HUGE_PAGE_SIZE;
    return rest < size / 8 ? size + rest : size;
}

struct run *run_draft(const struct sort_item *sorted, size_t count, struct buffer *draft)
{
    const size_t lookahead = 12;
    struct run *run = NEW(struct run);
    draft->len = 0;
    for (size_t i = 0; i < count;) {
        struct page page = {.offset = draft->len};
        if (entry_size(sorted[i].entry) > MEMORY_PAGE_SIZE) {
            page.size = (uint32_t)entry_size(sorted[i].entry);
            buffer_append(draft, bytes_of(sorted[i++].entry, page.size));
        }
        for (; i < count && page.size + entry_size(sorted[i].entry) <= MEMORY_PAGE_SIZE; i++) {
            const char *ahead = (const char *)sorted[size_min(i + lookahead, count - 1)].entry;
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + 64);
            page_add(&page, page.size ? sorted[i - 1].entry : NULL, sorted[i].entry, draft);
        }
        add_page(run, page);
    }
    run->mapped = mapping_for(draft->len);
    finish_pages(run);
    return run;
}

void run_place(struct run *run, const struct buffer *draft)
{
    run->memory = memory_map(run->mapped);
    store_bytes(run->memory, buffer_bytes(draft));
    for (struct page *page = run->pages; page < run->pages + run->page_count; page++)
        page->first_key = page_first_key(page, run->memory + page->offset);
}

void run_free(struct run *run)
{
    if (!run)
        return;
    if (run->file && run->page_count) {
        const struct page *last = &run->pages[run->page_count - 1];
        uint64_t start = run->pages[0].offset;
        file_discard(run->file, start, last->offset + last->stored_size - start);
    }
    memory_unmap(run->memory, run->mapped);
    arena_release(&run->keys);
    free(run->pages);
    free(run);
}

size_t run_pages_below(const struct run *run, struct bytes key)
{
    size_t low = 0;
    for (size_t high = run->page_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(run->pages[middle].first_key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const uint8_t *run_read_page(const struct run *run, size_t page, struct page_reader *reader,
                             struct buffer *space, struct error *err)
{
    const struct page *p = &run->pages[page];
    if (run->memory)
        return page_entries(p, run->memory + p->offset, space);

    uint8_t *stored = buffer_reserve(&reader->stored, p->stored_size);
    if (file_read_at(run->file, p->offset, stored, p->stored_size, err) < 0)
        return NULL;
    if (!reader->zstd)
        reader->zstd = memory_checked(ZSTD_createDCtx());
    uint8_t *bytes = buffer_reserve(p->compact_size ? &reader->compact : space, page_bytes(p));
    size_t size = ZSTD_decompressDCtx(reader->zstd, bytes, page_bytes(p), stored, p->stored_size);
    if (size == page_bytes(p))
        return page_entries(p, bytes, space);
    error_set(err, ERROR_FAILED, "%s is damaged at byte %" PRIu64 ": %s", run->file->path,
              p->offset, ZSTD_isError(size) ? ZSTD_getErrorName(size) : "a page is too short");
    return NULL;
}

void run_prefetch_page(const struct run *run, size_t page)
{
    const size_t cache_line = 64;
    if (!run->memory || page >= run->page_count)
        return;
    for (size_t at = 0; at < run->pages[page].compact_size; at += cache_line)
        __builtin_prefetch(run->memory + run->pages[page].offset + at, 0, 2);
}

void page_reader_release(struct page_reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    buffer_release(&reader->stored);
    buffer_release(&reader->compact);
    *reader = (struct page_reader){0};
}

struct run_writer {
    struct run *run;
    struct spill_file *file;
    size_t page_size;
    ZSTD_CCtx *zstd;
    struct page page;
    const struct entry *previous;
    struct buffer compact;
    struct buffer stored;
};

struct run_writer *run_writer_new(struct spill_file *file, size_t page_size)
{
    struct run_writer *writer = NEW(struct run_writer);
    writer->run = NEW(struct run);
    writer->run->file = &file->file;
    writer->file = file;
    writer->page_size = page_size;
    writer->zstd = memory_checked(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, SPILL_LEVEL);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    return writer;
}

static int write_page(struct run_writer *writer, struct page page, const uint8_t *bytes,
                      struct error *err)
{
    size_t room = ZSTD_compressBound(page_bytes(&page));
    uint8_t *stored = buffer_reserve(&writer->stored, room);
    size_t size = ZSTD_compress2(writer->zstd, stored, room, bytes, page_bytes(&page));
    if (ZSTD_isError(size))
        return error_set(err, ERROR_FAILED, "cannot compress a run: %s", ZSTD_getErrorName(size));
    struct spill_file *file = writer->file;
    if (interrupt_check(err) < 0 ||
        file_write_at(&file->file, file->size, bytes_of(stored, size), err) < 0)
        return -1;

    page.first_key = arena_bytes(&writer->run->keys, page_first_key(&page, bytes));
    page.offset = file->size;
    page.stored_size = (uint32_t)size;
    add_page(writer->run, page);
    file->size += size;
    return 0;
}

static int flush_page(struct run_writer *writer, struct error *err)
{
    struct page page = writer->page;
    writer->page = (struct page){0};
    writer->previous = NULL;
    writer->compact.len = 0;
    return page.size ? write_page(writer, page, writer->compact.data, err) : 0;
}

int run_writer_add(struct run_writer *writer, const struct entry *entry, struct error *err)
{
    size_t size = entry_size(entry);
    size_t limit = size_max(writer->page_size, PAGE_TO_KEY_RATIO * (size_t)entry->key_len);
    if (writer->page.size + size > limit && flush_page(writer, err) < 0)
        return -1;
    if (size > limit)
        return write_page(writer, (struct page){.size = (uint32_t)size}, (const uint8_t *)entry,
                          err);
    page_add(&writer->page, writer->previous, entry, &writer->compact);
    writer->previous = entry;
    return 0;
}

struct run *run_writer_finish(struct run_writer *writer, struct error *err)
{
    if (flush_page(writer, err) < 0)
        return NULL;
    struct run *run = writer->run;
    writer->run = NULL;
    finish_pages(run);
    return run;
}

void run_writer_free(struct run_writer *writer)
{
    if (!writer)
        return;
    run_free(writer->run);
    ZSTD_freeCCtx(writer->zstd);
    buffer_release(&writer->compact);
    buffer_release(&writer->stored);
    free(writer);
}
