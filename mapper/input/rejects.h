/* Bad records: the allowance for them, and their keeping.
 *
 * Workers find them in any order. Each gathers a group of neighbours and hands it in; groups go to
 * a temporary file, and are put in input order at the end. So what is reported and saved does not
 * depend on the threads, and takes little memory however many there are. */
#pragma once

#include "mapper/input/chunks.h"

/* Rejects from one chunk, in order. All zeros is an empty group. */
struct reject_group {
    struct buffer packed;
    uint64_t origin, last_origin;
    uint64_t count;
};

void reject_group_add(struct reject_group *group, const struct cutter *file, uint64_t line,
                      struct bytes raw, const struct rejection *why);

struct rejects;

/* `allowance` is "N", "N%" or NULL. */
struct rejects *rejects_new(const char *allowance, const char *tmp, struct error *err);
void rejects_free(struct rejects *rejects);

/* Whether a group should be handed in now, and not at the end of its chunk. */
bool rejects_due(const struct rejects *rejects, const struct reject_group *group);

/* Takes the group in and empties it; for any thread. Once there are too many, `enough` is set to an
 * origin: reading up to there finds all that the report needs. */
int rejects_hand_in(struct rejects *rejects, struct reject_group *group, uint64_t *enough,
                    struct error *err);

/* The rest is for when the workers have ended. */

struct reject_summary {
    bool too_many;
    uint64_t count;        /* up to the first that was too many */
    const char **messages; /* for the first few */
    size_t message_count;
};

/* Sums up those before the origin `end`, out of `read` records. The arena holds the messages. */
int rejects_sum_up(struct rejects *rejects, uint64_t end, uint64_t read, struct arena *arena,
                   struct reject_summary *summary, struct error *err);

/* Saves the first `count` in or under `dir`, and gives the folder that was used. */
const char *rejects_save(struct rejects *rejects, uint64_t count, const char *dir,
                         struct arena *arena, struct error *err);
