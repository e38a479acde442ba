/* A job as the user stated it, in a YAML file, by flags, or both. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct job;

/* A flag without its dashes, such as {"key", "station,date"}. */
struct job_flag {
    const char *name;
    const char *value;
};

/* Reads the file, if `path` is not NULL, and lays the flags over it. Mistakes are ERROR_USAGE. */
struct job *job_load(const char *path, const struct job_flag *flags, size_t flag_count,
                     struct error *err);
void job_free(struct job *job);

/* The full names of the tables that the job names, index tables too, each once. */
const char *const *job_table_names(const struct job *job, size_t *count);
