/* The members of a tar or zip archive, one after another, as a stream. */
#pragma once

#include "mapper/input/stored.h"

enum archive_kind {
    ARCHIVE_NONE,
    ARCHIVE_TAR,
    ARCHIVE_ZIP,
};

/* How much of its start tells an archive. */
#define ARCHIVE_DETECT_SIZE 512

enum archive_kind archive_detect(struct bytes start);

enum member_kind {
    MEMBER_FILE,
    MEMBER_LINK, /* a second name for another member */
    MEMBER_OTHER,
};

struct member {
    const char *path; /* valid until the next member */
    enum member_kind kind;
    int64_t modified; /* milliseconds */
};

/* If `file` is not NULL it holds the archive, which is then read by offset: passing over a member
 * costs next to nothing, and `below` is left alone. */
int members_open(struct stream *stream, struct stream *below, enum archive_kind kind,
                 const struct stored *file, struct error *err);

/* Makes the stream give the next member. Gives 0 at an end that shows the archive to be whole. */
int members_next(struct stream *stream, struct member *member, struct error *err);

/* How far into the archive the reading has come. */
uint64_t members_position(const struct stream *stream);
