/* A run is a sorted sequence of entries, in memory or in a temporary file. Either way it is cut
 * into pages of whole entries whose first keys are at hand, so a merge can start at any key. */
#pragma once

#include "base/file.h"
#include "sorter/batch_sort.h"

struct page {
    struct bytes first_key;
    uint64_t offset; /* in the run's memory or file */
    uint32_t size;
    uint32_t stored_size; /* in a file: the size of the zstd frame, which has a checksum */
};

struct run {
    struct page *pages;
    size_t page_count;
    size_t largest_page;
    uint64_t size; /* of all entries */
    size_t held;   /* the memory that the run takes */

    uint8_t *entries; /* NULL if spilled */
    size_t mapped;

    const struct file *file;
    struct arena keys;
};

/* About what run_from_batch will hold. */
size_t run_memory_for(const struct batch *batch);
struct run *run_from_batch(const struct batch *batch, const struct sort_item *sorted);

/* Gives its memory and its part of the file back. */
void run_free(struct run *run);

/* How many of the run's pages begin below the key. */
size_t run_pages_below(const struct run *run, struct bytes key);

/* What one thread needs to read spilled pages. All zeros is a new one. */
struct page_reader {
    struct ZSTD_DCtx_s *zstd;
    struct buffer stored;
};

/* Gives a page's entries: in place, or decompressed into `space`. */
const uint8_t *run_read_page(const struct run *run, size_t page, struct page_reader *reader,
                             struct buffer *space, struct error *err);
void page_reader_release(struct page_reader *reader);

/* A temporary file that one thread appends runs to. All zeros is one that is not made yet. It must
 * outlive its runs. */
struct spill_file {
    struct file file;
    uint64_t size;
};

/* Writes one run: add the entries in order, then finish. Free in any case. */
struct run_writer;
struct run_writer *run_writer_new(struct spill_file *file, size_t page_size);
int run_writer_add(struct run_writer *writer, const struct entry *entry, struct error *err);
struct run *run_writer_finish(struct run_writer *writer, struct error *err);
void run_writer_free(struct run_writer *writer);
