#include "base/memory.h"
#include "formats/codec.h"
#include "tests/unit/support.h"

static struct buffer raw, stored, out;
static struct decompressor *decompressor;
static struct error err;

static void set_up(void)
{
    decompressor = decompressor_new();
}

TestSuite(codec, .init = set_up);

/* Each byte has `bits` bits of noise. */
static void append_compressed(enum codec codec, int level, size_t size, unsigned bits)
{
    uint64_t seed = size;
    uint8_t *data = buffer_extend(&raw, size);
    random_fill(&seed, data, size);
    for (size_t i = 0; i < size; i++)
        data[i] &= (1U << bits) - 1;
    struct compressor *compressor = compressor_new(codec, level);
    compressor_append(compressor, bytes_of(data, size), &stored);
    compressor_free(compressor);
}

static int expand(enum codec codec, size_t stored_size, size_t raw_size)
{
    return decompressor_run(decompressor, codec, bytes_of(stored.data, stored_size), raw_size, &out,
                            &err);
}

static void round_trip(enum codec codec, int level, size_t size, unsigned bits)
{
    raw.len = stored.len = 0;
    append_compressed(codec, level, size, bits);
    assert_ok(expand(codec, stored.len, size));
    cr_assert(bytes_equal(buffer_bytes(&out), buffer_bytes(&raw)));
}

Test(codec, round_trips_at_the_edges_of_chunks_and_ratios)
{
    const size_t sizes[] = {0, 1, 100, 218422, 218423, 3 * MIB};
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            for (unsigned bits = 0; bits <= 8; bits += 8)
                round_trip(codec, 0, sizes[i], bits);
}

Test(codec, every_level_works_and_reaches_the_library)
{
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        size_t lowest = SIZE_MAX;
        for (int level = 1; level <= codec_max_level(codec); level++) {
            round_trip(codec, level, 10000, 1);
            lowest = level == 1 ? stored.len : lowest;
        }
        cr_assert(stored.len != lowest, "%s", codec_names[codec]);
    }
}

Test(codec, chunks_fit_hadoops_buffer_even_when_they_grow)
{
    append_compressed(CODEC_SNAPPY, 0, MIB, 8);
    cr_assert_eq(load_be32(stored.data), MIB);
    for (size_t at = 4; at < stored.len; at += 4 + load_be32(stored.data + at))
        cr_assert_leq(load_be32(stored.data + at), 256 * KIB);
}

Test(codec, reads_several_groups_and_either_zstd_layout)
{
    append_compressed(CODEC_ZSTD_FRAMED, 0, 500, 2);
    append_compressed(CODEC_ZSTD_FRAMED, 0, 700, 2);
    append_compressed(CODEC_ZSTD_FRAMED, 0, 0, 2);
    assert_ok(expand(CODEC_ZSTD, stored.len, 1200));
    cr_assert(bytes_equal(buffer_bytes(&out), buffer_bytes(&raw)));
    round_trip(CODEC_ZSTD, 0, 500, 2);
    cr_assert_eq(load_be32(stored.data), 0x28B52FFD);
    assert_ok(expand(CODEC_ZSTD_FRAMED, stored.len, 500));
}

Test(codec, reads_a_gzip_header_with_optional_parts)
{
    append_compressed(CODEC_GZ, 0, 500, 2);
    const size_t header_size = 10;
    const char parts[] = "\2\0ex"
                         "name\0"
                         "comment";
    size_t rest = stored.len - header_size;
    buffer_extend(&stored, sizeof parts);
    memmove(stored.data + header_size + sizeof parts, stored.data + header_size, rest);
    memcpy(stored.data + header_size, parts, sizeof parts);
    stored.data[3] = 0x1C;
    assert_ok(expand(CODEC_GZ, stored.len, 500));
    cr_assert(bytes_equal(buffer_bytes(&out), buffer_bytes(&raw)));
}

Test(codec, refuses_wrong_sizes_and_survives_damage)
{
    uint64_t seed = 1;
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        round_trip(codec, 0, 400, 2);
        assert_fails(expand(codec, stored.len, 399), "do not decompress");
        assert_fails(expand(codec, stored.len, 401), "do not decompress");
        assert_fails(expand(codec, stored.len, GIB), "do not decompress");
        cr_assert(out.capacity < MIB);
        for (size_t len = 0; len < stored.len; len++)
            assert_fails(expand(codec, len, 400),
                         codec == CODEC_ZSTD_FRAMED ? "zstd" : codec_names[codec]);
        for (int round = 0; round < 200; round++) {
            round_trip(codec, 0, 400, 2);
            random_fill(&seed, stored.data + random_below(&seed, stored.len), 1);
            cr_assert(expand(codec, stored.len, 400) < 0 || out.len == 400);
        }
    }
}

Test(codec, settings_are_checked)
{
    struct hfile_settings s = hfile_default_settings;
    assert_ok(hfile_settings_check(&s, &err));
    s.level = 4;
    assert_fails(hfile_settings_check(&s, &err), "snappy has no levels");
    s.codec = CODEC_GZ;
    assert_fails(hfile_settings_check(&s, &err), "levels 1 to 3, not 4");
    s.codec = CODEC_ZSTD;
    s.bloom = BLOOM_ROWPREFIX;
    assert_fails(hfile_settings_check(&s, &err), "needs a prefix length");
    s.bloom_prefix = 4;
    s.bloom_error_rate = 1;
    assert_fails(hfile_settings_check(&s, &err), "error rate");
    s.bloom_error_rate = 0.5;
    s.block_size = 0;
    assert_fails(hfile_settings_check(&s, &err), "block size");
    cr_assert_eq(err.code, ERROR_USAGE);
}
