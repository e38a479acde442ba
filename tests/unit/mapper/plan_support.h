/* Runs records through a job with no input files, and shows the entries as text. */
#pragma once

#include "mapper/job/spec.h"
#include "mapper/record.h"
#include "tests/unit/support.h"

#define TRIAL_NOW 1700000000000

struct trial {
    struct arena arena;
    struct job *job;
    struct plan *plan;
    struct record_mapper *mapper;
    struct source *source;
    struct batch batch;
    struct error err;
};

/* `flags` is NULL, or words such as "table=t key=a". Gives -1 and fills `err` on a mistake. */
int trial_try(struct trial *t, const char *yaml, const char *flags,
              const struct existing_table *existing);
/* Compiles the job and binds the header, and fails the test if either does not work. */
void trial_start(struct trial *t, const char *yaml, const char *header);
void trial_end(struct trial *t);

/* Fields are separated by "|"; one in double quotes counts as quoted, and "~" as absent. */
int trial_bind(struct trial *t, const char *header);

/* The record's cells as "row family:qualifier=value" joined by "; ", with "table/" before the row
 * of any table but the first. A timestamp of its own follows as "@5", a marker as " DeleteColumn"
 * and a TTL as " ttl 1000". Otherwise "skipped", or "column: reason". */
const char *trial_map(struct trial *t, const char *line);

#define assert_maps(t, line, expected) cr_assert_str_eq(trial_map(t, line), expected)
#define assert_rejects(t, line, words)                                      \
    do {                                                                    \
        const char *said = trial_map(t, line);                              \
        cr_assert(strstr(said, words), "\"%s\" lacks \"%s\"", said, words); \
        cr_assert_eq((t)->batch.entries.len, 0);                            \
    } while (0)
