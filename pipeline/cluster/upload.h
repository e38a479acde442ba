/* Local HFiles into the folder that the bridge has open on the cluster's file system. HBase takes
 * in a broken file without a word, so this is the only way there, and it verifies each. */
#pragma once

#include "loader/cluster/cluster.h"
#include "reader/verify.h"

/* All zeros has no files. */
struct upload {
    struct verify_file *files;
    const char **names;
    size_t count;
};

/* The record's path is relative to `root`. The record and the name are borrowed. */
void upload_add(struct upload *upload, const char *root, const struct file_record *file,
                const char *name, struct arena *arena);

int upload_run(const struct upload *upload, struct cluster *cluster,
               const struct resources *resources, struct error *err);
