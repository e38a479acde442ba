#include "reader/block_reader.h"

#include "base/text.h"

#include <inttypes.h>

void block_reader_release(struct block_reader *reader)
{
    buffer_release(&reader->stored);
    buffer_release(&reader->raw);
    decompressor_free(reader->decompressor);
    *reader = (struct block_reader){0};
}

static size_t size_limit(enum block_type type)
{
    if (type == BLOCK_FILE_INFO)
        return FILE_INFO_MAX_SIZE;
    return block_type_is_data(type) || type == BLOCK_META ? BLOCK_MAX_SIZE
                                                          : HFILE_MAX_STRUCTURE_SIZE;
}

/* How many bytes there are for a block that starts at `offset`. */
static uint64_t room_at(const struct hfile *hfile, uint64_t offset)
{
    return offset < hfile->trailer_offset ? hfile->trailer_offset - offset : 0;
}

int block_take_header(struct block_reader *reader, const struct hfile *hfile, uint64_t offset,
                      struct bytes start, struct fault *fault)
{
    struct block_header *header = &reader->header;
    reader->offset = offset;
    if (block_header_parse(start, trailer_has_checksums(&hfile->trailer), header, &fault->cause) <
        0)
        return fault_at(fault, offset);
    if (header->size > room_at(hfile, offset))
        return fault_set(fault, offset, "a block of %u bytes runs into the trailer", header->size);
    size_t claimed = size_max(header->raw_size, header->stored_size);
    if (claimed > size_limit(header->type))
        return fault_set(fault, offset, "the %s block claims to hold %s, and the limit is %s",
                         block_type_name(header->type), text_size(claimed).text,
                         text_size(size_limit(header->type)).text);
    return 0;
}

int block_take_payload(struct block_reader *reader, const struct hfile *hfile, const uint8_t *block,
                       struct fault *fault)
{
    const struct block_header *header = &reader->header;
    if (block_check(header, block, &fault->cause) < 0)
        return fault_at(fault, reader->offset);
    reader->payload = block_stored(header, block);
    if (hfile->trailer.codec == CODEC_NONE && header->stored_size == header->raw_size)
        return 0;

    if (!reader->decompressor)
        reader->decompressor = decompressor_new();
    if (decompressor_run(reader->decompressor, hfile->trailer.codec, reader->payload,
                         header->raw_size, &reader->raw, &fault->cause) < 0)
        return fault_at(fault, reader->offset);
    reader->payload = buffer_bytes(&reader->raw);
    return 0;
}

int block_expect_type(const struct block_reader *reader, enum block_type type, struct fault *fault)
{
    if (reader->header.type == type)
        return 0;
    return fault_set(fault, reader->offset, "expected a block of %s, but found one of %s",
                     block_type_name(type), block_type_name(reader->header.type));
}

int block_expect_size(const struct block_reader *reader, const struct index_entry *entry,
                      struct fault *fault)
{
    if (reader->header.size == entry->size)
        return 0;
    return fault_set(fault, reader->offset, "the block has %u bytes, but its index entry says %u",
                     reader->header.size, entry->size);
}

/* Reads on until `stored` holds the first `len` bytes from `offset`. */
static int read_stored(struct block_reader *reader, const struct hfile *hfile, uint64_t offset,
                       size_t len, struct fault *fault)
{
    size_t held = reader->stored.len;
    if (len > held &&
        file_read_at(&hfile->file, offset + held, buffer_extend(&reader->stored, len - held),
                     len - held, &fault->cause) < 0)
        return fault_at(fault, offset);
    return 0;
}

/* One read does for a block whose size is known, unless it is so large that the header should be
 * seen first. */
static int read_header(struct block_reader *reader, const struct hfile *hfile, uint64_t offset,
                       size_t likely_size, struct fault *fault)
{
    size_t len = size_min(size_clamp(likely_size, BLOCK_HEADER_SIZE, MIB), room_at(hfile, offset));
    if (!len)
        return fault_set(fault, hfile->trailer_offset,
                         "a block is said to be at offset %" PRIu64 ", after the last one", offset);
    reader->stored.len = 0;
    if (read_stored(reader, hfile, offset, len, fault) < 0)
        return -1;
    return block_take_header(reader, hfile, offset, buffer_bytes(&reader->stored), fault);
}

static int read_payload(struct block_reader *reader, const struct hfile *hfile, struct fault *fault)
{
    if (read_stored(reader, hfile, reader->offset, reader->header.size, fault) < 0)
        return -1;
    return block_take_payload(reader, hfile, reader->stored.data, fault);
}

int block_read_entry(struct block_reader *reader, const struct hfile *hfile,
                     const struct index_entry *entry, enum block_type type, struct fault *fault)
{
    if (read_header(reader, hfile, entry->offset, entry->size, fault) < 0 ||
        block_expect_type(reader, type, fault) < 0 || block_expect_size(reader, entry, fault) < 0)
        return -1;
    return read_payload(reader, hfile, fault);
}

int block_read_at(struct block_reader *reader, const struct hfile *hfile, uint64_t offset,
                  struct fault *fault)
{
    if (read_header(reader, hfile, offset, KIB, fault) < 0)
        return -1;
    return read_payload(reader, hfile, fault);
}
