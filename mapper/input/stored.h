/* An input as it is stored: the stream at the bottom of a stack. Its bytes are counted and digested
 * as they pass, which at the end proves that all of the file, and no more, was read. */
#pragma once

#include "base/counts.h"
#include "base/file.h"
#include "base/progress.h"
#include "mapper/input/stream.h"

struct stored {
    struct file file;
    bool seekable;    /* a regular file */
    uint64_t size;    /* if seekable, when it was opened */
    int64_t modified; /* milliseconds; 0 for a pipe */
    uint64_t passed;  /* so many bytes from its start are in the digest */
    struct hasher *hasher;
    struct progress *progress;
};

/* "-" is the standard input. The stream owns the result. */
struct stored *stored_open(struct stream *stream, const char *path, struct progress *progress,
                           struct error *err);

/* Takes in the bytes at `passed`, for a caller that has read them by offset. */
void stored_pass(struct stored *stored, struct bytes data);

/* Reads what is left and fills in the size and digest. Fails if the file changed meanwhile. */
int stored_finish(struct stream *stream, struct input_record *record, struct error *err);
