/* A cell's key as HFiles hold it, in cells, indexes and file info:
 *
 *   row length (2)  row  family length (1)  family  qualifier  timestamp (8)  type (1)
 *
 * It begins with a length, so keys in this form do not sort bytewise. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "formats/cell.h"

#define KEY_ROW_LENGTH_SIZE 2
#define KEY_FAMILY_LENGTH_SIZE 1
#define KEY_VERSION_SIZE 9 /* timestamp and type */
#define KEY_OVERHEAD (KEY_ROW_LENGTH_SIZE + KEY_FAMILY_LENGTH_SIZE + KEY_VERSION_SIZE)

static inline size_t cell_key_size(const struct cell *cell)
{
    return KEY_OVERHEAD + cell->row.len + cell->family.len + cell->qualifier.len;
}

uint8_t *store_cell_key(uint8_t *at, const struct cell *cell);
void cell_key_append(struct buffer *out, const struct cell *cell);

/* Sets the key's five parts, which point into `key`, and leaves value, tags and sequence alone.
 * Gives false if the lengths do not fit. */
static inline bool cell_key_parse(struct bytes key, struct cell *cell)
{
    if (key.len < KEY_OVERHEAD)
        return false;
    size_t names_len = key.len - KEY_OVERHEAD;
    size_t row_len = load_be16(key.data);
    if (row_len > names_len || row_len > ROW_MAX_SIZE)
        return false;
    const uint8_t *family = key.data + KEY_ROW_LENGTH_SIZE + row_len + KEY_FAMILY_LENGTH_SIZE;
    size_t family_len = family[-1];
    if (family_len > names_len - row_len || family_len > FAMILY_MAX_SIZE)
        return false;
    cell->row = bytes_of(key.data + KEY_ROW_LENGTH_SIZE, row_len);
    cell->family = bytes_of(family, family_len);
    cell->qualifier = bytes_of(family + family_len, names_len - row_len - family_len);
    cell->timestamp = (int64_t)load_be64(key.data + key.len - KEY_VERSION_SIZE);
    cell->type = key.data[key.len - 1];
    return true;
}

/* A short key for the index that is above `last` and not above `next`, given last < next in one
 * family. It points into `next`, and need not be the key of any cell. */
struct cell cell_key_between(const struct cell *last, const struct cell *next);

/* For messages: row "r1", column "d:temp", timestamp 17, Put */
struct phrase cell_key_describe(const struct cell *cell);
