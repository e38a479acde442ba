/* One shape for everything that yields cells in order: a file, a merge, a filter. */
#pragma once

#include "base/error.h"
#include "formats/cell.h"

struct cursor {
    /* Returns 1 for a cell and 0 at the end. The cell is borrowed until the next call, and
     * BYTES_SLACK bytes after each part that is not empty can be read. After -1 only close is
     * legal. */
    int (*next)(struct cursor *self, struct cell *cell, struct error *err);
    void (*close)(struct cursor *self);
};
