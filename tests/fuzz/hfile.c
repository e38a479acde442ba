/* Any bytes as an HFile, through verify, inspect and scans. Nothing may crash, and a file that
 * verify passes must read the same forwards, backwards and by gets.
 *
 *   fuzz-hfile -max_len=16384 -malloc_limit_mb=2100 CORPUS tests/unit/reader/version2
 *
 * Any small HFile is a good seed. */
#include "base/file.h"
#include "base/memory.h"
#include "formats/block.h"
#include "reader/folder.h"
#include "reader/inspect.h"
#include "reader/verify.h"

#include <assert.h>
#include <ctype.h>
#include <sys/mman.h>

#define CHECKSUM_TYPE_AT 24 /* in a block's header */
#define GETS 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Marks every block as having no checksums, so that changed bytes reach the decoders. */
static void turn_checksums_off(struct buffer *content)
{
    for (size_t at = 0; at + BLOCK_HEADER_SIZE <= content->len; at++) {
        uint8_t *start = content->data + at;
        struct block_header header;
        struct error ignored;
        if (isupper(start[0]) && isupper(start[5]) &&
            block_header_parse(bytes_of(start, BLOCK_HEADER_SIZE), true, &header, &ignored) == 0)
            start[CHECKSUM_TYPE_AT] = CHECKSUM_NONE;
    }
}

/* Gives -1 if the scan fails. `last_row` is left as it is if there are no cells. */
static int64_t count(struct table_reader *table, struct scan scan, struct buffer *last_row)
{
    struct cursor *cursor = table_reader_scan(table, &scan);
    struct cell cell;
    struct error ignored;
    int64_t cells = 0;
    int found;
    for (; (found = cursor->next(cursor, &cell, &ignored)) > 0; cells++)
        buffer_assign(last_row, cell.row);
    cursor->close(cursor);
    return found < 0 ? -1 : cells;
}

static void read_table(struct table_reader *table, const struct table_file *file,
                       const struct verify_result *verified, struct arena *arena)
{
    struct buffer row = {0};
    int64_t forwards = count(table, (struct scan){.view = VIEW_STORED}, &row);
    int64_t backwards = count(table, (struct scan){.view = VIEW_STORED, .reverse = true}, &row);
    assert(verified->problem ||
           (forwards == (int64_t)verified->found.cells && backwards == forwards));

    struct scan_column column = {bytes_of_string(file->family), bytes_of_string("b"), false};
    count(table, (struct scan){.columns = &column, .column_count = 1}, &row);
    count(table, (struct scan){.view = VIEW_MAJOR_COMPACTION}, &row);

    struct splits cuts = {0};
    struct error ignored;
    table_reader_cut(table, (struct row_range){{0}, {0}}, KIB, arena, &cuts, &ignored);
    for (size_t i = 0; i < size_min(cuts.count, GETS); i++) {
        struct scan scan = {.rows.stop = cuts.keys[i], .view = VIEW_STORED};
        if (count(table, scan, &row) <= 0)
            continue;
        scan.rows = row_range_of_row(arena_bytes(arena, buffer_bytes(&row)), arena);
        int64_t got = count(table, scan, &row);
        assert(verified->problem || got > 0);
    }
    buffer_release(&row);
}

static void read_file(const char *path, struct arena *arena)
{
    struct error err;
    struct verify_result verified;
    struct resources resources = {.threads = 1, .memory = GIB};
    int rc =
        verify_files(&(struct verify_file){.path = path}, 1, &resources, arena, &verified, &err);
    assert(rc == 0);

    struct hfile_facts facts;
    rc = hfile_inspect(path, arena, &facts, &err);
    assert(rc == 0 || verified.problem);

    struct folder_listing listing = {.files = &path, .file_count = 1};
    struct table_source source = {0};
    if (folder_describe(&listing, arena, &source, &err) == 0 && source.file_count) {
        struct table_reader *table = table_reader_new(&source);
        read_table(table, source.files, &verified, arena);
        table_reader_free(table);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer content = {0};
    buffer_append(&content, bytes_of(data, size));
    turn_checksums_off(&content);

    struct error err;
    struct file file = {.fd = memfd_create("hfile", 0)};
    file.path = memory_format("/proc/self/fd/%d", file.fd);
    int rc = file_write_at(&file, 0, buffer_bytes(&content), &err);
    assert(rc == 0);

    struct arena arena = {0};
    read_file(file.path, &arena);
    arena_release(&arena);
    file_close(&file);
    buffer_release(&content);
    return 0;
}
