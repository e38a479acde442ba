#include "formats/file_info.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/hfile.pb-c.h"
#include "formats/message.h"

#include <inttypes.h>

#define PROTOBUF_MAGIC "PBUF"
#define PROTOBUF_MAGIC_SIZE 4

#define LAST_KEY "hfile.LASTKEY"
#define LAST_BLOOM_KEY "LAST_BLOOM_KEY"
#define ENCODING "DATA_BLOCK_ENCODING"
#define BLOOM_TYPE "BLOOM_FILTER_TYPE"
#define TIME_RANGE "TIMERANGE"
#define CELL_VERSION "KEY_VALUE_VERSION"
#define MAX_CELL_SEQUENCE "MAX_MEMSTORE_TS_KEY"

/* The value of CELL_VERSION in a file whose cells have sequence numbers. */
#define CELL_VERSION_WITH_SEQUENCE 1

enum width {
    FLAG = 1,
    INT = 4,
    LONG = 8
};

static const struct number {
    const char *name;
    enum width width;
    size_t member;
} numbers[] = {
    {"hfile.AVG_KEY_LEN", INT, offsetof(struct file_info, average_key_size)},
    {"hfile.AVG_VALUE_LEN", INT, offsetof(struct file_info, average_value_size)},
    {"hfile.MAX_TAGS_LEN", INT, offsetof(struct file_info, max_tags_size)},
    {"hfile.TAGS_COMPRESSED", FLAG, offsetof(struct file_info, tags_compressed)},
    {"hfile.CREATE_TIME_TS", LONG, offsetof(struct file_info, created)},
    {MAX_CELL_SEQUENCE, LONG, offsetof(struct file_info, max_cell_sequence)},
    {"BLOOM_FILTER_PARAM", INT, offsetof(struct file_info, bloom_prefix)},
    {"EARLIEST_PUT_TS", LONG, offsetof(struct file_info, earliest_put)},
    {"DELETE_FAMILY_COUNT", LONG, offsetof(struct file_info, delete_family_count)},
    {"BULKLOAD_TIMESTAMP", LONG, offsetof(struct file_info, bulk_loaded)},
    {"MAX_SEQ_ID_KEY", LONG, offsetof(struct file_info, file_sequence)},
    {"MAJOR_COMPACTION_KEY", FLAG, offsetof(struct file_info, major_compaction)},
    {"EXCLUDE_FROM_MINOR_COMPACTION", FLAG, offsetof(struct file_info, skip_minor_compaction)},
};

const char *const hbase_encoding_names[ENCODING_COUNT] = {"NONE", "PREFIX", "DIFF", "FAST_DIFF",
                                                          "ROW_INDEX_V1"};
const char *const hbase_bloom_names[BLOOM_COUNT] = {"NONE", "ROW", "ROWCOL",
                                                    "ROWPREFIX_FIXED_LENGTH"};

static bool is(struct bytes text, const char *word)
{
    return bytes_equal(text, bytes_of_string(word));
}

/* Encoding */

struct pairs {
    struct arena arena;
    Hfile__FileInfo message;
};

static ProtobufCBinaryData binary(struct arena *arena, struct bytes b)
{
    return (ProtobufCBinaryData){b.len, (uint8_t *)arena_bytes(arena, b).data};
}

static void put(struct pairs *pairs, struct bytes name, struct bytes value)
{
    Hfile__Pair *pair = ARENA_NEW(&pairs->arena, Hfile__Pair);
    hfile__pair__init(pair);
    pair->name = binary(&pairs->arena, name);
    pair->value = binary(&pairs->arena, value);
    *ARENA_PUSH(&pairs->arena, pairs->message.entries, pairs->message.n_entries) = pair;
}

static void put_named(struct pairs *pairs, const char *name, struct bytes value)
{
    if (value.len)
        put(pairs, bytes_of_string(name), value);
}

static void put_number(struct pairs *pairs, const char *name, enum width width, int64_t value)
{
    uint8_t wide[LONG];
    store_be64(wide, (uint64_t)(width == FLAG && value ? -1 : value));
    put_named(pairs, name, bytes_of(wide + LONG - width, width));
}

void file_info_encode(struct buffer *out, const struct file_info *info)
{
    struct pairs pairs = {.message = HFILE__FILE_INFO__INIT};
    for (const struct number *number = numbers; number < numbers + COUNT_OF(numbers); number++) {
        const struct stated *member = (const void *)((const char *)info + number->member);
        if (member->present)
            put_number(&pairs, number->name, number->width, member->value);
    }
    if (info->max_cell_sequence.present)
        put_number(&pairs, CELL_VERSION, INT, CELL_VERSION_WITH_SEQUENCE);
    if (info->min_timestamp.present) {
        uint8_t range[2 * LONG];
        store_be64(range, (uint64_t)info->min_timestamp.value);
        store_be64(range + LONG, (uint64_t)info->max_timestamp.value);
        put_named(&pairs, TIME_RANGE, bytes_of(range, sizeof range));
    }
    if (info->encoding != ENCODING_NONE)
        put_named(&pairs, ENCODING, bytes_of_string(hbase_encoding_names[info->encoding]));
    if (info->bloom != BLOOM_NONE)
        put_named(&pairs, BLOOM_TYPE, bytes_of_string(hbase_bloom_names[info->bloom]));
    put_named(&pairs, LAST_KEY, info->last_key);
    put_named(&pairs, LAST_BLOOM_KEY, info->last_bloom_key);
    for (size_t i = 0; i < info->entry_count; i++)
        put(&pairs, info->entries[i].name, info->entries[i].value);

    buffer_append_string(out, PROTOBUF_MAGIC);
    message_encode(out, &pairs.message.base);
    arena_release(&pairs.arena);
}

/* Decoding */

static void add_entry(struct file_info *info, struct arena *arena, struct bytes name,
                      struct bytes value)
{
    *ARENA_PUSH(arena, info->entries, info->entry_count) =
        (struct file_info_entry){arena_bytes(arena, name), arena_bytes(arena, value)};
}

static bool list_protobuf(struct bytes payload, struct arena *arena, struct file_info *info)
{
    Hfile__FileInfo *message = message_take(&hfile__file_info__descriptor, &payload);
    if (!message)
        return false;
    for (size_t i = 0; i < message->n_entries; i++) {
        const Hfile__Pair *pair = message->entries[i];
        add_entry(info, arena, bytes_of(pair->name.data, pair->name.len),
                  bytes_of(pair->value.data, pair->value.len));
    }
    message_free(message);
    return true;
}

/* The older form is a count, and for each entry its name, a class code and its value. */
static bool list_writable(struct bytes payload, struct arena *arena, struct file_info *info)
{
    if (payload.len < INT)
        return false;
    struct bytes rest = bytes_after(payload, INT);
    for (uint32_t left = load_be32(payload.data); left; left--) {
        struct bytes name;
        struct bytes value;
        if (!byte_array_take(&rest, &name) || !rest.len)
            return false;
        rest = bytes_after(rest, 1);
        if (!byte_array_take(&rest, &value))
            return false;
        add_entry(info, arena, name, value);
    }
    return true;
}

static const struct number *find_number(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (is(name, numbers[i].name))
            return &numbers[i];
    return NULL;
}

static bool read_number(struct bytes value, enum width width, struct stated *number)
{
    if (value.len != width)
        return false;
    if (width == FLAG)
        *number = stated(value.data[0] != 0);
    else if (width == INT)
        *number = stated((int32_t)load_be32(value.data));
    else
        *number = stated((int64_t)load_be64(value.data));
    return true;
}

static bool read_time_range(struct bytes value, struct stated *min, struct stated *max)
{
    /* Old releases wrote the whole buffer that held the two numbers, with zeros after them. */
    if (!bytes_has_prefix(value, bytes_of_string(PROTOBUF_MAGIC)))
        return value.len >= (size_t)2 * LONG &&
               read_number(bytes_of(value.data, LONG), LONG, min) &&
               read_number(bytes_of(value.data + LONG, LONG), LONG, max);

    /* Unlike the other messages, this one has no length before it. */
    value = bytes_after(value, PROTOBUF_MAGIC_SIZE);
    Hfile__TimeRange *range = hfile__time_range__unpack(NULL, value.len, value.data);
    if (!range)
        return false;
    *min = stated((int64_t)range->from);
    *max = stated((int64_t)range->to);
    message_free(range);
    return true;
}

static int read_choice(struct bytes value, const char *what, const char *const *names, int count,
                       struct error *err)
{
    for (int i = 0; i < count; i++)
        if (is(value, names[i]))
            return i;
    return error_set(err, ERROR_FAILED, "the %s %s is not supported", what, text_quote(value).text);
}

static int read_entry(const struct file_info_entry *entry, struct file_info *info,
                      struct stated *cell_version, struct error *err)
{
    const struct number *number = find_number(entry->name);
    struct bytes value = entry->value;
    bool sound = true;
    int choice = 0;
    if (number) {
        sound = read_number(value, number->width, (void *)((char *)info + number->member));
    } else if (is(entry->name, CELL_VERSION)) {
        sound = read_number(value, INT, cell_version);
    } else if (is(entry->name, TIME_RANGE)) {
        sound = read_time_range(value, &info->min_timestamp, &info->max_timestamp);
    } else if (is(entry->name, LAST_KEY)) {
        info->last_key = value;
    } else if (is(entry->name, LAST_BLOOM_KEY)) {
        info->last_bloom_key = value;
    } else if (is(entry->name, ENCODING)) {
        choice = read_choice(value, "block encoding", hbase_encoding_names, ENCODING_COUNT, err);
        info->encoding = (enum block_encoding)choice;
    } else if (is(entry->name, BLOOM_TYPE)) {
        choice = read_choice(value, "bloom type", hbase_bloom_names, BLOOM_COUNT, err);
        info->bloom = (enum bloom_type)choice;
    }
    if (!sound)
        return error_set(err, ERROR_FAILED, "the file info's %s is malformed",
                         text_quote(entry->name).text);
    return choice < 0 ? -1 : 0;
}

int file_info_decode(struct bytes payload, struct arena *arena, struct file_info *info,
                     struct error *err)
{
    *info = (struct file_info){0};
    if (payload.len > FILE_INFO_MAX_SIZE)
        return error_set(err, ERROR_FAILED, "the file info has %s, and the limit is %s",
                         text_size(payload.len).text, text_size(FILE_INFO_MAX_SIZE).text);
    bool listed = bytes_has_prefix(payload, bytes_of_string(PROTOBUF_MAGIC))
                      ? list_protobuf(bytes_after(payload, PROTOBUF_MAGIC_SIZE), arena, info)
                      : list_writable(payload, arena, info);
    if (!listed)
        return error_set(err, ERROR_FAILED, "the file info is malformed");

    struct stated cell_version = {0};
    for (size_t i = 0; i < info->entry_count; i++)
        if (read_entry(&info->entries[i], info, &cell_version, err) < 0)
            return -1;
    if (cell_version.value != CELL_VERSION_WITH_SEQUENCE)
        info->max_cell_sequence = (struct stated){0};
    else if (!info->max_cell_sequence.present)
        return error_set(err, ERROR_FAILED, "the file info lacks " MAX_CELL_SEQUENCE);
    return 0;
}

void file_info_describe(struct buffer *out, const struct file_info_entry *entry)
{
    const struct number *number = find_number(entry->name);
    struct stated first;
    struct stated second;
    if (number && number->width == FLAG && read_number(entry->value, FLAG, &first))
        buffer_append_string(out, first.value ? "true" : "false");
    else if ((number || is(entry->name, CELL_VERSION)) &&
             read_number(entry->value, number ? number->width : INT, &first))
        buffer_printf(out, "%" PRId64, first.value);
    else if (is(entry->name, TIME_RANGE) && read_time_range(entry->value, &first, &second))
        buffer_printf(out, "%" PRId64 " to %" PRId64, first.value, second.value);
    else
        text_escape(out, entry->value);
}
