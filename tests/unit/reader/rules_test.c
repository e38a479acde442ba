/* One case for each rule. tests/hbase/test_read_rules.py has HBase judge them in combination. */
#include "tests/unit/reader/fixture.h"

#define NOW 100000
#define FAMILY(...) ((struct family_layout){.name = "d", __VA_ARGS__})
#define KEEPS(count) FAMILY(.versions = (count), .ttl = TTL_FOREVER)
#define KEEPS_DELETED FAMILY(.versions = 2, .ttl = TTL_FOREVER, .keep_deleted = true)
#define EVERY(...) ((struct scan){.versions = ALL_VERSIONS, __VA_ARGS__})

static void check(struct family_layout family, const char *stored, struct scan scan,
                  const char *expected)
{
    struct table_file file =
        table_file_of(write_hfile(cells_parse(stored), &small_plain_blocks), 1);
    struct table_reader *table =
        table_reader_new(&(struct table_source){&file, 1, &family, 1, .now = NOW});
    cr_assert_str_eq(cells_text(scan_all(table, &scan)), expected);
    table_reader_free(table);
}

#define THREE "r d:a 3 Put z; r d:a 2 Put y; r d:a 1 Put x"

Test(rules, versions_are_limited_by_scan_and_family)
{
    check(KEEPS(3), THREE, (struct scan){0}, "r d:a 3 Put z");
    check(KEEPS(2), THREE, EVERY(), "r d:a 3 Put z; r d:a 2 Put y");
    check(KEEPS(1), THREE, EVERY(.view = VIEW_RAW), THREE);
}

Test(rules, versions_are_counted_within_the_time_range)
{
    check(KEEPS(1), THREE, EVERY(.time = {true, 1, 3}), "r d:a 2 Put y");
    check(KEEPS(3), THREE, EVERY(.time = {true, 2, 2}), "");
}

Test(rules, each_marker_hides_what_it_should)
{
    check(KEEPS(3), "r d:a 3 Put z; r d:a 2 Delete; r d:a 2 Put y; r d:a 1 Put x; r d:b 2 Put w",
          EVERY(), "r d:a 3 Put z; r d:a 1 Put x; r d:b 2 Put w");
    check(KEEPS(3),
          "r d:a 3 Put z; r d:a 2 DeleteColumn; r d:a 2 Put y; r d:a 1 Put x; r d:b 1 Put w",
          EVERY(), "r d:a 3 Put z; r d:b 1 Put w");
    check(KEEPS(3), "r d: 2 DeleteFamily; r d: 1 DeleteFamily; " THREE "; s d:a 1 Put w", EVERY(),
          "r d:a 3 Put z; s d:a 1 Put w");
    check(KEEPS(3), "r d: 3 DeleteFamilyVersion; r d: 1 DeleteFamilyVersion; " THREE, EVERY(),
          "r d:a 2 Put y");
}

Test(rules, a_family_marker_counts_behind_surplus_versions_of_the_empty_qualifier)
{
    check(KEEPS(1), "r d: 9 Put v; r d: 8 Put u; r d: 7 DeleteFamily; " THREE, EVERY(),
          "r d: 9 Put v");
}

Test(rules, a_family_marker_counts_for_a_named_column)
{
    struct scan_column column = {bytes_of_string("d"), bytes_of_string("a"), false};
    check(KEEPS(3), "r d: 9 Put v; r d: 2 DeleteFamily; " THREE,
          EVERY(.columns = &column, .column_count = 1), "r d:a 3 Put z");
}

Test(rules, kept_deleted_cells_show_in_a_range_that_ends_before_the_marker)
{
    const char *stored = "r d:a 5 DeleteColumn; r d:a 1 Put x";
    check(KEEPS(2), stored, EVERY(.time = {true, 0, 5}), "");
    check(KEEPS_DELETED, stored, EVERY(.time = {true, 0, 5}), "r d:a 1 Put x");
    check(KEEPS_DELETED, stored, EVERY(.time = {true, 0, 6}), "");
    check(KEEPS_DELETED, stored, EVERY(), "");
}

Test(rules, min_versions_outlast_the_family_ttl_but_not_a_cell_ttl)
{
    const char *stored = "r d:a 90000 Put z; r d:a 89999 Put y; r d:a 1 Put x";
    check(FAMILY(.versions = 3, .ttl = 10), stored, EVERY(), "r d:a 90000 Put z");
    check(FAMILY(.versions = 3, .ttl = 10), stored, EVERY(.view = VIEW_RAW), stored);
    check(FAMILY(.versions = 3, .ttl = 10), stored, EVERY(.view = VIEW_STORED), stored);
    check(FAMILY(.versions = 3, .min_versions = 2, .ttl = 10), stored, EVERY(),
          "r d:a 90000 Put z; r d:a 89999 Put y");
    check(FAMILY(.versions = 3, .min_versions = 2, .ttl = 10),
          "r d:a 99000 Put z 999; r d:a 98000 Put y 2000", EVERY(), "r d:a 98000 Put y");
}

Test(rules, a_minor_compaction_keeps_markers_and_a_major_one_drops_them)
{
    const char *stored = "r d:a 4 Put w; r d:a 3 Delete; " THREE;
    check(KEEPS(2), stored, EVERY(.view = VIEW_MINOR_COMPACTION),
          "r d:a 4 Put w; r d:a 3 Delete; r d:a 2 Put y");
    check(KEEPS(2), stored, EVERY(.view = VIEW_MAJOR_COMPACTION), "r d:a 4 Put w; r d:a 2 Put y");
}

Test(rules, a_major_compaction_that_keeps_deleted_cells_drops_markers_with_nothing_to_hide)
{
    check(KEEPS_DELETED,
          "r d: 1 DeleteFamily; r d:a 5 DeleteColumn; r d:a 4 Put z; r d:a 3 Put y; r d:a 2 Put x",
          EVERY(.view = VIEW_MAJOR_COMPACTION),
          "r d:a 5 DeleteColumn; r d:a 4 Put z; r d:a 3 Put y");
}
