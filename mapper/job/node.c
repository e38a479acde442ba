#include "mapper/job/node.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

struct node *node_new(struct arena *arena, enum node_kind kind, const struct node *at)
{
    struct node *node = ARENA_NEW(arena, struct node);
    *node = (struct node){.kind = kind, .text = "", .file = at->file, .line = at->line};
    return node;
}

struct node *node_new_text(struct arena *arena, struct bytes text, const struct node *at)
{
    struct node *node = node_new(arena, NODE_TEXT, at);
    node->text = (const char *)arena_bytes(arena, text).data;
    return node;
}

void node_append(struct arena *arena, struct node *parent, struct node *key, struct node *value)
{
    *ARENA_PUSH(arena, parent->members, parent->count) = (struct member){key, value};
}

static int folded(char c)
{
    return c == '_' ? '-' : tolower((unsigned char)c);
}

bool word_equal(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return *a == *b;
}

struct node *node_get(const struct node *map, const char *word)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (word_equal(map->members[i].key->text, word))
            return map->members[i].value->blank ? NULL : map->members[i].value;
    return NULL;
}

size_t node_item_count(const struct node *node)
{
    if (!node)
        return 0;
    return node->kind == NODE_LIST ? node->count : 1;
}

const struct node *node_item(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? node->members[index].value : node;
}

struct bytes node_unescaped(const struct node *node, struct arena *arena)
{
    struct buffer raw = {0};
    text_unescape(&raw, bytes_of_string(node->text));
    struct bytes copy = arena_bytes(arena, buffer_bytes(&raw));
    buffer_release(&raw);
    return copy;
}

const char *node_path(const struct node *node, struct arena *arena)
{
    const char *slash = strrchr(node->file, '/');
    if (!slash || *node->text == '/')
        return node->text;
    return arena_format(arena, "%.*s/%s", (int)(slash - node->file), node->file, node->text);
}

void node_record_place(const struct node *node, struct error *err)
{
    err->code = ERROR_USAGE;
    if (node->line)
        error_prefix(err, "%s: line %zu", node->file, node->line);
    else
        error_prefix(err, "%s", node->file);
}

static struct phrase quoted(const struct node *node)
{
    return text_quote(bytes_of_string(node->text));
}

static size_t find_word(const char *text, const char *const *words, size_t count)
{
    size_t i = 0;
    while (i < count && !word_equal(text, words[i]))
        i++;
    return i;
}

/* Ends a message with the nearest of the words, or else with all of them. */
static int fail_with_choices(const struct node *node, const char *complaint,
                             const char *const *words, size_t count, struct error *err)
{
    struct buffer advice = {0};
    buffer_append_string(&advice, text_suggest(node->text, words, count).text);
    for (size_t i = advice.len ? count : 0; i < count; i++)
        buffer_printf(&advice, "%s%s", i ? ", " : "; use one of: ", words[i]);
    error_record(err, ERROR_USAGE, "%s %s%s", quoted(node).text, complaint, buffer_string(&advice));
    buffer_release(&advice);
    return node_blame(node, err);
}

int node_check_map(const struct node *node, const char *what, const char *const *words,
                   struct error *err)
{
    if (node->kind != NODE_MAP)
        return node_error(node, err,
                          "%s must be settings such as \"%s: ...\", with a blank after "
                          "each colon",
                          what, words[0]);
    size_t count = 0;
    while (words[count])
        count++;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *key = node->members[i].key;
        if (find_word(key->text, words, count) == count) {
            char *complaint = memory_format("is no setting of %s", what);
            int rc = fail_with_choices(key, complaint, words, count, err);
            free(complaint);
            return rc;
        }
        for (size_t earlier = 0; earlier < i; earlier++)
            if (word_equal(node->members[earlier].key->text, key->text))
                return node_error(key, err, "%s is given twice", quoted(key).text);
    }
    return 0;
}

int node_check_text(const struct node *node, struct error *err)
{
    if (node->kind == NODE_LIST)
        return node_error(node, err, "one value is expected here, not a list");
    if (node->kind == NODE_MAP)
        return node_error(node, err,
                          "one value is expected here; put a template in quotes, as "
                          "in \"{name}\"");
    return 0;
}

int node_read_text(const struct node *node, const char **out, struct error *err)
{
    if (!node)
        return 0;
    *out = node->text;
    return node_check_text(node, err);
}

int node_read_choice(const struct node *node, const char *const *words, size_t count, int *out,
                     struct error *err)
{
    if (!node)
        return 0;
    if (node_check_text(node, err) < 0)
        return -1;
    size_t found = find_word(node->text, words, count);
    if (found == count)
        return fail_with_choices(node, "is not known here", words, count, err);
    *out = (int)found;
    return 0;
}

int node_read_bool(const struct node *node, bool *out, struct error *err)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    int choice = *out;
    int rc = node_read_choice(node, words, COUNT_OF(words), &choice, err);
    *out = choice % 2;
    return rc;
}

int node_read_int(const struct node *node, int64_t low, int64_t high, int64_t *out,
                  struct error *err)
{
    if (!node)
        return 0;
    if (node_check_text(node, err) < 0)
        return -1;
    char *end = NULL;
    errno = 0;
    *out = strtoll(node->text, &end, 10);
    if (errno || end == node->text || *end || *out < low || *out > high)
        return node_error(node, err, "%s is not a whole number from %" PRId64 " to %" PRId64,
                          quoted(node).text, low, high);
    return 0;
}

int node_read_seconds(const struct node *node, int64_t *out, struct error *err)
{
    if (!node)
        return 0;
    if (node_check_text(node, err) < 0)
        return -1;
    if (text_parse_seconds(node->text, out) && *out > 0 && *out <= INT32_MAX)
        return 0;
    return node_error(node, err,
                      "%s is not a time from 1 second to 68 years, such as 3600, 12h "
                      "or 90d",
                      quoted(node).text);
}

int node_read_texts(const struct node *node, struct arena *arena, struct texts *out,
                    struct error *err)
{
    for (size_t i = 0; i < node_item_count(node); i++) {
        const struct node *item = node_item(node, i);
        if (node_check_text(item, err) < 0)
            return -1;
        *ARENA_PUSH(arena, out->items, out->count) = item;
    }
    return 0;
}

int node_read_names(const struct node *node, struct arena *arena, struct texts *out,
                    struct error *err)
{
    if (!node || node->kind != NODE_TEXT)
        return node_read_texts(node, arena, out, err);
    for (const char *at = node->text;; at++) {
        at += strspn(at, " ");
        size_t len = strcspn(at, ",");
        struct bytes name = bytes_of(at, len);
        while (name.len && name.data[name.len - 1] == ' ')
            name.len--;
        *ARENA_PUSH(arena, out->items, out->count) = node_new_text(arena, name, node);
        at += len;
        if (!*at)
            return 0;
    }
}

const char **texts_strings(struct texts texts, struct arena *arena)
{
    const char **strings = ARENA_ARRAY(arena, const char *, texts.count);
    for (size_t i = 0; i < texts.count; i++)
        strings[i] = texts.items[i]->text;
    return strings;
}
