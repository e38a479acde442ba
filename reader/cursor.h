/* One shape for everything that yields cells in order: a file, a merge, a filter. */
#pragma once

#include "base/buffer.h"
#include "formats/cell.h"

struct cursor {
    /* Returns 1 for a cell and 0 at the end. The cell is borrowed until the next call, and
     * BYTES_SLACK bytes after each part that is not empty can be read. After -1 only close is
     * legal. */
    int (*next)(struct cursor *self, struct cell *cell, struct error *err);
    void (*close)(struct cursor *self);
};

/* Whether a part of a cursor's cell is what the buffer holds. It is asked of every cell, and the
 * slack on both sides makes it quicker than a call of memcmp. */
static inline bool cursor_part_is(struct bytes part, const struct buffer *kept)
{
    if (part.len != kept->len)
        return false;
    uint64_t difference = 0;
    size_t at = 0;
    for (; at + 8 < part.len; at += 8)
        difference |= load_le64(part.data + at) ^ load_le64(kept->data + at);
    if (part.len)
        difference |= (load_le64(part.data + at) ^ load_le64(kept->data + at))
                      << 8 * (at + 8 - part.len);
    return !difference;
}
