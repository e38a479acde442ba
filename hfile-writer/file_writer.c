#include "hfile-writer/file_writer.h"

#include "base/memory.h"
#include "formats/cell_key.h"
#include "formats/file_info.h"
#include "hfile-writer/index_writer.h"

#include <assert.h>
#include <stdlib.h>

struct bloom_index {
    struct bloom_meta meta;
    struct buffer entries;
};

struct file_writer {
    const struct segment_options *options;
    struct file file;
    struct hasher *hasher;
    struct block_tail tail;
    struct index_writer index;
    struct bloom_index bloom;
    struct bloom_index delete_bloom;
    struct trailer trailer;
    struct cell_summary summary;
    struct buffer first_key;
    struct buffer last_key;
};

static struct bloom_meta empty_bloom(enum bloom_type type, double error_rate)
{
    return (struct bloom_meta){.hash_count = bloom_shape(type, error_rate).hash_count,
                               .hash_type = BLOOM_HASH_MURMUR,
                               .has_cell_keys = type == BLOOM_ROWCOL};
}

struct file_writer *file_writer_create(const char *path, const struct segment_options *options,
                                       struct error *err)
{
    struct file file = {0};
    if (file_create(&file, path, err) < 0)
        return NULL;
    const struct hfile_settings *settings = options->settings;
    struct file_writer *writer = NEW(struct file_writer);
    *writer = (struct file_writer){
        .options = options,
        .file = file,
        .hasher = hasher_new(),
        .index.block_size = settings->index_block_size,
        .bloom.meta = empty_bloom(settings->bloom, settings->bloom_error_rate),
        .delete_bloom.meta = empty_bloom(BLOOM_ROW, settings->bloom_error_rate),
        .trailer = {.codec = settings->codec, .first_data_offset = TRAILER_NO_DATA},
        .summary = empty_cell_summary,
    };
    return writer;
}

void file_writer_free(struct file_writer *writer)
{
    if (!writer)
        return;
    file_close(&writer->file);
    hasher_free(writer->hasher);
    index_writer_release(&writer->index);
    buffer_release(&writer->bloom.entries);
    buffer_release(&writer->delete_bloom.entries);
    buffer_release(&writer->first_key);
    buffer_release(&writer->last_key);
    free(writer);
}

/* Of a key that we made ourselves. */
static struct cell key_parts(const struct buffer *key)
{
    struct cell cell = {0};
    bool parsed = cell_key_parse(buffer_bytes(key), &cell);
    assert(parsed && key->data);
    return cell;
}

static int begin_slice(struct file_writer *w, const struct buffer *first_key, struct error *err)
{
    if (!w->first_key.len) {
        buffer_assign(&w->first_key, buffer_bytes(first_key));
        return 0;
    }
    struct cell last = key_parts(&w->last_key), next = key_parts(first_key);
    return bytes_compare(last.row, next.row) < 0 ? 0 : error_out_of_order(&last, &next, err);
}

static void end_slice(struct file_writer *w, const struct segment *segment)
{
    const struct cell_summary *more = &segment->summary;
    struct cell_summary *sum = &w->summary;
    sum->totals.cells += more->totals.cells;
    sum->totals.key_bytes += more->totals.key_bytes;
    sum->totals.value_bytes += more->totals.value_bytes;
    sum->rows += more->rows;
    sum->family_deletes += more->family_deletes;
    sum->max_tags_size = size_max(sum->max_tags_size, more->max_tags_size);
    if (more->min_timestamp < sum->min_timestamp)
        sum->min_timestamp = more->min_timestamp;
    if (more->max_timestamp > sum->max_timestamp)
        sum->max_timestamp = more->max_timestamp;
    if (more->earliest_put < sum->earliest_put)
        sum->earliest_put = more->earliest_put;
    buffer_assign(&w->last_key, buffer_bytes(&segment->last_key));
}

static void list_block(struct file_writer *w, const struct segment_block *block,
                       const struct index_entry *entry, const struct block_output *out)
{
    if (block->listing == LISTING_DATA) {
        if (w->trailer.first_data_offset == TRAILER_NO_DATA)
            w->trailer.first_data_offset = entry->offset;
        w->trailer.last_data_offset = entry->offset;
        index_writer_add(&w->index, entry, out);
        return;
    }
    struct bloom_index *bloom = block->listing == LISTING_BLOOM ? &w->bloom : &w->delete_bloom;
    root_index_append(&bloom->entries, entry);
    bloom->meta.byte_size += block->raw_size;
    bloom->meta.key_count += block->bloom_keys;
    bloom->meta.max_keys += block->bloom_keys;
    bloom->meta.chunk_count++;
}

int file_writer_place(struct file_writer *writer, struct segment *segment,
                      struct compressor *compressor, uint64_t *offset, struct error *err)
{
    if (segment->first_key.len && begin_slice(writer, &segment->first_key, err) < 0)
        return -1;
    const struct segment_block *blocks = (const void *)segment->blocks.data;
    size_t count = segment->blocks.len / sizeof *blocks;
    *offset = writer->tail.offset;
    uint8_t *at = segment->bytes.data;
    for (size_t i = 0; i < count; at += blocks[i++].size)
        block_tail_place(&writer->tail,
                         blocks[i].listing == LISTING_DATA ? BLOCK_DATA : BLOCK_BLOOM_CHUNK, at,
                         blocks[i].size, blocks[i].raw_size);

    /* Leaves that fill up go after the segment's own blocks, so that none of those has to move. */
    struct block_output out = {&writer->tail, &segment->bytes, compressor};
    struct index_entry entry = {.offset = *offset, .key.data = segment->keys.data};
    for (size_t i = 0; i < count; i++) {
        entry = (struct index_entry){entry.offset + entry.size, blocks[i].size,
                                     bytes_of(entry.key.data + entry.key.len, blocks[i].key_len)};
        list_block(writer, &blocks[i], &entry, &out);
    }
    if (size_max(writer->bloom.entries.len, writer->delete_bloom.entries.len) > BLOOM_META_MAX_SIZE)
        return error_set(err, ERROR_USAGE,
                         "family %s: the keys are so long that one file's bloom needs an index of "
                         "more than %s; use more regions",
                         writer->options->family, text_size(BLOOM_META_MAX_SIZE).text);
    hasher_add(writer->hasher, buffer_bytes(&segment->bytes));
    if (segment->last_key.len)
        end_slice(writer, segment);
    return 0;
}

static int write_out(const struct file *file, uint64_t offset, struct bytes data, struct error *err)
{
    if (file_write_at(file, offset, data, err) < 0)
        return -1;
    file_start_writeback(file, offset, data.len);
    return 0;
}

int file_writer_write(const struct file_writer *writer, const struct segment *segment,
                      uint64_t offset, struct error *err)
{
    return write_out(&writer->file, offset, buffer_bytes(&segment->bytes), err);
}

static void add_file_info(struct file_writer *w, int64_t load_time, const struct block_output *out)
{
    const struct hfile_settings *settings = w->options->settings;
    const struct cell_summary *sum = &w->summary;
    struct file_info info = {
        .last_key = buffer_bytes(&w->last_key),
        .average_key_size = stated((int64_t)(sum->totals.key_bytes / sum->totals.cells)),
        .average_value_size = stated((int64_t)(sum->totals.value_bytes / sum->totals.cells)),
        .encoding = settings->encoding,
        .bloom = settings->bloom,
        .min_timestamp = stated(sum->min_timestamp),
        .max_timestamp = stated(sum->max_timestamp),
        .earliest_put = stated(sum->earliest_put),
        .delete_family_count = stated((int64_t)sum->family_deletes),
        .created = stated(load_time),
        .bulk_loaded = stated(load_time),
        .major_compaction = stated(true),
        .skip_minor_compaction = stated(false),
    };
    if (w->options->has_tags) {
        info.max_tags_size = stated((int64_t)sum->max_tags_size);
        info.tags_compressed = stated(false);
    }
    struct buffer scratch = {0}, payload = {0};
    struct cell last = key_parts(&w->last_key);
    if (settings->bloom != BLOOM_NONE)
        info.last_bloom_key = bloom_key(settings->bloom, settings->bloom_prefix, &last, &scratch);
    if (settings->bloom == BLOOM_ROWPREFIX)
        info.bloom_prefix = stated(settings->bloom_prefix);

    file_info_encode(&payload, &info);
    w->trailer.file_info_offset =
        block_output_add(out, BLOCK_FILE_INFO, buffer_bytes(&payload)).offset;
    buffer_release(&payload);
    buffer_release(&scratch);
}

static void add_bloom_meta(const struct bloom_index *bloom, enum block_type type,
                           const struct block_output *out)
{
    if (!bloom->meta.chunk_count)
        return;
    struct buffer payload = {0};
    bloom_meta_append(&payload, &bloom->meta);
    buffer_append(&payload, buffer_bytes(&bloom->entries));
    block_output_add(out, type, buffer_bytes(&payload));
    buffer_release(&payload);
}

/* HBase reads these in just this order, and wants the index of meta blocks even if it is empty. */
static void add_ending(struct file_writer *w, int64_t load_time, const struct block_output *out)
{
    index_writer_finish(&w->index, out, &w->trailer);
    block_output_add(out, BLOCK_ROOT_INDEX, (struct bytes){0});
    add_file_info(w, load_time, out);
    add_bloom_meta(&w->bloom, BLOCK_BLOOM_META, out);
    add_bloom_meta(&w->delete_bloom, BLOCK_DELETE_BLOOM_META, out);
    w->trailer.cell_count = w->summary.totals.cells;
    w->trailer.uncompressed_size = w->tail.uncompressed_size + TRAILER_SIZE;
    trailer_encode(out->bytes, &w->trailer);
}

int file_writer_complete(struct file_writer *writer, int64_t load_time,
                         struct compressor *compressor, struct arena *arena,
                         struct file_record *record, struct file *file, struct error *err)
{
    uint64_t offset = writer->tail.offset;
    struct buffer ending = {0};
    add_ending(writer, load_time, &(struct block_output){&writer->tail, &ending, compressor});
    hasher_add(writer->hasher, buffer_bytes(&ending));
    record->size = offset + ending.len;
    record->digest = hasher_digest(writer->hasher);
    record->cells = writer->summary.totals.cells;
    record->rows = writer->summary.rows;
    record->first_row = arena_bytes(arena, key_parts(&writer->first_key).row);
    record->last_row = arena_bytes(arena, key_parts(&writer->last_key).row);

    int rc = write_out(&writer->file, offset, buffer_bytes(&ending), err);
    buffer_release(&ending);
    if (rc == 0) {
        *file = writer->file;
        writer->file = (struct file){0};
    }
    return rc;
}
