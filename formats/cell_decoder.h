/* The payload of a data block to cells, in any encoding. Every length is checked before it is used,
 * so the payload may be anything. */
#pragma once

#include "base/buffer.h"
#include "formats/cell.h"
#include "formats/hfile_settings.h"

/* What only the file info tells about the cells of a file. */
struct cell_format {
    enum block_encoding encoding;
    bool has_tags;
    bool compressed_tags;
    bool has_sequence;
};

/* All zeros is ready to start. One decoder serves any number of blocks, one after another. */
struct cell_decoder {
    /* The results of cell_decoder_next, valid until it gives another cell or fails. The cell must
     * not be changed, since the next one is decoded from it. BYTES_SLACK bytes after each part that
     * is not empty can be read. Family and value point into the payload, except that a family under
     * PREFIX does not. */
    struct cell cell;
    /* How the cell stands to the one before it in the block, which decoding shows at almost no
     * cost. Both are exact. The first cell of a block has a new row and is in order. */
    bool new_row;
    bool out_of_order; /* its key is below the last; an equal key is in order */

    /* The rest is private. */
    int (*next)(struct cell_decoder *decoder, struct error *err);
    struct cell_format format;
    const uint8_t *start, *at, *end; /* of the cells */
    size_t key_len;                  /* of the last cell; 0 before the first */
    uint64_t plain_size_left;        /* delta encodings: what the block's own figure leaves */
    struct bytes row_offsets;        /* ROW_INDEX_V1: those not yet met */
    struct buffer row, qualifier;    /* DIFF and FAST_DIFF */
    struct buffer key, last_key;     /* PREFIX */
    struct tag_dictionary *dictionary;
};

/* The payload is the block's decompressed one, whole. It must stay until the last cell has been
 * used, and BYTES_SLACK bytes after it must be readable. */
int cell_decoder_start(struct cell_decoder *decoder, const struct cell_format *format,
                       struct bytes payload, struct error *err);

/* Gives 1 for a cell, 0 at the end of the block, or -1, after which only a new start is legal. */
static inline int cell_decoder_next(struct cell_decoder *decoder, struct error *err)
{
    return decoder->next(decoder, err);
}

void cell_decoder_release(struct cell_decoder *decoder);
