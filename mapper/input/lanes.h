/* Hands out the chunks of all inputs to workers.
 *
 * A lane is a walk through one input. Only one worker at a time reads from it, and lets go as soon
 * as it has a chunk. A worker takes the earliest lane that is free, and opens another when all are
 * busy. So one plain file keeps every worker in one lane, while files that are slow to unpack
 * spread over as many lanes as there are workers.
 *
 * Each input has a range of origins, each member of a shared archive a part of that, and the lines
 * of the files there run on. Origins thus ascend in input order, whoever reads what and when. */
#pragma once

#include "base/resources.h"
#include "base/text.h"
#include "mapper/input/chunks.h"

struct lanes_options {
    const struct input_spec *spec;
    struct input *inputs;
    size_t input_count;
    struct resources resources;
    size_t chunk_size;
    size_t record_limit;
};

struct lanes;

struct lanes *lanes_new(const struct lanes_options *options);
void lanes_free(struct lanes *lanes);

/* Waits for a chunk and settles it. Gives its file, held for the caller, or NULL if no more will
 * come. `rows` is scratch space. Call lanes_done when the chunk has been split. */
struct cutter *lanes_next(struct lanes *lanes, struct chunk *chunk, struct rows *rows);
void lanes_done(struct lanes *lanes, struct chunk *chunk, const struct cutter *cutter);

/* Says that nothing after this origin is needed. What comes before it is still read, and of all
 * failures the earliest is kept, so that it is the one that a single thread would meet.
 * `err` may be NULL. */
void lanes_stop_after(struct lanes *lanes, uint64_t origin, const struct error *err);
bool lanes_need(const struct lanes *lanes, uint64_t origin);

/* Puts the file and line before the message, and stops there. */
void lanes_fail_at(struct lanes *lanes, const struct cutter *cutter, uint64_t line,
                   struct error *err);

/* The rest is for when the workers have ended. */

/* The earliest failure and its origin, or NULL and UINT64_MAX. */
const struct error *lanes_failure(const struct lanes *lanes, uint64_t *origin);

/* Whether any plain file was found that is not empty. */
bool lanes_found_content(const struct lanes *lanes);

struct phrase lanes_describe_origin(const struct lanes *lanes, uint64_t origin);
