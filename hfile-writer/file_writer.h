/* One HFile, put together from segments. Placing a segment must happen in order and is quick;
 * writing it may happen on any thread, at any time before the file is completed. */
#pragma once

#include "base/arena.h"
#include "base/file.h"
#include "formats/file_record.h"
#include "hfile-writer/segment.h"

struct file_writer;

/* Creates the file. The options must outlive the writer. */
struct file_writer *file_writer_create(const char *path, const struct segment_options *options,
                                       struct error *err);
void file_writer_free(struct file_writer *writer);

/* Seals the segment's blocks, may add index blocks to them, and gives the offset for it all. Fails
 * if a slice does not begin with a row after the last one. */
int file_writer_place(struct file_writer *writer, struct segment *segment,
                      struct compressor *compressor, uint64_t *offset, struct error *err);
int file_writer_write(const struct file_writer *writer, const struct segment *segment,
                      uint64_t offset, struct error *err);

/* Writes the indexes, file info and trailer, and hands the file over, still to be synced and
 * closed. Fills the record from `size` to `last_row`; the rows live in the arena. */
int file_writer_complete(struct file_writer *writer, int64_t load_time,
                         struct compressor *compressor, struct arena *arena,
                         struct file_record *record, struct file *file, struct error *err);
