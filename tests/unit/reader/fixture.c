#include "tests/unit/reader/fixture.h"

#include "base/file.h"
#include "formats/cell_key.h"
#include "formats/tags.h"
#include "hfile-writer/table_writer.h"

#include <stdio.h>
#include <stdlib.h>

struct arena fixture_arena;

const struct hfile_settings small_plain_blocks = {
    .bloom = BLOOM_ROW,
    .bloom_error_rate = 0.01,
    .block_size = 128,
    .index_block_size = 128,
};

void cell_list_add(struct cell_list *list, const struct cell *cell)
{
    struct cell *copy = ARENA_PUSH(&fixture_arena, list->cells, list->count);
    *copy = *cell;
    struct bytes *parts[] = {&copy->row, &copy->family, &copy->qualifier, &copy->value,
                             &copy->tags};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = parts[i]->len ? arena_bytes(&fixture_arena, *parts[i]) : (struct bytes){0};
}

static struct bytes take_word(char **text, const char *ends)
{
    const char *word = strsep(text, ends);
    return bytes_of_string(word ? word : "");
}

struct cell_list cells_parse(const char *text)
{
    struct cell_list list = {0};
    char *rest = arena_string(&fixture_arena, text);
    for (char *words; *text && (words = strsep(&rest, ";"));) {
        struct cell cell = {0};
        uint8_t tag[TTL_TAG_SIZE];
        words += strspn(words, " ");
        cell.row = take_word(&words, " ");
        cell.family = take_word(&words, ":");
        cell.qualifier = take_word(&words, " ");
        cell.timestamp = strtoll((const char *)take_word(&words, " ").data, NULL, 10);
        cr_assert(cell_type_parse(take_word(&words, " "), &cell.type), "%s", text);
        cell.value = take_word(&words, " ");
        if (words) {
            store_ttl_tag(tag, strtoll(words, NULL, 10));
            cell.tags = bytes_of(tag, sizeof tag);
        }
        cell_list_add(&list, &cell);
    }
    return list;
}

#define SHOWN(b) (int)(b).len, (b).len ? (const char *)(b).data : ""

const char *cells_text(struct cell_list list)
{
    struct buffer text = {0};
    for (size_t i = 0; i < list.count; i++) {
        const struct cell *cell = &list.cells[i];
        buffer_printf(&text, "%s%.*s %.*s:%.*s %lld %s%s%.*s", i ? "; " : "", SHOWN(cell->row),
                      SHOWN(cell->family), SHOWN(cell->qualifier), (long long)cell->timestamp,
                      cell_type_name(cell->type), cell->value.len ? " " : "", SHOWN(cell->value));
    }
    const char *result = arena_string(&fixture_arena, buffer_string(&text));
    buffer_release(&text);
    return result;
}

struct cell_list even_rows(size_t count)
{
    struct cell_list list = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        char row[24];
        snprintf(row, sizeof row, "r%05zu", i / 2 * 2);
        cell_list_add(&list, &(struct cell){bytes_of_string(row), bytes_of_string("d"),
                                            bytes_of_string(i % 2 ? "b" : "a"), 1000, CELL_PUT,
                                            .value = bytes_of_string("value")});
    }
    return list;
}

struct writing {
    struct table_writer *writer;
    struct cell_list list;
};

static int write_slice(void *context, struct task *task, struct error *err)
{
    const struct writing *w = context;
    struct slice_writer *slice = table_writer_begin_slice(w->writer, task, 0);
    for (size_t i = 0; i < w->list.count; i++)
        if (slice_writer_add(slice, 0, &w->list.cells[i], err) < 0)
            return -1;
    return slice_writer_end(slice, err);
}

struct file_record write_hfile(struct cell_list list, const struct hfile_settings *settings)
{
    static int files_written;
    struct writer_family family = {
        (const char *)arena_bytes(&fixture_arena, list.cells[0].family).data, *settings};
    struct table_writer_options options = {
        .root = scratch_dir(),
        .dir = arena_format(&fixture_arena, "load%d", files_written++),
        .families = &family,
        .family_count = 1,
        .load_time = 1,
        .threads = 1,
        .worker_memory = 16 * MIB,
    };
    for (size_t i = 0; i < list.count; i++)
        options.has_tags |= list.cells[i].tags.len != 0;

    struct error err;
    struct writing w = {table_writer_new(&options), list};
    struct file_record *records;
    size_t count;
    assert_ok(parallel_run(&(struct parallel_work){1, &w, .count = 1, .run = write_slice}, &err));
    assert_ok(table_writer_finish(w.writer, &fixture_arena, &records, &count, &err));
    table_writer_free(w.writer);
    cr_assert_eq(count, 1);
    records->path = scratch_path(records->path);
    return *records;
}

struct table_file table_file_of(struct file_record record, int64_t sequence)
{
    return (struct table_file){record.path, record.family, record.first_row, record.last_row,
                               .sequence = sequence};
}

int try_scan(struct table_reader *table, const struct scan *scan, struct cell_list *found,
             struct error *err)
{
    struct cursor *cursor = table_reader_scan(table, scan);
    struct cell cell;
    int rc;
    while ((rc = cursor->next(cursor, &cell, err)) > 0)
        if (found)
            cell_list_add(found, &cell);
    cursor->close(cursor);
    return rc;
}

struct cell_list scan_all(struct table_reader *table, const struct scan *scan)
{
    struct cell_list found = {0};
    struct error err;
    if (try_scan(table, scan, &found, &err) < 0)
        cr_assert_fail("%s", err.text);
    return found;
}

void assert_same_cells(struct cell_list found, struct cell_list expected)
{
    for (size_t i = 0; i < size_min(found.count, expected.count); i++) {
        const struct cell *a = &found.cells[i];
        const struct cell *b = &expected.cells[i];
        if (cell_compare(a, b) || !bytes_equal(a->value, b->value) ||
            !bytes_equal(a->tags, b->tags))
            cr_assert_fail("cell %zu is %s = %s, not %s = %s", i, cell_key_describe(a).text,
                           text_quote(a->value).text, cell_key_describe(b).text,
                           text_quote(b->value).text);
    }
    cr_assert_eq(found.count, expected.count, "%zu cells, not %zu", found.count, expected.count);
}

struct table_reader *open_folder(const char *path)
{
    struct error err;
    struct folder_listing listing;
    struct table_source source = {0};
    assert_ok(folder_list(path, &fixture_arena, &listing, &err));
    assert_ok(folder_describe(&listing, &fixture_arena, &source, &err));
    return table_reader_new(&source);
}

struct verify_result verify_one(struct verify_file file, int threads)
{
    struct error err;
    struct verify_result result;
    struct resources resources = {.threads = threads, .memory = 16 * MIB};
    if (verify_files(&file, 1, &resources, &fixture_arena, &result, &err) < 0)
        cr_assert_fail("%s", err.text);
    return result;
}

struct buffer read_whole(const char *path)
{
    struct error err;
    struct buffer content = {0};
    assert_ok(path_read(path, GIB, &content, &err));
    return content;
}

void write_whole(const char *path, struct bytes content)
{
    struct error err;
    struct file file;
    remove(path);
    if (file_create(&file, path, &err) < 0 || file_write_at(&file, 0, content, &err) < 0)
        cr_assert_fail("%s", err.text);
    file_close(&file);
}

const char *source_path(const char *relative)
{
    char *folder = path_parent(__FILE__);
    const char *path = arena_format(&fixture_arena, "%s/%s", folder, relative);
    free(folder);
    return path;
}
