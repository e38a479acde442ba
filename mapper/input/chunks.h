/* One plain file cut into chunks of whole rows, which workers split at the same time.
 *
 * A chunk is claimed (by one thread at a time), then fetched and surveyed (by all at once), and
 * then settled in its turn: it takes over the unfinished row that the chunk before it left, and
 * leaves its own. So each chunk starts where the last one ended, as in a sequential parse. The turn
 * covers only the digest and a chunk's first line, unless that line ends inside quotes. */
#pragma once

#include "mapper/input/records.h"
#include "mapper/input/walk.h"

#include <pthread.h>

struct chunk_options {
    const struct input_spec *spec;
    size_t chunk_size;
    size_t record_limit;
    _Atomic size_t *oversize; /* counts the bytes that all hold beyond their usual chunks */
};

/* Shared by the workers that have a chunk of the file, and freed when the last lets go. */
struct cutter {
    atomic_int holders;
    struct chunk_options options;
    struct arena arena;
    struct shape shape;
    const char *title;
    const char *encoding; /* or NULL */
    uint64_t origin;      /* that of its line 0 */

    /* For whoever claims. */
    struct stream *stream, recoded;
    struct stored *stored; /* if chunks can be fetched by offset */
    uint64_t claimed, offset;

    /* For whoever has the turn. */
    pthread_mutex_t lock;
    pthread_cond_t turn_ended;
    uint64_t settled;
    struct buffer carry; /* the unfinished row */
    size_t carry_surveyed;
    _Atomic uint64_t line; /* on which that starts */
    atomic_bool broken;

    atomic_bool has_quoted_lines; /* a chunk has started inside quotes */
};

/* Reads the top of the file. `model` and `rows` are for shape_read. The file must stay open until
 * each chunk that was claimed has been settled. */
struct cutter *cutter_open(const struct plain_file *file, uint64_t origin,
                           const struct chunk_options *options, const struct shape *model,
                           struct rows *rows, struct error *err);
struct cutter *cutter_hold(struct cutter *cutter);
void cutter_let_go(struct cutter *cutter);

/* Waits until all chunks that were claimed have been settled. For whoever claims. */
void cutter_wait(struct cutter *cutter);

/* All zeros is a chunk that is ready for its first use. */
struct chunk {
    struct buffer buffer;
    uint64_t number, offset;
    size_t len;
    bool fetched, last;
    size_t oversize;

    /* Once it is settled: */
    struct passage passage; /* `shape` is NULL if there is nothing to split */
    uint64_t end_line;
};

int chunk_claim(struct chunk *chunk, struct cutter *cutter, struct error *err);

/* Must follow each claim that succeeded. A failure lies at `end_line`, after the passage, which is
 * still to be split, since it may hold an earlier one. */
int chunk_settle(struct chunk *chunk, struct cutter *cutter, struct error *err);

/* Call when the passage has been split. */
void chunk_done(struct chunk *chunk, const struct cutter *cutter);
void chunk_release(struct chunk *chunk);
