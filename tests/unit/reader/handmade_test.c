/* Files that no writer would make, put together block by block. */
#include "base/file.h"
#include "formats/block.h"
#include "formats/cell_key.h"
#include "reader/inspect.h"
#include "tests/unit/reader/fixture.h"

static struct file file;
static uint64_t end;
static struct buffer payload;

static void create(void)
{
    struct error err;
    assert_ok(file_create(&file, scratch_path("handmade"), &err));
}

/* Writes `payload` as a block, and empties it. */
static struct index_entry put_block(enum block_type type, struct bytes key)
{
    struct error err;
    struct buffer block = {0};
    struct compressor *compressor = compressor_new(CODEC_ZSTD, 1);
    size_t size = block_append(&block, type, buffer_bytes(&payload), compressor);
    block_seal(block.data, -1);
    assert_ok(file_write_at(&file, end, buffer_bytes(&block), &err));
    compressor_free(compressor);
    buffer_release(&block);
    payload.len = 0;
    end += size;
    return (struct index_entry){end - size, (uint32_t)size, key};
}

static struct index_entry put_data(const char *text)
{
    const struct cell *cell = cells_parse(text).cells;
    store_be32(store_be32(buffer_extend(&payload, 8), (uint32_t)cell_key_size(cell)), 0);
    cell_key_append(&payload, cell);
    return put_block(BLOCK_DATA,
                     arena_bytes(&fixture_arena, bytes_after(buffer_bytes(&payload), 8)));
}

static void finish(const struct index_entry *root, uint32_t count, uint32_t levels)
{
    struct error err;
    struct bytes no_key = {0};
    struct trailer trailer = {.load_on_open_offset = end,
                              .cell_count = count,
                              .root_count = count,
                              .index_levels = levels,
                              .codec = CODEC_ZSTD};
    for (uint32_t i = 0; i < count; i++)
        root_index_append(&payload, &root[i]);
    put_block(BLOCK_ROOT_INDEX, no_key);
    put_block(BLOCK_ROOT_INDEX, no_key);
    file_info_encode(&payload, &(struct file_info){.last_key = root[count - 1].key});
    trailer.file_info_offset = put_block(BLOCK_FILE_INFO, no_key).offset;
    trailer_encode(&payload, &trailer);
    assert_ok(file_write_at(&file, end, buffer_bytes(&payload), &err));
}

static void assert_refused(const char *words)
{
    struct error err;
    struct hfile_facts facts;
    struct table_reader *table = open_folder(file.path);
    assert_fails(try_scan(table, &(struct scan){0}, NULL, &err), words);
    assert_fails(try_scan(table, &(struct scan){.reverse = true}, NULL, &err), words);
    assert_fails(hfile_inspect(file.path, &fixture_arena, &facts, &err), words);
    cr_assert(strstr(verify_one((struct verify_file){.path = file.path}, 2).problem, words));
    table_reader_free(table);
}

Test(handmade, offsets_reach_past_four_gigabytes, .init = create)
{
    struct index_entry root[2] = {put_data("a d:q 1 Put")};
    end += 5 * GIB; /* a hole, which takes no space */
    root[1] = put_data("b d:q 1 Put");
    finish(root, 2, 1);
    struct table_reader *table = open_folder(file.path);
    cr_assert_str_eq(cells_text(scan_all(table, &(struct scan){.reverse = true})),
                     "b d:q 1 Put; a d:q 1 Put");
    table_reader_free(table);
    cr_assert_eq(verify_one((struct verify_file){.path = file.path}, 2).offset, root[0].size);
}

Test(handmade, an_index_with_a_billion_paths_to_one_block_is_not_walked, .init = create)
{
    struct index_entry below = put_data("a d:q 1 Put");
    for (int level = 0; level < 30; level++) {
        index_block_encode(&payload, (struct index_entry[]){below, below}, 2);
        below = put_block(level ? BLOCK_INTERMEDIATE_INDEX : BLOCK_LEAF_INDEX, below.key);
    }
    finish(&below, 1, 31);
    assert_refused("cannot follow");
}

Test(handmade, an_index_block_that_unpacks_past_the_limit_is_not_unpacked, .init = create)
{
    struct bytes key = put_data("a d:q 1 Put").key;
    memset(buffer_extend(&payload, 65 * MIB), 0, 65 * MIB);
    struct index_entry leaf = put_block(BLOCK_LEAF_INDEX, key);
    finish(&leaf, 1, 2);
    assert_refused("the limit is 64");
}
