#include "sorter/run.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

/* Pages in memory cost only their place in the list, so they can be small. */
#define MEMORY_PAGE_SIZE (4 * KIB)

/* A spilled page is at least this many times its first key, which stays in memory. */
#define PAGE_TO_KEY_RATIO 64

/* A run is read once, so time to compress counts for more than size. */
#define SPILL_LEVEL (-1)

static size_t mapping_for(const struct batch *batch)
{
    /* A whole huge page is cheaper than most of one in small pages. */
    size_t size = batch->entries.len + BYTES_SLACK;
    size_t rest = -size % HUGE_PAGE_SIZE;
    return rest < size / 16 ? size + rest : size;
}

static size_t most_pages_for(const struct batch *batch)
{
    return batch->entries.len / MEMORY_PAGE_SIZE + 1;
}

size_t run_memory_for(const struct batch *batch)
{
    return mapping_for(batch) + most_pages_for(batch) * sizeof(struct page);
}

static void count_page(struct run *run, const struct page *page)
{
    run->size += page->size;
    run->largest_page = size_max(run->largest_page, page->size);
}

struct run *run_from_batch(const struct batch *batch, const struct sort_item *sorted)
{
    const size_t lookahead = 12;
    struct run *run = NEW(struct run);
    run->held = run_memory_for(batch);
    run->mapped = mapping_for(batch);
    run->entries = memory_map(run->mapped);
    run->pages = NEW_ARRAY(struct page, most_pages_for(batch));

    for (size_t i = 0; i < batch->count;) {
        uint8_t *start = run->entries + run->size;
        uint8_t *at = start;
        for (; i < batch->count && (size_t)(at - start) < MEMORY_PAGE_SIZE; i++) {
            const char *ahead =
                (const char *)sorted[size_min(i + lookahead, batch->count - 1)].entry;
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + 64);
            at = store_bytes(at, bytes_of(sorted[i].entry, entry_size(sorted[i].entry)));
        }
        struct page *page = &run->pages[run->page_count++];
        *page =
            (struct page){entry_key((struct entry *)start), run->size, (uint32_t)(at - start), 0};
        count_page(run, page);
    }
    return run;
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
    memory_unmap(run->entries, run->mapped);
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
    if (run->entries)
        return run->entries + p->offset;

    uint8_t *stored = buffer_reserve(&reader->stored, p->stored_size);
    if (file_read_at(run->file, p->offset, stored, p->stored_size, err) < 0)
        return NULL;
    if (!reader->zstd)
        reader->zstd = memory_checked(ZSTD_createDCtx());
    uint8_t *entries = buffer_reserve(space, p->size);
    size_t size = ZSTD_decompressDCtx(reader->zstd, entries, p->size, stored, p->stored_size);
    if (size == p->size)
        return entries;
    error_set(err, ERROR_FAILED, "%s is damaged at byte %" PRIu64 ": %s", run->file->path,
              p->offset, ZSTD_isError(size) ? ZSTD_getErrorName(size) : "a page is too short");
    return NULL;
}

void page_reader_release(struct page_reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    buffer_release(&reader->stored);
    *reader = (struct page_reader){0};
}

struct run_writer {
    struct run *run;
    struct spill_file *file;
    size_t page_size;
    ZSTD_CCtx *zstd;
    struct buffer page;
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

static int write_page(struct run_writer *writer, struct bytes entries, struct error *err)
{
    size_t room = ZSTD_compressBound(entries.len);
    uint8_t *stored = buffer_reserve(&writer->stored, room);
    size_t size = ZSTD_compress2(writer->zstd, stored, room, entries.data, entries.len);
    if (ZSTD_isError(size))
        return error_set(err, ERROR_FAILED, "cannot compress a run: %s", ZSTD_getErrorName(size));
    struct spill_file *file = writer->file;
    if (interrupt_check(err) < 0 ||
        file_write_at(&file->file, file->size, bytes_of(stored, size), err) < 0)
        return -1;

    struct run *run = writer->run;
    struct page *page = ARRAY_PUSH(run->pages, run->page_count);
    page->first_key = arena_bytes(&run->keys, entry_key((const struct entry *)entries.data));
    page->offset = file->size;
    page->size = (uint32_t)entries.len;
    page->stored_size = (uint32_t)size;
    count_page(run, page);
    file->size += size;
    return 0;
}

static int flush_page(struct run_writer *writer, struct error *err)
{
    struct bytes entries = buffer_bytes(&writer->page);
    writer->page.len = 0;
    return entries.len ? write_page(writer, entries, err) : 0;
}

int run_writer_add(struct run_writer *writer, const struct entry *entry, struct error *err)
{
    struct bytes whole = bytes_of(entry, entry_size(entry));
    size_t limit = size_max(writer->page_size, PAGE_TO_KEY_RATIO * (size_t)entry->key_len);
    if (writer->page.len + whole.len > limit && flush_page(writer, err) < 0)
        return -1;
    if (whole.len > limit)
        return write_page(writer, whole, err);
    buffer_append(&writer->page, whole);
    return 0;
}

struct run *run_writer_finish(struct run_writer *writer, struct error *err)
{
    if (flush_page(writer, err) < 0)
        return NULL;
    struct run *run = writer->run;
    writer->run = NULL;
    run->pages = memory_resize(run->pages, run->page_count, sizeof *run->pages);
    run->held = run->keys.size + run->page_count * sizeof *run->pages;
    return run;
}

void run_writer_free(struct run_writer *writer)
{
    if (!writer)
        return;
    run_free(writer->run);
    ZSTD_freeCCtx(writer->zstd);
    buffer_release(&writer->page);
    buffer_release(&writer->stored);
    free(writer);
}
