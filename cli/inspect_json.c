#include "base/text.h"
#include "cli/inspect.h"
#include "cli/json_text.h"

static void put_key(struct json_writer *json, const char *name, const struct cell *key)
{
    json_begin_object(json, name);
    json_put_cell_key(json, key);
    json_end_object(json);
}

static void put_trailer(struct json_writer *json, const struct trailer *trailer)
{
    json_begin_object(json, "trailer");
    json_put_int(json, "major_version", trailer->major_version);
    json_put_int(json, "minor_version", trailer->minor_version);
    json_put_string(json, "comparator", trailer->comparator);
    json_put_count(json, "first_data_offset", trailer->first_data_offset);
    json_put_count(json, "last_data_offset", trailer->last_data_offset);
    json_put_count(json, "load_on_open_offset", trailer->load_on_open_offset);
    json_put_count(json, "file_info_offset", trailer->file_info_offset);
    json_put_count(json, "uncompressed_size", trailer->uncompressed_size);
    json_end_object(json);
}

static void put_file_info(struct json_writer *json, const struct file_info *info)
{
    struct buffer name = {0};
    struct buffer value = {0};
    json_begin_object(json, "file_info");
    for (size_t i = 0; i < info->entry_count; i++) {
        name.len = value.len = 0;
        text_escape(&name, info->entries[i].name);
        file_info_describe(&value, &info->entries[i]);
        json_put_string(json, buffer_string(&name), buffer_string(&value));
    }
    json_end_object(json);
    buffer_release(&name);
    buffer_release(&value);
}

static void put_entries(struct json_writer *json, const char *name,
                        const struct index_entry *entries, size_t count)
{
    json_begin_array(json, name);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        json_put_count(json, "offset", entries[i].offset);
        json_put_count(json, "size", entries[i].size);
        json_put_bytes(json, "key", entries[i].key);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_index(struct json_writer *json, const struct hfile_facts *facts)
{
    json_begin_object(json, "index");
    json_put_count(json, "size", facts->trailer.index_size);
    json_begin_array(json, "levels");
    for (size_t i = 0; i < facts->trailer.index_levels; i++) {
        json_begin_object(json, NULL);
        json_put_count(json, "blocks", facts->levels[i].blocks);
        json_put_count(json, "entries", facts->levels[i].entries);
        json_end_object(json);
    }
    json_end_array(json);
    put_entries(json, "root", facts->root, facts->trailer.root_count);
    put_entries(json, "meta_blocks", facts->meta_blocks, facts->trailer.meta_count);
    json_end_object(json);
}

static void put_bloom(struct json_writer *json, const char *name, const struct bloom_facts *bloom)
{
    if (bloom->type == BLOOM_NONE) {
        json_put_string(json, name, NULL);
        return;
    }
    json_begin_object(json, name);
    json_put_string(json, "type", bloom_type_names[bloom->type]);
    json_put_count(json, "size", bloom->size);
    json_put_count(json, "keys", bloom->keys);
    json_put_count(json, "max_keys", bloom->max_keys);
    json_put_count(json, "chunks", bloom->chunks);
    json_put_count(json, "hashes", bloom->hashes);
    json_put_count(json, "probes", bloom->probes);
    json_put_double(json, "false_positive_rate", bloom->false_positive_rate);
    json_end_object(json);
}

static void put_histogram(struct json_writer *json, const char *name,
                          const struct histogram *histogram)
{
    json_begin_object(json, name);
    json_put_count(json, "count", histogram->count);
    json_put_count(json, "min", histogram->count ? histogram->min : 0);
    json_put_count(json, "max", histogram->max);
    json_put_double(json, "mean", inspect_ratio(histogram->sum, histogram->count));
    json_begin_array(json, "buckets");
    for (size_t i = 0; i < COUNT_OF(histogram->buckets); i++) {
        if (!histogram->buckets[i])
            continue;
        json_begin_object(json, NULL);
        json_put_count(json, "from", bucket_low(i));
        json_put_count(json, "to", bucket_high(i));
        json_put_count(json, "count", histogram->buckets[i]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_data(struct json_writer *json, const struct data_facts *data)
{
    json_begin_object(json, "data");
    json_put_bool(json, "sampled", data->sampled);
    json_put_count(json, "blocks_read", data->blocks_read);
    json_put_count(json, "stored_size", data->stored_size);
    json_put_count(json, "encoded_size", data->encoded_size);
    json_put_count(json, "plain_size", data->plain_size);
    json_put_double(json, "ratio", inspect_ratio(data->plain_size, data->stored_size));
    put_histogram(json, "row_sizes", &data->row_sizes);
    put_histogram(json, "row_cells", &data->row_cells);
    put_histogram(json, "key_sizes", &data->key_sizes);
    put_histogram(json, "value_sizes", &data->value_sizes);
    json_end_object(json);
}

void inspect_put_json(struct json_writer *json, const char *path, const struct hfile_facts *facts)
{
    json_put_string(json, "path", path);
    json_put_count(json, "size", facts->size);
    json_put_count(json, "cells", facts->trailer.cell_count);
    json_put_count(json, "data_blocks", facts->data_blocks);
    json_put_string(json, "compression", codec_names[facts->trailer.codec]);
    json_put_string(json, "block_encoding", block_encoding_names[facts->info.encoding]);
    json_put_string(json, "checksum", facts->checksum);
    if (facts->trailer.cell_count) {
        put_key(json, "first_key", &facts->first_key);
        put_key(json, "middle_key", &facts->middle_key);
        put_key(json, "last_key", &facts->last_key);
    }
    put_trailer(json, &facts->trailer);
    put_file_info(json, &facts->info);
    put_index(json, facts);
    put_bloom(json, "bloom", &facts->bloom);
    put_bloom(json, "delete_family_bloom", &facts->delete_family_bloom);
    put_data(json, &facts->data);
}
