/* The commands and their options, in one table from which parsing and help both come.
 *
 * To add a command, write its function in a file of its own, declare it here, and give it a row in
 * commands.c. */
#pragma once

#include "base/arena.h"

struct build_request;
struct call;

struct option_info {
    const char *name;       /* without its dashes */
    const char *value_name; /* NULL for a switch */
    const char *help;
    bool takes_operands; /* the operands that follow it are further values */
    /* Set by command_options. */
    bool of_job;
    const char *section;
};

struct option_group {
    const char *section;
    const struct option_info *options; /* ends with a row of zeros */
};

struct example {
    const char *purpose;
    const char *arguments;
};

#define ANY_NUMBER SIZE_MAX

struct command {
    const char *name;    /* one word, or two as in "table list" */
    const char *section; /* commands of one section follow each other */
    const char *summary;
    const char *description;
    const char *operands; /* as usage shows them */
    size_t min_operands;
    size_t max_operands;
    const struct option_group *groups[10]; /* the common options need not be listed */
    bool takes_job;                        /* it has every flag of a job too */
    const char *some_job_flags;            /* or only these, each between spaces */
    bool read_only; /* it makes no file with a name, so a signal may end it on the spot */
    /* It stands in for a Hadoop tool, on a live cluster: all words that are not hbulk's own options
     * are operands, and the exit codes are that tool's. */
    bool as_tool;
    struct example examples[4];
    int (*run)(struct call *call, struct error *err);
};

extern const struct command commands[];
extern const size_t command_count;

/* All that a command takes, in the order of its help. */
const struct option_info *command_options(const struct command *command, struct arena *arena,
                                          size_t *count);

int run_import(struct call *call, struct error *err);
int run_build(struct call *call, struct error *err);
int run_load(struct call *call, struct error *err);
int run_suggest(struct call *call, struct error *err);
int run_importtsv(struct call *call, struct error *err);
int run_csvbulkload(struct call *call, struct error *err);
int run_scan(struct call *call, struct error *err);
int run_count(struct call *call, struct error *err);
int run_verify(struct call *call, struct error *err);
int run_inspect(struct call *call, struct error *err);
int run_table_list(struct call *call, struct error *err);
int run_table_describe(struct call *call, struct error *err);
int run_table_create(struct call *call, struct error *err);
int run_table_truncate(struct call *call, struct error *err);
int run_table_drop(struct call *call, struct error *err);
int run_table_split(struct call *call, struct error *err);
int run_table_merge(struct call *call, struct error *err);
int run_table_compact(struct call *call, struct error *err);
int run_history(struct call *call, struct error *err);
int run_rollback(struct call *call, struct error *err);
int run_settings(struct call *call, struct error *err);

/* What import does once it has its job. */
int import_request(struct call *call, const struct build_request *request, struct error *err);
