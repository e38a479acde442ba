/* What is written is put through the verifier and read back. tests/hbase has HBase judge it. */
#include "base/file.h"
#include "hfile-writer/index_writer.h"
#include "hfile-writer/table_writer.h"
#include "reader/file_cursor.h"
#include "reader/verify.h"
#include "tests/unit/random_cells.h"

#include <sys/resource.h>

static struct arena arena;
static struct error err;
static struct writer_family families[3];
static struct table_writer_options options;
static struct table_writer *writer;
static struct file_record *files;
static size_t file_count;

/* What `add_cells` writes: slice i is the cells from starts[i] to starts[i + 1]. */
static struct cell *cells;
static size_t *starts;
static size_t slice_count;
static size_t slices_per_region = SIZE_MAX;

static void set_up(void)
{
    families[0] = (struct writer_family){"d", hfile_default_settings};
    families[1] = (struct writer_family){"e", hfile_default_settings};
    families[2] = (struct writer_family){"long name", hfile_default_settings};
    options = (struct table_writer_options){scratch_dir(),       "ns/t", families, 1, .threads = 3,
                                            .worker_memory = MIB};
}

TestSuite(table_writer, .init = set_up);

typedef int fill_slice(struct slice_writer *slice, size_t index, struct error *error);
static fill_slice *filler;

static int write_slice(void *context, struct task *task, struct error *error)
{
    (void)context;
    struct slice_writer *slice =
        table_writer_begin_slice(writer, task, task->index / slices_per_region);
    return filler(slice, task->index, error) < 0 ? -1 : slice_writer_end(slice, error);
}

static int write_table(fill_slice *fill)
{
    filler = fill;
    writer = table_writer_new(&options);
    struct parallel_work work = {options.threads, .count = slice_count, .run = write_slice};
    int rc = parallel_run(&work, &err);
    if (rc == 0)
        rc = table_writer_finish(writer, &arena, &files, &file_count, &err);
    table_writer_free(writer);
    return rc;
}

/* Every family gets every cell. */
static int add_cells(struct slice_writer *slice, size_t index, struct error *error)
{
    for (size_t i = starts[index]; i < starts[index + 1]; i++)
        for (size_t family = 0; family < options.family_count; family++)
            if (slice_writer_add(slice, family, &cells[i], error) < 0)
                return -1;
    return 0;
}

static void cut_slices(size_t cell_count, size_t least_cells)
{
    starts = ARENA_ARRAY(&arena, size_t, cell_count + 1);
    slice_count = 0;
    for (size_t i = 1; i <= cell_count; i++)
        if (i == cell_count || (i - starts[slice_count] >= least_cells &&
                                !bytes_equal(cells[i - 1].row, cells[i].row)))
            starts[++slice_count] = i;
}

static const char *path_of(const struct file_record *file)
{
    return arena_format(&arena, "%s/%s", options.root, file->path);
}

static void assert_verified(const struct file_record *file)
{
    struct verify_file claim = {path_of(file), file->family, .record = file};
    struct verify_result result;
    assert_ok(verify_files(&claim, 1, &(struct resources){.threads = 1, .memory = GIB}, &arena,
                           &result, &err));
    cr_assert_null(result.problem, "%s", result.problem);
}

/* Gives the depth of the file's index. */
static uint32_t assert_holds(const struct file_record *file, const struct cell *expected,
                             size_t count)
{
    assert_verified(file);
    struct hfile hfile = {0};
    struct fault fault;
    cr_assert_eq(hfile_open(&hfile, path_of(file), &fault), 0);
    struct file_cursor cursor;
    file_cursor_init(&cursor, &hfile);
    int found = file_cursor_seek(&cursor, &(struct cell){0}, &fault);
    size_t read = 0;
    for (; found > 0 && read < count; found = file_cursor_next(&cursor, &fault), read++) {
        struct cell cell = expected[read];
        cell.family = bytes_of_string(file->family);
        if (!same_cell(&cursor.decoder.cell, &cell))
            break;
    }
    cr_assert(found == 0 && read == count, "cell %zu differs", read);
    uint32_t levels = hfile.trailer.index_levels;
    file_cursor_release(&cursor);
    hfile_close(&hfile);
    return levels;
}

static struct bytes text(const char *literal)
{
    return arena_bytes(&arena, bytes_of_string(literal));
}

Test(table_writer, every_codec_encoding_and_bloom)
{
    options.family_count = 2;
    for (uint64_t round = 0; round < 60; round++) {
        uint64_t seed = round;
        options.has_tags = random_below(&seed, 2);
        options.worker_memory = random_below(&seed, 2) ? MIB : 2000;
        families[0].settings = (struct hfile_settings){
            round % CODEC_COUNT, 0, round % ENCODING_COUNT, round / 15, 3, 0.01, 500, 200};
        cells = random_cells(&seed, &arena, 1000, options.has_tags);
        cut_slices(1000, 1 + random_below(&seed, 300));
        assert_ok(write_table(add_cells));
        cr_assert_eq(file_count, 2);
        cr_assert_geq(assert_holds(&files[0], cells, 1000), 3);
        cr_assert_eq(assert_holds(&files[1], cells, 1000), 1);
    }
}

Test(table_writer, the_index_is_right_at_every_small_size)
{
    families[0].settings.block_size = families[0].settings.index_block_size = 1;
    cells = ARENA_ARRAY(&arena, struct cell, 80);
    for (size_t count = 1; count <= 80; count++) {
        cells[count - 1] =
            (struct cell){text(arena_format(&arena, "%03zu", count)), .type = CELL_PUT};
        cut_slices(count, 7);
        assert_ok(write_table(add_cells));
        cr_assert_eq(assert_holds(files, cells, count), 1U + (count > 8) + (count > 64));
    }
}

Test(table_writer, many_regions_need_few_descriptors)
{
    uint64_t seed = 1;
    cells = random_cells(&seed, &arena, 4000, false);
    cut_slices(4000, 8);
    slices_per_region = 2;
    options.family_count = 2;
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = 100;
    cr_assert(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    assert_ok(write_table(add_cells));
    cr_assert(file_count == (slice_count + 1) / 2 * 2 && file_count > 200);
    for (size_t i = 0; i < file_count; i++) {
        cr_assert(files[i].region == i / 2 && !strcmp(files[i].family, families[i % 2].name));
        const char *name = strrchr(files[i].path, '/') + 1;
        cr_assert(strlen(name) == 32 && strspn(name, "0123456789abcdef") == 32);
        size_t first = starts[i / 2 * 2], end = starts[size_min(i / 2 * 2 + 2, slice_count)];
        assert_holds(&files[i], cells + first, end - first);
    }
}

Test(table_writer, empty_slices_make_no_file)
{
    starts = ARENA_ARRAY(&arena, size_t, 5);
    for (slice_count = 0; slice_count < 5; slice_count += 4) {
        assert_ok(write_table(add_cells));
        cr_assert_eq(file_count, 0);
    }
}

Test(table_writer, longest_rows_and_cells_of_megabytes)
{
    uint64_t seed = 1;
    cells = ARENA_ARRAY(&arena, struct cell, 100);
    for (size_t i = 0; i < 100; i++) {
        uint8_t *row = arena_alloc(&arena, ROW_MAX_SIZE, 1);
        row[ROW_MAX_SIZE - 1] = (uint8_t)i;
        size_t len = i == 50 ? 5 * MIB : 40000;
        uint8_t *value = arena_alloc(&arena, len, 1);
        random_fill(&seed, value, len);
        cells[i] = (struct cell){bytes_of(row, ROW_MAX_SIZE), .type = CELL_PUT,
                                 .value = bytes_of(value, len)};
    }
    cells[99].qualifier = bytes_of(cells[50].value.data, QUALIFIER_MAX_SIZE);
    cut_slices(100, 30);
    for (enum block_encoding encoding = 0; encoding < ENCODING_COUNT; encoding++) {
        families[0].settings.encoding = encoding;
        families[0].settings.bloom = encoding % 2 ? BLOOM_ROWCOL : BLOOM_ROW;
        assert_ok(write_table(add_cells));
        assert_holds(files, cells, 100);
    }
}

#define WIDE_ROW 300000

static int add_wide_row(struct slice_writer *slice, size_t index, struct error *error)
{
    uint8_t bytes[4 + BYTES_SLACK] = {0}, row[1 + BYTES_SLACK] = {(uint8_t)index};
    struct cell cell = {bytes_of(row, 1), .qualifier = bytes_of(bytes, 4), .type = CELL_PUT};
    for (uint32_t i = 0; i < WIDE_ROW; i++) {
        store_be32(bytes, i);
        if (slice_writer_add(slice, 0, &cell, error) < 0)
            return -1;
    }
    return 0;
}

Test(table_writer, a_row_spans_many_blocks_chunks_and_early_writes)
{
    families[0].settings.bloom = BLOOM_ROWCOL;
    options.worker_memory = 64 * KIB;
    slice_count = 2;
    assert_ok(write_table(add_wide_row));
    cr_assert(files->rows == 2 && files->cells == 2UL * WIDE_ROW);
    assert_verified(files);
}

#define SLOTS 24
#define SLICE_ROWS 150

static struct slot slots[SLOTS];
static uint64_t rows_seed;

/* Rows of many lengths, dense or sparse according to the seed. */
static int add_rows(struct slice_writer *slice, size_t index, bool whole, struct error *error)
{
    uint64_t seed = rows_seed * 100 + index;
    struct arena scratch = {0};
    int rc = 0;
    for (uint32_t i = 0; i < SLICE_ROWS && rc == 0; i++) {
        uint8_t row[4 + 300 + BYTES_SLACK] = {0};
        store_be32(row, (uint32_t)index * SLICE_ROWS + i);
        struct cell cell = {bytes_of(row, 4 + random_below(&seed, rows_seed % 2 ? 300 : 2)),
                            .timestamp = 1000 + (int64_t)random_below(&seed, 400)};
        struct slot_value values[SLOTS];
        for (size_t slot = 0; slot < SLOTS && rc == 0; slot++) {
            if (!cell.value.data || random_below(&seed, 4))
                cell.value = arena_bytes(&scratch, random_name(&seed, &scratch, 0));
            cell.type = random_below(&seed, 4) < rows_seed % 4 ? CELL_NONE
                        : random_below(&seed, 20)              ? CELL_PUT
                                                               : CELL_DELETE_COLUMN;
            cell.value.len *= cell.type == CELL_PUT;
            cell.qualifier = slots[slot].qualifier;
            values[slot] =
                (struct slot_value){cell.value.data, (uint32_t)cell.value.len, cell.type};
            if (!whole && cell.type != CELL_NONE)
                rc = slice_writer_add(slice, slots[slot].family, &cell, error);
        }
        if (whole)
            rc = slice_writer_add_row(slice, cell.row, cell.timestamp, values, error);
    }
    arena_release(&scratch);
    return rc;
}

static int add_whole_rows(struct slice_writer *slice, size_t index, struct error *error)
{
    return add_rows(slice, index, true, error);
}

static int add_rows_by_cell(struct slice_writer *slice, size_t index, struct error *error)
{
    return add_rows(slice, index, false, error);
}

static void choose_slots(uint64_t seed)
{
    for (size_t count = 0; count < SLOTS;) {
        size_t family = count < 15 ? 0 : count < 16 ? 1 : 2;
        struct slot slot = {family, random_name(&seed, &arena, 0)};
        size_t at = count;
        while (at && slots[at - 1].family == family &&
               bytes_compare(slots[at - 1].qualifier, slot.qualifier) >= 0)
            at--;
        if (at < count && bytes_equal(slots[at].qualifier, slot.qualifier))
            continue;
        memmove(slots + at + 1, slots + at, (count++ - at) * sizeof slot);
        slots[at] = slot;
    }
}

Test(table_writer, rows_and_cells_give_the_same_bytes_on_any_threads)
{
    options.family_count = 3;
    options.slots = slots;
    options.slot_count = SLOTS;
    options.worker_memory = GIB;
    slice_count = 3;
    for (rows_seed = 0; rows_seed < 24; rows_seed++) {
        choose_slots(rows_seed);
        options.has_tags = rows_seed == 23;
        families[0].settings.block_size = 1U << (7 + rows_seed % 11);
        families[2].settings.encoding = rows_seed % ENCODING_COUNT;
        families[2].settings.bloom = rows_seed % 3;
        options.threads = 3;
        assert_ok(write_table(add_whole_rows));
        const struct file_record *by_row = files;
        options.threads = 1;
        assert_ok(write_table(add_rows_by_cell));
        cr_assert_eq(file_count, 3);
        for (size_t i = 0; i < file_count; i++) {
            cr_assert(digest_equal(by_row[i].digest, files[i].digest), "seed %d", (int)rows_seed);
            cr_assert_str_neq(by_row[i].path, files[i].path);
            assert_verified(&by_row[i]);
        }
    }
}

Test(table_writer, refuses_cells_out_of_order)
{
    cells = (struct cell[]){{text("b"), .type = CELL_PUT}, {text("a"), .type = CELL_PUT}};
    const char *message = "row \"a\", column \"d:\", timestamp 0, Put came after row \"b\"";
    for (size_t slice_cells = 1; slice_cells <= 2; slice_cells++) {
        cut_slices(2, slice_cells);
        assert_fails(write_table(add_cells), message);
    }
    cells[1] = cells[0];
    cells[1].timestamp = 1;
    assert_fails(write_table(add_cells), "out of order");

    /* In order, but a row in two slices could put equal keys in two blocks. */
    cells[0].timestamp = 2;
    starts = (size_t[]){0, 1, 2};
    slice_count = 2;
    assert_fails(write_table(add_cells), "out of order");
}

Test(table_writer, refuses_what_hbase_would_load_and_then_fail_on)
{
    const uint8_t *zeros = arena_alloc(&arena, 2, MIB);
    struct bytes row = text("r");
    struct {
        struct cell cell;
        const char *message;
    } cases[] = {
        {{.type = CELL_PUT}, "1 to 32767 bytes"},
        {{bytes_of(zeros, ROW_MAX_SIZE + 1), .type = CELL_PUT}, "1 to 32767 bytes"},
        {{row, .qualifier = bytes_of(zeros, MIB + 1), .type = CELL_PUT}, "at most 1 MiB"},
        {{row, .type = CELL_PUT, .value = bytes_of(zeros, CELL_MAX_SIZE)}, "at most 512 MiB"},
        {{row, .timestamp = -1, .type = CELL_PUT}, "before 1970"},
        {{row, .type = CELL_FIRST}, "that type"},
        {{row, .type = CELL_PUT, .tags = row}, "it has tags"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cells = &cases[i].cell;
        cut_slices(1, 1);
        assert_fails(write_table(add_cells), cases[i].message);
    }
}

Test(table_writer, reports_a_folder_that_cannot_be_made)
{
    assert_ok(path_write(scratch_path("ns"), text("in the way"), &err));
    uint64_t seed = 1;
    cells = random_cells(&seed, &arena, 100, false);
    cut_slices(100, 10);
    assert_fails(write_table(add_cells), "cannot create the folder");
}

Test(table_writer, offsets_go_past_4_gib)
{
    const uint64_t far = 5 * (uint64_t)GIB;
    struct block_tail tail = {.offset = far};
    struct buffer bytes = {0};
    struct block_output out = {&tail, &bytes, compressor_new(CODEC_NONE, 0)};
    struct index_writer index = {.block_size = 1};
    for (uint64_t i = 0; i < 20; i++)
        index_writer_add(&index, &(struct index_entry){far - 20 + i, 1, text("key")}, &out);
    struct trailer trailer = {0};
    index_writer_finish(&index, &out, &trailer);

    struct block_header header;
    struct bytes root = bytes_after(buffer_bytes(&bytes), trailer.load_on_open_offset - far);
    assert_ok(block_header_parse(root, true, &header, &err));
    root = block_stored(&header, root.data);
    struct index_entry *leaves;
    assert_ok(root_index_decode(&root, trailer.root_count, &arena, &leaves, &err));
    struct mid_key mid;
    cr_assert(mid_key_decode(root, &mid) && mid.leaf_offset == leaves[1].offset &&
              mid.position == 1);
    struct bytes leaf = bytes_after(buffer_bytes(&bytes), leaves[1].offset - far);
    assert_ok(block_header_parse(leaf, true, &header, &err));
    cr_assert_eq((uint64_t)header.previous, far);
    index_writer_release(&index);
    compressor_free(out.compressor);
    buffer_release(&bytes);
}
