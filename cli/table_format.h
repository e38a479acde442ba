/* The format for people: lines in aligned columns. */
#pragma once

#include "cli/lines.h"

/* Prints all that the cursor gives, and returns whether there was anything. `sideways` gives each
 * field a line of its own. */
int format_table(const struct line_shape *shape, struct cursor *cells, bool sideways,
                 struct error *err);
