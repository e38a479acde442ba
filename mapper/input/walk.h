/* A walk through one input, down through its compressions and archives, to each plain file in it.
 * Nothing is unpacked to disk. For one thread at a time.
 *
 * An archive that is stored as it is can be read at any offset, so several walks may share it: each
 * claims the next member that nobody has, and passes over the rest. */
#pragma once

#include "mapper/input/limits.h"
#include "mapper/input/paths.h"
#include "mapper/input/stored.h"

struct walk_options {
    const struct input_spec *spec;
    size_t memory;        /* for a decompressor's window */
    uint64_t most_shared; /* an archive that might have more members than this is not shared */
    struct progress *progress;
};

struct layer {
    struct stream stream;
    enum {
        LAYER_STORED,
        LAYER_DECOMPRESSED,
        LAYER_MEMBER
    } kind;
    size_t title_len; /* of the title below this layer's member */
};

/* All zeros is a walk that has not started. It can be started again and again. */
struct walk {
    struct walk_options options;
    struct input *input;
    struct stored *stored;
    bool is_guest; /* it only helps with the members of an archive that another walk began */
    bool started;

    struct layer layers[1 + MAX_NESTING];
    size_t depth;
    struct buffer title; /* such as "obs.tar: 2020/a.csv.gz" */
    size_t path_at;      /* where its last part starts */
    int64_t modified;

    /* A shared archive is too small to hold more members than this; for other inputs it is 0. */
    uint64_t member_limit;
    uint64_t member_number; /* of the one being read there, from 1 */
};

/* A plain file. All of it is valid until the walk goes on. */
struct plain_file {
    struct stream *stream;
    struct stored *stored; /* if `stream` is a seekable file just as it is stored; or NULL */
    const char *title;     /* for messages */
    const char *name;      /* its base name */
    bool is_member;
    int64_t modified;
};

void walk_start(struct walk *walk, const struct walk_options *options, struct input *input,
                bool is_guest);

/* Gives 1 and the next file, or 0 at the end, when the input's record has its size and digest
 * (unless this is a guest). A message of failure names the place. */
int walk_next(struct walk *walk, struct plain_file *file, struct error *err);

/* Reads on for up to `len` bytes in the hope of a checksum, which tells damage from bad records. */
int walk_check_ahead(struct walk *walk, uint64_t len, struct error *err);

/* About what its decompressors' windows will come to. */
size_t walk_memory(const struct walk *walk);

/* Closes the input. */
void walk_stop(struct walk *walk);
void walk_release(struct walk *walk);
