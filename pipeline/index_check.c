#include "pipeline/index_check.h"

#include "base/memory.h"
#include "pipeline/row_finder.h"

#include <stdlib.h>

struct index_check {
    struct arena arena;
    struct target targets[2]; /* the table and the index */
    struct index_maker *maker;
    struct row_finder finder;
    struct batch made;
    struct buffer scratch;
};

struct index_check *index_check_new(const struct table_layout *layout,
                                    const struct index_layout *index, struct table_reader *rows,
                                    struct error *err)
{
    struct index_check *check = NEW(struct index_check);
    check->finder.reader = rows;
    check->targets[0] = (struct target){.layout = layout, .shape = PACKED_CELLS};
    check->targets[1] = index_target(&check->targets[0], index, NULL, &check->arena);
    if ((check->maker = index_maker_new(check->targets, 1, 0, err)))
        return check;
    index_check_free(check);
    return NULL;
}

void index_check_free(struct index_check *check)
{
    if (!check)
        return;
    index_maker_free(check->maker);
    row_finder_release(&check->finder);
    buffer_release(&check->made.entries);
    buffer_release(&check->scratch);
    arena_release(&check->arena);
    free(check);
}

int index_check_entry(struct index_check *check, struct bytes entry_row, struct bytes row,
                      struct error *err)
{
    struct row_state now;
    batch_clear(&check->made);
    if (row_finder_get(&check->finder, row, check->maker, &now, err) < 0 ||
        (now.exists &&
         index_maker_add(check->maker, row, now.cells, now.count, 0, &check->made, err) < 0))
        return -1;
    if (!check->made.count)
        return 0;
    struct bytes key = entry_key((const struct entry *)check->made.entries.data);
    return bytes_equal(packed_row(key, check->targets[1].shape, &check->scratch), entry_row);
}
