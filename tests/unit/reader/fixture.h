/* What the reader's tests share: files made of given cells, and scans as text. Everything that
 * these return lives in `fixture_arena`, until the test ends. */
#pragma once

#include "base/memory.h"
#include "reader/folder.h"
#include "reader/verify.h"
#include "tests/unit/support.h"

extern struct arena fixture_arena;

/* No codec or encoding, so that tests can find and change bytes; and blocks so small that a few
 * hundred cells give three index levels. */
extern const struct hfile_settings small_plain_blocks;

struct cell_list {
    struct cell *cells;
    size_t count;
};

/* Adds a copy. */
void cell_list_add(struct cell_list *list, const struct cell *cell);

/* Cells are written "row family:qualifier timestamp Type value [ttl]", with "; " between them. */
struct cell_list cells_parse(const char *text);
const char *cells_text(struct cell_list list);

/* `count` rows "r00000", "r00002" ..., each with the columns d:a and d:b at timestamp 1000. */
struct cell_list even_rows(size_t count);

/* Writes sorted cells of one family to a new file. The record's path is a whole one. */
struct file_record write_hfile(struct cell_list list, const struct hfile_settings *settings);
struct table_file table_file_of(struct file_record record, int64_t sequence);

/* Gives -1 if the scan fails. */
int try_scan(struct table_reader *table, const struct scan *scan, struct cell_list *found,
             struct error *err);
struct cell_list scan_all(struct table_reader *table, const struct scan *scan);
void assert_same_cells(struct cell_list found, struct cell_list expected);

struct table_reader *open_folder(const char *path);
struct verify_result verify_one(struct verify_file file, int threads);

struct buffer read_whole(const char *path);
/* Replaces the file, and does not sync. */
void write_whole(const char *path, struct bytes content);

/* A path given from this folder of the source tree. */
const char *source_path(const char *relative);
