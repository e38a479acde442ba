/* Sorted cells of one family to the payloads of data blocks, in any encoding. The bytes are those
 * that HBase would write. For one thread at a time. */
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

/* The order of two names that differ, and have `shared` bytes in common. */
static inline int order_after(struct bytes a, struct bytes b, size_t shared)
{
    return shared == a.len || (shared < b.len && a.data[shared] < b.data[shared]) ? -1 : 1;
}

static inline struct cell_step cell_step(const struct cell *last, const struct cell *next)
{
    struct cell_step step = {.row_shared = bytes_shared(last->row, next->row)};
    if (step.row_shared != last->row.len || step.row_shared != next->row.len) {
        step.new_row = step.new_column = true;
        step.order = order_after(last->row, next->row, step.row_shared);
        return step;
    }
    size_t shared = step.qualifier_shared = bytes_shared(last->qualifier, next->qualifier);
    step.new_column = shared != last->qualifier.len || shared != next->qualifier.len;
    step.order = step.new_column ? order_after(last->qualifier, next->qualifier, shared)
                                 : cell_compare_versions(last, next);
    return step;
}

struct cell_totals {
    uint64_t cells;
    uint64_t key_bytes;
    uint64_t value_bytes;
};

/* Set the first three fields and zero the others. */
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
    size_t last_value_at; /* in the payload */
    struct buffer row, qualifier;
    struct buffer row_offsets;
};

void cell_encoder_release(struct cell_encoder *encoder);

/* Forgets the open block, the last key and the totals, but keeps its memory. */
void cell_encoder_reset(struct cell_encoder *encoder);

/* `step` is cell_step(&encoder->last, cell). The cell's family must outlive the encoder. */
void cell_encoder_add(struct cell_encoder *encoder, const struct cell *cell,
                      const struct cell_step *step);

/* One of a family's fixed columns, which are in ascending order. */
struct encoder_column {
    struct bytes qualifier; /* with BYTES_SLACK readable bytes after it */
    size_t shared;          /* with the qualifier before it */
};

/* The short cut for whole rows. After the cell of column `next - 1` was added, it adds those of the
 * following columns with the same row and timestamp, for as long as they are puts and fit the
 * block. It gives the first column that it left to cell_encoder_add, or `count`. The columns must
 * outlive the encoder. */
size_t cell_encoder_add_columns(struct cell_encoder *encoder, const struct encoder_column *columns,
                                const struct slot_value *values, size_t next, size_t count);

/* Ends the open block, which has a cell. The payload is valid until the next cell is added. */
struct bytes cell_encoder_end_block(struct cell_encoder *encoder);
