/* A parser of our own, since a general one spends its time on what these files repeat: the same
 * members in the same order, line after line. Each path met becomes a node that remembers which
 * member came after it, so the usual member costs one comparison with `"name":` and no look-up.
 *
 * The line end that follows the text is no part of any token, so every loop stops there without a
 * check on the length. Parsing functions give where they stopped, or NULL after setting `why`. */
#include "mapper/input/jsonl.h"

#include "base/text.h"
#include "mapper/input/limits.h"
#include "mapper/input/name_table.h"
#include "mapper/input/rows.h"

#include <stdio.h>
#include <stdlib.h>

/* Paths that nothing wants are remembered only for speed, and only while they take little room. */
#define SPARE_MEMORY MIB

struct node {
    struct bytes path;
    struct bytes key; /* as it was first written, from its opening quote through the colon */
    size_t column;    /* or NO_COLUMN */
    bool leads_on;    /* a column of the spec lies below it */
    bool is_open;     /* it has no column above it, so any value at or below it is wanted too */
    struct node *first, *next; /* guesses: its first member, and the one after it */
};

struct jsonl {
    const struct input_spec *spec;
    struct arena arena;
    struct name_table named, named_folded, prefixes, opened, known;
    struct node root, **nodes;
    size_t node_count;

    const char **columns;
    struct raw_field *fields;
    size_t column_count;
    size_t *places;

    struct bytes line;
    struct rejection *why;
    struct buffer unescaped, path, fold;
};

static const uint8_t *parse_value(struct jsonl *j, const uint8_t *at, struct node *node, int depth);

static const uint8_t *expected(struct jsonl *j, const uint8_t *at, const char *what)
{
    struct bytes rest = bytes_after(j->line, (size_t)(at - j->line.data));
    rest.len = size_min(rest.len, 24);
    j->why->column = NULL;
    snprintf(j->why->reason, sizeof j->why->reason,
             "not a line of JSON: expected %s at byte %zu, but found %s", what,
             (size_t)(at - j->line.data) + 1,
             rest.len ? text_quote(rest).text : "the end of the line");
    return NULL;
}

static const uint8_t *refuse(struct jsonl *j, const char *column, const char *reason)
{
    j->why->column = column;
    snprintf(j->why->reason, sizeof j->why->reason, "%s", reason);
    return NULL;
}

static inline const uint8_t *skip_blanks(const uint8_t *at)
{
    while (*at <= ' ' && is_blank(*at))
        at++;
    return at;
}

static inline bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

/* The first quote, backslash or control character. */
static inline const uint8_t *find_special(const uint8_t *at)
{
    const uint64_t ones = 0x0101010101010101U;
    for (;; at += 8) {
        uint64_t word = load_le64(at);
        uint64_t found =
            ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ');
        found &= ~word & ones * 0x80;
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
}

/* The code of the \uXXXX at `at`, or -1. */
static int32_t read_code(const uint8_t *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    char digits[5] = {0};
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

static void append_utf8(struct buffer *out, uint32_t code)
{
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_append_byte(out, (uint8_t)(lead[more] | code >> 6 * more));
    while (more-- > 0)
        buffer_append_byte(out, (uint8_t)(0x80 | (code >> 6 * more & 0x3F)));
}

static const uint8_t *parse_escape(struct jsonl *j, const uint8_t *at)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, at[1], sizeof letters - 1);
    if (letter) {
        buffer_append_byte(&j->unescaped, (uint8_t)meanings[letter - letters]);
        return at + 2;
    }
    int32_t code = read_code(at);
    if (code < 0)
        return expected(j, at, "an escape such as \\n or \\u00e9");
    if (code >= 0xD800 && code <= 0xDFFF) {
        int32_t low = read_code(at + 6);
        if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
            return expected(j, at, "both halves of a surrogate pair");
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        at += 6;
    }
    append_utf8(&j->unescaped, (uint32_t)code);
    return at + 6;
}

static const uint8_t *parse_escaped(struct jsonl *j, const uint8_t *at, struct bytes *text)
{
    size_t start = j->unescaped.len;
    for (;;) {
        const uint8_t *special = find_special(at);
        buffer_append(&j->unescaped, bytes_of(at, (size_t)(special - at)));
        if (*special == '"') {
            *text = bytes_after(buffer_bytes(&j->unescaped), start);
            return special + 1;
        }
        at = *special == '\\' ? parse_escape(j, special) : expected(j, special, "a closing quote");
        if (!at)
            return NULL;
    }
}

/* `at` is just after the opening quote. */
static inline const uint8_t *parse_string(struct jsonl *j, const uint8_t *at, struct bytes *text)
{
    const uint8_t *end = find_special(at);
    *text = bytes_of(at, (size_t)(end - at));
    return *end == '"' ? end + 1 : parse_escaped(j, at, text);
}

static inline const uint8_t *parse_digits(struct jsonl *j, const uint8_t *at)
{
    if (!is_digit(*at))
        return expected(j, at, "a value");
    while (is_digit(*++at))
        ;
    return at;
}

static inline const uint8_t *parse_number(struct jsonl *j, const uint8_t *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : parse_digits(j, at);
    if (at && *at == '.')
        at = parse_digits(j, at + 1);
    if (at && (*at | 0x20) == 'e')
        at = parse_digits(j, at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static size_t add_column(struct jsonl *j, const char *name)
{
    size_t count = j->column_count;
    *ARRAY_PUSH(j->fields, count) = field_absent();
    *ARRAY_PUSH(j->columns, j->column_count) = name;
    return j->column_count - 1;
}

/* The node for a member or element of `parent`, or NULL if nothing there is wanted. */
static struct node *find_child(struct jsonl *j, struct node *parent, struct bytes name,
                               struct bytes key)
{
    /* The parent's address keeps {"a.b": ...} apart from {"a": {"b": ...}}. */
    buffer_assign(&j->path, bytes_of(&parent, sizeof(void *)));
    buffer_append(&j->path, parent->path);
    if (parent != &j->root)
        buffer_append_byte(&j->path, '.');
    buffer_append(&j->path, name);
    size_t number = name_table_find(&j->known, buffer_bytes(&j->path));
    if (number != NAME_UNKNOWN)
        return j->nodes[number];

    struct bytes path = bytes_after(buffer_bytes(&j->path), sizeof(void *));
    struct bytes folded = name_fold(&j->fold, path);
    struct node node = {.column = name_table_find(&j->named, path)};
    if (node.column == NAME_UNKNOWN)
        node.column = name_table_find(&j->named_folded, folded);
    node.column = node.column < j->column_count ? node.column : NO_COLUMN;
    node.leads_on = name_table_find(&j->prefixes, folded) != NAME_UNKNOWN;
    node.is_open = parent->is_open && node.column == NO_COLUMN && *key.data == '"';
    if (node.column == NO_COLUMN && !node.leads_on && !node.is_open && j->arena.size > SPARE_MEMORY)
        return NULL;

    struct bytes identity = arena_bytes(&j->arena, buffer_bytes(&j->path));
    node.path = bytes_after(identity, sizeof(void *));
    node.key = arena_bytes(&j->arena, key);
    struct node *made = ARENA_NEW(&j->arena, struct node);
    *made = node;
    name_table_add(&j->known, &j->arena, identity, j->node_count);
    *ARRAY_PUSH(j->nodes, j->node_count) = made;
    return made;
}

static inline bool key_follows(const struct jsonl *j, const uint8_t *at, struct bytes key)
{
    if (key.len > 16)
        return key.len <= (size_t)(j->line.data + j->line.len - at) &&
               !memcmp(at, key.data, key.len);
    uint64_t low = load_le64(at) ^ load_le64(key.data),
             high = load_le64(at + 8) ^ load_le64(key.data + 8);
    return key.len <= 8 ? !(low << (64 - 8 * key.len)) : !(low | high << (128 - 8 * key.len));
}

/* Reads a name and its colon the slow way, and sets `child` to its node if it has one. */
static const uint8_t *parse_key(struct jsonl *j, const uint8_t *start, struct node *parent,
                                struct node **child)
{
    struct bytes name;
    const uint8_t *at = *start == '"' ? parse_string(j, start + 1, &name)
                                      : expected(j, start, "a name in double quotes");
    if (!at)
        return NULL;
    at = skip_blanks(at);
    if (*at++ != ':')
        return expected(j, at - 1, "a colon");
    if (parent && parent->is_open && j->node_count >= 2 * (size_t)MAX_FIELDS)
        return refuse(j, NULL,
                      "the input has too many different paths; name the wanted ones in the job");
    *child = parent ? find_child(j, parent, name, bytes_of(start, (size_t)(at - start))) : NULL;
    return at;
}

/* `node` is NULL where values are only checked. */
static const uint8_t *parse_object(struct jsonl *j, const uint8_t *at, struct node *node, int depth)
{
    struct node *nothing = NULL, **guess = node ? &node->first : &nothing;
    at = skip_blanks(at + 1);
    if (*at == '}')
        return at + 1;
    for (;;) {
        struct node *child = *guess;
        if (child && key_follows(j, at, child->key))
            at += child->key.len;
        else if (!(at = parse_key(j, at, node, &child)))
            return NULL;
        else if (child && *child->key.data == '"')
            *guess = child;
        guess = child ? &child->next : guess;
        if (!(at = parse_value(j, skip_blanks(at), child, depth)))
            return NULL;
        at = skip_blanks(at);
        if (*at != ',')
            return *at == '}' ? at + 1 : expected(j, at, "a comma or }");
        at = skip_blanks(at + 1);
    }
}

static const uint8_t *parse_array(struct jsonl *j, const uint8_t *at, struct node *node, int depth)
{
    at = skip_blanks(at + 1);
    if (*at == ']')
        return at + 1;
    for (size_t i = 0;; i++) {
        struct node *child = NULL;
        if (node) {
            char place[24];
            snprintf(place, sizeof place, "%zu", i);
            child = find_child(j, node, bytes_of_string(place), bytes_of("[", 1));
        }
        if (!(at = parse_value(j, at, child, depth)))
            return NULL;
        at = skip_blanks(at);
        if (*at != ',')
            return *at == ']' ? at + 1 : expected(j, at, "a comma or ]");
        at = skip_blanks(at + 1);
    }
}

static const uint8_t *parse_container(struct jsonl *j, const uint8_t *at, struct node *node,
                                      int depth)
{
    if (depth >= MAX_JSON_DEPTH)
        return refuse(j, NULL, "objects and arrays lie more than 64 deep");
    if (*at == '[')
        return parse_array(j, at, node && node->leads_on ? node : NULL, depth + 1);
    return parse_object(j, at, node && (node->leads_on || node->is_open) ? node : NULL, depth + 1);
}

/* Gives a column to a path that the spec does not name. */
static bool open_column(struct jsonl *j, struct node *node)
{
    if (!node->path.len || memchr(node->path.data, 0, node->path.len))
        return refuse(j, NULL, "a member's name is empty or holds a NUL");
    node->column = name_table_find(&j->opened, node->path);
    if (node->column != NAME_UNKNOWN)
        return true;
    if (j->column_count >= MAX_FIELDS)
        return refuse(j, NULL,
                      "the input has too many different paths; name the wanted ones in the job");
    node->column = add_column(j, (const char *)node->path.data);
    name_table_add(&j->opened, &j->arena, node->path, node->column);
    return true;
}

static inline const uint8_t *parse_unquoted(struct jsonl *j, const uint8_t *at, struct node *node,
                                            int depth)
{
    if (*at <= '9')
        return parse_number(j, at);
    if (*at == '{' || *at == '[')
        return parse_container(j, at, node, depth);
    if (!memcmp(at, "true", 4))
        return at + 4;
    return !memcmp(at, "false", 5) ? at + 5 : expected(j, at, "a value");
}

static inline __attribute__((always_inline)) const uint8_t *
parse_value(struct jsonl *j, const uint8_t *at, struct node *node, int depth)
{
    const uint8_t *end;
    struct bytes text = {at, 0};
    if (*at == '"') {
        end = parse_string(j, at + 1, &text);
    } else if (*at == 'n' && !memcmp(at, "null", 4)) {
        end = at + 4;
    } else {
        end = parse_unquoted(j, at, node, depth);
        text.len = end ? (size_t)(end - at) : 0;
    }
    if (!end || !node)
        return end;
    if (node->column == NO_COLUMN) {
        if (!node->is_open || *at == '{')
            return end;
        if (!open_column(j, node))
            return NULL;
    }
    if (*at == '{' && node->is_open)
        return end;
    struct raw_field *field = &j->fields[node->column];
    if (field->form != FIELD_ABSENT)
        return refuse(j, j->columns[node->column], "the record has it twice");
    *field = field_of(text, *at == '"' ? FIELD_QUOTED : FIELD_BARE);
    return end;
}

const struct raw_field *jsonl_split(struct jsonl *j, struct bytes line, struct rejection *why)
{
    const struct raw_field absent = field_absent();
    for (size_t i = 0; i < j->column_count; i++)
        j->fields[i] = absent;
    j->line = line;
    j->why = why;
    j->unescaped.len = 0;
    buffer_reserve(&j->unescaped, line.len); /* so that it never moves */

    const uint8_t *at = skip_blanks(line.data);
    at = *at == '{' ? parse_object(j, at, &j->root, 1)
                    : expected(j, at, "one whole object, starting with {");
    if (at && (at = skip_blanks(at)) != line.data + line.len)
        at = expected(j, at, "the end of the line");
    return at ? j->fields : NULL;
}

static void want_column(struct jsonl *j, size_t index)
{
    struct bytes name = bytes_of_string(j->spec->columns[index].name);
    size_t column = add_column(j, j->spec->columns[index].name);
    j->places[index] = name_table_find(&j->named, name);
    if (j->places[index] != NAME_UNKNOWN || !trim_blanks(name).len) {
        j->places[index] = size_min(j->places[index], column);
        return;
    }
    j->places[index] = column;
    struct bytes folded = arena_bytes(&j->arena, name_fold(&j->fold, name));
    name_table_add(&j->named, &j->arena, name, column);
    name_table_add(&j->named_folded, &j->arena, folded, column);
    for (size_t len = 1; len < folded.len; len++)
        if (folded.data[len] == '.')
            name_table_add(&j->prefixes, &j->arena, bytes_of(folded.data, len), 0);
}

struct jsonl *jsonl_new(const struct input_spec *spec)
{
    struct jsonl *j = NEW(struct jsonl);
    j->spec = spec;
    j->root.is_open = spec->all_columns;
    j->places = ARENA_ARRAY(&j->arena, size_t, spec->column_count);
    j->fields = NEW(struct raw_field);
    for (size_t i = 0; i < spec->column_count; i++)
        want_column(j, i);
    return j;
}

void jsonl_free(struct jsonl *j)
{
    if (!j)
        return;
    free(j->nodes);
    free(j->columns);
    free(j->fields);
    buffer_release(&j->unescaped);
    buffer_release(&j->path);
    buffer_release(&j->fold);
    arena_release(&j->arena);
    free(j);
}

void jsonl_describe(const struct jsonl *j, struct source *source)
{
    source->columns = j->columns;
    source->column_count = j->column_count;
    source->places = j->places;
}

size_t jsonl_column_count(const struct jsonl *j)
{
    return j->column_count;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int jsonl_check_columns(struct jsonl *const *parsers, size_t count, const struct input_spec *spec,
                        struct error *err)
{
    bool *met = NEW_ARRAY(bool, spec->column_count + 1);
    const char **others = NULL;
    size_t other_count = 0;
    const size_t *places = NULL;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; parsers[i] && k < parsers[i]->node_count; k++) {
            const struct node *node = parsers[i]->nodes[k];
            places = parsers[i]->places;
            if (node->column < spec->column_count)
                met[node->column] = true;
            else if (!node->leads_on)
                *ARRAY_PUSH(others, other_count) = (const char *)node->path.data;
        }
    int rc = 0;
    for (size_t i = 0; rc == 0 && other_count && i < spec->column_count; i++) {
        const char *name = spec->columns[i].name;
        if (met[places[i]] || spec->columns[i].optional)
            continue;
        qsort(others, other_count, sizeof *others, compare_paths);
        struct phrase advice = text_suggest(name, others, other_count);
        rc = error_set(
            err, ERROR_REFUSED, "no record has %s%s", text_quote(bytes_of_string(name)).text,
            *advice.text ? advice.text
                         : "; if that is as it should be, give the field optional: true");
    }
    free(met);
    free(others);
    return rc;
}
