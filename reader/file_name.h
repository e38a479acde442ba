/* What the name of a file in a family's folder means to HBase. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum file_name_kind {
    NAME_OTHER,
    NAME_HFILE,     /* hex digits, with a load's sequence number or not */
    NAME_REFERENCE, /* half of a file of the region that was split: FILE.REGION */
    NAME_LINK,      /* a file of the table that was cloned: TABLE=REGION-FILE */
};

/* Both look only at the last part of the path. */
enum file_name_kind file_name_kind(const char *path);
/* The N of "..._SeqId_N_", which HBase adds to the name of a file that it bulk-loads. */
bool file_name_sequence(const char *path, int64_t *sequence);
