/* Runs the input side of the mapper on files, and writes down what it gave. */
#pragma once

#include "mapper/input/intake.h"
#include "tests/unit/support.h"

struct trial {
    struct input_spec spec;
    size_t chunk_size;   /* 0 for a usual one */
    size_t record_limit; /* 0 for a usual one */
    int threads;         /* 0 for one */
    const char *max_rejects;
    const char *rejects_dir;
};

struct transcript {
    int rc;
    struct error err;
    /* A line for each record in order of origin, such as `3: a|<b>|~`: where it came from, less the
     * scratch folder and the file's name, then its fields; quoted ones in <>, absent ones as ~. */
    const char *records;
    const char *columns; /* of the last record's source, joined by | */
    struct intake_result result;
    struct digest digest; /* of the first input */
};

/* A record whose first field is "bad" is rejected. The transcript lasts until the next call. */
struct transcript read_path(const char *path, struct trial trial);
struct transcript read_bytes(struct bytes content, struct trial trial);
struct transcript read_text(const char *text, struct trial trial);

/* Replaces the scratch file of that name, and gives its path. */
const char *put_file(const char *name, struct bytes content);

/* A spec's columns, from names. */
#define COLUMNS(...)                                       \
    .columns = (const struct input_column[]){__VA_ARGS__}, \
    .column_count = sizeof((struct input_column[]){__VA_ARGS__}) / sizeof(struct input_column)
#define WANT(text)     \
    {                  \
        .name = (text) \
    }
#define NAMES(...)                               \
    .names = (const char *const[]){__VA_ARGS__}, \
    .name_count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)

void expect_records(const char *text, struct trial trial, const char *records);
void expect_failure(const char *text, struct trial trial, const char *words);
