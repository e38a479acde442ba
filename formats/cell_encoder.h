/* Sorted cells of one family to the payloads of data blocks, in any encoding. For one thread at a
 * time. Short names and values are moved and compared in fixed-size pieces, so BYTES_SLACK bytes
 * after a cell's row, qualifier and value must be readable, unless that part is empty. */
#pragma once

#include "base/buffer.h"
#include "formats/cell.h"
#include "formats/hfile_settings.h"

/* How a key stands to the one before it in a family. The order check, the bloom and the encoding
 * all need to know, so it is worked out once. */
struct cell_step {
    int order; /* as cell_compare(last, next) */
    bool new_row;
    bool new_column;
    size_t row_shared;
    size_t qualifier_shared; /* 0 in a new row */
};

/* As bytes_shared, for names with slack. `order` is set as by bytes_compare. */
static inline size_t names_compare(struct bytes a, struct bytes b, int *order)
{
    size_t limit = a.len < b.len ? a.len : b.len;
    for (size_t at = 0; at < limit; at += 8) {
        uint64_t difference = load_le64(a.data + at) ^ load_le64(b.data + at);
        if (!difference)
            continue;
        at += (size_t)__builtin_ctzll(difference) / 8;
        if (at >= limit)
            break;
        *order = a.data[at] - b.data[at];
        return at;
    }
    *order = (a.len > b.len) - (a.len < b.len);
    return limit;
}

static inline void cell_step_find(const struct cell *last, const struct cell *next,
                                  struct cell_step *step)
{
    int order;
    step->row_shared = names_compare(last->row, next->row, &order);
    step->new_row = order != 0;
    step->qualifier_shared = order ? 0 : names_compare(last->qualifier, next->qualifier, &order);
    step->new_column = order != 0;
    step->order = order ? order : cell_compare_versions(last, next);
}

struct cell_totals {
    uint64_t cells;
    uint64_t key_bytes;
    uint64_t value_bytes;
};

/* Set the first three fields and `last.family`, and zero the others. The family's name must outlive
 * the encoder, and stands in for the one in each cell. */
struct cell_encoder {
    enum block_encoding encoding;
    bool has_tags;
    size_t block_size;

    /* To be read: the last key added, which outlasts its block; what the open block would take with
     * no encoding, which is what HBase measures a block by; and sums over all blocks. */
    struct cell last;
    size_t plain_size;
    struct cell_totals totals;

    /* The rest is private. */
    struct buffer payload;
    struct buffer row, qualifier, value; /* of the last cell */
    struct buffer row_offsets;
    const struct bytes *columns;
    size_t column_count; /* 0 if the short cut cannot serve */
    struct column_head *heads;
    size_t head_set_mask;
};

void cell_encoder_release(struct cell_encoder *encoder);

/* Between blocks: gives back the memory of the payload. */
void cell_encoder_shrink(struct cell_encoder *encoder);

/* Forgets the open block, the last key and the totals, but keeps its memory. */
void cell_encoder_reset(struct cell_encoder *encoder);

/* `step` is that from encoder->last to the cell. */
void cell_encoder_add(struct cell_encoder *encoder, const struct cell *cell,
                      const struct cell_step *step);

/* A short cut for families whose rows come as one value for each of a list of columns. The
 * qualifiers ascend, are set once, and must outlive the encoder. */
void cell_encoder_set_columns(struct cell_encoder *encoder, const struct bytes *columns,
                              size_t count);

/* After the cell of column `next - 1` was added, adds those of the following columns with the same
 * row and timestamp, for as long as they are puts and fit the block. Gives the first column that it
 * left to cell_encoder_add, which may be `next` itself; the bytes are the same either way. */
size_t cell_encoder_add_columns(struct cell_encoder *encoder, const struct slot_value *values,
                                size_t next);

/* Ends the open block, which has a cell. The payload is valid until the next cell is added. */
struct bytes cell_encoder_end_block(struct cell_encoder *encoder);
