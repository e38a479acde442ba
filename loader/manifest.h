/* What a build holds. All its parts live in its arena. */
#pragma once

#include "base/counts.h"
#include "formats/file_record.h"
#include "schema/layout.h"

struct manifest_table {
    const struct table_layout *layout;
    struct splits splits;
    struct file_record *files;
    size_t file_count;
    uint64_t rows;
};

struct manifest {
    struct arena arena;
    struct digest job;
    struct digest identity; /* of the job and the inputs' content; never of the clock */
    int64_t timestamp;
    struct record_counts records;
    struct cell_counts cells;
    struct input_record *inputs;
    size_t input_count;
    struct manifest_table *tables;
    size_t table_count;

    /* For the report of the run that made it; these are not written down. */
    const char *rejects_dir; /* NULL if none were saved */
    const char **rejects;    /* the first few, as messages */
    size_t reject_count;
};

/* A build's folder has it under this name, which HBase's loader passes over. */
#define MANIFEST_NAME "_manifest.json"

/* Writes and syncs DIR/_manifest.json, but not the folder. */
int manifest_write(const struct manifest *manifest, const char *dir, struct error *err);

/* Whether `dir` has a manifest, and so is a build. */
bool manifest_exists(const char *dir);

/* Reads DIR/_manifest.json into a manifest that starts zeroed; the caller releases its arena either
 * way. Any changed byte is found. On success each file has a family of its table, lies within its
 * region, and has a path inside `dir`. The files themselves are not looked at. */
int manifest_read(const char *dir, struct manifest *manifest, struct error *err);
