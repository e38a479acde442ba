#include "schema/filter.h"

#include "base/memory.h"
#include "formats/sql_value.h"
#include "formats/value_parser.h"

#include <md5.h>
#include <stdlib.h>

static const char *const names[FILTER_COUNT] = {
    "pad", "date", "millis", "desc", "reverse", "md5", "bucket", "bytes",
};

/* The largest number that each takes; 0 if it takes none. */
static const uint32_t limits[FILTER_COUNT] = {
    [FILTER_PAD] = 1000,
    [FILTER_MD5] = 2 * MD5_DIGEST_LENGTH,
    [FILTER_BUCKET] = 65536,
};

int filter_parse(struct filter *filter, const char *text, struct arena *arena, struct error *err)
{
    const char *colon = strchr(text, ':');
    struct bytes word = bytes_of(text, colon ? (size_t)(colon - text) : strlen(text));
    const char *name = (const char *)arena_bytes(arena, text_trimmed(word)).data;
    for (filter->kind = 0; strcmp(name, names[filter->kind]) != 0;)
        if (++filter->kind == FILTER_COUNT)
            return error_set(err, ERROR_USAGE,
                             "%s is not a filter (they are pad:N, date:FORMAT, millis, desc, "
                             "reverse, md5:N, bucket:N and bytes)%s",
                             text_quote(word).text, text_suggest(name, names, FILTER_COUNT).text);

    if (filter->kind == FILTER_DATE) {
        if (!colon)
            return error_set(err, ERROR_USAGE, "date needs a format, as in date:%%Y%%m%%d");
        filter->format = time_format_new(colon + 1, arena, err);
        return filter->format ? 0 : -1;
    }
    uint32_t limit = limits[filter->kind];
    if (!limit)
        return colon ? error_set(err, ERROR_USAGE, "%s takes nothing after it", name) : 0;
    char *end = NULL;
    long number = colon ? strtol(colon + 1, &end, 10) : 0;
    if (number < 1 || number > limit || *end)
        return error_set(err, ERROR_USAGE, "%s needs a number from 1 to %u, as in %s:8", name,
                         limit, name);
    filter->number = (uint32_t)number;
    return 0;
}

static int check_input(const struct filter *filter, struct error *err)
{
    const char *needed = NULL;
    if (filter->kind == FILTER_DATE || filter->kind == FILTER_MILLIS)
        needed = filter->input == TYPE_TIMESTAMP ? NULL : "a timestamp";
    else if (filter->kind == FILTER_DESC && !type_is_integer(filter->input))
        needed = filter->input == TYPE_TIMESTAMP ? NULL : "a timestamp or a long";
    if (!needed)
        return 0;
    return error_set(err, ERROR_USAGE, "%s needs %s, not %s; give the field that type",
                     names[filter->kind], needed, value_type_names[filter->input]);
}

int filter_bind(struct filter *filter, struct filter_flow *flow, struct error *err)
{
    filter->input = flow->type;
    struct error ignored;
    switch (filter->kind) {
    case FILTER_MD5:
        flow->hashed = true;
        /* fall through */
    case FILTER_PAD:
        flow->type = flow->type == TYPE_BYTES && !flow->hashed ? TYPE_BYTES : TYPE_TEXT;
        flow->width = filter->number;
        break;
    case FILTER_DATE:
        flow->type = TYPE_TEXT;
        flow->width = time_format_width(filter->format);
        flow->coarse = filter->format->epoch_scale < 3;
        flow->hashed |= time_format_check_readable(filter->format, &ignored) < 0;
        break;
    case FILTER_MILLIS:
    case FILTER_DESC:
        flow->type = TYPE_LONG;
        flow->width = filter->kind == FILTER_DESC && filter->input != TYPE_LONG ? 19 : 0;
        break;
    case FILTER_REVERSE:
        flow->type = flow->type == TYPE_BYTES ? TYPE_BYTES : TYPE_TEXT;
        break;
    case FILTER_BUCKET:
        flow->type = TYPE_INT;
        flow->width = filter->number <= 10;
        flow->hashed = true;
        break;
    default:
        flow->width = type_is_string(flow->type) ? flow->width : type_java_size(flow->type);
        flow->type = TYPE_BYTES;
    }
    flow->room = size_max(flow->room, flow->width);
    return check_input(filter, err);
}

static void set_string(struct value *value, enum value_type type, const uint8_t *at, size_t len)
{
    value->type = type;
    value->bytes = bytes_of(at, len);
}

/* Puts the value's text at `at`, and gives its length. */
static size_t spell(struct value *value, uint8_t *at)
{
    if (!type_is_string(value->type))
        set_string(value, TYPE_TEXT, at, (size_t)(value_store_text(at, value) - at));
    else if (value->bytes.data != at)
        value->bytes.data = memcpy(at, value->bytes.data, value->bytes.len);
    return value->bytes.len;
}

static int pad(const struct filter *filter, struct value *value, uint8_t *at, struct error *err)
{
    size_t len = spell(value, at);
    if (len > filter->number)
        return error_set(err, ERROR_REFUSED,
                         "%s is too long for pad:%u, and would sort out of place",
                         value_quote(value).text, filter->number);
    size_t sign = type_is_number(filter->input) && at[0] == '-';
    size_t zeros = filter->number - len;
    memmove(at + sign + zeros, at + sign, len - sign);
    memset(at + sign, '0', zeros);
    value->bytes.len = filter->number;
    return 0;
}

static void reverse_bytes(uint8_t *at, size_t len)
{
    for (size_t i = 0; i < len / 2; i++) {
        uint8_t kept = at[i];
        at[i] = at[len - 1 - i];
        at[len - 1 - i] = kept;
    }
}

static size_t character_size(const uint8_t *at, size_t left)
{
    size_t size = 1;
    while (size < left && (at[size] & 0xC0) == 0x80)
        size++;
    return size;
}

static void reverse(struct value *value, uint8_t *at)
{
    size_t len = spell(value, at);
    for (size_t i = 0, size; value->type == TYPE_TEXT && i < len; i += size) {
        size = character_size(at + i, len - i);
        reverse_bytes(at + i, size);
    }
    reverse_bytes(at, len);
}

static void md5(const struct filter *filter, struct value *value, uint8_t *at)
{
    size_t len = spell(value, at);
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, at, len);
    MD5Final(digest, &context);
    for (size_t i = 0; i < filter->number; i++)
        at[i] = (uint8_t) "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 0xF];
    set_string(value, TYPE_TEXT, at, filter->number);
}

/* String.hashCode, which runs over UTF-16. */
static int32_t java_string_hash(const uint8_t *text, size_t len)
{
    uint32_t hash = 0;
    for (size_t i = 0, size; i < len; i += size) {
        size = text[i] < 0xC0 ? 1 : size_min(character_size(text + i, len - i), 4);
        uint32_t code = size == 1 ? text[i] : text[i] & (0x7FU >> size);
        for (size_t more = 1; more < size; more++)
            code = code << 6 | (text[i + more] & 0x3F);
        if (code > 0xFFFF) {
            hash = hash * 31 + 0xD800 + ((code - 0x10000) >> 10);
            code = 0xDC00 + (code & 0x3FF);
        }
        hash = hash * 31 + code;
    }
    return (int32_t)hash;
}

static void bucket(const struct filter *filter, struct value *value, uint8_t *at)
{
    size_t len = spell(value, at);
    int32_t hash =
        value->type == TYPE_TEXT ? java_string_hash(at, len) : java_bytes_hash(value->bytes);
    int32_t rest = hash % (int32_t)filter->number;
    value->type = TYPE_INT;
    value->integer = rest < 0 ? rest + (int32_t)filter->number : rest;
}

int filter_apply(const struct filter *filter, struct value *value, uint8_t *at, struct error *err)
{
    switch (filter->kind) {
    case FILTER_PAD:
        return pad(filter, value, at, err);
    case FILTER_DATE:
        set_string(value, TYPE_TEXT, at,
                   (size_t)(time_store(at, filter->format, value->time) - at));
        return 0;
    case FILTER_DESC:
        if (value->integer < 0)
            return error_set(err, ERROR_REFUSED,
                             "%s is %s, which desc cannot hold; a key that is a list can",
                             value_quote(value).text,
                             value->type == TYPE_TIMESTAMP ? "before 1970" : "negative");
        value->integer = INT64_MAX - value->integer;
        /* fall through */
    case FILTER_MILLIS:
        value->type = TYPE_LONG;
        return 0;
    case FILTER_REVERSE:
        reverse(value, at);
        return 0;
    case FILTER_MD5:
        md5(filter, value, at);
        return 0;
    case FILTER_BUCKET:
        bucket(filter, value, at);
        return 0;
    default:
        if (!type_is_string(value->type))
            value->bytes = bytes_of(at, (size_t)(value_store_java(at, value) - at));
        value->type = TYPE_BYTES;
        return 0;
    }
}

bool filter_undo(const struct filter *filter, struct value *value, uint8_t *at)
{
    size_t zeros = 0;
    switch (filter->kind) {
    case FILTER_DESC:
        if (value->integer < 0)
            return false;
        value->integer = INT64_MAX - value->integer;
        /* fall through */
    case FILTER_MILLIS:
        value->type = filter->input;
        value->time.nanos = 0;
        return filter->input != TYPE_TIMESTAMP || instant_in_range(value->time.millis);
    case FILTER_BYTES:
        return value_load_java(filter->input, value->bytes, value);
    case FILTER_PAD:
        while (type_is_string(filter->input) && zeros + 1 < value->bytes.len && at[zeros] == '0')
            zeros++;
        value->bytes.len -= zeros;
        memmove(at, at + zeros, value->bytes.len);
        break;
    case FILTER_REVERSE:
        reverse(value, at);
        break;
    default:
        break;
    }
    return value_parse_spelled(filter->input, filter->format, value->bytes, value);
}
