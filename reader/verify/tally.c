#include "reader/verify/tally.h"

#include "formats/cell_key.h"

#include <inttypes.h>
#include <sys/param.h>

void tally_clear(struct tally *tally)
{
    memset(tally->blocks, 0, sizeof tally->blocks);
    tally->cells = (struct cell_tally){.min_timestamp = INT64_MAX, .earliest_put = INT64_MAX};
    tally->first_row.len = tally->last_key.len = 0;
}

void tally_release(struct tally *tally)
{
    buffer_release(&tally->first_row);
    buffer_release(&tally->last_key);
}

struct cell tally_last_key(const struct tally *tally)
{
    struct cell key = {0};
    cell_key_parse(buffer_bytes(&tally->last_key), &key);
    return key;
}

static int check_link(enum block_type type, const struct block_tally *next, int64_t previous,
                      struct fault *fault)
{
    if (!next->count || next->first_previous == previous)
        return 0;
    return fault_set(fault, next->first_offset,
                     "the %s block's previous-block offset is %" PRId64 ", and should be %" PRId64,
                     block_type_name(type), next->first_previous, previous);
}

static int join_blocks(enum block_type type, struct block_tally *blocks,
                       const struct block_tally *next, struct fault *fault)
{
    if (!blocks->count) {
        *blocks = *next;
    } else if (next->count) {
        if (check_link(type, next, (int64_t)blocks->last_offset, fault) < 0)
            return -1;
        blocks->count += next->count;
        blocks->offsets += next->offsets;
        blocks->payload_size += next->payload_size;
        blocks->last_offset = next->last_offset;
    }
    return 0;
}

int tally_add_block(struct tally *tally, const struct block_reader *block, struct fault *fault)
{
    struct block_tally one = {
        .count = 1,
        .offsets = block->offset,
        .payload_size = block->header.raw_size,
        .first_offset = block->offset,
        .first_previous = block->header.previous,
        .last_offset = block->offset,
    };
    return join_blocks(block->header.type, &tally->blocks[block->header.type], &one, fault);
}

static void join_cells(struct cell_tally *cells, const struct cell_tally *next)
{
    cells->count += next->count;
    cells->rows += next->rows;
    cells->key_size += next->key_size;
    cells->value_size += next->value_size;
    cells->family_markers += next->family_markers;
    cells->max_tags_size = MAX(cells->max_tags_size, next->max_tags_size);
    cells->max_sequence = MAX(cells->max_sequence, next->max_sequence);
    cells->min_timestamp = MIN(cells->min_timestamp, next->min_timestamp);
    cells->max_timestamp = MAX(cells->max_timestamp, next->max_timestamp);
    cells->earliest_put = MIN(cells->earliest_put, next->earliest_put);
}

int tally_join(struct tally *tally, const struct tally *next, struct fault *fault)
{
    for (enum block_type type = 0; type < BLOCK_TYPE_COUNT; type++)
        if (join_blocks(type, &tally->blocks[type], &next->blocks[type], fault) < 0)
            return -1;
    if (!next->cells.count)
        return 0;

    if (!tally->cells.count)
        buffer_assign(&tally->first_row, buffer_bytes(&next->first_row));
    else if (bytes_equal(tally_last_key(tally).row, buffer_bytes(&next->first_row)))
        tally->cells.rows--; /* both have counted it */
    buffer_assign(&tally->last_key, buffer_bytes(&next->last_key));
    join_cells(&tally->cells, &next->cells);
    return 0;
}

int tally_check_chains(const struct tally *whole, struct fault *fault)
{
    for (enum block_type type = 0; type < BLOCK_TYPE_COUNT; type++)
        if (check_link(type, &whole->blocks[type], -1, fault) < 0)
            return -1;
    return 0;
}
