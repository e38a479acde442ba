/* A lie is a change to a sound file, after which its checksums are made right again. */
#include "base/file.h"
#include "formats/block.h"
#include "formats/trailer.h"
#include "reader/inspect.h"
#include "tests/unit/reader/fixture.h"

#include <sys/stat.h>

#define PREVIOUS_OFFSET_AT 16 /* in a block's header */

static struct buffer sound;
static struct buffer forged;

static void start_with(struct cell_list cells, const struct hfile_settings *settings)
{
    buffer_release(&sound);
    sound = read_whole(write_hfile(cells, settings).path);
    buffer_assign(&forged, buffer_bytes(&sound));
}

/* Three index levels and both blooms. */
static void start_with_deep_file(void)
{
    struct cell_list cells = even_rows(1000);
    cell_list_add(&cells, cells_parse("s d: 2000 DeleteFamily").cells);
    start_with(cells, &small_plain_blocks);
}

static struct block_header header_at(size_t offset)
{
    struct error err;
    struct block_header header;
    if (block_header_parse(bytes_after(buffer_bytes(&sound), offset), true, &header, &err) < 0)
        cr_assert_fail("%s", err.text);
    return header;
}

static size_t block_offset(enum block_type type, int skipped)
{
    size_t offset = 0;
    while (header_at(offset).type != type || skipped--)
        offset += header_at(offset).size;
    return offset;
}

static uint8_t *payload_of(enum block_type type, int skipped)
{
    return forged.data + block_offset(type, skipped) + BLOCK_HEADER_SIZE;
}

static uint8_t *find_after(uint8_t *from, const char *text)
{
    uint8_t *at = memmem(from, (size_t)(forged.data + forged.len - from), text, strlen(text));
    cr_assert(at, "%s", text);
    return at;
}

/* The start of a file info entry's value. */
static uint8_t *info_value(const char *name)
{
    return find_after(payload_of(BLOCK_FILE_INFO, 0), name) + strlen(name) + 2;
}

/* Scans and inspection may fail, but must end. */
static void read_somehow(const char *path)
{
    struct error err;
    struct hfile_facts facts;
    struct table_source source = {0};
    struct arena arena = {0};
    hfile_inspect(path, &arena, &facts, &err);
    if (folder_describe(&(struct folder_listing){.files = &path, .file_count = 1}, &arena, &source,
                        &err) == 0) {
        struct table_reader *table = table_reader_new(&source);
        try_scan(table, &(struct scan){0}, NULL, &err);
        try_scan(table, &(struct scan){.reverse = true}, NULL, &err);
        table_reader_free(table);
    }
    arena_release(&arena);
}

/* Also makes `forged` sound again. */
static void expect_lie(const char *words, size_t offset)
{
    for (size_t at = 0; at < sound.len - TRAILER_SIZE; at += header_at(at).size)
        block_seal(forged.data + at, (int64_t)load_be64(forged.data + at + PREVIOUS_OFFSET_AT));
    const char *path = scratch_path("forged");
    write_whole(path, buffer_bytes(&forged));
    struct verify_result result = verify_one((struct verify_file){.path = path}, 2);
    cr_assert(result.problem, "not found: %s", words);
    cr_assert(strstr(result.problem, words), "\"%s\" lacks \"%s\"", result.problem, words);
    cr_assert_eq(result.offset, offset, "%s: at %zu, not %zu", words, (size_t)result.offset,
                 offset);
    read_somehow(path);
    buffer_assign(&forged, buffer_bytes(&sound));
}

Test(lies, in_cells)
{
    start_with_deep_file();
    size_t offset = block_offset(BLOCK_DATA, 5);
    uint8_t *family = find_after(forged.data + offset, "db");
    family[1] = 'A';
    expect_lie("out of order", offset);
    family[0] = 'e';
    expect_lie("not of the file's family", offset);
    family[2] = 0x80;
    expect_lie("negative timestamp", offset);
    family[10] = 5;
    expect_lie("no known type", offset);
    family[10] = CELL_DELETE_FAMILY;
    expect_lie("marker has a qualifier", offset);
    forged.data[offset + BLOCK_HEADER_SIZE] = 0x7F;
    expect_lie("lengths do not fit", offset);
}

Test(lies, in_the_order_of_blocks)
{
    struct hfile_settings settings = small_plain_blocks;
    settings.bloom = BLOOM_NONE;
    start_with(even_rows(50), &settings);
    size_t first = block_offset(BLOCK_DATA, 3);
    size_t second = block_offset(BLOCK_DATA, 4);
    memcpy(payload_of(BLOCK_DATA, 3), sound.data + second + BLOCK_HEADER_SIZE,
           header_at(first).raw_size);
    expect_lie("out of order with the next block", first);
    memcpy(payload_of(BLOCK_DATA, 4), sound.data + first + BLOCK_HEADER_SIZE,
           header_at(first).raw_size);
    expect_lie("index key does not lead", second);
}

Test(lies, in_previous_block_offsets)
{
    start_with_deep_file();
    static const struct {
        enum block_type type;
        int skipped;
    } blocks[] = {{BLOCK_DATA, 0},       {BLOCK_DATA, 7},        {BLOCK_LEAF_INDEX, 1},
                  {BLOCK_ROOT_INDEX, 1}, {BLOCK_BLOOM_CHUNK, 1}, {BLOCK_FILE_INFO, 0}};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        size_t offset = block_offset(blocks[i].type, blocks[i].skipped);
        forged.data[offset + PREVIOUS_OFFSET_AT + 7] ^= 1;
        expect_lie("previous-block offset", offset);
    }
}

/* An entry of a non-root index block: offset (8), size (4), key. */
static uint8_t *entry_in(uint8_t *payload, size_t position)
{
    return payload + 4 * ((size_t)load_be32(payload) + 2) + load_be32(payload + 4 + 4 * position);
}

Test(lies, in_the_index)
{
    start_with_deep_file();
    size_t second = block_offset(BLOCK_DATA, 1);
    size_t root = block_offset(BLOCK_ROOT_INDEX, 0);
    uint8_t *leaf = payload_of(BLOCK_LEAF_INDEX, 0);
    entry_in(leaf, 1)[11]--;
    expect_lie("its index entry says", second);
    entry_in(leaf, 1)[7]++;
    entry_in(leaf, 1)[11]--;
    expect_lie("no index entry leads", second);
    store_be64(entry_in(leaf, 1), 0);
    expect_lie("cannot follow", block_offset(BLOCK_LEAF_INDEX, 0));
    entry_in(leaf, 1)[14]++;
    expect_lie("index key does not lead", second);
    entry_in(leaf, 1)[14]--;
    expect_lie("out of order with the next block", 0);
    entry_in(leaf, 1)[12] = 0x7F;
    expect_lie("malformed key", block_offset(BLOCK_LEAF_INDEX, 0));
    leaf[0] = 0x7F;
    expect_lie("cannot hold", block_offset(BLOCK_LEAF_INDEX, 0));
    entry_in(payload_of(BLOCK_LEAF_INDEX, 1), 0)[14]++;
    expect_lie("not the first key of the index block", block_offset(BLOCK_INTERMEDIATE_INDEX, 0));
    memcpy(forged.data + root + BLOCK_HEADER_SIZE, entry_in(leaf, 0), 12);
    expect_lie("expected a block of intermediate index", 0);
    forged.data[root + BLOCK_HEADER_SIZE + header_at(root).raw_size - 1] ^= 1;
    expect_lie("mid key", root);
}

Test(lies, in_the_blooms)
{
    struct cell_list cells = cells_parse("a d:q 1 Put x; b d: 2 DeleteFamily; c d:q 1 Put x");
    start_with(cells, &small_plain_blocks);
    size_t sizes[] = {header_at(block_offset(BLOCK_BLOOM_CHUNK, 0)).raw_size,
                      header_at(block_offset(BLOCK_BLOOM_CHUNK, 1)).raw_size};
    memset(payload_of(BLOCK_BLOOM_CHUNK, 0), 0, sizes[0]);
    expect_lie("the bloom would hide a cell", 0);
    memset(payload_of(BLOCK_BLOOM_CHUNK, 1), 0, sizes[1]);
    expect_lie("delete-family bloom would hide", 0);

    size_t meta = block_offset(BLOCK_BLOOM_META, 0);
    forged.data[meta + BLOCK_HEADER_SIZE + header_at(meta).raw_size - 1]++; /* its first key */
    expect_lie("the bloom would hide a cell", 0);
    payload_of(BLOCK_BLOOM_META, 0)[11]++;
    expect_lie("the size of its chunks", meta);
    payload_of(BLOCK_BLOOM_META, 0)[13] = 1;
    expect_lie("hashes", meta);
}

Test(lies, in_the_file_info)
{
    start_with_deep_file();
    static const struct {
        const char *name;
        size_t at;
        uint8_t byte;
        const char *words;
    } changes[] = {
        {"hfile.LASTKEY", 2, 'r', "last key"},
        {"hfile.AVG_KEY_LEN", 3, 99, "average key size"},
        {"hfile.AVG_VALUE_LEN", 3, 99, "average value size"},
        {"TIMERANGE", 7, 1, "lowest timestamp"},
        {"TIMERANGE", 14, 0, "highest timestamp"},
        {"EARLIEST_PUT_TS", 5, 1, "earliest put"},
        {"DELETE_FAMILY_COUNT", 7, 0, "family delete markers"},
        {"LAST_BLOOM_KEY", 0, 'r', "last bloom key"},
        {"BLOOM_FILTER_TYPE", 0, 'C', "bloom type \"COW\" is not supported"},
    };
    size_t offset = block_offset(BLOCK_FILE_INFO, 0);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        info_value(changes[i].name)[changes[i].at] = changes[i].byte;
        expect_lie(changes[i].words, offset);
    }
    *find_after(forged.data + offset, "BLOOM_FILTER_TYPE") = 'X';
    expect_lie("bloom type is NONE, but there is a bloom", offset);
    *find_after(forged.data + offset, "AVG_KEY_LEN") = 'X';
    expect_lie("lacks the average sizes", offset);
}

static void forge_trailer(const struct trailer *trailer)
{
    forged.len -= TRAILER_SIZE;
    trailer_encode(&forged, trailer);
}

#define FORGE(change)                   \
    do {                                \
        struct trailer changed = truth; \
        changed.change;                 \
        forge_trailer(&changed);        \
    } while (0)

Test(lies, in_the_trailer)
{
    start_with_deep_file();
    struct error err;
    struct trailer truth;
    size_t offset = sound.len - TRAILER_SIZE;
    assert_ok(trailer_decode(bytes_after(buffer_bytes(&sound), offset), &truth, &err));
    cr_assert_geq(truth.index_levels, 3);

    FORGE(cell_count++);
    expect_lie("count of cells", offset);
    FORGE(cell_count = 0);
    expect_lie("claims 0 cells", offset);
    FORGE(first_data_offset++);
    expect_lie("first data block", offset);
    FORGE(last_data_offset = 0);
    expect_lie("last data block", offset);
    FORGE(index_size++);
    expect_lie("size of the index", offset);
    FORGE(uncompressed_size++);
    expect_lie("uncompressed size", offset);
    FORGE(file_info_offset++);
    expect_lie("puts the file info", offset);
    FORGE(load_on_open_offset = UINT64_MAX);
    expect_lie("after the last one", offset);
    FORGE(index_levels = UINT32_MAX);
    expect_lie("index levels", offset);
    FORGE(root_count = UINT32_MAX);
    expect_lie("cannot hold", truth.load_on_open_offset);
    FORGE(codec = CODEC_SNAPPY);
    expect_lie("do not decompress", truth.load_on_open_offset);
    forged.data[forged.len - 100] = 1;
    expect_lie("padding", offset);
}

/* Without a record, all that can go unnoticed is a change to the name of the comparator, which may
 * be any class, or to the minor version. */
Test(verify, any_changed_byte_and_any_cut_is_found)
{
    struct hfile_settings settings = hfile_default_settings;
    settings.block_size = settings.index_block_size = 128;
    struct file_record record = write_hfile(even_rows(20), &settings);
    struct verify_file recorded = {.path = record.path, .record = &record};
    struct verify_file foreign = {.path = record.path};
    sound = read_whole(record.path);
    buffer_assign(&forged, buffer_bytes(&sound));
    uint8_t *comparator = find_after(forged.data, "org.apache");
    uint8_t *after_comparator = find_after(comparator, "KVComparator") + strlen("KVComparator");

    uint64_t seed = 1;
    for (size_t at = 0; at < sound.len; at++) {
        uint8_t *byte = &forged.data[at];
        *byte ^= (uint8_t)(1 + random_below(&seed, 255));
        write_whole(record.path, buffer_bytes(&forged));
        *byte = sound.data[at];
        bool in_trailer = at >= sound.len - TRAILER_SIZE;
        bool free_form = (byte >= comparator - 2 && byte < after_comparator) || at == sound.len - 4;
        bool protobuf_tag = in_trailer && byte < comparator && *byte == 0x48; /* of a zero offset */
        if (!verify_one(free_form || protobuf_tag ? recorded : foreign, 1).problem)
            cr_assert_fail("a change at %zu of %zu", at, sound.len);
        if (byte < after_comparator)
            read_somehow(record.path);

        write_whole(record.path, bytes_of(sound.data, at));
        struct verify_result cut = verify_one(recorded, 1);
        if (!verify_one(foreign, 1).problem || !strstr(cut.problem, "cut short") ||
            cut.offset != at)
            cr_assert_fail("a cut at %zu", at);
    }
}

static void expect_problem(struct verify_file file, const char *words)
{
    const char *problem = verify_one(file, 1).problem;
    cr_assert(problem && strstr(problem, words), "\"%s\" lacks \"%s\"", problem, words);
}

Test(verify, expectations_are_held_against_the_file)
{
    struct file_record record = write_hfile(even_rows(100), &small_plain_blocks);
    const char *path = record.path;
    struct row_range region = {bytes_of_string("r00000"), bytes_of_string("r00199")};
    cr_assert_null(verify_one((struct verify_file){path, "d", region, &record}, 1).problem);

    expect_problem((struct verify_file){path, .family = "e"}, "family \"d\", not \"e\"");
    expect_problem((struct verify_file){path, .region.start = bytes_of_string("r00001")}, "region");
    expect_problem((struct verify_file){path, .region.stop = bytes_of_string("r00198")}, "region");
    struct file_record other = record;
    other.rows++;
    expect_problem((struct verify_file){path, .record = &other}, "count of rows");
    other.last_row = other.first_row;
    expect_problem((struct verify_file){path, .record = &other}, "last row");
    other.digest.bytes[0]++;
    expect_problem((struct verify_file){path, .record = &other}, "digest");
    expect_problem((struct verify_file){scratch_path("gone"), .record = &record}, "No such file");
    cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    expect_problem((struct verify_file){.path = scratch_path("pipe")}, "a pipe");
}

/* Files of many slices, with rows that span them and a block larger than a worker's window. */
Test(verify, every_damaged_file_is_reported_alike_on_any_number_of_threads)
{
    struct cell_list cells = even_rows(20000);
    cells.cells[30000].value = bytes_of(arena_alloc(&fixture_arena, 9 * MIB, 1), 9 * MIB);
    struct hfile_settings settings = small_plain_blocks;
    settings.block_size = 90;
    settings.index_block_size = 4 * KIB;
    struct file_record record = write_hfile(cells, &settings);
    sound = read_whole(record.path);
    buffer_assign(&forged, buffer_bytes(&sound));
    size_t damaged[] = {block_offset(BLOCK_DATA, 3000), block_offset(BLOCK_DATA, 12000)};
    const char *paths[] = {scratch_path("twice"), scratch_path("once")};
    for (size_t i = 2; i--;) {
        forged.data[damaged[i] + BLOCK_HEADER_SIZE] ^= 1;
        write_whole(paths[i], buffer_bytes(&forged));
    }

    struct verify_file files[] = {
        {.path = paths[0]}, {record.path, .record = &record}, {.path = paths[1]}};
    for (int threads = 1; threads <= 5; threads += 2) {
        struct error err;
        struct progress progress = {.done = 0};
        struct verify_result results[3];
        struct resources resources = {threads, 8 * MIB, .progress = &progress};
        assert_ok(verify_files(files, 3, &resources, &fixture_arena, results, &err));
        cr_assert_null(results[1].problem, "%s", results[1].problem);
        cr_assert_eq(results[1].found.rows, 20000);
        for (size_t i = 0; i < 2; i++) {
            cr_assert(strstr(results[2 * i].problem, "wrong checksum"));
            cr_assert_eq(results[2 * i].offset, damaged[i]);
        }
        cr_assert_eq(progress.done, 3 * record.size);
        cr_assert_eq(progress.total, 3 * record.size);
    }
}
