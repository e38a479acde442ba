/* The trailer, the file info and index blocks. */
#include "base/memory.h"
#include "formats/block_index.h"
#include "formats/file_info.h"
#include "formats/trailer.h"
#include "tests/unit/support.h"

static struct arena arena;
static struct buffer out;

Test(trailer, what_cannot_be_read_is_refused_by_name)
{
    struct error err;
    struct trailer trailer = {.cell_count = UINT64_C(1) << 40, .codec = CODEC_LZ4};
    trailer_encode(&out, &trailer);
    cr_assert_eq(out.len, TRAILER_SIZE);
    assert_ok(trailer_decode(buffer_bytes(&out), &trailer, &err));
    cr_assert_eq(trailer.cell_count, UINT64_C(1) << 40);
    cr_assert_eq(trailer.codec, CODEC_LZ4);

    uint8_t *length = out.data + 8;
    uint8_t *codec = length + *length; /* the last field */
    *codec = 0;
    assert_fails(trailer_decode(buffer_bytes(&out), &trailer, &err), "LZO");
    *codec = 5;
    assert_fails(trailer_decode(buffer_bytes(&out), &trailer, &err), "BZIP2");
    *codec = 99;
    assert_fails(trailer_decode(buffer_bytes(&out), &trailer, &err), "codec 99");
    store_bytes(codec, bytes_of_string("\x02\x6A\x03key"));
    *length += 5;
    assert_fails(trailer_decode(buffer_bytes(&out), &trailer, &err), "encryption");
    out.data[TRAILER_SIZE - 1] = 4;
    assert_fails(trailer_decode(buffer_bytes(&out), &trailer, &err), "version 4");
}

static int decode_with(const char *name, struct bytes value, struct file_info *info,
                       struct error *err)
{
    out.len = 0;
    file_info_encode(&out, &(struct file_info){
                               .entries = &(struct file_info_entry){bytes_of_string(name), value},
                               .entry_count = 1});
    return file_info_decode(buffer_bytes(&out), &arena, info, err);
}

Test(file_info, a_zero_is_told_from_an_absent_number)
{
    struct error err;
    struct file_info info = {.max_tags_size = stated(0),
                             .major_compaction = stated(true),
                             .max_cell_sequence = stated(9),
                             .encoding = ENCODING_ROW_INDEX_V1};
    file_info_encode(&out, &info);
    cr_assert(memmem(out.data, out.len, "MAJOR_COMPACTION_KEY\x12\x01\xFF", 23));
    assert_ok(file_info_decode(buffer_bytes(&out), &arena, &info, &err));
    cr_assert(info.max_tags_size.present && !info.earliest_put.present);
    cr_assert_eq(info.max_cell_sequence.value, 9);
    cr_assert_eq(info.encoding, ENCODING_ROW_INDEX_V1);
}

Test(file_info, the_time_range_reads_in_each_of_its_forms)
{
    static const uint8_t padded[32] = {[7] = 3, [15] = 9};
    struct bytes forms[] = {{padded, 16}, {padded, 32}, bytes_of_string("PBUF\x08\x03\x10\x09")};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct error err;
        struct file_info info;
        assert_ok(decode_with("TIMERANGE", forms[i], &info, &err));
        out.len = 0;
        file_info_describe(&out, &info.entries[0]);
        cr_assert_str_eq(buffer_string(&out), "3 to 9");
    }
}

Test(file_info, bad_values_are_named)
{
    struct error err;
    struct file_info info;
    assert_fails(decode_with("DATA_BLOCK_ENCODING", bytes_of_string("PREFIX_TREE"), &info, &err),
                 "\"PREFIX_TREE\" is not supported");
    assert_fails(decode_with("EARLIEST_PUT_TS", bytes_of_string("abc"), &info, &err),
                 "EARLIEST_PUT_TS");
    assert_fails(decode_with("KEY_VALUE_VERSION", bytes_of("\0\0\0\1", 4), &info, &err),
                 "lacks MAX_MEMSTORE_TS_KEY");
}

Test(block_index, both_forms_round_trip_and_refuse_any_cut)
{
    struct error err;
    static const uint8_t key[300] = {1, 2, 3};
    const struct index_entry entries[] = {{0, 1, {key, 127}}, {UINT64_C(5) << 32, 2, {key, 300}}};
    struct index_entry *decoded;
    struct index_block block;

    root_index_append(&out, &entries[0]);
    root_index_append(&out, &entries[1]);
    cr_assert_eq(out.len, 12 + 1 + 127 + 12 + 3 + 300);
    for (size_t len = 0; len <= out.len; len++) {
        struct bytes payload = bytes_of(out.data, len);
        cr_assert_eq(root_index_decode(&payload, 2, &arena, &decoded, &err) == 0, len == out.len);
    }
    cr_assert(decoded[1].offset == entries[1].offset &&
              bytes_equal(decoded[1].key, entries[1].key));

    out.len = 0;
    index_block_encode(&out, entries, 2);
    cr_assert_eq(out.len, index_block_size(2, 427));
    for (size_t len = 0; len <= out.len; len++)
        cr_assert_eq(index_block_decode(bytes_of(out.data, len), &block, &err) == 0,
                     len == out.len);
    struct index_entry last = index_block_entry(&block, 1);
    cr_assert(last.offset == entries[1].offset && bytes_equal(last.key, entries[1].key));
}
