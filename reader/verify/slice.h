/* A stretch of whole blocks of one HFile, which one worker reads and checks by itself. */
#pragma once

#include "base/hash.h"
#include "base/parallel.h"
#include "reader/verify/data_check.h"

/* Each worker has one, for all its tasks. All zeros is ready for use. */
struct slice {
    /* The task. The file's last slice ends with the file, and so takes in the trailer. */
    const struct hfile *hfile;
    struct row_range region;
    uint64_t start;
    uint64_t end;
    /* The index entries of its data blocks, and then that of the next one, if there is one. */
    struct index_entry *entries;
    size_t entry_count;
    struct arena arena;    /* holds them */
    struct hasher *hasher; /* the file's, which is used only in the task's turn */
    size_t memory;         /* a block that needs more is checked in the task's turn */

    struct tally tally; /* the result */

    /* The rest is private. */
    struct task *task;
    struct buffer window; /* bytes of the file that have been read, and not yet hashed */
    uint64_t window_offset;
    struct block_reader block;
    struct data_check data;
};

/* On success the task's turn has begun, and the hasher has had every byte of the slice. */
int slice_check(struct slice *slice, struct task *task, struct fault *fault);

void slice_release(struct slice *slice);
