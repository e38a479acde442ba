/* A stretch of one HFile, made without knowing where in the file it will lie: finished blocks,
 * their keys for the indexes, and what they add to the file info. Nothing here does I/O or is
 * shared, so any number of workers can make segments of the same file at once. */
#pragma once

#include "formats/block.h"
#include "formats/bloom.h"
#include "formats/cell_encoder.h"

/* What a block is listed in. */
enum listing {
    LISTING_DATA,
    LISTING_BLOOM,
    LISTING_DELETE_BLOOM,
};

struct segment_block {
    enum listing listing;
    uint32_t size;
    uint32_t raw_size;
    uint32_t key_len;
    uint32_t bloom_keys;
};

/* What the file info says about cells. It sums over segments. */
struct cell_summary {
    struct cell_totals totals;
    uint64_t rows;
    uint64_t family_deletes;
    size_t max_tags_size;
    int64_t min_timestamp;
    int64_t max_timestamp;
    int64_t earliest_put;
};

static const struct cell_summary empty_cell_summary = {.min_timestamp = INT64_MAX,
                                                       .earliest_put = INT64_MAX};

struct segment {
    struct buffer bytes;  /* whole blocks, not yet sealed */
    struct buffer blocks; /* a struct segment_block for each */
    struct buffer keys;   /* their keys, back to back */

    /* Only with the first blocks of a slice: the key that it begins with. */
    struct buffer first_key;
    /* Only with the last blocks of a slice. */
    struct buffer last_key;
    struct cell_summary summary;
};

/* Makes the segments of one family, slice after slice. A slice is whole rows. */
struct segment_maker;

struct segment_options {
    const char *family;
    const struct hfile_settings *settings;
    bool has_tags;
    const struct bytes *columns; /* for segment_maker_add_row */
    size_t column_count;
};

/* The compressor may be shared by makers on one thread. The maker adds the size of each block that
 * it finishes to *held. Everything given must outlive it. */
struct segment_maker *segment_maker_new(const struct segment_options *options,
                                        struct compressor *compressor, size_t *held);
void segment_maker_free(struct segment_maker *maker);

/* Both check order and limits. The cell's family is ignored. */
int segment_maker_add(struct segment_maker *maker, const struct cell *cell, struct error *err);
int segment_maker_add_row(struct segment_maker *maker, struct bytes row, int64_t timestamp,
                          const struct slot_value *values, struct error *err);

/* Finishes the open block and bloom chunks. The next cell begins another slice. */
void segment_maker_end_slice(struct segment_maker *maker);

/* What is finished so far. It is the maker's, and is to be cleared once it has been written. */
struct segment *segment_maker_output(struct segment_maker *maker);
void segment_clear(struct segment *segment);

/* Once the output has been cleared: the memory kept only for use again, and giving it back. */
size_t segment_maker_memory(const struct segment_maker *maker);
void segment_maker_shrink(struct segment_maker *maker);

/* The one message for cells that come in the wrong order. */
int error_out_of_order(const struct cell *last, const struct cell *next, struct error *err);
