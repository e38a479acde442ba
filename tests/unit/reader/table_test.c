#include "base/file.h"
#include "base/parallel.h"
#include "reader/inspect.h"
#include "tests/unit/reader/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct table_reader *table_of(const struct table_file *files, size_t count)
{
    return table_reader_new(&(struct table_source){.files = files, .file_count = count});
}

static struct bytes random_name(uint64_t *seed, size_t shortest, size_t longest)
{
    static const uint8_t letters[] = {0, 'a', 'b', 0xFF};
    size_t len = shortest + random_below(seed, longest - shortest + 1);
    uint8_t *name = arena_alloc(&fixture_arena, len, 1);
    for (size_t i = 0; i < len; i++)
        name[i] = letters[random_below(seed, sizeof letters)];
    return bytes_of(name, len);
}

/* In the model a cell's sequence is that of its file. */
static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    int order = cell_compare(a, b);
    return order ? order : (int)b->sequence - (int)a->sequence;
}

/* Distinct puts, in order, in some stretch of the rows. */
static struct cell_list random_cells(uint64_t *seed, uint64_t sequence)
{
    struct cell cell = {.family = bytes_of_string(random_below(seed, 3) ? "d" : "d2"),
                        .type = CELL_PUT,
                        .value = bytes_of_string(arena_format(&fixture_arena, "%d", (int)sequence)),
                        .sequence = sequence};
    struct cell_list list = {0};
    size_t longest_row = 1 + random_below(seed, 4); /* short rows are few, and so wide */
    for (size_t left = 2 + random_below(seed, 900); left; left--) {
        cell.row = random_name(seed, 1, longest_row);
        cell.qualifier = random_name(seed, 0, 3);
        cell.timestamp = (int64_t)random_below(seed, 3);
        cell_list_add(&list, &cell);
    }
    qsort(list.cells, list.count, sizeof cell, compare_cells);
    size_t count = 0;
    for (size_t i = random_below(seed, list.count / 2); i < list.count; i++)
        if (!count || cell_compare(&list.cells[count - 1], &list.cells[i]))
            list.cells[count++] = list.cells[i];
    list.count = count - random_below(seed, (count + 1) / 2);
    return list;
}

static struct hfile_settings random_settings(uint64_t *seed)
{
    struct hfile_settings settings = small_plain_blocks;
    settings.codec = (enum codec)random_below(seed, CODEC_COUNT);
    settings.encoding = (enum block_encoding)random_below(seed, ENCODING_COUNT);
    settings.bloom = (enum bloom_type)random_below(seed, BLOOM_COUNT);
    settings.bloom_prefix = settings.bloom == BLOOM_ROWPREFIX ? 2 : 0;
    settings.block_size <<= random_below(seed, 4);
    return settings;
}

static struct scan random_scan(uint64_t *seed)
{
    struct scan scan = {.reverse = random_below(seed, 2),
                        .versions = (int32_t)random_below(seed, 4),
                        .view = random_below(seed, 4) ? VIEW_LIVE : VIEW_STORED};
    struct bytes row = random_name(seed, 1, 3);
    struct row_range ranges[] = {
        {{0}, {0}},
        row_range_of_row(row, &fixture_arena),
        row_range_of_prefix(row, &fixture_arena),
        {random_name(seed, 0, 3), random_name(seed, 0, 3)},
    };
    scan.rows = ranges[random_below(seed, COUNT_OF(ranges))];
    struct scan_column *columns = ARENA_ARRAY(&fixture_arena, struct scan_column, 3);
    for (size_t i = 0; i < 3; i++)
        columns[i] = (struct scan_column){bytes_of_string(random_below(seed, 2) ? "d" : "d2"),
                                          random_name(seed, 0, 2), random_below(seed, 6) == 0};
    scan.columns = columns;
    scan.column_count = random_below(seed, 4);
    return scan;
}

static bool is_selected(const struct scan *scan, const struct cell *cell)
{
    bool selected = scan->column_count == 0;
    for (const struct scan_column *c = scan->columns; c < scan->columns + scan->column_count; c++)
        selected |= bytes_equal(c->family, cell->family) &&
                    (c->whole_family || bytes_equal(c->qualifier, cell->qualifier));
    return selected && row_range_contains(scan->rows, cell->row);
}

static struct cell_list reverse_rows(struct cell_list list)
{
    struct cell_list reversed = {0};
    for (size_t end = list.count, start = end; end; end = start) {
        while (start && bytes_equal(list.cells[start - 1].row, list.cells[end - 1].row))
            start--;
        for (size_t i = start; i < end; i++)
            *ARENA_PUSH(&fixture_arena, reversed.cells, reversed.count) = list.cells[i];
    }
    return reversed;
}

static struct cell_list model_scan(struct cell_list all, const struct scan *scan)
{
    struct cell_list expected = {0};
    int32_t version = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct cell last = all.cells[i ? i - 1 : 0];
        bool repeated = i && !cell_compare(&last, &all.cells[i]);
        last.timestamp = all.cells[i].timestamp;
        version = i && !cell_compare(&last, &all.cells[i]) ? version + !repeated : 1;
        bool live = !repeated && version <= (scan->versions ? scan->versions : 1);
        if (is_selected(scan, &all.cells[i]) && (live || scan->view == VIEW_STORED))
            *ARENA_PUSH(&fixture_arena, expected.cells, expected.count) = all.cells[i];
    }
    return scan->reverse ? reverse_rows(expected) : expected;
}

Test(table, random_scans_of_random_files_agree_with_a_sorted_list)
{
    for (uint64_t round = 0; round < 12; round++) {
        uint64_t seed = round;
        struct table_file files[7];
        size_t count = 1 + round % COUNT_OF(files);
        struct cell_list all = {0};
        for (size_t i = 0; i < count; i++) {
            uint64_t sequence = i * 3 % COUNT_OF(files); /* not in the order of the list */
            struct cell_list cells = random_cells(&seed, sequence);
            struct hfile_settings settings = random_settings(&seed);
            struct file_record record = write_hfile(cells, &settings);
            const char *problem =
                verify_one((struct verify_file){record.path, .record = &record}, 1).problem;
            cr_assert_null(problem, "%s", problem);
            files[i] = table_file_of(record, (int64_t)sequence);
            for (size_t c = 0; c < cells.count; c++)
                cell_list_add(&all, &cells.cells[c]);
        }
        qsort(all.cells, all.count, sizeof *all.cells, compare_cells);

        struct table_reader *table = table_of(files, count);
        for (int query = 0; query < 60; query++) {
            struct scan scan = random_scan(&seed);
            assert_same_cells(scan_all(table, &scan), model_scan(all, &scan));
        }
        table_reader_free(table);
    }
}

Test(table, ranges_are_made_as_hbase_makes_them)
{
    struct arena *arena = &fixture_arena;
    struct row_range range = row_range_of_prefix(bytes_of_string("a\xFF\xFF"), arena);
    cr_assert(bytes_equal(range.stop, bytes_of_string("b")));
    cr_assert_eq(row_range_of_prefix(bytes_of_string("\xFF"), arena).stop.len, 0);

    range = row_range_descending(bytes_of_string("m"), bytes_of_string("c"), arena);
    cr_assert(row_range_contains(range, bytes_of_string("m")));
    cr_assert(row_range_contains(range, bytes_of_string("ca")));
    cr_assert_not(row_range_contains(range, bytes_of_string("ma")));
    cr_assert_not(row_range_contains(range, bytes_of_string("c")));

    range = row_range_intersect((struct row_range){.start = bytes_of_string("d")}, range);
    cr_assert(bytes_equal(range.start, bytes_of_string("d")));
    cr_assert(bytes_equal(range.stop, bytes_of("m", 2)));
    range = row_range_intersect(range, row_range_of_prefix(bytes_of_string("x"), arena));
    cr_assert(row_range_is_empty(range));
}

Test(table, rows_too_large_to_hold_reverse_like_any_other)
{
    struct cell_list cells = {0};
    uint8_t *value = arena_alloc(&fixture_arena, 3 * MIB, 1);
    for (const char *row = "abbbbcdddddeffff"; *row; row++)
        cell_list_add(&cells, &(struct cell){bytes_of(row, 1), bytes_of_string("d"),
                                             bytes_of_string("q"), (int64_t)strlen(row), CELL_PUT,
                                             .value = bytes_of(value, 3 * MIB)});
    struct table_file file = table_file_of(write_hfile(cells, &hfile_default_settings), 1);
    struct table_reader *table = table_of(&file, 1);
    assert_same_cells(scan_all(table, &(struct scan){.reverse = true, .view = VIEW_STORED}),
                      reverse_rows(cells));
    table_reader_free(table);
}

struct piecewise {
    struct table_reader *table;
    struct splits cuts;
    size_t *cells;
};

static int count_piece(void *context, struct task *task, struct error *err)
{
    struct piecewise *p = context;
    struct scan scan = {.rows =
                            row_range_piece((struct row_range){{0}, {0}}, &p->cuts, task->index)};
    struct cursor *cursor = table_reader_scan(p->table, &scan);
    struct cell cell;
    int found;
    while ((found = cursor->next(cursor, &cell, err)) > 0)
        p->cells[task->index]++;
    cursor->close(cursor);
    return found;
}

Test(table, many_regions_are_cut_evenly_and_read_on_many_threads_with_few_descriptors)
{
    enum {
        FILES = 150,
        CELLS = 40
    };
    struct cell_list all = even_rows(FILES * CELLS / 2);
    struct table_file files[FILES];
    uint64_t size = 0;
    for (size_t i = 0; i < FILES; i++) {
        struct cell_list cells = {all.cells + i * CELLS, CELLS};
        struct file_record record = write_hfile(cells, &small_plain_blocks);
        files[FILES - 1 - i] = table_file_of(record, 1);
        size += record.size;
    }
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, 100}), 0);

    struct error err;
    struct piecewise p = {.table = table_of(files, FILES)};
    assert_same_cells(scan_all(p.table, &(struct scan){0}), all);
    assert_same_cells(scan_all(p.table, &(struct scan){.reverse = true}), reverse_rows(all));

    assert_ok(
        table_reader_cut(p.table, (struct row_range){0}, size / 50, &fixture_arena, &p.cuts, &err));
    cr_assert_geq(p.cuts.count, 5);
    p.cells = ARENA_ARRAY(&fixture_arena, size_t, p.cuts.count + 1);
    assert_ok(
        parallel_run(&(struct parallel_work){4, &p, p.cuts.count + 1, .run = count_piece}, &err));
    size_t total = p.cells[p.cuts.count];
    for (size_t i = 0; i < p.cuts.count; i++) {
        cr_assert(p.cells[i] * 10 > p.cells[0] * 8 && p.cells[i] * 8 < p.cells[0] * 10);
        total += p.cells[i];
    }
    cr_assert_eq(total, all.count);
    table_reader_free(p.table);
}

Test(table, a_get_that_the_bloom_turns_away_reads_no_data)
{
    struct hfile_settings settings = small_plain_blocks;
    settings.block_size = 64 * KIB;
    settings.bloom_error_rate = 0.0001;
    struct table_file file = table_file_of(write_hfile(even_rows(100), &settings), 1);
    struct buffer content = read_whole(file.path);
    content.data[100] ^= 1;
    write_whole(file.path, buffer_bytes(&content));
    buffer_release(&content);

    struct error err;
    struct table_reader *table = table_of(&file, 1);
    struct scan get = {.rows = row_range_of_row(bytes_of_string("r00011"), &fixture_arena)};
    cr_assert_eq(scan_all(table, &get).count, 0);
    get.rows = row_range_of_row(bytes_of_string("r00012"), &fixture_arena);
    assert_fails(try_scan(table, &get, NULL, &err), "offset 0: wrong checksum");
    cr_assert(strstr(err.text, file.path));
    table_reader_free(table);
}

Test(table, a_file_that_is_missing_or_not_the_recorded_one_fails_the_scan)
{
    struct error err;
    struct table_file file = table_file_of(write_hfile(even_rows(3), &small_plain_blocks), 1);
    file.last_row = file.first_row;
    struct table_reader *table = table_of(&file, 1);
    assert_fails(try_scan(table, &(struct scan){0}, NULL, &err), "not those recorded");
    remove(file.path);
    assert_fails(try_scan(table, &(struct scan){.reverse = true}, NULL, &err), "No such file");
    table_reader_free(table);
}

Test(table, tags_in_any_file_are_noticed)
{
    struct table_file files[] = {
        table_file_of(write_hfile(cells_parse("a d:q 1 Put x"), &small_plain_blocks), 1),
        table_file_of(write_hfile(cells_parse("b d:q 1 Put x 5"), &small_plain_blocks), 1),
    };
    for (size_t count = 1; count <= 2; count++) {
        struct error err;
        struct table_reader *table = table_of(files, count);
        bool has_tags;
        assert_ok(table_reader_has_tags(table, &has_tags, &err));
        cr_assert_eq(has_tags, count == 2);
        table_reader_free(table);
    }
}

static void place(const char *cells, const char *name)
{
    struct error err;
    char *parent = path_parent(scratch_path(name));
    assert_ok(path_make_dirs(parent, &err));
    free(parent);
    if (strchr(cells, ':'))
        assert_ok(path_rename(write_hfile(cells_parse(cells), &small_plain_blocks).path,
                              scratch_path(name), &err));
    else
        write_whole(scratch_path(name), bytes_of_string(cells));
}

Test(folder, equal_keys_go_to_the_later_load_and_then_to_the_smaller_file)
{
    place("r d:a 1 Put early; r d:b 1 Put early", "t/d/cc_SeqId_9_");
    place("r d:a 1 Put larger; r d:b 1 Put later", "t/d/bb_SeqId_10_");
    place("r d:a 1 Put smaller", "t/d/aa_SeqId_10_");
    struct table_reader *table = open_folder(scratch_path("t"));
    cr_assert_str_eq(cells_text(scan_all(table, &(struct scan){0})),
                     "r d:a 1 Put smaller; r d:b 1 Put later");
    table_reader_free(table);
}

#define REGION "0123456789abcdef0123456789abcdef"

Test(folder, hfiles_are_told_from_the_rest_by_name_or_content)
{
    static const char *const passed_over[] = {"t/.tmp/0a", "t/_temporary/0a", "t/_SUCCESS",
                                              "t/d/.0a.crc", "t/recovered.edits/01"};
    static const char *const listed[] = {"t/_d/part-0", "t/d/0a", "t/d/0b." REGION,
                                         "t/d/t=" REGION "-0c"};
    for (size_t i = 0; i < COUNT_OF(passed_over); i++)
        place("junk", passed_over[i]);
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        place(i ? "" : "r d:a 1 Put x", listed[i]);
    place("notes", "t/README");
    cr_assert_eq(symlink("..", scratch_path("t/d/loop")), 0);

    struct error err;
    struct folder_listing listing;
    assert_ok(folder_list(scratch_path("t"), &fixture_arena, &listing, &err));
    cr_assert_eq(listing.ignored_count, 1);
    cr_assert_eq(listing.file_count, COUNT_OF(listed));
    static const char *const problems[] = {NULL, "no trailer", "split region", "snapshot"};
    for (size_t i = 0; i < COUNT_OF(listed); i++) {
        cr_assert_str_eq(listing.files[i], scratch_path(listed[i]));
        const char *problem = verify_one((struct verify_file){.path = listing.files[i]}, 1).problem;
        cr_assert(problems[i] ? problem && strstr(problem, problems[i]) : !problem, "%s", problem);
    }
    assert_fails(folder_list(scratch_path("nowhere"), &fixture_arena, &listing, &err),
                 "No such file");
}

Test(inspect, a_small_file_is_measured_whole_and_a_large_one_by_sample)
{
    struct error err;
    struct hfile_facts facts;
    struct hfile_settings settings = small_plain_blocks;
    settings.block_size = 1000;
    assert_ok(
        hfile_inspect(write_hfile(even_rows(500), &settings).path, &fixture_arena, &facts, &err));
    cr_assert_not(facts.data.sampled);
    cr_assert_eq(facts.data.blocks_read, facts.data_blocks);
    cr_assert_eq(facts.data.row_cells.count, 500);
    cr_assert_eq(facts.data.value_sizes.buckets[3], 1000);
    cr_assert(bytes_equal(facts.last_key.row, bytes_of_string("r00998")));
    cr_assert(bytes_has_prefix(facts.middle_key.row, bytes_of_string("r004")));
    cr_assert(facts.bloom.false_positive_rate > 0.004 && facts.bloom.false_positive_rate < 0.02);
    cr_assert_eq(facts.delete_family_bloom.type, BLOOM_NONE);

    assert_ok(
        hfile_inspect(write_hfile(even_rows(50000), &settings).path, &fixture_arena, &facts, &err));
    cr_assert(facts.data.sampled);
    cr_assert_lt(facts.data.blocks_read, facts.data_blocks);
    cr_assert_eq(facts.data.row_cells.min, 2); /* no row that a block's edge cuts is counted */
    cr_assert_eq(facts.data.row_cells.max, 2);
}
