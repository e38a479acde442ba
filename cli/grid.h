/* Rows of text in aligned columns, under a header. The widths come from the first rows, so that a
 * long listing begins at once and needs little memory; a wider value later pushes its line out. */
#pragma once

#include "base/buffer.h"

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
};

struct grid;

/* Its lines are printed through cli/output.h. With no `names` there is no header. */
struct grid *grid_new(const char *const *names, size_t columns);

/* Fills the next column. The text is made safe, and for a terminal clipped if very long. */
void grid_add(struct grid *grid, struct bytes text, enum alignment alignment);

static inline void grid_add_string(struct grid *grid, const char *text, enum alignment alignment)
{
    grid_add(grid, bytes_of_string(text), alignment);
}

/* Prints what is left, and frees the grid. One with no rows prints nothing. */
void grid_finish(struct grid *grid);
