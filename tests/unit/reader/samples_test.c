/* Files that HBase wrote. */
#include "reader/inspect.h"
#include "tests/unit/reader/fixture.h"

#include <unistd.h>

static const char *published(const char *name)
{
    const char *folder = source_path("../../../../shared/data/hfile");
    if (access(folder, R_OK) != 0)
        cr_skip_test("%s is not there", folder);
    return arena_format(&fixture_arena, "%s/%s", folder, name);
}

static struct cell_list read_stored(const char *path)
{
    struct verify_result result = verify_one((struct verify_file){.path = path}, 2);
    cr_assert_null(result.problem, "%s: %s", path, result.problem);
    struct table_reader *table = open_folder(path);
    struct cell_list cells = scan_all(table, &(struct scan){.view = VIEW_STORED});
    table_reader_free(table);
    cr_assert_eq(result.found.cells, cells.count);
    return cells;
}

static void assert_text(struct bytes found, const char *format, size_t number)
{
    const char *expected = arena_format(&fixture_arena, format, number);
    if (!bytes_equal(found, bytes_of_string(expected)))
        cr_assert_fail("found %.*s, not %s", (int)found.len, found.data, expected);
}

static struct hfile_facts inspect(const char *path)
{
    struct error err;
    struct hfile_facts facts;
    assert_ok(hfile_inspect(path, &fixture_arena, &facts, &err));
    return facts;
}

#define TEN_A "aaaaaaaaaa"
#define HUDI "hudi/hudi_1_0_hbase_2_4_"
#define DEEP_INDEX HUDI "13_1KB_GZ_10000_large_keys_deep_index.hfile"

Test(samples, numbered_rows_read_by_scan_and_by_get)
{
    static const struct {
        const char *name;
        size_t cells;
        const char *row;
        const char *value;
        uint64_t blocks;
    } samples[] = {
        {HUDI "13_16KB_GZ_20000_fake_first_key.hfile", 20000, "hudi-key-%09zu-abcdefghij",
         "hudi-value-%09zu", 86},
        {DEEP_INDEX, 10000,
         "hudi-key-" TEN_A TEN_A TEN_A TEN_A TEN_A TEN_A TEN_A TEN_A TEN_A TEN_A "-%09zu",
         "hudi-value-%09zu", 1429},
        {HUDI "9_16KB_GZ_20000.hfile", 20000, "hudi-key-%09zu", "hudi-value-%09zu", 72},
        {HUDI "9_16KB_NONE_5000.hfile", 5000, "hudi-key-%09zu", "hudi-value-%09zu", 18},
        {HUDI "9_no_entry.hfile", 0, NULL, NULL, 0},
        {"hudi/hudi_0_9_hbase_1_2_3_simple.hfile", 50, "key%02zu", NULL, 1},
        {"hudi/hudi_0_11_hbase_2_4_9_complex.hfile", 50, "key%02zu", NULL, 1},
        {"riverbed/simple.hfile", 10, "row-%02zu", "val-%02zu", 1},
        {"riverbed/seek.hfile", 100, "row-%03zu", "val-%03zu", 15},
    };
    for (size_t s = 0; s < COUNT_OF(samples); s++) {
        const char *path = published(samples[s].name);
        struct cell_list cells = read_stored(path);
        cr_assert_eq(cells.count, samples[s].cells, "%s", path);
        cr_assert_eq(inspect(path).data_blocks, samples[s].blocks, "%s", path);

        struct table_reader *table = open_folder(path);
        struct cell_list reversed = scan_all(table, &(struct scan){.reverse = true});
        cr_assert_eq(reversed.count, cells.count);
        for (size_t i = 0; i < cells.count; i++) {
            assert_text(cells.cells[i].row, samples[s].row, i);
            assert_text(reversed.cells[cells.count - 1 - i].row, samples[s].row, i);
            if (samples[s].value)
                assert_text(cells.cells[i].value, samples[s].value, i);
            if (cells.count > 100 && i % 23)
                continue;
            struct scan get = {.rows = row_range_of_row(cells.cells[i].row, &fixture_arena)};
            assert_same_cells(scan_all(table, &get), (struct cell_list){&cells.cells[i], 1});
        }
        table_reader_free(table);
    }
}

Test(samples, the_levels_of_a_deep_index_are_counted)
{
    struct hfile_facts facts = inspect(published(DEEP_INDEX));
    cr_assert_eq(facts.trailer.index_levels, 3);
    cr_assert_eq(facts.levels[1].blocks, 7);
    cr_assert_eq(facts.levels[2].blocks, 103);
    cr_assert_eq(facts.trailer.meta_count, 1);
    bool found = false;
    for (size_t i = 0; i < facts.info.entry_count; i++)
        found |= bytes_equal(facts.info.entries[i].value, bytes_of_string("hudi_custom_value"));
    cr_assert(found);
}

Test(samples, of_equal_keys_in_one_file_the_first_is_live)
{
    const char *path = published(HUDI "9_16KB_GZ_200_20_non_unique.hfile");
    cr_assert_eq(read_stored(path).count, 4200);
    struct table_reader *table = open_folder(path);
    struct cell_list live = scan_all(table, &(struct scan){.versions = ALL_VERSIONS});
    cr_assert_eq(live.count, 200);
    for (size_t i = 0; i < live.count; i++)
        assert_text(live.cells[i].value, "hudi-value-%09zu", i);
    table_reader_free(table);
}

Test(samples, a_foreign_comparator_is_read_in_the_usual_order)
{
    struct cell_list cells =
        read_stored(published("hudi/hudi_0_10_hbase_1_2_3_bootstrap_index_partitions.hfile"));
    cr_assert_eq(cells.count, 4);
    for (size_t i = 0; i < cells.count; i++)
        assert_text(cells.cells[i].row, "part=2020/03/%zu", 18 + i);
}

Test(samples, a_table_directory_merges_to_its_live_rows)
{
    static const char *const values[] = {"apple_v2", "banana_v2",    "date_v1",      "fig_v2",
                                         "grape_v2", "kiwi_v1",      "lemon_v1",     "mango_v2",
                                         "peach_v1", "raspberry_v1", "strawberry_v1"};
    struct error err;
    struct folder_listing listing;
    assert_ok(folder_list(published("riverbed/test_snapshot"), &fixture_arena, &listing, &err));
    cr_assert_eq(listing.file_count, 6);
    for (size_t i = 0; i < listing.file_count; i++)
        read_stored(listing.files[i]);

    struct table_reader *table = open_folder(published("riverbed/test_snapshot"));
    struct cell_list live = scan_all(table, &(struct scan){0});
    cr_assert_eq(live.count, COUNT_OF(values), "%s", cells_text(live));
    for (size_t i = 0; i < live.count; i++)
        assert_text(bytes_after(live.cells[i].value, strlen("value_")), values[i], 0);
    table_reader_free(table);
}

Test(samples, version_1_is_refused_by_name)
{
    struct verify_file file = {.path = published("hbase-v1/8e8ab58dcf39412da19833fcd8f687ac")};
    cr_assert(strstr(verify_one(file, 1).problem, "version 1 is not supported"));
}

Test(samples, version_2_reads_in_each_of_its_forms)
{
    struct buffer text = {0};
    for (int i = 0; i < 100; i++) {
        if (i % 10 == 9)
            buffer_printf(&text, "row-%03d d: 2000 DeleteFamily; ", i);
        buffer_printf(&text, "row-%03d d:a %d Put a%d; row-%03d d:b %d Put b%d%s", i, 1000 + i, i,
                      i, 1000 + i, i, i < 99 ? "; " : "");
    }
    struct cell_list expected = cells_parse(buffer_string(&text));
    buffer_release(&text);

    static const int minor_versions[] = {0, 1, 3};
    for (size_t v = 0; v < COUNT_OF(minor_versions); v++) {
        const char *path =
            source_path(arena_format(&fixture_arena, "version2/v2.%d.hfile", minor_versions[v]));
        assert_same_cells(read_stored(path), expected);
        struct hfile_facts facts = inspect(path);
        cr_assert_eq(facts.trailer.major_version, 2);
        cr_assert_eq(facts.trailer.minor_version, minor_versions[v]);
        cr_assert_gt(facts.trailer.index_levels, 1);
        cr_assert_eq(facts.info.file_sequence.value, 7);
        cr_assert_str_eq(facts.checksum, v ? "CRC32" : "none");

        struct table_reader *table = open_folder(path);
        struct scan_column column = {bytes_of_string("d"), bytes_of_string("b"), false};
        for (int i = 0; i < 100; i++) {
            struct bytes row = bytes_of_string(arena_format(&fixture_arena, "row-%03d", i));
            struct scan get = {row_range_of_row(row, &fixture_arena), .columns = &column,
                               .column_count = 1};
            cr_assert_eq(scan_all(table, &get).count, i % 10 != 9);
        }
        table_reader_free(table);
    }
}
