/* A chunk's bytes lie HEADROOM into its buffer, so that the carried row can be put before them.
 * Only two states are possible after a line end: between rows, or inside quotes. The survey of all
 * but the first line assumes the former, and the turn confirms it from the first line or does the
 * survey again. Once that has happened in a file, both states are surveyed ahead of the turn. */
#include "mapper/input/chunks.h"

#include "mapper/input/recode.h"

#include <assert.h>
#include <stdlib.h>

#define HEADROOM (16 * KIB)
/* A buffer that has grown past this many chunks is given back. */
#define KEPT_CHUNKS 4

static int open_text(struct cutter *cutter, struct bytes *start, struct error *err)
{
    if (stream_peek(cutter->stream, 3, start, err) < 0)
        return -1;
    /* A byte order mark is surer than an option, which is given for many files at once. */
    cutter->encoding = cutter->options.spec->encoding;
    if (without_bom(*start).len < start->len)
        cutter->encoding = NULL;
    else if (!cutter->encoding && (bytes_has_prefix(*start, bytes_of("\xFF\xFE", 2)) ||
                                   bytes_has_prefix(*start, bytes_of("\xFE\xFF", 2))))
        cutter->encoding = "UTF-16";
    if (cutter->encoding) {
        if (recode_open(&cutter->recoded, cutter->stream, cutter->encoding, err) < 0)
            return -1;
        cutter->stream = &cutter->recoded;
        cutter->stored = NULL;
    }
    return stream_peek(cutter->stream, MAX_HEAD_SIZE, start, err);
}

struct cutter *cutter_open(const struct plain_file *file, uint64_t origin,
                           const struct chunk_options *options, const struct shape *model,
                           struct rows *rows, struct error *err)
{
    struct cutter *cutter = NEW(struct cutter);
    cutter->holders = 1;
    cutter->options = *options;
    cutter->title = arena_string(&cutter->arena, file->title);
    cutter->origin = origin;
    cutter->stream = file->stream;
    cutter->stored = file->stored;
    pthread_mutex_init(&cutter->lock, NULL);
    pthread_cond_init(&cutter->turn_ended, NULL);
    cutter->shape.source.name = arena_bytes(&cutter->arena, bytes_of_string(file->name));
    cutter->shape.source.modified = file->modified;

    struct bytes start = {0};
    if ((options->spec->format != INPUT_BLOB && open_text(cutter, &start, err) < 0) ||
        shape_read(&cutter->shape, options->spec,
                   bytes_of(start.data, size_min(start.len, MAX_HEAD_SIZE)),
                   start.len < MAX_HEAD_SIZE, model, rows, &cutter->arena, err) < 0) {
        cutter_let_go(cutter);
        return NULL;
    }
    stream_skip(cutter->stream, cutter->shape.head.len);
    cutter->offset = cutter->shape.head.len;
    cutter->line = cutter->shape.first_line;
    return cutter;
}

struct cutter *cutter_hold(struct cutter *cutter)
{
    cutter->holders++;
    return cutter;
}

void cutter_let_go(struct cutter *cutter)
{
    if (!cutter || --cutter->holders > 0)
        return;
    *cutter->options.oversize -= cutter->carry.len;
    stream_release(&cutter->recoded);
    buffer_release(&cutter->carry);
    pthread_mutex_destroy(&cutter->lock);
    pthread_cond_destroy(&cutter->turn_ended);
    arena_release(&cutter->arena);
    free(cutter);
}

static void wait_for_turn(struct cutter *cutter, uint64_t number)
{
    pthread_mutex_lock(&cutter->lock);
    while (cutter->settled != number)
        pthread_cond_wait(&cutter->turn_ended, &cutter->lock);
    pthread_mutex_unlock(&cutter->lock);
}

static void end_turn(struct cutter *cutter)
{
    pthread_mutex_lock(&cutter->lock);
    cutter->settled++;
    pthread_cond_broadcast(&cutter->turn_ended);
    pthread_mutex_unlock(&cutter->lock);
}

void cutter_wait(struct cutter *cutter)
{
    wait_for_turn(cutter, cutter->claimed);
}

int chunk_claim(struct chunk *chunk, struct cutter *cutter, struct error *err)
{
    size_t size = cutter->options.chunk_size;
    chunk->buffer.len = 0;
    uint8_t *data = buffer_reserve(&chunk->buffer, HEADROOM + size) + HEADROOM;
    size_t buffered = stream_buffered(cutter->stream);

    chunk->fetched = !cutter->stored || buffered;
    chunk->len = size;
    if (cutter->stored)
        chunk->len = size_min(size, buffered ? buffered : cutter->stored->size - cutter->offset);
    if (chunk->fetched) {
        ssize_t got = stream_read(cutter->stream, data, chunk->len, err);
        if (got < 0)
            return -1;
        chunk->len = (size_t)got;
    }
    chunk->number = cutter->claimed++;
    chunk->offset = cutter->offset;
    cutter->offset += chunk->len;
    chunk->last = cutter->stored ? cutter->offset == cutter->stored->size : chunk->len < size;
    return 0;
}

/* What can be known about a chunk before its turn. */
struct outlook {
    size_t first_line; /* its length; 0 if no line is known to end in the chunk */
    struct bytes rest;
    struct survey surveys[2]; /* of the rest, from outside quotes and from inside */
    bool has_both;
};

static struct outlook look_out(const struct cutter *cutter, struct bytes data, bool last)
{
    /* What a CR in the last bytes means depends on the next chunk, so they are left to it. */
    data.len -= last ? 0 : size_min(data.len, SCAN_LOOKAHEAD);
    bool has_both = atomic_load(&cutter->has_quoted_lines);
    struct outlook outlook = {.first_line = scan_first_line(data), .has_both = has_both};
    outlook.rest = bytes_after(data, outlook.first_line);
    if (outlook.first_line)
        outlook.surveys[0] = scan_survey(cutter->shape.dialect, outlook.rest, false);
    if (outlook.first_line && has_both)
        outlook.surveys[1] = scan_survey(cutter->shape.dialect, outlook.rest, true);
    return outlook;
}

static void set_carry(struct cutter *cutter, struct bytes rest)
{
    buffer_assign(&cutter->carry, rest);
    cutter->carry_surveyed = rest.len;
}

/* Gives the survey of the carried row and the chunk together, which become `text`. */
static struct survey join_carry(struct cutter *cutter, struct bytes data,
                                const struct outlook *outlook, struct bytes *text)
{
    struct dialect dialect = cutter->shape.dialect;
    uint8_t *start = (uint8_t *)data.data - cutter->carry.len;
    store_bytes(start, buffer_bytes(&cutter->carry));
    *text = bytes_of(start, cutter->carry.len + data.len);

    size_t head_len = cutter->carry.len + outlook->first_line;
    struct survey head = scan_survey(dialect, bytes_of(start, head_len), false);
    struct survey rest = outlook->surveys[head.in_quotes];
    if (head.in_quotes && !outlook->has_both) {
        cutter->has_quoted_lines = true;
        rest = scan_survey(dialect, outlook->rest, true);
    }
    return (struct survey){rest.end ? head_len + rest.end : head.end, head.lines + rest.lines,
                           rest.in_quotes, head.ascii && rest.ascii};
}

/* For a long row, which gathers in the carry and then moves to the chunk. Surveying it only when it
 * has grown by a quarter keeps the time linear. Gives false if it is to gather more. */
static bool gather_carry(struct cutter *cutter, struct chunk *chunk, struct bytes data,
                         struct survey *survey, struct bytes *text)
{
    struct buffer *carry = &cutter->carry;
    buffer_append(carry, data);
    memset(carry->data + carry->len, 0, SCAN_LOOKAHEAD);
    bool is_blob = cutter->options.spec->format == INPUT_BLOB;
    bool has_grown = !is_blob && carry->len > cutter->carry_surveyed + cutter->carry_surveyed / 4;
    if (!chunk->last && !has_grown && carry->len <= cutter->options.record_limit)
        return false;

    *text = buffer_bytes(carry);
    cutter->carry_surveyed = carry->len;
    size_t known = carry->len - (chunk->last ? 0 : size_min(carry->len, SCAN_LOOKAHEAD));
    *survey = is_blob ? (struct survey){0}
                      : scan_survey(cutter->shape.dialect, bytes_of(carry->data, known), false);
    if (!survey->end && !chunk->last && carry->len <= cutter->options.record_limit)
        return false;
    struct buffer spare = chunk->buffer;
    chunk->buffer = *carry;
    *carry = spare;
    carry->len = 0;
    chunk->oversize = text->len;
    return true;
}

static int cut_blob(struct cutter *cutter, struct chunk *chunk, struct bytes data,
                    struct error *err)
{
    struct survey unused;
    if ((cutter->carry.len || !chunk->last) && !gather_carry(cutter, chunk, data, &unused, &data))
        return 0;
    if (data.len > cutter->options.record_limit)
        return records_too_large(cutter->options.record_limit, false, err);
    chunk->passage = (struct passage){.shape = &cutter->shape, .text = data, .line = 1};
    cutter->line = 2;
    return 0;
}

static int cut_text(struct cutter *cutter, struct chunk *chunk, struct bytes data,
                    const struct outlook *outlook, struct error *err)
{
    struct survey survey;
    struct bytes text;
    if (outlook->first_line && cutter->carry.len <= HEADROOM)
        survey = join_carry(cutter, data, outlook, &text);
    else if (!gather_carry(cutter, chunk, data, &survey, &text))
        return 0;

    struct bytes rest = bytes_after(text, survey.end);
    size_t unsurveyed = chunk->last ? 0 : size_min(rest.len, SCAN_LOOKAHEAD);
    chunk->passage = (struct passage){&cutter->shape,   bytes_of(text.data, survey.end),
                                      cutter->line,     survey.ascii,
                                      cutter->encoding, chunk->last};
    cutter->line +=
        survey.lines -
        scan_survey(DIALECT_LINES, bytes_of(rest.data, rest.len - unsurveyed), false).lines;
    /* The bytes that were not surveyed, and a CR or two before them, may end a row that fits. */
    if (rest.len > cutter->options.record_limit + 2 * (size_t)SCAN_LOOKAHEAD + 1)
        return records_too_large(cutter->options.record_limit, survey.in_quotes, err);
    if (chunk->last && rest.len)
        return records_unclosed_quote(err);
    set_carry(cutter, rest);
    return 0;
}

int chunk_settle(struct chunk *chunk, struct cutter *cutter, struct error *err)
{
    bool is_blob = cutter->options.spec->format == INPUT_BLOB;
    uint8_t *bytes = chunk->buffer.data + HEADROOM;
    struct bytes data = bytes_of(bytes, chunk->len);
    int rc = chunk->fetched
                 ? 0
                 : file_read_at(&cutter->stored->file, chunk->offset, bytes, chunk->len, err);
    struct outlook outlook = {0};
    if (rc == 0 && !is_blob) {
        memcpy(bytes + data.len, "\n\0", SCAN_LOOKAHEAD + 1);
        data.len += chunk->last; /* the last line may lack its end */
        outlook = look_out(cutter, data, chunk->last);
    }
    chunk->passage.shape = NULL;

    wait_for_turn(cutter, chunk->number);
    size_t carried = cutter->carry.len;
    if (rc == 0 && !cutter->broken) {
        if (!chunk->fetched) {
            assert(cutter->stored->passed == chunk->offset);
            stored_pass(cutter->stored, bytes_of(bytes, chunk->len));
        }
        rc = is_blob ? cut_blob(cutter, chunk, data, err)
                     : cut_text(cutter, chunk, data, &outlook, err);
        size_t given = chunk->passage.shape ? chunk->passage.text.len : 0;
        assert(rc < 0 || carried + data.len == given + cutter->carry.len);
    }
    *cutter->options.oversize += cutter->carry.len - carried + chunk->oversize;
    if (rc < 0)
        cutter->broken = true;
    chunk->end_line = cutter->line;
    end_turn(cutter);
    return rc;
}

void chunk_done(struct chunk *chunk, const struct cutter *cutter)
{
    *cutter->options.oversize -= chunk->oversize;
    chunk->oversize = 0;
    if (chunk->buffer.capacity > KEPT_CHUNKS * (HEADROOM + cutter->options.chunk_size))
        chunk_release(chunk);
}

void chunk_release(struct chunk *chunk)
{
    buffer_release(&chunk->buffer);
}
