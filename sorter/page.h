/* A page is a few KiB of sorted entries in a compact form, which takes a third to a half off
 * typical rows. Each entry is stored against the one before it:
 *
 *   varints: key bytes shared, other key bytes, value size, step of the origin (zigzag)
 *   the other key bytes, the value
 *
 * An entry that is larger than a page is a page by itself, and stays as it is. */
#pragma once

#include "base/entry.h"

struct page {
    struct bytes first_key;
    uint64_t offset;       /* of its bytes, wherever its run keeps them */
    uint32_t size;         /* of the entries */
    uint32_t compact_size; /* 0 for an entry that stays as it is */
    uint32_t stored_size;  /* in a file: of the zstd frame, which has a checksum */
};

static inline size_t page_bytes(const struct page *page)
{
    return page->compact_size ? page->compact_size : page->size;
}

/* Appends an entry to the page that ends `out`, which starts as all zeros but its offset.
 * `previous` is the page's last entry, or NULL. */
void page_add(struct page *page, const struct entry *previous, const struct entry *entry,
              struct buffer *out);

/* Both take a page's bytes, with BYTES_SLACK after them. */
struct bytes page_first_key(const struct page *page, const uint8_t *bytes);
/* Gives the entries, in place or in `space`. */
const uint8_t *page_entries(const struct page *page, const uint8_t *bytes, struct buffer *space);
