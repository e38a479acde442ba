#include "formats/tag_dictionary.h"

#include "base/memory.h"
#include "formats/tags.h"

#include <stdlib.h>

#define CAPACITY 127
#define NEW_TAG 0xFF /* then a length and the tag; any other byte begins a 2-byte place */

struct tag_dictionary {
    struct bytes tags[CAPACITY]; /* without their lengths */
    uint64_t last_use[CAPACITY];
    size_t count;
    uint64_t uses;
    struct buffer expanded;
};

struct tag_dictionary *tag_dictionary_new(void)
{
    return NEW(struct tag_dictionary);
}

void tag_dictionary_free(struct tag_dictionary *dictionary)
{
    if (dictionary)
        buffer_release(&dictionary->expanded);
    free(dictionary);
}

void tag_dictionary_clear(struct tag_dictionary *dictionary)
{
    dictionary->count = 0;
}

static size_t place_for_new_tag(struct tag_dictionary *d)
{
    if (d->count < CAPACITY)
        return d->count++;
    size_t oldest = 0;
    for (size_t place = 1; place < CAPACITY; place++)
        if (d->last_use[place] < d->last_use[oldest])
            oldest = place;
    return oldest;
}

static const uint8_t *load_tag(struct tag_dictionary *d, const uint8_t *at, const uint8_t *end,
                               struct bytes *tag)
{
    if (end - at < 2)
        return NULL;
    size_t place = load_be16(at);
    if (*at == NEW_TAG) {
        uint64_t len = 0;
        at = load_varint(at + 1, end, &len);
        if (!at || len > (size_t)(end - at))
            return NULL;
        place = place_for_new_tag(d);
        d->tags[place] = bytes_of(at, len);
        at += len;
    } else if (place < d->count) {
        at += 2;
    } else {
        return NULL;
    }
    d->last_use[place] = d->uses++;
    *tag = d->tags[place];
    return at;
}

const uint8_t *tag_dictionary_expand(struct tag_dictionary *dictionary, const uint8_t *at,
                                     const uint8_t *end, size_t len, struct bytes *tags)
{
    uint8_t *out = buffer_reserve(&dictionary->expanded, len);
    *tags = bytes_of(out, len);
    for (struct bytes tag; len; len -= TAG_LENGTH_SIZE + tag.len) {
        at = load_tag(dictionary, at, end, &tag);
        if (!at || TAG_LENGTH_SIZE + tag.len > len)
            return NULL;
        out = store_bytes(store_be16(out, (uint16_t)tag.len), tag);
    }
    return at;
}
