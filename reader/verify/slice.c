/* Steps from header to header, as HBase's scans do, and so meets every byte; the index must agree
 * with each step. A slice is normally read in one piece and hashed at its end, when its turn has
 * come. One that is too long for that takes its turn early, and goes on through a window. */
#include "reader/verify/slice.h"

#include "base/interrupt.h"

#include <inttypes.h>

#define WINDOW_SIZE (4 * MIB)

static void release_large_buffers(struct slice *slice)
{
    buffer_release(&slice->window);
    block_reader_release(&slice->block);
    data_check_release(&slice->data);
}

void slice_release(struct slice *slice)
{
    release_large_buffers(slice);
    tally_release(&slice->tally);
    arena_release(&slice->arena);
}

static int begin_turn(struct slice *slice, uint64_t offset, struct fault *fault)
{
    return task_begin_turn(slice->task, &fault->cause) < 0 ? fault_at(fault, offset) : 0;
}

/* Hashes and drops the bytes of the window that are before `offset`. */
static int hash_up_to(struct slice *slice, uint64_t offset, struct fault *fault)
{
    struct buffer *window = &slice->window;
    size_t passed = offset - slice->window_offset;
    if (begin_turn(slice, offset, fault) < 0)
        return -1;
    hasher_add(slice->hasher, bytes_of(window->data, passed));
    memmove(window->data, window->data + passed, window->len - passed);
    window->len -= passed;
    slice->window_offset = offset;
    return 0;
}

/* Gives the bytes from `offset` on: `len` or more, unless the slice ends first. */
static int fetch(struct slice *slice, uint64_t offset, size_t len, struct bytes *bytes,
                 struct fault *fault)
{
    struct buffer *window = &slice->window;
    uint64_t read_up_to = slice->window_offset + window->len;
    if (offset + len > read_up_to && read_up_to < slice->end) {
        if (offset > slice->window_offset && hash_up_to(slice, offset, fault) < 0)
            return -1;
        size_t more = size_min(size_max(len, WINDOW_SIZE), slice->end - offset) - window->len;
        if (interrupt_check(&fault->cause) < 0 ||
            file_read_at(&slice->hfile->file, read_up_to, buffer_extend(window, more), more,
                         &fault->cause) < 0)
            return fault_at(fault, offset);
    }
    *bytes = bytes_after(buffer_bytes(window), offset - slice->window_offset);
    return 0;
}

/* `entry` is that of the next data block that the index knows, or NULL. */
static int check_place(const struct slice *slice, const struct index_entry *entry,
                       struct fault *fault)
{
    const struct block_reader *block = &slice->block;
    if (entry && entry->offset == block->offset) {
        if (block_expect_type(block, hfile_data_type(slice->hfile), fault) < 0)
            return -1;
        return block_expect_size(block, entry, fault);
    }
    if (block_type_is_data(block->header.type))
        return fault_set(fault, block->offset, "no index entry leads to this data block");
    if (entry && entry->offset < block->offset + block->header.size)
        return fault_set(fault, block->offset,
                         "the index puts a data block at %" PRIu64 ", inside this %s block",
                         entry->offset, block_type_name(block->header.type));
    return 0;
}

static int read_block(struct slice *slice, uint64_t offset, const struct index_entry *entry,
                      struct fault *fault)
{
    const struct hfile *hfile = slice->hfile;
    const struct block_header *header = &slice->block.header;
    struct bytes bytes;
    if (fetch(slice, offset, BLOCK_HEADER_SIZE, &bytes, fault) < 0 ||
        block_take_header(&slice->block, hfile, offset, bytes, fault) < 0 ||
        check_place(slice, entry, fault) < 0)
        return -1;
    /* Otherwise one changed byte could turn a block's checksums off. */
    if (header->checksum != hfile->checksum)
        return fault_set(fault, offset, "the block's checksum type is not that of the root index");
    if ((size_t)header->size + header->raw_size > slice->memory &&
        begin_turn(slice, offset, fault) < 0)
        return -1;
    if (fetch(slice, offset, header->size, &bytes, fault) < 0)
        return -1;
    if (bytes.len < header->size)
        return fault_set(fault, offset, "the block runs into the next data block");
    if (block_take_payload(&slice->block, hfile, bytes.data, fault) < 0)
        return -1;
    return tally_add_block(&slice->tally, &slice->block, fault);
}

static const struct index_entry *entry_at(const struct slice *slice, size_t position)
{
    return position < slice->entry_count ? &slice->entries[position] : NULL;
}

static int walk(struct slice *slice, struct fault *fault)
{
    uint64_t blocks_end = size_min(slice->end, slice->hfile->trailer_offset);
    uint64_t offset = slice->start;
    for (size_t met = 0; offset < blocks_end; offset += slice->block.header.size) {
        const struct index_entry *entry = entry_at(slice, met);
        if (read_block(slice, offset, entry, fault) < 0)
            return -1;
        if (block_type_is_data(slice->block.header.type) &&
            data_check_block(&slice->data, &slice->block, entry, entry_at(slice, ++met), fault) < 0)
            return -1;
    }
    struct bytes trailer;
    if (fetch(slice, offset, slice->end - offset, &trailer, fault) < 0)
        return -1;
    return hash_up_to(slice, slice->end, fault);
}

int slice_check(struct slice *slice, struct task *task, struct fault *fault)
{
    slice->task = task;
    slice->window.len = 0;
    slice->window_offset = slice->start;
    tally_clear(&slice->tally);
    data_check_begin(&slice->data, slice->hfile, slice->region, &slice->tally);
    int rc = walk(slice, fault);
    if (slice->window.capacity + slice->block.raw.capacity > slice->memory + 2 * WINDOW_SIZE)
        release_large_buffers(slice);
    return rc;
}
