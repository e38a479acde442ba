/* yajl parses, and its callbacks follow a tree of the paths met so far. These files repeat the same
 * members in the same order, so each node remembers which came after it, and the usual member costs
 * one comparison and no look-up.
 *
 * To yajl the good lines are one stream of objects. A bad line leaves it in the middle of
 * something, so the next gets a new handle. Callbacks give false after setting `why`. */
#include "mapper/input/jsonl.h"

#include "base/text.h"
#include "mapper/input/limits.h"
#include "mapper/input/name_table.h"
#include "mapper/input/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

/* Paths that nothing wants are remembered only for speed, and only while they take little room. */
#define SPARE_MEMORY MIB
#define TOO_MANY_PATHS "the input has too many different paths; name the wanted ones in the job"

struct node {
    struct bytes path;
    struct bytes name; /* of a member; empty for an element */
    size_t place;      /* of an element, from 1; 0 for a member */
    size_t column;     /* or NO_COLUMN */
    bool leads_on;     /* a column of the spec lies below it */
    bool is_open;      /* it has no column above it, so any value at or below it is wanted too */
    struct node *first, *next; /* guesses: its first child, and the one after it */
};

/* An object or array that has begun and not ended. */
struct level {
    struct node *node;   /* NULL if it is not wanted */
    struct node **guess; /* at its next child; NULL if none is wanted */
    struct node *child;  /* the one being read, or NULL */
    size_t start;        /* in the line */
    size_t place;        /* of its next element; 0 in an object */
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

    yajl_handle parser;
    struct level levels[1 + MAX_JSON_DEPTH], *level; /* the first stands for the line */
    struct bytes line;
    struct rejection *why;
    struct buffer unescaped, path, fold;
};

static bool refuse(struct jsonl *j, const char *column, const char *reason)
{
    j->why->column = column;
    snprintf(j->why->reason, sizeof j->why->reason, "%s", reason);
    return false;
}

static bool refuse_syntax(struct jsonl *j, size_t offset, const char *what)
{
    j->why->column = NULL;
    snprintf(j->why->reason, sizeof j->why->reason, "not a line of JSON: near byte %zu: %.*s",
             size_min(offset + 1, j->line.len), (int)strcspn(what, "\n"), what);
    return false;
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
                               size_t place)
{
    /* These keep {"a.0": 1}, {"a": {"0": 1}} and {"a": [1]} apart. */
    const uintptr_t origin[] = {(uintptr_t)parent, place};
    buffer_assign(&j->path, bytes_of(origin, sizeof origin));
    buffer_append(&j->path, parent->path);
    if (parent != &j->root)
        buffer_append_byte(&j->path, '.');
    buffer_append(&j->path, name);
    if (place)
        buffer_printf(&j->path, "%zu", place - 1);
    size_t number = name_table_find(&j->known, buffer_bytes(&j->path));
    if (number != NAME_UNKNOWN)
        return j->nodes[number];

    struct bytes path = bytes_after(buffer_bytes(&j->path), sizeof origin);
    struct bytes folded = name_fold(&j->fold, path);
    struct node node = {.place = place, .column = name_table_find(&j->named, path)};
    if (node.column == NAME_UNKNOWN)
        node.column = name_table_find(&j->named_folded, folded);
    node.column = node.column < j->column_count ? node.column : NO_COLUMN;
    node.leads_on = name_table_find(&j->prefixes, folded) != NAME_UNKNOWN;
    node.is_open = parent->is_open && node.column == NO_COLUMN && !place;
    if (node.column == NO_COLUMN && !node.leads_on && !node.is_open && j->arena.size > SPARE_MEMORY)
        return NULL;

    struct bytes identity = arena_bytes(&j->arena, buffer_bytes(&j->path));
    node.path = bytes_after(identity, sizeof origin);
    node.name = bytes_after(identity, identity.len - name.len);
    struct node *made = ARENA_NEW(&j->arena, struct node);
    *made = node;
    name_table_add(&j->known, &j->arena, identity, j->node_count);
    *ARRAY_PUSH(j->nodes, j->node_count) = made;
    return made;
}

static inline bool step_to_child(struct jsonl *j, struct bytes name, size_t place)
{
    struct level *level = j->level;
    if (!level->guess)
        return true;
    struct node *child = *level->guess;
    if (!child || child->place != place || !bytes_equal(child->name, name)) {
        if (!place && level->node->is_open && j->node_count >= 2 * (size_t)MAX_FIELDS)
            return refuse(j, NULL, TOO_MANY_PATHS);
        child = find_child(j, level->node, name, place);
    }
    if (child) {
        *level->guess = child;
        level->guess = &child->next;
    }
    level->child = child;
    return true;
}

/* The node of the value that starts now, or NULL. A member's was found by its name. */
static inline struct node *begin_value(struct jsonl *j)
{
    if (j->level->place)
        step_to_child(j, bytes_of("", 0), j->level->place++);
    return j->level->child;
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
        return refuse(j, NULL, TOO_MANY_PATHS);
    node->column = add_column(j, (const char *)node->path.data);
    name_table_add(&j->opened, &j->arena, node->path, node->column);
    return true;
}

static inline bool take_value(struct jsonl *j, struct node *node, struct raw_field value)
{
    if (!node || (node->column == NO_COLUMN && !node->is_open))
        return true;
    if (node->column == NO_COLUMN && !open_column(j, node))
        return false;
    if (j->fields[node->column].form != FIELD_ABSENT)
        return refuse(j, j->columns[node->column], "the record has it twice");
    j->fields[node->column] = value;
    return true;
}

/* The last `len` bytes that were parsed. */
static struct raw_field just_parsed(const struct jsonl *j, size_t len)
{
    const uint8_t *end = j->line.data + yajl_get_bytes_consumed(j->parser);
    return field_of(bytes_of(end - len, len), FIELD_BARE);
}

static int on_null(void *j)
{
    return take_value(j, begin_value(j), just_parsed(j, 0));
}

static int on_boolean(void *j, int value)
{
    return take_value(j, begin_value(j), just_parsed(j, strlen(value ? "true" : "false")));
}

static int on_number(void *j, const char *text, size_t len)
{
    return take_value(j, begin_value(j), field_of(bytes_of(text, len), FIELD_BARE));
}

static int on_string(void *context, const unsigned char *text, size_t len)
{
    struct jsonl *j = context;
    /* One that had escapes is not in the line, but in a buffer that the next overwrites. */
    if ((uintptr_t)text - (uintptr_t)j->line.data >= j->line.len)
        text = memcpy(buffer_extend(&j->unescaped, len), text, len);
    return take_value(j, begin_value(j), field_of(bytes_of(text, len), FIELD_QUOTED));
}

static int on_name(void *j, const unsigned char *name, size_t len)
{
    return step_to_child(j, bytes_of(name, len), 0);
}

static bool begin_level(struct jsonl *j, bool is_array)
{
    if (j->level == &j->levels[MAX_JSON_DEPTH])
        return refuse(j, NULL, "objects and arrays lie more than 64 deep");
    struct node *node = begin_value(j);
    bool wants_children = node && (node->leads_on || (node->is_open && !is_array));
    *++j->level = (struct level){.node = node,
                                 .guess = wants_children ? &node->first : NULL,
                                 .start = yajl_get_bytes_consumed(j->parser) - 1,
                                 .place = is_array};
    return true;
}

static int on_object(void *j)
{
    return begin_level(j, false);
}

static int on_array(void *j)
{
    return begin_level(j, true);
}

static int on_end(void *context)
{
    struct jsonl *j = context;
    const struct level *ended = j->level--;
    size_t end = yajl_get_bytes_consumed(j->parser);
    if (j->level == j->levels)
        return !trim_blanks(bytes_after(j->line, end)).len ||
               refuse_syntax(j, end, "more follows the object");
    if (ended->node && ended->node->is_open && !ended->place)
        return true; /* its members are the columns */
    return take_value(j, ended->node, just_parsed(j, end - ended->start));
}

static void restart(struct jsonl *j)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_map_key = on_name,
        .yajl_start_map = on_object,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    if (j->parser)
        yajl_free(j->parser);
    j->parser = yajl_alloc(&callbacks, NULL, j);
    yajl_config(j->parser, yajl_allow_multiple_values, 1);
    yajl_config(j->parser, yajl_dont_validate_strings, 1);
    j->level = j->levels;
    j->level->child = &j->root;
}

/* Whether `at` starts \uD and one of these digits. The line end stops it from reading further. */
static bool is_surrogate(const uint8_t *at, const char *digits)
{
    return at[0] == '\\' && at[1] == 'u' && (at[2] | 0x20) == 'd' && at[3] && strchr(digits, at[3]);
}

/* What yajl would let pass. It takes two more characters for blanks than JSON does; and it turns a
 * lone surrogate into other text and loses its place in the string, so it must never see one. */
static bool check_ahead(struct jsonl *j)
{
    const uint8_t *start = j->line.data, *end = start + j->line.len, *at;
    if ((at = memchr(start, '\f', j->line.len)) || (at = memchr(start, '\v', j->line.len)))
        return refuse_syntax(j, (size_t)(at - start), "a control character");
    for (at = start; at < end && (at = memchr(at, '\\', (size_t)(end - at))); at += 2) {
        if (is_surrogate(at, "89abAB") && end - at > 6 && is_surrogate(at + 6, "cdefCDEF"))
            at += 6;
        else if (is_surrogate(at, "89abcdefABCDEF"))
            return refuse_syntax(j, (size_t)(at - start), "only one half of a surrogate pair");
    }
    return bytes_has_prefix(trim_blanks(j->line), bytes_of("{", 1)) ||
           refuse_syntax(j, 0, "expected one whole object, starting with {");
}

static bool parse_line(struct jsonl *j)
{
    yajl_status status = yajl_parse(j->parser, j->line.data, j->line.len);
    if (status == yajl_status_ok)
        return j->level == j->levels ||
               refuse_syntax(j, j->line.len, "the line ends before its object does");
    if (status == yajl_status_error) {
        unsigned char *message = yajl_get_error(j->parser, 0, NULL, 0);
        refuse_syntax(j, yajl_get_bytes_consumed(j->parser), (const char *)message);
        yajl_free_error(j->parser, message);
    }
    return false;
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
    if (check_ahead(j) && parse_line(j))
        return j->fields;
    restart(j);
    return NULL;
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
    restart(j);
    j->root.leads_on = true;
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
    yajl_free(j->parser);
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
