/* Copies of HFiles that are known to be true to their records. */
#pragma once

#include "base/error.h"
#include "base/resources.h"
#include "formats/file_record.h"

struct file_copy {
    const char *from;
    const char *to; /* a new file in a folder that exists */
    const struct file_record *record;
};

/* Reflinks where the file system can, and copies elsewhere, on all workers. Checks each copy's size
 * and digest, and syncs it (but not its folder). After a failure the caller removes the copies. */
int copy_files(const struct file_copy *copies, size_t count, const struct resources *resources,
               struct error *err);
