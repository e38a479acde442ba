#include "formats/tags.h"

bool tags_next(struct bytes *tags, struct tag *tag)
{
    if (tags->len < TAG_LENGTH_SIZE)
        return false;
    size_t len = load_be16(tags->data);
    if (len == 0 || len > tags->len - TAG_LENGTH_SIZE)
        return false;
    const uint8_t *type = tags->data + TAG_LENGTH_SIZE;
    *tag = (struct tag){*type, bytes_of(type + 1, len - 1)};
    *tags = bytes_after(*tags, TAG_LENGTH_SIZE + len);
    return true;
}

bool tags_valid(struct bytes tags)
{
    for (struct tag tag; tags.len;)
        if (!tags_next(&tags, &tag))
            return false;
    return true;
}

uint8_t *store_ttl_tag(uint8_t *at, int64_t millis)
{
    at = store_be16(at, TTL_TAG_SIZE - TAG_LENGTH_SIZE);
    *at++ = TAG_TTL;
    return store_be64(at, (uint64_t)millis);
}

bool tags_find_ttl(struct bytes tags, int64_t *millis)
{
    for (struct tag tag; tags_next(&tags, &tag);) {
        if (tag.type == TAG_TTL && tag.content.len == sizeof *millis) {
            *millis = (int64_t)load_be64(tag.content.data);
            return true;
        }
    }
    return false;
}
