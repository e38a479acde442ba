#include "loader/manifest.h"

#include "base/file.h"
#include "base/memory.h"
#include "tests/unit/support.h"

#include <unistd.h>

#define BYTES(literal)                                  \
    {                                                   \
        (const uint8_t *)(literal), sizeof(literal) - 1 \
    }

static struct error err;
static struct manifest written;
static struct manifest found;

static struct bytes split_keys[] = {BYTES("m\0\xFF\\x41")};
static struct input_record input = {.name = "caf\xE9 \"1\".csv", .size = 7};
static struct file_record file = {
    .path = "ns/t/d/0a",
    .family = "d",
    .region = 1,
    .size = (uint64_t)5 << 40,
    .cells = 3,
    .rows = 2,
    .first_row = BYTES("n\0"),
    .last_row = BYTES("\xFF\xFE"),
};

static void make_manifest(void)
{
    struct table_layout *layout = ARENA_NEW(&written.arena, struct table_layout);
    struct family_layout family = family_defaults("d");
    assert_ok(table_name_parse("ns:t", &written.arena, &layout->name, &err));
    cr_assert(layout_add_family(layout, &family, &written.arena, &err));
    file.digest = digest_of(bytes_of_string("file"));
    input.digest = digest_of(bytes_of_string("input"));

    written.job = digest_of(bytes_of_string("job"));
    written.identity = digest_of(bytes_of_string("identity"));
    written.timestamp = INT64_MAX - 1;
    written.records = (struct record_counts){10, 5, 3, 2};
    written.cells = (struct cell_counts){3, 4, 1};
    written.inputs = &input;
    written.input_count = 1;
    *ARENA_PUSH(&written.arena, written.tables, written.table_count) =
        (struct manifest_table){layout, {split_keys, 1}, &file, 1, 2};
}

static void release_manifests(void)
{
    arena_release(&written.arena);
    arena_release(&found.arena);
}

TestSuite(manifest, .init = make_manifest, .fini = release_manifests);

static int read_back(void)
{
    arena_release(&found.arena);
    found = (struct manifest){0};
    return manifest_read(scratch_dir(), &found, &err);
}

static void save(const struct manifest *manifest, struct buffer *text)
{
    unlink(scratch_path(MANIFEST_NAME));
    assert_ok(manifest_write(manifest, scratch_dir(), &err));
    if (text)
        assert_ok(path_read(scratch_path(MANIFEST_NAME), MIB, text, &err));
}

Test(manifest, comes_back_as_it_was_written)
{
    struct buffer first = {0};
    struct buffer second = {0};
    cr_assert(!manifest_exists(scratch_dir()));
    save(&written, &first);
    cr_assert(manifest_exists(scratch_dir()));
    assert_ok(read_back());

    cr_assert_eq(found.timestamp, written.timestamp);
    cr_assert_eq(found.records.skipped, 2);
    cr_assert_str_eq(found.inputs[0].name, input.name);
    cr_assert(bytes_equal(found.tables[0].splits.keys[0], split_keys[0]));
    cr_assert(bytes_equal(found.tables[0].files[0].last_row, file.last_row));
    cr_assert_eq(found.tables[0].files[0].size, file.size);
    save(&found, &second);
    cr_assert(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
    buffer_release(&first);
    buffer_release(&second);
}

Test(manifest, finds_any_changed_byte_and_any_cut)
{
    struct buffer text = {0};
    save(&written, &text);
    struct file saved = {0};
    unlink(scratch_path(MANIFEST_NAME));
    assert_ok(file_create(&saved, scratch_path(MANIFEST_NAME), &err));
    for (size_t i = 0; i < text.len; i++) {
        assert_fails(read_back(), "checksum");
        assert_ok(file_write_at(&saved, i, bytes_of(text.data + i, 1), &err));
    }
    for (size_t i = 0; i < text.len; i++) {
        assert_ok(file_write_at(&saved, i, bytes_of(&(uint8_t){text.data[i] ^ 0x20}, 1), &err));
        assert_fails(read_back(), "checksum");
        assert_ok(file_write_at(&saved, i, bytes_of(text.data + i, 1), &err));
    }
    assert_ok(read_back());
    file_close(&saved);
    buffer_release(&text);
}

Test(manifest, refuses_a_path_that_leads_outside)
{
    const char *const paths[] = {"/t/d/0a", "../0a", "ns/../../0a", "ns/..", "ns//0a", "ns/", ""};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        file.path = paths[i];
        save(&written, NULL);
        assert_fails(read_back(), "\"path\"");
    }
    file.path = "..ns/t../0a";
    save(&written, NULL);
    assert_ok(read_back());
}

Test(manifest, refuses_a_file_that_is_out_of_place)
{
    file.first_row = bytes_of_string("a");
    for (file.region = 0; file.region < 3; file.region++) {
        save(&written, NULL);
        assert_fails(read_back(), "\"region\"");
    }
    file.family = "e";
    save(&written, NULL);
    assert_fails(read_back(), "\"family\"");
}
