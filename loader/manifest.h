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
};
