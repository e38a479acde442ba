/* The cells of one HFile, forwards from any key. A merge takes a step for every cell, so the step
 * is inline and leaves the cell where it was decoded. */
#pragma once

#include "reader/index_cursor.h"

/* For one thread at a time. After the end or a failure only file_cursor_release is legal. */
struct file_cursor {
    /* Its `cell` is the current one. Its `new_row` is also set at the start of each block. */
    struct cell_decoder decoder;
    struct index_cursor index;
    struct block_reader block;
};

/* The file must have cells, and outlive the cursor. */
void file_cursor_init(struct file_cursor *cursor, const struct hfile *hfile);
void file_cursor_release(struct file_cursor *cursor);

/* Goes on to the first cell that is not below `key`. Gives 1, or 0 if there is none.
 * A cursor starts with this; later, `key` must be above the current cell. */
int file_cursor_seek(struct file_cursor *cursor, const struct cell *key, struct fault *fault);

/* The rare half of file_cursor_next, given what the decoder returned. */
int file_cursor_recover(struct file_cursor *cursor, int decoded, struct fault *fault);

/* Gives 1 for a cell and 0 at the end. */
static inline int file_cursor_next(struct file_cursor *cursor, struct fault *fault)
{
    int decoded = cell_decoder_next(&cursor->decoder, &fault->cause);
    if (__builtin_expect(decoded > 0 && !cursor->decoder.out_of_order, 1))
        return 1;
    return file_cursor_recover(cursor, decoded, fault);
}
