/* A run is a sorted sequence of entries, in memory or in a temporary file. Either way it is cut
 * into pages of whole entries whose first keys are at hand, so a merge can start at any key. */
#pragma once

#include "base/file.h"
#include "base/memory.h"
#include "sorter/batch_sort.h"
#include "sorter/page.h"

/* Pages in memory cost only their place in the list, so they can be small. */
#define MEMORY_PAGE_SIZE (4 * KIB)

struct run {
    struct page *pages;
    size_t page_count;
    size_t largest_page;
    uint64_t size; /* of all entries */
    size_t held;   /* the memory that the run takes */

    uint8_t *memory; /* NULL if spilled */
    size_t mapped;

    const struct file *file;
    struct arena keys;
};

/* A run in memory is made in two steps, so that room can be found for it in between. The first
 * puts its pages in `draft` and sets what it will hold; the second moves them to their place.
 * The entries must stay until then. */
struct run *run_draft(const struct sort_item *sorted, size_t count, struct buffer *draft);
void run_place(struct run *run, const struct buffer *draft);

/* Gives its memory and its part of the file back. */
void run_free(struct run *run);

/* How many of the run's pages begin below the key. */
size_t run_pages_below(const struct run *run, struct bytes key);

/* What one thread needs to read spilled pages. All zeros is a new one. */
struct page_reader {
    struct ZSTD_DCtx_s *zstd;
    struct buffer stored;
    struct buffer compact;
};

/* Gives a page's entries: in place, or in `space`. */
const uint8_t *run_read_page(const struct run *run, size_t page, struct page_reader *reader,
                             struct buffer *space, struct error *err);
/* A merge reads more runs than the processor can follow by itself. The page need not exist. */
void run_prefetch_page(const struct run *run, size_t page);
void page_reader_release(struct page_reader *reader);

/* A temporary file that one thread appends runs to. All zeros is one that is not made yet. It must
 * outlive its runs. */
struct spill_file {
    struct file file;
    uint64_t size;
};

/* Writes one run: add the entries in order, then finish. Free in any case. An entry must stay
 * valid until the next has been added. */
struct run_writer;
struct run_writer *run_writer_new(struct spill_file *file, size_t page_size);
int run_writer_add(struct run_writer *writer, const struct entry *entry, struct error *err);
struct run *run_writer_finish(struct run_writer *writer, struct error *err);
void run_writer_free(struct run_writer *writer);
