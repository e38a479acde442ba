#include "hfile-writer/block_tail.h"

uint64_t block_tail_place(struct block_tail *tail, enum block_type type, uint8_t *block,
                          uint32_t size, size_t raw_size)
{
    uint64_t offset = tail->offset;
    block_seal(block, (int64_t)tail->after_last[type] - 1);
    tail->after_last[type] = offset + 1;
    tail->offset += size;
    tail->uncompressed_size += BLOCK_HEADER_SIZE + raw_size;
    return offset;
}

struct index_entry block_output_add(const struct block_output *out, enum block_type type,
                                    struct bytes payload)
{
    uint32_t size = (uint32_t)block_append(out->bytes, type, payload, out->compressor);
    uint8_t *block = out->bytes->data + out->bytes->len - size;
    return (struct index_entry){
        .offset = block_tail_place(out->tail, type, block, size, payload.len), .size = size};
}
