#include "pipeline/flow/indexing.h"

#include "base/memory.h"
#include "pipeline/row_finder.h"

#include <stdlib.h>

struct indexer {
    const struct indexing_options *options;
    int worker;
    struct index_maker **makers;
    size_t maker_count;
    struct row_finder *finders; /* one for each maker; NULL if the settled cells are the row */
    struct batch batch;

    /* The row so far. Settled cells are only borrowed, so what the indexes read is copied, each
     * cell's qualifier and value into a buffer that is used again for later rows. */
    bool has_row;
    uint64_t origin;
    struct buffer row;
    struct cell *cells;
    struct buffer *copies;
    size_t cell_count;
    size_t cell_capacity;
};

bool target_has_indexes(const struct indexing_options *options, const struct target *target)
{
    for (size_t i = 0; i < options->target_count; i++)
        if (options->targets[i].indexed == target)
            return true;
    return false;
}

struct indexer *indexer_new(const struct indexing_options *options, const struct target *target,
                            struct table_reader *whole_rows, int worker, struct error *err)
{
    struct indexer *indexer = NEW(struct indexer);
    indexer->options = options;
    indexer->worker = worker;
    indexer->makers = NEW_ARRAY(struct index_maker *, options->target_count);
    for (size_t table = 0; table < options->target_count; table++) {
        if (options->targets[table].indexed != target)
            continue;
        struct index_maker *maker =
            index_maker_new(options->targets, table, options->timestamp, err);
        if (!maker) {
            indexer_free(indexer);
            return NULL;
        }
        indexer->makers[indexer->maker_count++] = maker;
    }
    if (whole_rows)
        indexer->finders = NEW_ARRAY(struct row_finder, indexer->maker_count);
    for (size_t i = 0; whole_rows && i < indexer->maker_count; i++)
        indexer->finders[i].reader = whole_rows;
    return indexer;
}

void indexer_free(struct indexer *indexer)
{
    if (!indexer)
        return;
    for (size_t i = 0; i < indexer->maker_count; i++)
        index_maker_free(indexer->makers[i]);
    for (size_t i = 0; indexer->finders && i < indexer->maker_count; i++)
        row_finder_release(&indexer->finders[i]);
    for (size_t i = 0; i < indexer->cell_capacity; i++)
        buffer_release(&indexer->copies[i]);
    buffer_release(&indexer->batch.entries);
    buffer_release(&indexer->row);
    free(indexer->makers);
    free(indexer->finders);
    free(indexer->cells);
    free(indexer->copies);
    free(indexer);
}

bool indexer_reads(const struct indexer *indexer, struct bytes family, struct bytes qualifier)
{
    for (size_t i = 0; !indexer->finders && i < indexer->maker_count; i++)
        if (index_maker_reads(indexer->makers[i], family, qualifier))
            return true;
    return false;
}

void indexer_add(struct indexer *indexer, const struct settled_cell *cell, bool is_read)
{
    if (!cell->live && !indexer->finders)
        return;
    if (!indexer->has_row) {
        indexer->has_row = true;
        indexer->origin = cell->origin;
        indexer->cell_count = 0;
        buffer_assign(&indexer->row, cell->cell.row);
    }
    if (!is_read)
        return;

    if (indexer->cell_count == indexer->cell_capacity) {
        (void)ARRAY_PUSH(indexer->copies, indexer->cell_capacity);
        indexer->cells = memory_make_room(indexer->cells, indexer->cell_count, sizeof(struct cell));
    }
    struct buffer *copy = &indexer->copies[indexer->cell_count];
    struct cell *kept = &indexer->cells[indexer->cell_count++];
    *kept = cell->cell;
    buffer_assign(copy, kept->qualifier);
    buffer_append(copy, kept->value);
    buffer_append(copy, kept->tags);
    kept->row = buffer_bytes(&indexer->row);
    kept->qualifier.data = copy->data;
    kept->value.data = kept->qualifier.data + kept->qualifier.len;
    kept->tags.data = kept->value.data + kept->value.len;
}

static int make_entry(struct indexer *indexer, size_t index, struct error *err)
{
    struct index_maker *maker = indexer->makers[index];
    struct bytes row = buffer_bytes(&indexer->row);
    struct row_state state = {true, indexer->cells, indexer->cell_count};
    if (indexer->finders && row_finder_next(&indexer->finders[index], row, maker, &state, err) < 0)
        return -1;
    if (!state.exists)
        return 0;
    return index_maker_add(maker, row, state.cells, state.count, indexer->origin, &indexer->batch,
                           err);
}

int indexer_end_row(struct indexer *indexer, struct error *err)
{
    if (!indexer->has_row)
        return 0;
    indexer->has_row = false;
    for (size_t i = 0; i < indexer->maker_count; i++)
        if (make_entry(indexer, i, err) < 0)
            return -1;
    return indexer->batch.entries.len < indexer->options->batch_size ? 0
                                                                     : indexer_flush(indexer, err);
}

uint64_t indexer_origin(const struct indexer *indexer)
{
    return indexer->origin;
}

int indexer_flush(struct indexer *indexer, struct error *err)
{
    int rc = sorting_add(indexer->options->sorting, indexer->worker, &indexer->batch, err);
    batch_clear(&indexer->batch);
    return rc;
}
