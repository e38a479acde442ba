#include "base/file.h"
#include "base/memory.h"
#include "schema/decoder.h"
#include "schema/splits.h"
#include "tests/unit/schema/support.h"

Test(layout, names_follow_hbase)
{
    struct error err;
    struct table_name name;
    assert_ok(table_name_parse("default:a.b-c", test_arena(), &name, &err));
    assert_text(name.full, "a.b-c");
    assert_ok(table_name_parse("weibo:inbox", test_arena(), &name, &err));
    assert_text(name.space, "weibo");
    for (const char *const *bad =
             WORDS("", "..", "a/b", "a:b:c", "a.b:c", ":a", "-a", "hbase:meta");
         *bad; bad++)
        assert_fails(table_name_parse(*bad, test_arena(), &name, &err), "cannot name a table");

    struct table_layout layout = {0};
    for (const char *const *bad = WORDS("", ".a", "_a", "a:b", "a/b", "a\n"); *bad; bad++) {
        const struct family_layout family = family_defaults(*bad);
        assert_fails(layout_add_family(&layout, &family, test_arena(), &err) ? 0 : -1,
                     "cannot name a family");
    }
}

Test(layout, survives_its_json)
{
    struct error err;
    struct table_layout *layout =
        table_with(typed_key("{a\\x|pad:3}\\xFF{b}", "it"), WORDS("dx\xFF", "i*"));
    layout->families->ttl = 60;
    assert_ok(add_index(layout, "-b", "x\xFF", &err));
    const struct table_layout *copy = layout_copy(layout, test_arena());
    cr_assert(layout_has_key(copy, layout->keys));
    cr_assert_eq(copy->families->ttl, 60);
    cr_assert_eq(copy->families->files.bloom_error_rate, 0.01);
    cr_assert_eq(layout_same_column(copy, &layout->columns[0])->type, TYPE_DOUBLE);
    cr_assert_eq(layout_same_column(copy, &layout->columns[1])->type, TYPE_INT);
    cr_assert(index_same_entries(copy->indexes, layout->indexes));

    struct json_reader r;
    assert_ok(json_reader_open(&r, "{\"name\": \"t\", \"keys\": [{}], \"indexes\": [{}]}",
                               test_arena(), &err));
    layout_read_json(&r, r.root);
    cr_assert_lt(json_reader_close(&r, &err), 0);
}

static int merge(const struct table_layout *a, const struct table_layout *b, struct error *err)
{
    return layout_merge(a, b, test_arena(), err) ? 0 : -1;
}

Test(layout, merging_adds_what_is_new_and_shows_what_differs)
{
    struct error err;
    struct table_layout *old = table_with(typed_key("a,b", "tt"), WORDS("ix"));
    struct table_layout *new = table_with(typed_key("A,b", "tt"), WORDS("ty", "ix"));
    new->families->files.codec = CODEC_GZ;
    const struct table_layout *merged = layout_merge(old, new, test_arena(), &err);
    cr_assert(merged && merged->column_count == 2 && merged->key_count == 1);
    cr_assert_eq(merged->families->files.codec, CODEC_SNAPPY);

    assert_fails(merge(old, table_with(typed_key("a,-b", "tm"), WORDS("ix")), &err),
                 "has a text, b text, but this load has a text, b timestamp desc");
    assert_fails(merge(old, table_with(typed_key("b,a", "tt"), WORDS("ix")), &err), "same fields");
    assert_fails(merge(old, table_with(*old->keys, WORDS("dx")), &err),
                 "\"d:x\" differs: the table has int, but this load has double");
    assert_ok(add_index(old, "x", NULL, &err));
    assert_ok(add_index(new, "y", NULL, &err));
    assert_fails(merge(old, new, &err), "index i differs");
    new->families->versions = 3;
    assert_fails(merge(old, new, &err), "1 version and no TTL, but this load has 3 versions");
}

static const char *decoded_cell(struct decoder *decoder, const char *qualifier, const char *value)
{
    const struct cell cell = {.family = bytes_of_string("d"),
                              .qualifier = bytes_of_string(qualifier),
                              .value = bytes_of_string(value)};
    size_t count;
    return shown(&decoder_read_cell(decoder, &cell, &count)->value);
}

Test(decoder, reads_by_the_closest_column_or_else_as_bytes)
{
    struct decoder *decoder =
        decoder_new(table_with(typed_key("{a|md5:2}{b}", "ti"), WORDS("s*", "t*_flag", "bok")));
    assert_text(decoded_cell(decoder, "TMAX", "\1\2"), "258");
    assert_text(decoded_cell(decoder, "TMAX", "\1\2\3"), "\\x01\\x02\\x03");
    assert_text(decoded_cell(decoder, "T_f_flag", "ab"), "ab");
    assert_text(decoded_cell(decoder, "ok", "\xFF"), "true");

    size_t count;
    assert_text(decoder_key_fields(decoder, &count)[1].name, "b");
    cr_assert_eq(count, 2);
    assert_text(shown(&decoder_read_key(decoder, bytes_of_string("ff12"))[1]), "12");
    const struct value *values = decoder_read_key(decoder, bytes_of_string("other"));
    assert_text(shown(&values[0]), "other");
    cr_assert(values[1].missing);
    decoder_free(decoder);
}

static const char *listed(struct splits splits)
{
    const char *text = "";
    for (size_t i = 0; i < splits.count; i++)
        text = arena_format(test_arena(), "%s%s ", text, escaped(splits.keys[i]));
    return text;
}

/* Printed by HBase's RegionSplitter. */
Test(splits, algorithms_are_hbases)
{
    struct error err;
    struct splits splits;
    assert_ok(splits_by_algorithm("hex", 7, test_arena(), &splits, &err));
    assert_text(listed(splits), "24924924 49249248 6db6db6c 92492490 b6db6db4 db6db6d8 ");
    assert_ok(splits_by_algorithm("DecimalStringSplit", 3, test_arena(), &splits, &err));
    assert_text(listed(splits), "33333333 66666666 ");
    assert_ok(splits_by_algorithm("uniform", 3, test_arena(), &splits, &err));
    assert_text(listed(splits), "UUUUUUUU \\xAA\\xAA\\xAA\\xAA\\xAA\\xAA\\xAA\\xAA ");
    assert_fails(splits_by_algorithm("even", 3, test_arena(), &splits, &err), "hex, uniform or");
}

Test(splits, come_from_lists_files_and_buckets)
{
    struct error err;
    struct splits splits;
    assert_fails(splits_from_list(WORDS("a", "\\x61"), 2, test_arena(), &splits, &err), "twice");
    assert_ok(path_write(scratch_path("s"), bytes_of_string("\uFEFFb\r\n\r\n\\x01\r\na"), &err));
    assert_ok(splits_from_file(scratch_path("s"), test_arena(), &splits, &err));
    assert_text(listed(splits), "\\x01 a b ");

    struct key_layout key = typed_key("a", "t");
    cr_assert_not(splits_for_buckets(&key, test_arena(), &splits));
    key.salt = 3;
    cr_assert(splits_for_buckets(&key, test_arena(), &splits));
    assert_text(listed(splits), "\\x01 \\x02 ");
    key = typed_key("{a|bucket:3|pad:2}_{a}", "t");
    cr_assert(splits_for_buckets(&key, test_arena(), &splits));
    assert_text(listed(splits), "01 02 ");
    key = typed_key("{a|bucket:11}_{a}", "t");
    cr_assert(splits_for_buckets(&key, test_arena(), &splits));
    assert_text(listed(splits), "10_ 1_ 2_ 3_ 4_ 5_ 6_ 7_ 8_ 9_ ");
}
