#include "sorter/run.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

/* A spilled page is at least this many times its first key, which stays in memory. */
#define PAGE_TO_KEY_RATIO 64

/* A run is read once, so time to compress counts for more than size. */
#define SPILL_LEVEL (-10)

/* A page can be one entry of many megabytes, so it goes to and from the disk in pieces. */
#define PIECE_SIZE (256 * KIB)

static void add_page(struct run *run, struct page page)
{
    run->size += page.size;
    run->largest_page = size_max(run->largest_page, page.size);
    *ARRAY_PUSH(run->pages, run->page_count) = page;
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

static struct page draft_page(const struct sort_item *sorted, size_t *next, size_t count,
                              struct buffer *draft)
{
    const size_t lookahead = 12;
    struct page page = {.offset = draft->len};
    size_t i = *next;
    for (; i < count && page.size + entry_size(sorted[i].entry) <= MEMORY_PAGE_SIZE; i++) {
        const char *ahead = (const char *)sorted[size_min(i + lookahead, count - 1)].entry;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 64);
        page_add(&page, page.size ? sorted[i - 1].entry : NULL, sorted[i].entry, draft);
    }
    *next = i;
    return page;
}

struct run *run_draft(const struct sort_item *sorted, size_t count, struct buffer *draft)
{
    struct run *run = NEW(struct run);
    size_t large = 0;
    draft->len = 0;
    for (size_t i = 0; i < count;) {
        const struct entry *entry = sorted[i].entry;
        if (entry_size(entry) <= MEMORY_PAGE_SIZE) {
            add_page(run, draft_page(sorted, &i, count, draft));
            continue;
        }
        /* A large entry waits in its batch, where its key leads to it, and is copied only once. */
        add_page(run, (struct page){entry_key(entry), .size = (uint32_t)entry_size(entry)});
        large += entry_size(entry);
        i++;
    }
    run->mapped = mapping_for(draft->len + large);
    finish_pages(run);
    return run;
}

void run_place(struct run *run, const struct buffer *draft)
{
    run->memory = memory_map(run->mapped);
    uint8_t *end = store_bytes(run->memory, buffer_bytes(draft));
    for (struct page *page = run->pages; page < run->pages + run->page_count; page++) {
        if (!page->compact_size) {
            page->offset = (uint64_t)(end - run->memory);
            end =
                store_bytes(end, bytes_of(page->first_key.data - sizeof(struct entry), page->size));
        }
        page->first_key = page_first_key(page, run->memory + page->offset);
    }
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

static int read_spilled(const struct file *file, const struct page *page,
                        struct page_reader *reader, ZSTD_outBuffer *out, struct error *err)
{
    if (!reader->zstd)
        reader->zstd = memory_checked(ZSTD_createDCtx());
    ZSTD_DCtx_reset(reader->zstd, ZSTD_reset_session_only);
    size_t left = 1;
    for (size_t done = 0, len; done < page->stored_size && left && !ZSTD_isError(left);
         done += len) {
        len = size_min(page->stored_size - done, PIECE_SIZE);
        ZSTD_inBuffer in = {buffer_reserve(&reader->stored, len), len, 0};
        if (file_read_at(file, page->offset + done, reader->stored.data, len, err) < 0)
            return -1;
        do /* zstd fails by itself if it can make no progress */
            left = ZSTD_decompressStream(reader->zstd, out, &in);
        while (in.pos < in.size && left && !ZSTD_isError(left));
    }
    if (!left && out->pos == out->size)
        return 0;
    return error_set(err, ERROR_FAILED, "%s is damaged at byte %" PRIu64 ": %s", file->path,
                     page->offset, ZSTD_isError(left) ? ZSTD_getErrorName(left) : "wrong size");
}

const uint8_t *run_read_page(const struct run *run, size_t page, struct page_reader *reader,
                             struct buffer *space, struct error *err)
{
    const struct page *p = &run->pages[page];
    if (run->memory)
        return page_entries(p, run->memory + p->offset, space);
    uint8_t *bytes = buffer_reserve(p->compact_size ? &reader->compact : space, page_bytes(p));
    if (read_spilled(run->file, p, reader, &(ZSTD_outBuffer){bytes, page_bytes(p), 0}, err) < 0)
        return NULL;
    return page_entries(p, bytes, space);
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
    struct spill_file *file = writer->file;
    ZSTD_inBuffer in = {bytes, page_bytes(&page), 0};
    page.offset = file->size;
    for (size_t left = 1; left;) {
        ZSTD_outBuffer out = {buffer_reserve(&writer->stored, PIECE_SIZE), PIECE_SIZE, 0};
        left = ZSTD_compressStream2(writer->zstd, &out, &in, ZSTD_e_end);
        if (ZSTD_isError(left))
            return error_set(err, ERROR_FAILED, "cannot compress a run: %s",
                             ZSTD_getErrorName(left));
        if (interrupt_check(err) < 0 ||
            file_write_at(&file->file, file->size, bytes_of(out.dst, out.pos), err) < 0)
            return -1;
        file->size += out.pos;
    }
    page.first_key = arena_bytes(&writer->run->keys, page_first_key(&page, bytes));
    page.stored_size = (uint32_t)(file->size - page.offset);
    add_page(writer->run, page);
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
