#include "hfile-writer/segment.h"

#include "base/memory.h"
#include "formats/cell_key.h"
#include "formats/encoding.h"

#include <stdlib.h>

/* A bloom chunk that is still taking keys. Its size is chosen at the end, to fit them exactly. */
struct open_chunk {
    enum listing listing;
    struct bloom_shape shape;
    struct buffer hashes;
    struct buffer first_key;
};

struct segment_maker {
    struct segment_options options;
    enum bloom_type bloom_type;
    struct compressor *compressor;
    size_t *held;

    struct cell_encoder encoder;
    struct buffer block_key; /* of the open block */
    struct open_chunk bloom;
    struct open_chunk delete_bloom;
    uint64_t last_deleted_row; /* its number in the slice, from 1 */
    struct cell_summary summary;
    struct buffer key_scratch;
    struct buffer bits_scratch;
    struct segment output;
};

struct segment_maker *segment_maker_new(const struct segment_options *options,
                                        struct compressor *compressor, size_t *held)
{
    const struct hfile_settings *s = options->settings;
    struct segment_maker *maker = NEW(struct segment_maker);
    *maker = (struct segment_maker){
        .options = *options,
        .bloom_type = s->bloom,
        .compressor = compressor,
        .encoder = {s->encoding, options->has_tags, s->block_size,
                    .last.family = bytes_of_string(options->family)},
        .bloom = {LISTING_BLOOM, .shape = bloom_shape(s->bloom, s->bloom_error_rate)},
        .delete_bloom = {LISTING_DELETE_BLOOM,
                         .shape = bloom_shape(BLOOM_ROW, s->bloom_error_rate)},
        .summary = empty_cell_summary,
    };
    maker->held = held;
    /* More puts of one row and timestamp change no summary, and no bloom but this one. */
    if (s->bloom != BLOOM_ROWCOL)
        cell_encoder_set_columns(&maker->encoder, options->columns, options->column_count);
    return maker;
}

size_t segment_maker_memory(const struct segment_maker *maker)
{
    size_t memory = maker->output.bytes.capacity + maker->output.keys.capacity;
    if (!maker->encoder.plain_size)
        memory += maker->encoder.payload.capacity + maker->bloom.hashes.capacity;
    return memory;
}

void segment_maker_shrink(struct segment_maker *maker)
{
    buffer_release(&maker->output.bytes);
    buffer_release(&maker->output.keys);
    if (!maker->encoder.plain_size) {
        cell_encoder_shrink(&maker->encoder);
        buffer_release(&maker->bloom.hashes);
    }
}

void segment_maker_free(struct segment_maker *maker)
{
    if (!maker)
        return;
    struct buffer *buffers[] = {
        &maker->block_key,           &maker->bloom.hashes,           &maker->bloom.first_key,
        &maker->delete_bloom.hashes, &maker->delete_bloom.first_key, &maker->key_scratch,
        &maker->bits_scratch,        &maker->output.bytes,           &maker->output.blocks,
        &maker->output.keys,         &maker->output.first_key,       &maker->output.last_key,
    };
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(buffers[i]);
    cell_encoder_release(&maker->encoder);
    free(maker);
}

struct segment *segment_maker_output(struct segment_maker *maker)
{
    return &maker->output;
}

void segment_clear(struct segment *segment)
{
    segment->bytes.len = segment->blocks.len = segment->keys.len = 0;
    segment->first_key.len = segment->last_key.len = 0;
}

static void emit_block(struct segment_maker *m, enum block_type type, struct bytes payload,
                       struct bytes key, struct segment_block block)
{
    block.size = (uint32_t)block_append(&m->output.bytes, type, payload, m->compressor);
    block.raw_size = (uint32_t)payload.len;
    block.key_len = (uint32_t)key.len;
    buffer_append(&m->output.blocks, bytes_of(&block, sizeof block));
    buffer_append(&m->output.keys, key);
    *m->held += block.size + sizeof block + key.len;
}

static void end_data_block(struct segment_maker *m)
{
    enum block_type type = m->encoder.encoding == ENCODING_NONE ? BLOCK_DATA : BLOCK_ENCODED_DATA;
    emit_block(m, type, cell_encoder_end_block(&m->encoder), buffer_bytes(&m->block_key),
               (struct segment_block){.listing = LISTING_DATA});
}

static void end_chunk(struct segment_maker *m, struct open_chunk *chunk)
{
    size_t count = chunk->hashes.len / sizeof(struct bloom_hash);
    if (!count)
        return;
    bloom_chunk_make(&chunk->shape, (const void *)chunk->hashes.data, count, &m->bits_scratch);
    emit_block(m, BLOCK_BLOOM_CHUNK, buffer_bytes(&m->bits_scratch),
               buffer_bytes(&chunk->first_key),
               (struct segment_block){.listing = chunk->listing, .bloom_keys = (uint32_t)count});
    chunk->hashes.len = 0;
}

static inline void add_to_chunk(struct segment_maker *m, struct open_chunk *chunk, struct bytes key)
{
    if (!chunk->hashes.len)
        buffer_assign(&chunk->first_key, key);
    struct bloom_hash hash = bloom_hash(BLOOM_HASH_MURMUR, key);
    buffer_append(&chunk->hashes, bytes_of(&hash, sizeof hash));
    if (chunk->hashes.len == chunk->shape.chunk_keys * sizeof hash)
        end_chunk(m, chunk);
}

static ALWAYS_INLINE void add_to_bloom(struct segment_maker *m, const struct cell *cell,
                                       const struct cell_step *step)
{
    if (m->bloom_type == BLOOM_ROW) {
        if (step->new_row)
            add_to_chunk(m, &m->bloom, cell->row);
    } else if (m->bloom_type != BLOOM_NONE) {
        uint32_t prefix = m->options.settings->bloom_prefix;
        if (m->bloom_type == BLOOM_ROWCOL ? step->new_column
                                          : step->new_row && step->row_shared < prefix)
            add_to_chunk(m, &m->bloom, bloom_key(m->bloom_type, prefix, cell, &m->key_scratch));
    }
}

static void note_delete(struct segment_maker *m, const struct cell *cell)
{
    /* Such a marker reaches back to the start of time, so no read of a time range may skip it. */
    if (cell->type == CELL_DELETE_COLUMN || cell->type == CELL_DELETE_FAMILY)
        m->summary.min_timestamp = 0;
    if (!cell_type_deletes_family(cell->type))
        return;
    m->summary.family_deletes++;
    /* HBase looks for these markers in a ROWCOL bloom itself. */
    if (m->bloom_type != BLOOM_ROWCOL && m->last_deleted_row != m->summary.rows)
        add_to_chunk(m, &m->delete_bloom, cell->row);
    m->last_deleted_row = m->summary.rows;
}

static ALWAYS_INLINE void summarize(struct segment_maker *m, const struct cell *cell,
                                    const struct cell_step *step)
{
    struct cell_summary *s = &m->summary;
    int64_t time = cell->timestamp;
    s->rows += step->new_row;
    s->max_tags_size = size_max(s->max_tags_size, cell->tags.len);
    s->min_timestamp = time < s->min_timestamp ? time : s->min_timestamp;
    s->max_timestamp = time > s->max_timestamp ? time : s->max_timestamp;
    if (cell->type == CELL_PUT)
        s->earliest_put = time < s->earliest_put ? time : s->earliest_put;
    else
        note_delete(m, cell);
}

int error_out_of_order(const struct cell *last, const struct cell *next, struct error *err)
{
    return error_set(err, ERROR_FAILED, "cells reached the writer out of order: %s came after %s",
                     cell_key_describe(next).text, cell_key_describe(last).text);
}

/* Why a file must not hold the cell, or NULL. HBase would load most of these, and fail later. */
static ALWAYS_INLINE const char *objection(const struct segment_maker *m, const struct cell *cell)
{
    if (cell->row.len == 0 || cell->row.len > ROW_MAX_SIZE)
        return "a row key must have 1 to 32767 bytes";
    if (cell->qualifier.len > QUALIFIER_MAX_SIZE)
        return "a qualifier may take at most 1 MiB";
    if (cell->timestamp < 0)
        return "HBase cannot read a timestamp before 1970";
    if (!cell_type_is_stored(cell->type))
        return "a stored cell cannot have that type";
    if (cell->tags.len > (m->options.has_tags ? TAGS_MAX_SIZE : 0))
        return m->options.has_tags ? "its tags take more than 32767 bytes"
                                   : "it has tags, and the file was begun without";
    if (cell->row.len + cell->qualifier.len + cell->value.len + cell->tags.len > CELL_MAX_SIZE)
        return "a cell may take at most 512 MiB";
    return NULL;
}

static struct cell with_family(const struct segment_maker *m, const struct cell *cell)
{
    struct cell named = *cell;
    named.family = m->encoder.last.family;
    return named;
}

static int refuse(const struct segment_maker *m, const struct cell *cell, const char *why,
                  struct error *err)
{
    struct cell named = with_family(m, cell);
    return error_set(err, ERROR_REFUSED, "cannot write %s: %s", cell_key_describe(&named).text,
                     why);
}

/* For a cell that finds no block open, or a full one. */
static int make_room(struct segment_maker *m, const struct cell *cell, const struct cell_step *step,
                     struct error *err)
{
    struct cell key = with_family(m, cell);
    if (!m->encoder.plain_size) {
        cell_key_append(&m->output.first_key, &key);
    } else if (step->order == 0) {
        /* No index key could tell two blocks apart between equal keys, so the block goes on. */
        size_t size = m->encoder.plain_size + cell_key_size(cell) + cell->value.len;
        return size > CELL_MAX_SIZE
                   ? refuse(m, cell, "cells with this very key exceed 512 MiB", err)
                   : 0;
    } else {
        end_data_block(m);
        key = cell_key_between(&m->encoder.last, &key);
    }
    m->block_key.len = 0;
    cell_key_append(&m->block_key, &key);
    return 0;
}

static ALWAYS_INLINE int add_cell(struct segment_maker *m, const struct cell *cell,
                                  struct error *err)
{
    const char *why = objection(m, cell);
    if (why)
        return refuse(m, cell, why, err);
    struct cell_encoder *encoder = &m->encoder;
    struct cell_step step;
    cell_step_find(&encoder->last, cell, &step);
    if (step.order > 0) {
        struct cell named = with_family(m, cell);
        return error_out_of_order(&encoder->last, &named, err);
    }
    if ((encoder->plain_size == 0 || encoder->plain_size >= encoder->block_size) &&
        make_room(m, cell, &step, err) < 0)
        return -1;
    add_to_bloom(m, cell, &step);
    summarize(m, cell, &step);
    cell_encoder_add(encoder, cell, &step);
    return 0;
}

int segment_maker_add(struct segment_maker *maker, const struct cell *cell, struct error *err)
{
    return add_cell(maker, cell, err);
}

int segment_maker_add_row(struct segment_maker *maker, struct bytes row, int64_t timestamp,
                          const struct slot_value *values, struct error *err)
{
    const struct bytes *columns = maker->options.columns;
    size_t count = maker->options.column_count;
    struct cell cell = {.row = row, .timestamp = timestamp};
    for (size_t next = 0; next < count;) {
        const struct slot_value *value = &values[next];
        cell.qualifier = columns[next++];
        if (value->type == CELL_NONE)
            continue;
        cell.type = value->type;
        cell.value = bytes_of(value->data, value->len);
        if (add_cell(maker, &cell, err) < 0)
            return -1;
        next = cell_encoder_add_columns(&maker->encoder, values, next);
    }
    return 0;
}

void segment_maker_end_slice(struct segment_maker *maker)
{
    if (!maker->encoder.plain_size)
        return;
    end_data_block(maker);
    end_chunk(maker, &maker->bloom);
    end_chunk(maker, &maker->delete_bloom);
    cell_key_append(&maker->output.last_key, &maker->encoder.last);
    maker->output.summary = maker->summary;
    maker->output.summary.totals = maker->encoder.totals;

    cell_encoder_reset(&maker->encoder);
    maker->summary = empty_cell_summary;
    maker->last_deleted_row = 0;
}
