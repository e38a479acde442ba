/* Asks a bloom of an open HFile about keys, and keeps the last chunk for the next question. */
#pragma once

#include "reader/block_reader.h"

/* Set the first two members, and leave the rest zero. For one thread at a time. */
struct bloom_reader {
    const struct hfile *hfile;
    const struct hfile_bloom *bloom;
    const struct index_entry *chunk; /* the one in `block`, or NULL */
    struct block_reader block;
    struct buffer key;
};

void bloom_reader_release(struct bloom_reader *reader);

/* Gives 0 if the file cannot hold the cell's row (or prefix, or row and column), and else 1.
 * The bloom's type must not be BLOOM_NONE. */
int bloom_reader_admits(struct bloom_reader *reader, const struct cell *cell, struct fault *fault);

/* The order of a bloom's keys, which are bytes or serialized cell keys according to its type. */
int bloom_compare_keys(const struct hfile_bloom *bloom, struct bytes a, struct bytes b);
