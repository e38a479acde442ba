/* Sorted cells to the HFiles of one table: one for each region and family that has a cell.
 *
 * The table's key range is cut into slices, each of whole rows of one region, and each written by
 * one task of a parallel run, in key order. A task encodes and compresses its slice by itself, and
 * takes its turn only to claim a place in the files. So even one region uses every worker.
 *
 * After a failure only table_writer_free is legal. It leaves what was written for the owner of the
 * folder to remove. */
#pragma once

#include "base/arena.h"
#include "base/parallel.h"
#include "formats/cell.h"
#include "formats/file_record.h"
#include "formats/hfile_settings.h"

struct writer_family {
    const char *name;
    struct hfile_settings settings;
};

struct table_writer_options {
    /* Files are made as ROOT/DIR/<family>/<hex name>, and recorded as DIR/<family>/<hex name>. */
    const char *root;
    const char *dir;
    const struct writer_family *families;
    size_t family_count;
    /* For slice_writer_add_row: ordered by family, then by qualifier. */
    const struct slot *slots;
    size_t slot_count;
    bool has_tags;
    int64_t load_time; /* milliseconds, for the file info */
    int threads;
    /* A worker that holds this many bytes of finished blocks waits for its turn and writes them
     * out, so a slice of any size needs no more memory than this. */
    size_t worker_memory;
};

struct table_writer;
struct slice_writer;

/* What the options point to must outlive the writer. */
struct table_writer *table_writer_new(const struct table_writer_options *options);
void table_writer_free(struct table_writer *writer);

/* Starts the task's slice; regions must not descend from one task to the next. The result belongs
 * to the table writer, and serves until slice_writer_end. */
struct slice_writer *table_writer_begin_slice(struct table_writer *writer, struct task *task,
                                              size_t region);

/* Both copy what they are given. Within a family, cells must come in HBase's order, which is
 * checked, between slices too. The family's name in the cell is ignored. BYTES_SLACK bytes after a
 * row, qualifier or value can be read, as they can in any buffer, arena or entry. */
int slice_writer_add(struct slice_writer *slice, size_t family, const struct cell *cell,
                     struct error *err);
/* A whole row, as one value for each slot. */
int slice_writer_add_row(struct slice_writer *slice, struct bytes row, int64_t timestamp,
                         const struct slot_value *values, struct error *err);

/* Uses the task's turn. */
int slice_writer_end(struct slice_writer *slice, struct error *err);

/* After the parallel run: completes the files, and syncs them (but not their folders). The records
 * are in order of region and family, and live in the arena. */
int table_writer_finish(struct table_writer *writer, struct arena *arena,
                        struct file_record **files, size_t *count, struct error *err);
