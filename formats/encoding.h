/* What cell_encoder and cell_decoder agree on. docs/formats.md has the layouts. */
#pragma once

#include "formats/hfile_settings.h"

#define ENCODING_ID_SIZE 2
#define PLAIN_LENGTHS_SIZE 8 /* of key and value, in a cell that is not encoded */
#define PLAIN_TAGS_LENGTH_SIZE 2
#define INT_SIZE ((size_t)4)

/* For the parts of the loops over cells, which are fast only when their constants are folded. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* The number that opens an encoded block. */
static inline uint16_t encoding_id(enum block_encoding encoding)
{
    static const uint16_t ids[ENCODING_COUNT] = {
        [ENCODING_PREFIX] = 2,
        [ENCODING_DIFF] = 3,
        [ENCODING_FAST_DIFF] = 4,
        [ENCODING_ROW_INDEX_V1] = 7,
    };
    return ids[encoding];
}

/* These state each key by how it differs from the last, and record the size that the block's cells
 * would have if they were plain. */
static inline bool encoding_is_delta(enum block_encoding encoding)
{
    return encoding != ENCODING_NONE && encoding != ENCODING_ROW_INDEX_V1;
}

/* The byte that opens a cell. */
enum {
    DIFF_SAME_KEY_LENGTH = 0x01,
    DIFF_SAME_VALUE_LENGTH = 0x02,
    DIFF_SAME_TYPE = 0x04,
    DIFF_TIMESTAMP_IS_DELTA = 0x08,
    DIFF_TIMESTAMP_SIZE = 0x70, /* less one */
    DIFF_TIMESTAMP_SIZE_SHIFT = 4,
    DIFF_TIMESTAMP_NEGATIVE = 0x80,
};

enum {
    FAST_DIFF_TIMESTAMP_SHARED = 0x07, /* how many leading bytes are the last cell's */
    FAST_DIFF_SAME_KEY_LENGTH = 0x08,
    FAST_DIFF_SAME_VALUE_LENGTH = 0x10,
    FAST_DIFF_SAME_TYPE = 0x20,
    FAST_DIFF_SAME_VALUE = 0x40,
};
