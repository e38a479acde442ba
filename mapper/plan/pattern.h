/* The regular expressions of a job, over PCRE2. */
#pragma once

#include "base/buffer.h"
#include "mapper/job/node.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* It never changes, so threads may share it. */
struct pattern {
    const char *source;
    pcre2_code *code;
    bool has_group;
    struct pattern *older;
};

/* Adds the pattern to the list at `newest`, which patterns_release frees. */
const struct pattern *pattern_compile(const struct node *source, struct pattern **newest,
                                      struct arena *arena, struct error *err);
void patterns_release(struct pattern *newest);

/* Room for one thread's matches, freed with pcre2_match_data_free. */
pcre2_match_data *pattern_room_new(void);

/* Gives 1 and the first group (or the whole match, if there is none), or 0 if nothing matches. */
int pattern_find(const struct pattern *pattern, struct bytes text, pcre2_match_data *room,
                 struct bytes *found, struct error *err);

/* Overwrites `out` with the text, each match replaced. */
int pattern_replace(const struct pattern *pattern, struct bytes text, const char *replacement,
                    pcre2_match_data *room, struct buffer *out, struct error *err);
