#include "sorter/page.h"

#define HEAD_NUMBERS 4

/* store_padded, for the somewhat longer pieces here. The two sides may overlap in the slack. */
static inline uint8_t *copy_padded(uint8_t *to, const uint8_t *from, size_t len)
{
    if (__builtin_expect(len > BYTES_SLACK, 0))
        return store_bytes(to, bytes_of(from, len));
    for (size_t at = 0; at < len; at += 16)
        memmove(to + at, from + at, 16);
    return to + len;
}

void page_add(struct page *page, const struct entry *previous, const struct entry *entry,
              struct buffer *out)
{
    size_t shared = previous ? bytes_shared(entry_key(previous), entry_key(entry)) : 0;
    uint64_t step = entry->origin - (previous ? previous->origin : 0);
    size_t rest = entry->key_len - shared + entry->value_len;

    uint8_t *at = buffer_reserve(out, (size_t)HEAD_NUMBERS * VARINT_MAX_SIZE + rest);
    uint8_t *start = at;
    at = store_varint(at, shared);
    at = store_varint(at, entry->key_len - shared);
    at = store_varint(at, entry->value_len);
    at = store_varint(at, step << 1 ^ -(step >> 63));
    at = copy_padded(at, entry->bytes + shared, rest);
    buffer_commit(out, at);
    page->size += (uint32_t)entry_size(entry);
    page->compact_size += (uint32_t)(at - start);
}

/* Pages are our own and checksummed on the disk, so a number needs no check. */
static inline uint64_t take_number(const uint8_t **at)
{
    uint64_t number = 0;
    int shift = 0;
    for (; **at >= 0x80; shift += 7)
        number |= (uint64_t)(*(*at)++ & 0x7F) << shift;
    return number | (uint64_t) * (*at)++ << shift;
}

struct bytes page_first_key(const struct page *page, const uint8_t *bytes)
{
    if (!page->compact_size)
        return entry_key((const struct entry *)bytes);
    uint64_t head[HEAD_NUMBERS];
    for (size_t i = 0; i < HEAD_NUMBERS; i++)
        head[i] = take_number(&bytes);
    return bytes_of(bytes, head[1]);
}

const uint8_t *page_entries(const struct page *page, const uint8_t *bytes, struct buffer *space)
{
    if (!page->compact_size)
        return bytes;
    uint8_t *out = buffer_reserve(space, page->size);
    const uint8_t *previous_key = out;
    uint64_t origin = 0;
    for (const uint8_t *end = bytes + page->compact_size; bytes < end;) {
        struct entry *entry = (struct entry *)out;
        size_t shared = take_number(&bytes);
        size_t unshared = take_number(&bytes);
        size_t value_len = take_number(&bytes);
        uint64_t step = take_number(&bytes);
        origin += step >> 1 ^ -(step & 1);
        *entry = (struct entry){origin, (uint32_t)(shared + unshared), (uint32_t)value_len};

        out = copy_padded(entry->bytes, previous_key, shared);
        out = copy_padded(out, bytes, unshared + value_len);
        bytes += unshared + value_len;
        previous_key = entry->bytes;
    }
    return space->data;
}
