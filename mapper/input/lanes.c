#include "mapper/input/lanes.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A member of a shared archive gets room for at least this many lines. */
#define MEMBER_LINES ((uint64_t)1 << 32)
/* After a bad record, a compressed file is read this much further in case it is just damaged. */
#define CHECK_AHEAD GIB

struct lane {
    bool is_open, is_busy;
    uint64_t position; /* no origin that it will give is lower */
    size_t memory;

    /* For the worker that has made it busy. */
    struct walk walk;
    struct cutter *cutter;
    uint64_t part_start, next_origin;
};

struct member_title {
    uint64_t origin;
    const char *title;
};

struct lanes {
    struct lanes_options options;
    struct walk_options walk_options;
    struct chunk_options chunk_options;
    uint64_t input_span;
    _Atomic uint64_t last_needed;
    _Atomic size_t oversize;
    atomic_bool found_content;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct lane *lanes; /* one for each worker */
    size_t next_input;
    struct input *shared; /* an archive that has members left for another lane */
    size_t largest_memory;
    int working;          /* workers that have a lane or a chunk */
    struct cutter *model; /* the first file that has columns; others wait until it is known */

    uint64_t failed_origin;
    struct error failure;
    struct arena arena;
    struct member_title *titles;
    size_t title_count;
};

struct lanes *lanes_new(const struct lanes_options *options)
{
    struct lanes *l = NEW(struct lanes);
    l->options = *options;
    l->input_span = (UINT64_MAX / 2) / size_max(options->input_count, 1);
    l->walk_options =
        (struct walk_options){options->spec, options->resources.memory,
                              l->input_span / MEMBER_LINES - 1, options->resources.progress};
    l->chunk_options = (struct chunk_options){options->spec, options->chunk_size,
                                              options->record_limit, &l->oversize};
    l->last_needed = l->failed_origin = UINT64_MAX;
    l->lanes = NEW_ARRAY(struct lane, (size_t)options->resources.threads);
    pthread_mutex_init(&l->lock, NULL);
    pthread_cond_init(&l->changed, NULL);
    return l;
}

void lanes_free(struct lanes *l)
{
    if (!l)
        return;
    cutter_let_go(l->model);
    for (int i = 0; i < l->options.resources.threads; i++)
        walk_release(&l->lanes[i].walk);
    free(l->lanes);
    free(l->titles);
    arena_release(&l->arena);
    pthread_mutex_destroy(&l->lock);
    pthread_cond_destroy(&l->changed);
    free(l);
}

void lanes_stop_after(struct lanes *l, uint64_t origin, const struct error *err)
{
    pthread_mutex_lock(&l->lock);
    l->last_needed = size_min(l->last_needed, origin);
    if (err && origin < l->failed_origin) {
        l->failed_origin = origin;
        l->failure = *err;
    }
    pthread_mutex_unlock(&l->lock);
}

bool lanes_need(const struct lanes *l, uint64_t origin)
{
    return origin <= l->last_needed;
}

void lanes_fail_at(struct lanes *l, const struct cutter *cutter, uint64_t line, struct error *err)
{
    if (l->options.spec->format == INPUT_BLOB || err->code != ERROR_REFUSED)
        error_prefix(err, "%s", cutter->title);
    else
        error_prefix(err, "%s: line %" PRIu64, cutter->title, line);
    lanes_stop_after(l, cutter->origin + line, err);
}

static uint64_t input_origin(const struct lanes *l, const struct input *input)
{
    return (uint64_t)(input - l->options.inputs) * l->input_span + 1;
}

/* The origins of the part that a lane is in: its input, or a member if that is shared. */
static uint64_t part_span(const struct lanes *l, const struct lane *lane)
{
    return l->input_span / (lane->walk.member_limit + 1);
}

static uint64_t part_origin(const struct lanes *l, const struct lane *lane)
{
    return input_origin(l, lane->walk.input) + lane->walk.member_number * part_span(l, lane);
}

/* Choosing a lane. These are called under the lock. */

static struct lane *open_lane(struct lanes *l, struct lane *lane)
{
    struct input *input = l->shared;
    if (!input && l->next_input < l->options.input_count)
        input = &l->options.inputs[l->next_input];
    if (!input || !lanes_need(l, input_origin(l, input)))
        return NULL;
    l->next_input += !l->shared;
    walk_start(&lane->walk, &l->walk_options, input, l->shared);
    lane->is_open = true;
    lane->memory = l->largest_memory;
    lane->position = lane->part_start = lane->next_origin = input_origin(l, input);
    return lane;
}

static bool knows_spelling(const struct lanes *l)
{
    const struct input_spec *spec = l->options.spec;
    return l->model || (spec->format != INPUT_CSV && spec->format != INPUT_WHITESPACE);
}

/* Sets `finished` if none is free and none ever will be. */
static struct lane *choose_lane(struct lanes *l, bool *finished)
{
    struct lane *earliest = NULL, *unused = NULL;
    size_t open = 0, memory = l->largest_memory;
    for (int i = 0; i < l->options.resources.threads; i++) {
        struct lane *lane = &l->lanes[i];
        if (!lane->is_open) {
            unused = lane;
            continue;
        }
        open++;
        memory += lane->memory;
        if (!lane->is_busy && (!earliest || lane->position < earliest->position))
            earliest = lane;
    }
    size_t spare = l->options.resources.memory / 2;
    if (l->oversize > spare && l->working)
        return NULL;
    if (!earliest && unused && (!open || (knows_spelling(l) && memory <= spare)))
        earliest = open_lane(l, unused);
    *finished = !earliest && !open;
    return earliest;
}

static struct lane *take_lane(struct lanes *l)
{
    pthread_mutex_lock(&l->lock);
    struct lane *lane;
    bool finished = false;
    while (!(lane = choose_lane(l, &finished)) && !finished)
        pthread_cond_wait(&l->changed, &l->lock);
    if (lane) {
        lane->is_busy = true;
        l->working++;
    }
    pthread_mutex_unlock(&l->lock);
    return lane;
}

static void free_lane(struct lanes *l, struct lane *lane, bool still_open)
{
    size_t memory = walk_memory(&lane->walk);
    pthread_mutex_lock(&l->lock);
    lane->is_busy = false;
    lane->is_open = still_open;
    lane->position = lane->cutter ? lane->cutter->origin + lane->cutter->line : lane->next_origin;
    lane->memory = memory;
    l->largest_memory = size_max(l->largest_memory, memory);
    if (!still_open && l->shared == lane->walk.input)
        l->shared = NULL;
    pthread_cond_broadcast(&l->changed);
    pthread_mutex_unlock(&l->lock);
}

static void stop_working(struct lanes *l)
{
    pthread_mutex_lock(&l->lock);
    l->working--;
    pthread_cond_broadcast(&l->changed);
    pthread_mutex_unlock(&l->lock);
}

/* Working in a lane. These give false when the lane is to be closed. */

/* Damage may show first as bad records, so it counts as lying before all of them. */
static bool fail_part(struct lanes *l, struct lane *lane, const struct error *err)
{
    lanes_stop_after(l, err->code == ERROR_INTERRUPTED ? 0 : part_origin(l, lane), err);
    return false;
}

static void check_for_damage(struct lanes *l, struct lane *lane)
{
    struct error err;
    if (lanes_need(l, part_origin(l, lane)) && walk_check_ahead(&lane->walk, CHECK_AHEAD, &err) < 0)
        lanes_stop_after(l, part_origin(l, lane) - 1, &err);
}

static void note_file(struct lanes *l, struct lane *lane, bool first_in_input)
{
    const struct walk *walk = &lane->walk;
    struct cutter *cutter = lane->cutter;
    pthread_mutex_lock(&l->lock);
    if (walk->path_at)
        *ARRAY_PUSH(l->titles, l->title_count) = (struct member_title){
            cutter->origin,
            arena_string(&l->arena,
                         cutter->title + strlen(path_as_named(walk->input->record.name)))};
    if (!l->model && cutter->shape.header.count)
        l->model = cutter_hold(cutter);
    if (first_in_input && !walk->is_guest && walk->member_limit &&
        walk->stored->size > l->options.chunk_size)
        l->shared = walk->input;
    pthread_cond_broadcast(&l->changed);
    pthread_mutex_unlock(&l->lock);
}

/* A member without the header is more likely a README than data, so that advice goes first. */
static void advise_members(struct error *err)
{
    char *names = strstr(err->text, ADVISE_NAMES);
    size_t len = names ? (size_t)(names - err->text) : strlen(err->text);
    snprintf(err->text + len, sizeof err->text - len,
             "; if it is not data, choose the files that are with --members%s",
             names ? " (data with no header needs --names)" : "");
}

static bool open_next_file(struct lanes *l, struct lane *lane, struct rows *rows)
{
    struct error err;
    struct plain_file file;
    bool first_in_input = !lane->walk.started;
    int found = walk_next(&lane->walk, &file, &err);
    if (found <= 0)
        return found < 0 && fail_part(l, lane, &err);
    if (lane->part_start != part_origin(l, lane))
        lane->part_start = lane->next_origin = part_origin(l, lane);

    pthread_mutex_lock(&l->lock);
    const struct shape *model = l->model ? &l->model->shape : NULL;
    pthread_mutex_unlock(&l->lock);
    lane->cutter = cutter_open(&file, lane->next_origin, &l->chunk_options, model, rows, &err);
    if (lane->cutter) {
        note_file(l, lane, first_in_input);
        return true;
    }
    error_prefix(&err, "%s", file.title);
    if (err.code != ERROR_REFUSED)
        return fail_part(l, lane, &err);
    if (file.is_member)
        advise_members(&err);
    lanes_stop_after(l, lane->next_origin, &err);
    check_for_damage(l, lane);
    return false;
}

static bool claim_chunk(struct lanes *l, struct lane *lane, struct chunk *chunk, struct rows *rows)
{
    struct error err;
    if (interrupt_check(&err) < 0)
        return fail_part(l, lane, &err);
    if (!lanes_need(l,
                    lane->cutter ? lane->cutter->origin + lane->cutter->line : lane->next_origin) ||
        (lane->cutter && lane->cutter->broken)) {
        check_for_damage(l, lane);
        return false;
    }
    if (!lane->cutter && !open_next_file(l, lane, rows))
        return false;
    if (chunk_claim(chunk, lane->cutter, &err) == 0)
        return true;
    error_prefix(&err, "%s", lane->cutter->title);
    return fail_part(l, lane, &err);
}

static void close_lane(struct lanes *l, struct lane *lane)
{
    if (lane->cutter)
        cutter_wait(lane->cutter);
    cutter_let_go(lane->cutter);
    lane->cutter = NULL;
    walk_stop(&lane->walk);
    free_lane(l, lane, false);
}

/* The last chunk of a file is settled in the lane, since the next file's origin follows from it. */
static void end_file(struct lanes *l, struct lane *lane)
{
    struct cutter *cutter = lane->cutter;
    if (cutter->offset || l->options.spec->format == INPUT_BLOB)
        l->found_content = true;
    lane->next_origin = cutter->origin + cutter->line + 1;
    lane->cutter = NULL;
    cutter_let_go(cutter);
    free_lane(l, lane, true);
}

struct cutter *lanes_next(struct lanes *l, struct chunk *chunk, struct rows *rows)
{
    struct lane *lane;
    while ((lane = take_lane(l)) && !claim_chunk(l, lane, chunk, rows)) {
        close_lane(l, lane);
        stop_working(l);
    }
    if (!lane)
        return NULL;
    struct cutter *cutter = cutter_hold(lane->cutter);
    uint64_t part_end = lane->part_start + part_span(l, lane);
    if (!chunk->last)
        free_lane(l, lane, true);

    struct error err;
    int rc = chunk_settle(chunk, cutter, &err);
    if (rc == 0 && cutter->origin + chunk->end_line + 1 >= part_end)
        rc =
            error_set(&err, ERROR_REFUSED, "it has too many lines for one member; unpack it first");
    if (rc < 0)
        lanes_fail_at(l, cutter, chunk->end_line, &err);
    if (chunk->last)
        end_file(l, lane);
    return cutter;
}

void lanes_done(struct lanes *l, struct chunk *chunk, const struct cutter *cutter)
{
    chunk_done(chunk, cutter);
    stop_working(l);
}

const struct error *lanes_failure(const struct lanes *l, uint64_t *origin)
{
    *origin = l->failed_origin;
    return l->failed_origin == UINT64_MAX ? NULL : &l->failure;
}

bool lanes_found_content(const struct lanes *l)
{
    return l->found_content;
}

struct phrase lanes_describe_origin(const struct lanes *l, uint64_t origin)
{
    const struct input *input = &l->options.inputs[(origin - 1) / l->input_span];
    const char *name = path_as_named(input->record.name);
    struct member_title file = {input_origin(l, input), ""};
    for (size_t i = 0; i < l->title_count; i++)
        if (l->titles[i].origin >= file.origin && l->titles[i].origin < origin)
            file = l->titles[i];

    /* If it is too long, its end says more than its start. */
    char *text = l->options.spec->format == INPUT_BLOB
                     ? memory_format("%s%s", name, file.title)
                     : memory_format("%s%s: line %" PRIu64, name, file.title, origin - file.origin);
    struct phrase phrase;
    size_t len = strlen(text), room = sizeof phrase.text - sizeof "...";
    snprintf(phrase.text, sizeof phrase.text, "%s%s", len > room ? "..." : "",
             text + len - size_min(len, room));
    free(text);
    return phrase;
}
