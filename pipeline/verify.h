/* Checks all the HFiles of a store, of a build, or under any path. */
#pragma once

#include "reader/folder.h"
#include "reader/verify.h"

enum verified_kind {
    VERIFIED_STORE,
    VERIFIED_BUILD,
    VERIFIED_FILES,
};

struct problem {
    const char *path;
    uint64_t offset; /* 0 if it concerns the whole file */
    const char *cause;
};

/* All its parts live in its arena. */
struct verification {
    struct arena arena;
    enum verified_kind kind;
    size_t tables;
    size_t files;
    uint64_t bytes; /* of the sound files, as are the cells */
    uint64_t cells;
    struct problem *problems; /* one for each file that is damaged, missing or out of place */
    size_t problem_count;
    const char **ignored; /* files under a path that are not HFiles */
    size_t ignored_count;
};

/* Damage is a result; a failure is that there was nothing to check, or no way to tell what should
 * be there. `result` starts zeroed, and the caller releases its arena either way. */
int verify_path(const char *path, const struct resources *resources, struct verification *result,
                struct error *err);
