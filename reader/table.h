/* Many HFiles read as one table.
 *
 * Any number of threads may scan one table_reader at once, each with a cursor of its own. A file
 * is opened when a scan reaches its first row, and only a few idle ones stay open, so the files
 * must stay in place for as long as the reader lives. */
#pragma once

#include "formats/file_record.h"
#include "reader/cursor.h"
#include "reader/scan.h"
#include "schema/layout.h"

/* A file with at least one cell. A scan fails if the family or rows are not the file's own. */
struct table_file {
    const char *path;
    const char *family;
    struct bytes first_row;
    struct bytes last_row;
    /* Among equal keys the higher sequence wins, and then the file later in the list. */
    int64_t sequence;
    /* For files that HBase flushed or compacted: the cells' own numbers count before the file's. */
    bool cell_sequences;
};

struct table_source {
    const struct table_file *files;
    size_t file_count;
    /* Versions, TTL and the like. A family that is not listed keeps everything for ever. */
    const struct family_layout *families;
    size_t family_count;
    int64_t now; /* the time in milliseconds by which cells expire */

    /* For a table that is served by others, and has no files here: makes each scan's cursor. */
    struct cursor *(*scan_elsewhere)(const void *context, const struct scan *scan);
    const void *context;
};

/* Reads nothing yet. What the source points to must outlive the reader, and the reader its
 * cursors. table_reader_free accepts NULL. */
struct table_reader *table_reader_new(const struct table_source *source);
void table_reader_free(struct table_reader *table);

/* A cursor over what the scan asks for; its `next` reports any failure, with file and offset.
 * What the scan points to must outlive the cursor. */
struct cursor *table_reader_scan(struct table_reader *table, const struct scan *scan);

/* Whether a cell of any file has tags, which whoever rewrites the files must know beforehand. */
int table_reader_has_tags(struct table_reader *table, bool *has_tags, struct error *err);

/* Finds, from the indexes alone, rows that cut `rows` into pieces of about `piece_size` bytes
 * before compression. No row is divided. There are `cuts->count + 1` pieces, and the cuts live in
 * the arena. */
int table_reader_cut(struct table_reader *table, struct row_range rows, uint64_t piece_size,
                     struct arena *arena, struct splits *cuts, struct error *err);

/* One piece of `rows`; also the bounds of a region, given all rows and a table's splits. */
static inline struct row_range row_range_piece(struct row_range rows, const struct splits *cuts,
                                               size_t piece)
{
    return (struct row_range){piece ? cuts->keys[piece - 1] : rows.start,
                              piece < cuts->count ? cuts->keys[piece] : rows.stop};
}
