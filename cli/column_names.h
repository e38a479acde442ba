/* Columns as users name them, and as results are headed. */
#pragma once

#include "pipeline/source.h"

/* Reads "family:qualifier" (with \xHH escapes), a family, or the name of a column that needs no
 * family to be told apart. Mistakes are ERROR_USAGE. */
int column_find(const struct source_table *table, const char *word, struct arena *arena,
                struct scan_column *column, struct error *err);

/* The same for one column, which it adds to `layout` if that lists it only by a pattern or not at
 * all. Its type is then the pattern's, or bytes. Adding moves the layout's columns. */
struct column_layout *column_declare(const struct source_table *table, struct table_layout *layout,
                                     const char *word, struct arena *arena, struct error *err);

/* "family:qualifier", with escapes where they are needed. */
const char *column_full_name(struct bytes family, struct bytes qualifier, struct arena *arena);
/* Its name in SQL, or else its qualifier: several fields may fill one column. */
const char *column_short_name(const struct table_layout *layout, const struct column_layout *column,
                              struct arena *arena);
