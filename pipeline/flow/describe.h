/* Parts of a cell as a message shows them, decoded by the table's layout. */
#pragma once

#include "base/text.h"
#include "schema/layout.h"

/* The values of the key, such as "USW00014920,2020-01-31". */
struct phrase describe_row(const struct table_layout *layout, struct bytes row);

/* Such as "d:temp". */
struct phrase describe_column(const struct table_layout *layout, const struct cell *cell);

/* The value in quotes, or the kind of delete, or `no value` for CELL_NONE. */
struct phrase describe_content(const struct table_layout *layout, const struct cell *cell);

/* The same for a cell that differs from `other`. If the two would read alike, it says how. */
struct phrase describe_unlike(const struct table_layout *layout, const struct cell *cell,
                              const struct cell *other);
