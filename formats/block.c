#include "formats/block.h"

#include "base/memory.h"
#include "base/text.h"

#include <assert.h>
#include <isa-l/crc.h>

#define MAGIC_SIZE 8
#define CHECKSUM_SIZE 4
#define BYTES_PER_CHECKSUM 16384

/* Where the fields of the header are. */
enum {
    AT_SIZE_AFTER_HEADER = 8,
    AT_RAW_SIZE = 12,
    AT_PREVIOUS = 16,
    AT_CHECKSUM_TYPE = 24,
    AT_BYTES_PER_CHECKSUM = 25,
    AT_CHECKED_SIZE = 29, /* header and stored payload */
};

static const struct {
    const char *magic;
    const char *name;
} types[BLOCK_TYPE_COUNT] = {
    [BLOCK_DATA] = {"DATABLK*", "data"},
    [BLOCK_ENCODED_DATA] = {"DATABLKE", "encoded data"},
    [BLOCK_LEAF_INDEX] = {"IDXLEAF2", "leaf index"},
    [BLOCK_BLOOM_CHUNK] = {"BLMFBLK2", "bloom chunk"},
    [BLOCK_META] = {"METABLKc", "meta"},
    [BLOCK_INTERMEDIATE_INDEX] = {"IDXINTE2", "intermediate index"},
    [BLOCK_ROOT_INDEX] = {"IDXROOT2", "root index"},
    [BLOCK_FILE_INFO] = {"FILEINF2", "file info"},
    [BLOCK_BLOOM_META] = {"BLMFMET2", "bloom metadata"},
    [BLOCK_DELETE_BLOOM_META] = {"DFBLMET2", "delete-family bloom metadata"},
};

const char *block_type_name(enum block_type type)
{
    return types[type].name;
}

static uint64_t checksums_size(uint64_t checked_size, uint64_t bytes_per_checksum)
{
    return (checked_size + bytes_per_checksum - 1) / bytes_per_checksum * CHECKSUM_SIZE;
}

static uint32_t checksum(enum checksum_type type, const uint8_t *data, size_t len)
{
    if (type == CHECKSUM_CRC32)
        return crc32_gzip_refl(0, data, len);
    return ~crc32_iscsi((uint8_t *)data, (int)len, UINT32_MAX);
}

static int parse_type(const uint8_t *magic, enum block_type *type, struct error *err)
{
    for (*type = 0; *type < BLOCK_TYPE_COUNT; ++*type)
        if (!memcmp(magic, types[*type].magic, MAGIC_SIZE))
            return 0;
    return error_set(err, ERROR_FAILED, "no block starts here: %s is not a block's magic",
                     text_quote(bytes_of(magic, MAGIC_SIZE)).text);
}

static int parse_checksum_fields(const uint8_t *start, struct block_header *header,
                                 struct error *err)
{
    if (start[AT_CHECKSUM_TYPE] > CHECKSUM_CRC32C)
        return error_set(err, ERROR_FAILED, "the block has the unknown checksum type %u",
                         start[AT_CHECKSUM_TYPE]);
    header->checksum = start[AT_CHECKSUM_TYPE];
    header->bytes_per_checksum = load_be32(start + AT_BYTES_PER_CHECKSUM);
    uint32_t checked_size = load_be32(start + AT_CHECKED_SIZE);
    if (header->bytes_per_checksum == 0 || checked_size < BLOCK_HEADER_SIZE ||
        checked_size + checksums_size(checked_size, header->bytes_per_checksum) != header->size)
        return error_set(err, ERROR_FAILED, "the sizes in the block's header disagree");
    header->stored_size = checked_size - BLOCK_HEADER_SIZE;
    return 0;
}

int block_header_parse(struct bytes start, bool has_checksums, struct block_header *header,
                       struct error *err)
{
    uint32_t header_size = has_checksums ? BLOCK_HEADER_SIZE : BLOCK_OLD_HEADER_SIZE;
    if (start.len < header_size)
        return error_set(err, ERROR_FAILED, "the block's header is cut short");
    uint32_t after_header = load_be32(start.data + AT_SIZE_AFTER_HEADER);
    *header = (struct block_header){
        .header_size = header_size,
        .stored_size = after_header,
        .raw_size = load_be32(start.data + AT_RAW_SIZE),
        .size = header_size + after_header,
        .previous = (int64_t)load_be64(start.data + AT_PREVIOUS),
    };
    if (parse_type(start.data, &header->type, err) < 0)
        return -1;
    size_t claimed = size_max(after_header, header->raw_size);
    if (claimed > BLOCK_MAX_SIZE)
        return error_set(err, ERROR_FAILED, "the block claims to hold %s, and the limit is %s",
                         text_size(claimed).text, text_size(BLOCK_MAX_SIZE).text);
    return has_checksums ? parse_checksum_fields(start.data, header, err) : 0;
}

int block_check(const struct block_header *header, const uint8_t *block, struct error *err)
{
    if (header->checksum == CHECKSUM_NONE)
        return 0;
    size_t checked_size = (size_t)header->header_size + header->stored_size;
    const uint8_t *recorded = block + checked_size;
    for (size_t at = 0, len; at < checked_size; at += len, recorded += CHECKSUM_SIZE) {
        len = size_min(header->bytes_per_checksum, checked_size - at);
        if (checksum(header->checksum, block + at, len) != load_be32(recorded))
            return error_set(err, ERROR_FAILED, "wrong checksum for bytes %zu to %zu of the block",
                             at, at + len - 1);
    }
    return 0;
}

size_t block_append(struct buffer *out, enum block_type type, struct bytes payload,
                    struct compressor *compressor)
{
    assert(payload.len <= BLOCK_MAX_SIZE);
    size_t start = out->len;
    buffer_extend(out, BLOCK_HEADER_SIZE);
    compressor_append(compressor, payload, out);
    size_t checked_size = out->len - start;
    buffer_extend(out, checksums_size(checked_size, BYTES_PER_CHECKSUM));
    size_t size = out->len - start;

    uint8_t *header = out->data + start;
    store_bytes(header, bytes_of(types[type].magic, MAGIC_SIZE));
    store_be32(header + AT_SIZE_AFTER_HEADER, (uint32_t)(size - BLOCK_HEADER_SIZE));
    store_be32(header + AT_RAW_SIZE, (uint32_t)payload.len);
    header[AT_CHECKSUM_TYPE] = CHECKSUM_CRC32C;
    store_be32(header + AT_BYTES_PER_CHECKSUM, BYTES_PER_CHECKSUM);
    store_be32(header + AT_CHECKED_SIZE, (uint32_t)checked_size);
    return size;
}

void block_seal(uint8_t *block, int64_t previous)
{
    store_be64(block + AT_PREVIOUS, (uint64_t)previous);
    size_t checked_size = load_be32(block + AT_CHECKED_SIZE);
    uint8_t *out = block + checked_size;
    for (size_t at = 0; at < checked_size; at += BYTES_PER_CHECKSUM) {
        size_t len = size_min(BYTES_PER_CHECKSUM, checked_size - at);
        out = store_be32(out, checksum(CHECKSUM_CRC32C, block + at, len));
    }
}
