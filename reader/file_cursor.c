#include "reader/file_cursor.h"

#include "formats/cell_key.h"

void file_cursor_init(struct file_cursor *cursor, const struct hfile *hfile)
{
    *cursor = (struct file_cursor){0};
    index_cursor_init(&cursor->index, hfile);
}

void file_cursor_release(struct file_cursor *cursor)
{
    cell_decoder_release(&cursor->decoder);
    index_cursor_release(&cursor->index);
    block_reader_release(&cursor->block);
}

/* Goes to the first cell of the block that the index is at. */
static int enter_block(struct file_cursor *cursor, struct fault *fault)
{
    const struct hfile *hfile = cursor->index.hfile;
    const struct index_entry *entry = index_cursor_entry(&cursor->index);
    struct cell_decoder *decoder = &cursor->decoder;
    if (block_read_entry(&cursor->block, hfile, entry, hfile_data_type(hfile), fault) < 0)
        return -1;
    if (cell_decoder_start(decoder, &hfile->format, cursor->block.payload, &fault->cause) < 0)
        return fault_at(fault, entry->offset);
    int decoded = cell_decoder_next(decoder, &fault->cause);
    if (decoded == 0)
        return fault_set(fault, entry->offset, "the data block has no cells");
    return decoded < 0 ? fault_at(fault, entry->offset) : 1;
}

int file_cursor_recover(struct file_cursor *cursor, int decoded, struct fault *fault)
{
    if (decoded < 0)
        return fault_at(fault, cursor->block.offset);
    if (decoded > 0)
        return fault_set(fault, cursor->block.offset, "a cell is out of order: %s",
                         cell_key_describe(&cursor->decoder.cell).text);
    int moved = index_cursor_next(&cursor->index, fault);
    return moved > 0 ? enter_block(cursor, fault) : moved;
}

int file_cursor_seek(struct file_cursor *cursor, const struct cell *key, struct fault *fault)
{
    bool started = cursor->block.header.size != 0;
    if (index_cursor_seek(&cursor->index, key, fault) < 0)
        return -1;
    uint64_t offset = index_cursor_entry(&cursor->index)->offset;
    if (started && offset < cursor->block.offset)
        return fault_set(fault, index_cursor_leaf_offset(&cursor->index),
                         "the index does not agree with the order of the cells");

    int found = started && offset == cursor->block.offset ? 1 : enter_block(cursor, fault);
    while (found > 0 && cell_compare(&cursor->decoder.cell, key) < 0)
        found = file_cursor_next(cursor, fault);
    return found;
}
