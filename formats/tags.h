/* A cell's tags. They lie back to back, each as: length (2) of the rest, type (1), content. */
#pragma once

#include "base/bytes.h"

#define TAG_LENGTH_SIZE 2
#define TAG_TTL 8 /* a long: milliseconds of life, counted from the cell's timestamp */
#define TTL_TAG_SIZE (TAG_LENGTH_SIZE + 1 + 8)

struct tag {
    uint8_t type;
    struct bytes content;
};

/* Takes the first tag off `tags`. Gives false at the end, and at a tag that does not fit, which
 * leaves `tags` not empty. */
bool tags_next(struct bytes *tags, struct tag *tag);
bool tags_valid(struct bytes tags);

/* Writes TTL_TAG_SIZE bytes. */
uint8_t *store_ttl_tag(uint8_t *at, int64_t millis);
bool tags_find_ttl(struct bytes tags, int64_t *millis);
