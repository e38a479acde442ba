/* Order between blocks follows from the index: each block's cells must lie from its own index key
 * up to below the next one. So a run of blocks can be checked without seeing its neighbours. */
#include "reader/verify/data_check.h"

#include "formats/cell_key.h"
#include "formats/tags.h"

#include <sys/param.h>

void data_check_begin(struct data_check *check, const struct hfile *hfile, struct row_range region,
                      struct tally *tally)
{
    check->hfile = check->bloom.hfile = check->delete_family_bloom.hfile = hfile;
    check->bloom.bloom = &hfile->bloom;
    check->delete_family_bloom.bloom = &hfile->delete_family_bloom;
    check->bloom.chunk = check->delete_family_bloom.chunk = NULL;
    check->region = region;
    check->tally = tally;
}

void data_check_release(struct data_check *check)
{
    cell_decoder_release(&check->decoder);
    bloom_reader_release(&check->bloom);
    bloom_reader_release(&check->delete_family_bloom);
}

/* The caller has set the fault's offset to the block's. */
static int bad_cell(const struct cell *cell, const char *what, struct fault *fault)
{
    return error_set(&fault->cause, ERROR_FAILED, "%s: %s", what, cell_key_describe(cell).text);
}

static int check_bloom(struct bloom_reader *bloom, const struct cell *cell, const char *what,
                       struct fault *fault)
{
    int admitted = bloom->bloom->type == BLOOM_NONE ? 1 : bloom_reader_admits(bloom, cell, fault);
    return admitted ? admitted : bad_cell(cell, what, fault);
}

static int check_marker(struct data_check *check, const struct cell *cell, struct fault *fault)
{
    struct cell_tally *cells = &check->tally->cells;
    if (!cell_type_is_stored(cell->type))
        return bad_cell(cell, "a cell is of no known type", fault);
    if (cell->type == CELL_DELETE_COLUMN || cell->type == CELL_DELETE_FAMILY)
        cells->min_timestamp = 0;
    if (!cell_type_deletes_family(cell->type))
        return 0;
    cells->family_markers++;
    if (cell->qualifier.len)
        return bad_cell(cell, "a family's delete marker has a qualifier", fault);
    return check_bloom(&check->delete_family_bloom, cell,
                       "the delete-family bloom would hide a marker", fault);
}

static int check_tags(struct cell_tally *cells, const struct cell *cell, struct fault *fault)
{
    cells->max_tags_size = MAX(cells->max_tags_size, cell->tags.len);
    return tags_valid(cell->tags) ? 0 : bad_cell(cell, "a cell's tags are malformed", fault);
}

static int check_version(struct data_check *check, const struct cell *cell, struct fault *fault)
{
    struct cell_tally *cells = &check->tally->cells;
    cells->min_timestamp = MIN(cells->min_timestamp, cell->timestamp);
    cells->max_timestamp = MAX(cells->max_timestamp, cell->timestamp);
    if (cell->timestamp < 0)
        return bad_cell(cell, "HBase cannot serve a negative timestamp", fault);
    if (cell->type != CELL_PUT)
        return check_marker(check, cell, fault);
    cells->earliest_put = MIN(cells->earliest_put, cell->timestamp);
    return 0;
}

static inline int check_cell(struct data_check *check, bool check_family, bool bloom_by_column,
                             struct fault *fault)
{
    const struct cell_decoder *decoder = &check->decoder;
    const struct cell *cell = &decoder->cell;
    struct cell_tally *cells = &check->tally->cells;
    cells->count++;
    cells->rows += decoder->new_row;
    cells->key_size += cell_key_size(cell);
    cells->value_size += cell->value.len;
    cells->max_sequence = MAX(cells->max_sequence, cell->sequence);

    if (decoder->out_of_order)
        return bad_cell(cell, "a cell is out of order", fault);
    if (check_family && !bytes_equal(cell->family, check->hfile->first_key.family))
        return bad_cell(cell, "a cell is not of the file's family", fault);
    /* Most puts of a bulk load have one timestamp. The greatest long is the tally's "none". */
    bool is_familiar = cell->type == CELL_PUT && cell->timestamp == cells->earliest_put &&
                       cell->timestamp != INT64_MAX;
    if (!is_familiar && check_version(check, cell, fault) < 0)
        return -1;
    if (cell->tags.len && check_tags(cells, cell, fault) < 0)
        return -1;
    if (decoder->new_row || bloom_by_column)
        return check_bloom(&check->bloom, cell, "the bloom would hide a cell from gets", fault);
    return 0;
}

static int check_first_cell(struct data_check *check, const struct index_entry *entry,
                            struct fault *fault)
{
    const struct cell *cell = &check->decoder.cell;
    struct tally *tally = check->tally;
    struct cell index_key = index_entry_key(entry);
    int order = cell_compare(&index_key, cell);
    /* The first index key is taken for the file's first key, so it may not be shortened. */
    if (order > 0 || (order && entry->offset == check->hfile->trailer.first_data_offset))
        return bad_cell(cell, "the index key does not lead to the block's first cell", fault);
    if (!row_range_contains(check->region, cell->row))
        return bad_cell(cell, "a cell is outside the file's region", fault);

    if (!tally->cells.count)
        buffer_assign(&tally->first_row, cell->row);
    else if (bytes_equal(tally_last_key(tally).row, cell->row))
        tally->cells.rows--; /* the decoder takes it for a new row */
    return 0;
}

static int check_last_cell(struct data_check *check, const struct index_entry *next,
                           struct fault *fault)
{
    const struct cell *cell = &check->decoder.cell;
    if (next) {
        struct cell next_key = index_entry_key(next);
        if (cell_compare(cell, &next_key) >= 0)
            return bad_cell(cell, "a cell is out of order with the next block's index key", fault);
    }
    if (!row_range_reaches(check->region, cell->row))
        return bad_cell(cell, "a cell is outside the file's region", fault);
    check->tally->last_key.len = 0;
    cell_key_append(&check->tally->last_key, cell);
    return 0;
}

int data_check_block(struct data_check *check, const struct block_reader *block,
                     const struct index_entry *entry, const struct index_entry *next,
                     struct fault *fault)
{
    const struct hfile *hfile = check->hfile;
    struct cell_decoder *decoder = &check->decoder;
    fault->offset = block->offset;
    if (cell_decoder_start(decoder, &hfile->format, block->payload, &fault->cause) < 0)
        return -1;
    int found = cell_decoder_next(decoder, &fault->cause);
    if (found == 0)
        return fault_set(fault, block->offset, "the data block has no cells");
    if (found < 0 || check_first_cell(check, entry, fault) < 0)
        return -1;

    /* These two encodings state the family once, for the whole block. */
    enum block_encoding encoding = hfile->format.encoding;
    bool has_one_family = encoding == ENCODING_DIFF || encoding == ENCODING_FAST_DIFF;
    bool bloom_by_column = hfile->bloom.type == BLOOM_ROWCOL;
    for (bool first = true; found > 0; first = false) {
        if (check_cell(check, first || !has_one_family, bloom_by_column, fault) < 0)
            return -1;
        found = cell_decoder_next(decoder, &fault->cause);
    }
    return found < 0 ? -1 : check_last_cell(check, next, fault);
}
