/* A job as the user stated it, in a YAML file, by flags, or both. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct job;

/* A flag without its dashes, such as {"key", "station,date"}. */
struct job_flag {
    const char *name;
    const char *value;
    const char *content; /* may be NULL; for "phoenix", the text of which the value is the name */
};

/* What help says of a flag. Every flag takes a value. */
struct job_flag_info {
    const char *section; /* flags of one section follow each other */
    const char *name;
    const char *value_name;
    const char *help;
};

/* All the flags that job_load takes. One that is given twice adds to its list, if it holds a list
 * of fields, markers or patterns; otherwise the later one counts. */
extern const struct job_flag_info job_flags[];
extern const size_t job_flag_count;

/* Reads the file, if `path` is not NULL, and lays the flags over it. Mistakes are ERROR_USAGE. */
struct job *job_load(const char *path, const struct job_flag *flags, size_t flag_count,
                     struct error *err);
/* job_load for a file that is in memory; `file` names it in messages. */
struct job *job_parse(struct bytes yaml, const char *file, const struct job_flag *flags,
                      size_t flag_count, struct error *err);
void job_free(struct job *job);

/* The full names of the tables that the job names, index tables too, each once. */
const char *const *job_table_names(const struct job *job, size_t *count);
/* For one of those names, the table that it is an index of; NULL if it is none. */
const char *job_indexed_table(const struct job *job, const char *name);
