#include "schema/splits.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/cell.h"

#include <stdlib.h>
#include <strings.h>

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(*(const struct bytes *)a, *(const struct bytes *)b);
}

static void add_key(struct splits *splits, struct bytes key, struct arena *arena)
{
    *ARENA_PUSH(arena, splits->keys, splits->count) = arena_bytes(arena, key);
}

static void add_escaped(struct splits *splits, struct bytes escaped, struct arena *arena)
{
    struct buffer raw = {0};
    text_unescape(&raw, escaped);
    add_key(splits, buffer_bytes(&raw), arena);
    buffer_release(&raw);
}

int splits_settle(struct splits *splits, struct error *err)
{
    if (splits->count >= SPLITS_MAX_REGIONS)
        return error_set(err, ERROR_USAGE, "a table has at most %d regions", SPLITS_MAX_REGIONS);
    if (splits->count)
        qsort(splits->keys, splits->count, sizeof *splits->keys, compare_keys);
    for (size_t i = 0; i < splits->count; i++) {
        struct bytes key = splits->keys[i];
        if (!key.len || key.len > ROW_MAX_SIZE)
            return error_set(err, ERROR_USAGE, "a split key has from 1 to %d bytes", ROW_MAX_SIZE);
        if (i && bytes_equal(key, splits->keys[i - 1]))
            return error_set(err, ERROR_USAGE, "the split key %s is given twice",
                             text_quote(key).text);
    }
    return 0;
}

int splits_from_list(const char *const *keys, size_t count, struct arena *arena, struct splits *out,
                     struct error *err)
{
    *out = (struct splits){0};
    for (size_t i = 0; i < count; i++)
        add_escaped(out, bytes_of_string(keys[i]), arena);
    return splits_settle(out, err);
}

int splits_from_file(const char *path, struct arena *arena, struct splits *out, struct error *err)
{
    *out = (struct splits){0};
    struct buffer content = {0};
    int rc = path_read(path, 16 * MIB, &content, err);
    struct bytes rest = rc < 0 ? bytes_of(NULL, 0) : buffer_bytes(&content);
    if (bytes_has_prefix(rest, bytes_of_string("\uFEFF")))
        rest = bytes_after(rest, strlen("\uFEFF"));
    while (rest.len) {
        size_t len = 0;
        while (len < rest.len && rest.data[len] != '\n' && rest.data[len] != '\r')
            len++;
        if (len)
            add_escaped(out, bytes_of(rest.data, len), arena);
        rest = bytes_after(rest, size_min(len + 1, rest.len));
    }
    buffer_release(&content);
    if (rc < 0) {
        err->code = ERROR_USAGE;
        return -1;
    }
    return splits_settle(out, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

/* Each cuts its range into equal steps, rounded down, and leaves the remainder to the last region.
 */
int splits_by_algorithm(const char *name, size_t regions, struct arena *arena, struct splits *out,
                        struct error *err)
{
    static const struct algorithm {
        const char *name, *class_name;
        uint128 range;
        const char *format; /* NULL for eight bytes */
    } algorithms[] = {
        {"hex", "HexStringSplit", (uint128)1 << 32, "%08llx"},
        {"decimal", "DecimalStringSplit", 100000000, "%08llu"},
        {"uniform", "UniformSplit", (uint128)1 << 64, NULL},
    };
    const struct algorithm *chosen = algorithms;
    while (strcasecmp(name, chosen->name) != 0 && strcasecmp(name, chosen->class_name) != 0)
        if (++chosen == algorithms + COUNT_OF(algorithms))
            return error_set(err, ERROR_USAGE,
                             "the split algorithm is hex, uniform or decimal, not %s",
                             text_quote(bytes_of_string(name)).text);
    if (regions < 1 || regions > SPLITS_MAX_REGIONS)
        return error_set(err, ERROR_USAGE, "the %s split algorithm needs from 1 to %d regions",
                         chosen->name, SPLITS_MAX_REGIONS);

    *out = (struct splits){0};
    for (size_t i = 1; i < regions; i++) {
        unsigned long long point = (uint64_t)(chosen->range / regions * i);
        uint8_t bytes[8];
        store_be64(bytes, point);
        add_key(out,
                chosen->format ? bytes_of_string(arena_format(arena, chosen->format, point))
                               : bytes_of(bytes, sizeof bytes),
                arena);
    }
    return 0;
}

/* Each bucket's keys start with its number, as the filters after bucket:N write it, and the fixed
 * text around that. Unpadded, the numbers are not in order. */
static bool split_at_buckets(const struct text_template *t, struct arena *arena, struct splits *out)
{
    struct template_piece rest = t->pieces[0];
    for (; rest.filter_count && rest.filters->kind != FILTER_BUCKET; rest.filter_count--)
        rest.filters++;
    if (!rest.filter_count)
        return false;
    uint32_t buckets = rest.filters++->number;
    rest.filter_count--;

    struct error err;
    uint8_t *key = arena_alloc(arena, t->fixed_room, 1);
    for (uint32_t i = 0; i < buckets; i++) {
        const struct value number = {.type = TYPE_INT, .integer = i};
        uint8_t *end = template_store_piece(&rest, &number, store_bytes(key, rest.before), &err);
        if (!end)
            return false;
        if (!rest.result.width)
            end = store_bytes(end, t->piece_count > 1 ? t->pieces[1].before : t->end);
        add_key(out, bytes_of(key, (size_t)(end - key)), arena);
    }
    if (!out->count || splits_settle(out, &err) < 0)
        return false;
    memmove(out->keys, out->keys + 1, --out->count * sizeof *out->keys);
    return true;
}

/* The length that Phoenix fills a split key up to. */
static size_t padded_size(const struct key_layout *key, struct bytes split)
{
    size_t size = key->salt > 0;
    bool is_short = false;
    for (size_t i = 0; i < key->field_count; i++) {
        size_t width = sql_width(&key->parts[i].sql.type);
        if (width || is_short) {
            size += width ? width : 1;
        } else if (i + 1 < key->field_count) {
            const uint8_t *stop = memchr(split.data + size, 0, split.len - size);
            size = (stop ? (size_t)(stop - split.data) : split.len) + 1;
        }
        is_short = size > split.len;
    }
    return size_max(size, split.len);
}

void splits_pad_for_phoenix(const struct key_layout *key, struct splits *splits,
                            struct arena *arena)
{
    for (size_t i = 0; i < splits->count; i++) {
        struct bytes *split = &splits->keys[i];
        size_t size = padded_size(key, *split);
        *split = bytes_of(memcpy(arena_alloc(arena, size, 1), split->data, split->len), size);
    }
}

bool splits_for_layout(const struct table_layout *layout, struct arena *arena, struct splits *out)
{
    if (layout->phoenix && layout->phoenix->splits.count) {
        *out = layout->phoenix->splits;
        return true;
    }
    return layout_key(layout) && splits_for_buckets(layout_key(layout), arena, out);
}

bool splits_for_buckets(const struct key_layout *key, struct arena *arena, struct splits *out)
{
    struct splits splits = {0};
    if (key->joined ? !split_at_buckets(key->joined, arena, &splits) : !key->salt)
        return false;
    for (uint32_t i = 1; i < key->salt; i++)
        add_key(&splits, bytes_of(&(uint8_t){(uint8_t)i}, 1), arena);
    if (key->dialect != KEY_PLAIN)
        splits_pad_for_phoenix(key, &splits, arena);
    *out = splits;
    return true;
}
