/* Checks HFiles through and through, on all cores. docs/verify.md lists the checks. */
#pragma once

#include "base/resources.h"
#include "formats/file_record.h"
#include "reader/scan.h"

/* A file and what is expected of it; all but the path may be left zero. */
struct verify_file {
    const char *path;
    const char *family;
    struct row_range region;
    const struct file_record *record; /* its size, digest, counts and rows are compared */
};

struct verify_result {
    /* NULL for a sound file. Else the first thing wrong with it, or why it cannot be read, without
     * the path; the offset is that of the block or trailer concerned, or 0 for the whole file. */
    const char *problem;
    uint64_t offset;
    /* What was found, of a sound file; `path` is the one given, and `region` is 0. */
    struct file_record found;
};

/* Fills one result for each file, with its parts in the arena. Damage is a result, and only an
 * interrupt is a failure. Reports progress as the phase "verifying". */
int verify_files(const struct verify_file *files, size_t count, const struct resources *resources,
                 struct arena *arena, struct verify_result *results, struct error *err);
