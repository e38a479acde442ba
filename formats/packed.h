/* Rows and cells as entries of the sorter. Bytewise order of the keys is HBase's order.
 *
 * A table has one of two shapes, and all tables of a job share one sort:
 *
 *   rows    key    table (1)  row
 *           value  [timestamp (8)]  then for each slot a varint and bytes:
 *                  0 empty, 1 a DeleteColumn marker, or else 2 + the length of a value.
 *                  Slots after the last one given are empty.
 *
 *   cells   key    table (1)  row*  family (1)  qualifier*  ~timestamp (8)  ~type (1)
 *           value  varint length of the tags, the tags, the value
 *
 * Parts marked * have each 00 written as 00 FF and end in 00 00, which keeps their order.
 * Families are numbered in the bytewise order of their names. */
#pragma once

#include "base/entry.h"
#include "formats/cell.h"

#define PACKED_MAX_TABLES 255
#define PACKED_MAX_FAMILIES 256

enum packed_shape {
    PACKED_ROWS,       /* every cell has the timestamp of the load */
    PACKED_TIMED_ROWS, /* each row brings a timestamp, which its key determines */
    PACKED_CELLS,
};

static inline size_t packed_table(struct bytes key)
{
    return key.data[0];
}

/* Appends the least key that an entry of that row can have. */
void packed_row_start(struct buffer *key, size_t table, enum packed_shape shape, struct bytes row);

/* How much of a key says which table and row it belongs to. */
size_t packed_row_part(struct bytes key, enum packed_shape shape);

/* The row of a key, or of its row part. It points into the key or into `scratch`. */
struct bytes packed_row(struct bytes key, enum packed_shape shape, struct buffer *scratch);

/* Rows. The maker of an entry writes the table, the row and any timestamp itself, then the slots.
 * A slot takes at most PACKED_SLOT_OVERHEAD bytes more than its value. */
enum {
    PACKED_EMPTY,
    PACKED_DELETE,
    PACKED_VALUE
};
#define PACKED_SLOT_OVERHEAD 5

/* BYTES_SLACK bytes after the value must be readable. */
static inline uint8_t *pack_value(uint8_t *at, const uint8_t *data, size_t len)
{
    return store_padded(store_varint(at, PACKED_VALUE + len), data, len);
}

static inline uint8_t *pack_slot(uint8_t *at, const struct slot_value *value)
{
    if (value->type == CELL_PUT)
        return pack_value(at, value->data, value->len);
    *at = value->type == CELL_NONE ? PACKED_EMPTY : PACKED_DELETE;
    return at + 1;
}

/* Puts the i-th packed slot in values[places[i]], for all `count` slots. */
void unpack_slots(struct bytes packed, const uint32_t *places, size_t count,
                  struct slot_value *values);

/* Cells. `family` stands in for the cell's family name, which neither call touches. */
void pack_cell(struct batch *batch, uint64_t origin, size_t table, size_t family,
               const struct cell *cell);

/* The cell's parts point into the entry or into `scratch`. */
void unpack_cell(const struct entry *entry, struct buffer *scratch, size_t *family,
                 struct cell *cell);
