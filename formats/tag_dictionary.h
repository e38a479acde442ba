/* Reads the compressed tags that HBase puts in the delta encodings when it flushes or compacts. A
 * tag is written out once in a block, and then named by its place among the 127 last used. */
#pragma once

#include "base/buffer.h"

struct tag_dictionary;
struct tag_dictionary *tag_dictionary_new(void);
void tag_dictionary_free(struct tag_dictionary *dictionary);

/* To be called for each block, since entries point into it. */
void tag_dictionary_clear(struct tag_dictionary *dictionary);

/* Expands the tags at `at` to `len` bytes, which are valid until the next call. Returns the address
 * after them, or NULL if they are damaged. */
const uint8_t *tag_dictionary_expand(struct tag_dictionary *dictionary, const uint8_t *at,
                                     const uint8_t *end, size_t len, struct bytes *tags);
