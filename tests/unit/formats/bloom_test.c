#include "base/memory.h"
#include "base/text.h"
#include "formats/bloom.h"
#include "tests/unit/support.h"

#include <stdlib.h>

Test(bloom, hashes_are_those_that_hbase_2_6_1_computes)
{
    static const struct {
        const char *key;
        struct bloom_hash hashes[BLOOM_HASH_COUNT];
    } cases[] = {
        {"", {{0xDEADBEEF, 0xBD5B7DDE}, {0x00000000, 0x00000000}, {0x00000000, 0x00000000}}},
        {"a", {{0x58D68708, 0x00BB489D}, {0x92685F5E, 0x5B2B9C66}, {0x3C2569B2, 0x8935F798}}},
        {"\\xFF", {{0x2C43362B, 0x329C59FE}, {0x992C0759, 0x20AEB023}, {0xFD6CF10D, 0xE65428BB}}},
        {"ab\\x80", {{0x0C01C016, 0x01121051}, {0xD29AD81B, 0xB890A773}, {0x87907AE4, 0x0D6FC83D}}},
        {"abcd", {{0xB5F4889C, 0xD3DBD989}, {0x26873021, 0xE0BA3FA1}, {0x43ED676A, 0x842337AC}}},
        {"row-\\xE9\\xFF\\x01",
         {{0xFE82841D, 0x9F2F25EA}, {0xD01242AC, 0xF300E4A4}, {0x4B65084C, 0x2BB3BDA8}}},
        {"twelve bytes",
         {{0x597B94CE, 0xFF534907}, {0xDAFFB1C2, 0xE0E1218D}, {0xDDDFE179, 0x709F8F00}}},
        {"thirteen byte",
         {{0x4ED713F9, 0x6C67A8BA}, {0xD78616A2, 0xE4CD4F4A}, {0xF99E90E0, 0x7957756F}}},
        {"USW00000013\\x002010-01-01 00:00:\\xF0\\xF1",
         {{0xD0E29D9C, 0x3A4C04A3}, {0xE12CFE80, 0x98A398E8}, {0xA9DDDFDD, 0x844C12CD}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer key = {0};
        text_unescape(&key, bytes_of_string(cases[i].key));
        for (enum bloom_hash_type type = 0; type < BLOOM_HASH_COUNT; type++) {
            struct bloom_hash hash = bloom_hash(type, buffer_bytes(&key));
            cr_assert(!memcmp(&hash, &cases[i].hashes[type], sizeof hash), "%s of %s",
                      bloom_hash_names[type], cases[i].key);
        }
        buffer_release(&key);
    }
}

static struct bloom_hash hash_of(uint64_t number)
{
    return bloom_hash(BLOOM_HASH_MURMUR, bytes_of(&number, sizeof number));
}

Test(bloom, admits_every_key_and_errs_at_the_rate_asked)
{
    const double rates[] = {0.3, 0.01, 0.002};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct bloom_shape shape = bloom_shape(BLOOM_ROW, rates[i]);
        size_t count = shape.chunk_keys, errors = 0, trials = 500000;
        struct bloom_hash *hashes = NEW_ARRAY(struct bloom_hash, count);
        for (size_t key = 0; key < count; key++)
            hashes[key] = hash_of(key);
        struct buffer bits = {0};
        bloom_chunk_make(&shape, hashes, count, &bits);
        cr_assert_leq(bits.len, 128 * KIB);
        for (size_t key = 0; key < count; key++)
            errors += !bloom_chunk_contains(buffer_bytes(&bits), shape.hash_count, hashes[key]);
        cr_assert_eq(errors, 0);
        for (size_t key = count; key < count + trials; key++)
            errors += bloom_chunk_contains(buffer_bytes(&bits), shape.hash_count, hash_of(key));
        cr_assert_float_eq((double)errors / (double)trials, rates[i], 0.15 * rates[i]);
        buffer_release(&bits);
        free(hashes);
    }
}

Test(bloom, a_probe_is_javas_signed_remainder_without_its_sign)
{
    const int32_t probes[] = {0, 1, -1, INT32_MAX, INT32_MIN, -123456789};
    struct buffer bits = {0};
    for (int size = 16; size < 140000; size += size / 4) {
        struct bloom_shape shape = {.hash_count = 1, .bits_per_key = 8.0 * size};
        for (size_t i = 0; i < COUNT_OF(probes); i++) {
            struct bloom_hash hash = {(uint32_t)probes[i], 0};
            bloom_chunk_make(&shape, &hash, 1, &bits);
            int bit = abs(probes[i] % (8 * size));
            cr_assert_eq(bits.data[bit / 8], 1 << bit % 8);
            cr_assert(bloom_chunk_contains(buffer_bytes(&bits), 1, hash));
        }
    }
    buffer_release(&bits);
}

Test(bloom, keys)
{
    struct cell cell = {bytes_of_string("row"), bytes_of_string("d"), bytes_of_string("q"),
                        .timestamp = 7};
    struct buffer scratch = {0};
    const char rowcol[] = "\0\3row\0q\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    cr_assert(bytes_equal(bloom_key(BLOOM_ROWCOL, 0, &cell, &scratch),
                          bytes_of(rowcol, sizeof rowcol - 1)));
    cr_assert(bytes_equal(bloom_key(BLOOM_ROWPREFIX, 2, &cell, &scratch), bytes_of_string("ro")));
    cr_assert(bytes_equal(bloom_key(BLOOM_ROWPREFIX, 9, &cell, &scratch), cell.row));
    buffer_release(&scratch);
}

Test(bloom, metadata_reads_back_and_is_checked)
{
    struct bloom_meta meta = {5000000000, 8, BLOOM_HASH_MURMUR3, 11, 12, 13, true}, read;
    struct buffer payload = {0};
    bloom_meta_append(&payload, &meta);
    size_t size = payload.len;
    buffer_append_string(&payload, "index");
    struct bytes index;
    struct error err;
    assert_ok(bloom_meta_parse(buffer_bytes(&payload), &read, &index, &err));
    cr_assert(read.byte_size == 5000000000 && read.hash_count == 8 && read.hash_type == 2);
    cr_assert(read.key_count == 11 && read.max_keys == 12 && read.chunk_count == 13);
    cr_assert(read.has_cell_keys && bytes_equal(index, bytes_of_string("index")));
    for (size_t len = 0; len < size; len++)
        assert_fails(bloom_meta_parse(bytes_of(payload.data, len), &read, &index, &err), "bloom");
    payload.data[19] = 3;
    assert_fails(bloom_meta_parse(buffer_bytes(&payload), &read, &index, &err), "hash type 3");
    buffer_release(&payload);
}
