#include "base/memory.h"
#include "formats/block.h"
#include "tests/unit/support.h"

#define CRC32C 0x82F63B78
#define CRC32 0xEDB88320

static uint32_t crc_by_bits(uint32_t polynomial, const uint8_t *data, size_t len)
{
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 0; bit < 8 * len; bit++)
        crc = crc >> 1 ^ ((crc ^ (uint32_t)data[bit / 8] >> bit % 8) & 1 ? polynomial : 0);
    return ~crc;
}

static struct buffer sealed_block(size_t size)
{
    struct buffer payload = {0}, block = {0};
    uint64_t seed = size;
    random_fill(&seed, buffer_extend(&payload, size), size);
    struct compressor *compressor = compressor_new(CODEC_NONE, 0);
    block_append(&block, BLOCK_DATA, buffer_bytes(&payload), compressor);
    block_seal(block.data, 5000000000);
    compressor_free(compressor);
    buffer_release(&payload);
    return block;
}

static bool is_sound(const struct buffer *block, struct block_header *header)
{
    struct error err;
    return block_header_parse(buffer_bytes(block), true, header, &err) == 0 &&
           header->size == block->len && block_check(header, block->data, &err) == 0;
}

Test(block, a_checksum_covers_each_16_kib_of_header_and_payload)
{
    for (size_t checked = 16383; checked <= 16385; checked++) {
        struct buffer block = sealed_block(checked - BLOCK_HEADER_SIZE);
        struct block_header header = {0};
        cr_assert(is_sound(&block, &header));
        cr_assert_eq(header.previous, 5000000000);
        cr_assert_eq(header.stored_size, checked - BLOCK_HEADER_SIZE);
        cr_assert_eq(block.len, checked + (checked > 16384 ? 8 : 4));
        cr_assert_eq(load_be32(block.data + checked),
                     crc_by_bits(CRC32C, block.data, size_min(checked, 16384)));
        buffer_release(&block);
    }
}

Test(block, any_flipped_bit_is_found)
{
    struct buffer block = sealed_block(100);
    struct block_header header;
    for (size_t bit = 0; bit < 8 * block.len; bit++) {
        block.data[bit / 8] ^= 1U << bit % 8;
        /* One flip turns checksums off, which only the other blocks of the file can show up. */
        cr_assert(!is_sound(&block, &header) || header.checksum == CHECKSUM_NONE, "bit %zu", bit);
        block.data[bit / 8] ^= 1U << bit % 8;
    }
    buffer_release(&block);
}

Test(block, reads_crc32_and_the_header_of_version_2_0)
{
    struct buffer block = sealed_block(100);
    struct block_header header;
    block.data[BLOCK_OLD_HEADER_SIZE] = CHECKSUM_CRC32;
    cr_assert_not(is_sound(&block, &header));
    store_be32(block.data + 133, crc_by_bits(CRC32, block.data, 133));
    cr_assert(is_sound(&block, &header));

    struct error err;
    assert_ok(block_header_parse(bytes_of(block.data, 24), false, &header, &err));
    cr_assert(header.size == 128 && header.stored_size == 104 && header.checksum == CHECKSUM_NONE);
    store_be32(block.data + 12, UINT32_MAX);
    assert_fails(block_header_parse(buffer_bytes(&block), true, &header, &err), "the limit is");
    buffer_release(&block);
}
