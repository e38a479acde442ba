/* A trailer is a magic, the fields, zeros, and a word with the minor version in its first byte and
 * the major in the rest. The fields are a protobuf since version 2.2, and fixed before. */
#include "formats/trailer.h"

#include "base/memory.h"
#include "formats/hfile.pb-c.h"
#include "formats/message.h"

#include <stdio.h>

#define MAGIC "TRABLK\"$"
#define MAGIC_SIZE 8
#define VERSION_SIZE 4
#define V1_SIZE 60
#define V2_SIZE 212
#define V2_COMPARATOR_SIZE 128

/* The name from HBase 1, which is the one that every release knows. */
#define COMPARATOR "org.apache.hadoop.hbase.KeyValue$KVComparator"

enum {
    NUMBER_LZO = 0,
    NUMBER_BZIP2 = 5,
    NUMBER_LZMA = 7,
    NUMBER_BROTLI = 8
};

static const uint32_t codec_numbers[CODEC_COUNT] = {
    [CODEC_GZ] = 1,  [CODEC_NONE] = 2, [CODEC_SNAPPY] = 3,
    [CODEC_LZ4] = 4, [CODEC_ZSTD] = 6, [CODEC_ZSTD_FRAMED] = 6,
};

static const char *const unreadable_codecs[] = {
    [NUMBER_LZO] = "LZO",
    [NUMBER_BZIP2] = "BZIP2",
    [NUMBER_LZMA] = "LZMA",
    [NUMBER_BROTLI] = "BROTLI",
};

#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

void trailer_encode(struct buffer *out, const struct trailer *trailer)
{
    Hfile__Trailer message = HFILE__TRAILER__INIT;
    SET(message, file_info_offset, trailer->file_info_offset);
    SET(message, load_on_open_offset, trailer->load_on_open_offset);
    SET(message, index_size, trailer->index_size);
    SET(message, uncompressed_size, trailer->uncompressed_size);
    SET(message, root_count, trailer->root_count);
    SET(message, meta_count, trailer->meta_count);
    SET(message, cell_count, trailer->cell_count);
    SET(message, index_levels, trailer->index_levels);
    SET(message, first_data_offset, trailer->first_data_offset);
    SET(message, last_data_offset, trailer->last_data_offset);
    SET(message, codec, codec_numbers[trailer->codec]);
    message.comparator = COMPARATOR;

    size_t start = out->len;
    buffer_append_string(out, MAGIC);
    message_encode(out, &message.base);
    size_t padding = TRAILER_SIZE - VERSION_SIZE - (out->len - start);
    memset(buffer_extend(out, padding), 0, padding);
    store_be32(buffer_extend(out, VERSION_SIZE), 3U << 24 | 3U);
}

static int decode_codec(uint32_t number, struct trailer *trailer, struct error *err)
{
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        if (codec_numbers[codec] == number) {
            trailer->codec = codec;
            return 0;
        }
    }
    if (number < COUNT_OF(unreadable_codecs))
        return error_set(err, ERROR_FAILED,
                         "%s compression is not supported; have HBase compact the family with "
                         "another codec",
                         unreadable_codecs[number]);
    return error_set(err, ERROR_FAILED, "the trailer names codec %u, which is unknown", number);
}

static int decode_message(struct bytes fields, struct trailer *trailer, struct error *err)
{
    Hfile__Trailer *message = message_take(&hfile__trailer__descriptor, &fields);
    if (!message)
        return error_set(err, ERROR_FAILED, "the trailer's fields are malformed");
    trailer->file_info_offset = message->file_info_offset;
    trailer->load_on_open_offset = message->load_on_open_offset;
    trailer->index_size = message->index_size;
    trailer->uncompressed_size = message->uncompressed_size;
    trailer->root_count = message->root_count;
    trailer->meta_count = message->meta_count;
    trailer->cell_count = message->cell_count;
    trailer->index_levels = message->index_levels;
    trailer->first_data_offset = message->first_data_offset;
    trailer->last_data_offset = message->last_data_offset;
    snprintf(trailer->comparator, sizeof trailer->comparator, "%s",
             message->comparator ? message->comparator : "");
    uint32_t codec = message->has_codec ? message->codec : codec_numbers[CODEC_NONE];
    bool encrypted = message->has_encryption_key;
    message_free(message);
    for (size_t i = 0; i < fields.len; i++)
        trailer->stray_bytes |= fields.data[i] != 0;

    if (encrypted)
        return error_set(err, ERROR_FAILED,
                         "encryption is not supported; only the cluster that holds the key can "
                         "read this file");
    return decode_codec(codec, trailer, err);
}

static int decode_fixed(const uint8_t *at, struct trailer *trailer, struct error *err)
{
    trailer->file_info_offset = load_be64(at);
    trailer->load_on_open_offset = load_be64(at + 8);
    trailer->root_count = load_be32(at + 16);
    trailer->index_size = load_be64(at + 20);
    trailer->meta_count = load_be32(at + 28);
    trailer->uncompressed_size = load_be64(at + 32);
    trailer->cell_count = load_be64(at + 40);
    trailer->index_levels = load_be32(at + 52);
    trailer->first_data_offset = load_be64(at + 56);
    trailer->last_data_offset = load_be64(at + 64);
    memcpy(trailer->comparator, at + 72, V2_COMPARATOR_SIZE);
    return decode_codec(load_be32(at + 48), trailer, err);
}

static bool has_magic(struct bytes tail, size_t size)
{
    return tail.len >= size && !memcmp(tail.data + tail.len - size, MAGIC, MAGIC_SIZE);
}

bool trailer_is_in(struct bytes tail)
{
    return has_magic(tail, V1_SIZE) || has_magic(tail, V2_SIZE) || has_magic(tail, TRAILER_SIZE);
}

int trailer_decode(struct bytes tail, struct trailer *trailer, struct error *err)
{
    uint32_t word = tail.len < VERSION_SIZE ? 0 : load_be32(tail.data + tail.len - VERSION_SIZE);
    int major = (int)(word & 0xFFFFFF);
    *trailer = (struct trailer){
        .major_version = major,
        .minor_version = (int)(word >> 24),
        .size = major == 1   ? V1_SIZE
                : major == 2 ? V2_SIZE
                             : TRAILER_SIZE,
    };
    if (!has_magic(tail, trailer->size))
        return error_set(err, ERROR_FAILED,
                         "there is no trailer: the file is cut short, damaged or not an HFile");
    if (major != 2 && major != 3)
        return error_set(err, ERROR_FAILED,
                         "HFile format version %d is not supported, only 2 and 3 are", major);

    struct bytes fields = bytes_after(tail, tail.len - trailer->size + MAGIC_SIZE);
    fields.len -= VERSION_SIZE;
    if (major == 2 && trailer->minor_version < 2)
        return decode_fixed(fields.data, trailer, err);
    return decode_message(fields, trailer, err);
}
