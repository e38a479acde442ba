/* What a stretch of an HFile was found to hold. The tallies of neighbouring stretches join into
 * one, and that of the whole file is what its trailer and file info are held against. */
#pragma once

#include "reader/index_cursor.h"

struct block_tally {
    uint64_t count;
    uint64_t offsets;      /* their sum */
    uint64_t payload_size; /* decompressed */
    uint64_t first_offset;
    int64_t first_previous; /* what the first block says is before it */
    uint64_t last_offset;
};

struct cell_tally {
    uint64_t count;
    uint64_t rows;
    uint64_t key_size;
    uint64_t value_size;
    uint64_t family_markers;
    uint64_t max_tags_size;
    uint64_t max_sequence;
    int64_t min_timestamp; /* the lowest that a cell has, or that a marker deletes */
    int64_t max_timestamp;
    int64_t earliest_put;
};

struct tally {
    struct block_tally blocks[BLOCK_TYPE_COUNT];
    struct cell_tally cells;
    struct buffer first_row;
    struct buffer last_key; /* serialized; empty until there is a cell */
};

/* Makes a tally that is all zeros, or used, an empty one. */
void tally_clear(struct tally *tally);
void tally_release(struct tally *tally);

/* Both check that each block names the one of its type before it. */
int tally_add_block(struct tally *tally, const struct block_reader *block, struct fault *fault);
int tally_join(struct tally *tally, const struct tally *next, struct fault *fault);

/* The first block of each type must name none. */
int tally_check_chains(const struct tally *whole, struct fault *fault);

/* Borrowed from the tally, which must have a cell. */
struct cell tally_last_key(const struct tally *tally);
