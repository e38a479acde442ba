/* The checks of data blocks: each cell by itself, their order, the index keys and the blooms. */
#pragma once

#include "reader/bloom_reader.h"
#include "reader/scan.h"
#include "reader/verify/tally.h"

/* All zeros is ready to begin. For one thread at a time. */
struct data_check {
    const struct hfile *hfile;
    struct row_range region;
    struct tally *tally;
    struct cell_decoder decoder;
    struct bloom_reader bloom;
    struct bloom_reader delete_family_bloom;
};

/* Starts on a run of consecutive data blocks, whose cells are added to `tally`. */
void data_check_begin(struct data_check *check, const struct hfile *hfile, struct row_range region,
                      struct tally *tally);
void data_check_release(struct data_check *check);

/* `entry` is the block's index entry, and `next` the following one, or NULL after the last. */
int data_check_block(struct data_check *check, const struct block_reader *block,
                     const struct index_entry *entry, const struct index_entry *next,
                     struct fault *fault);
