/* YAML to nodes, from libyaml's events. Every scalar stays text, so 007, NO and null mean what
 * they say. An alias shares its anchor's node, "<<" merges a map, and a key that is a list gives
 * its value to each name in it. */
#include "base/text.h"
#include "mapper/job/node.h"

#include <yaml.h>

#define MAX_DEPTH 32

struct yaml_reader {
    yaml_parser_t parser;
    yaml_event_t event; /* the one being looked at */
    struct bytes text;
    struct node here;
    struct node anchors;
    struct arena *arena;
    struct error *err;
};

static struct bytes line_at(struct bytes text, size_t number)
{
    for (const uint8_t *end; (end = memchr(text.data, '\n', text.len)); number--) {
        if (number == 1)
            return bytes_of(text.data, (size_t)(end - text.data));
        text = bytes_after(text, (size_t)(end - text.data) + 1);
    }
    return text;
}

/* libyaml speaks of tokens; these are the slips that cause most of its errors. */
static const char *syntax_advice(const char *problem, struct bytes text, size_t number)
{
    struct bytes line = line_at(text, number);
    if (memchr(line.data, '\t', line.len))
        return "indent with blanks, not tabs";
    if (memmem(text.data, text.len, "\xC2\xA0", 2))
        return "the file has no-break spaces, as text from a web page may; make them blanks";
    if (bytes_has_prefix(line, bytes_of_string("```")))
        return "remove the lines of backticks";
    if (strstr(problem, "escape"))
        return "put a value that has backslashes in single quotes";
    if (memchr(line.data, '{', line.len) || memchr(line.data, '%', line.len) ||
        memchr(line.data, '*', line.len))
        return "check the brackets, and put templates, formats and patterns in quotes";
    return "check the indentation, brackets and quotes";
}

static int fail_syntax(struct yaml_reader *r)
{
    const yaml_parser_t *parser = &r->parser;
    const char *problem = parser->problem ? parser->problem : "not YAML";
    if (parser->error == YAML_READER_ERROR) {
        r->here.line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < r->text.len; i++)
            r->here.line += r->text.data[i] == '\n';
        return node_error(&r->here, r->err, "%s; a job is YAML text, saved as UTF-8", problem);
    }
    r->here.line = parser->problem_mark.line + 1;
    const char *advice = syntax_advice(problem, r->text, r->here.line);
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return node_error(&r->here, r->err, "%s (%s from line %zu); %s", problem, parser->context,
                          parser->context_mark.line + 1, advice);
    return node_error(&r->here, r->err, "%s; %s", problem, advice);
}

static int advance(struct yaml_reader *r)
{
    yaml_event_delete(&r->event);
    if (!yaml_parser_parse(&r->parser, &r->event))
        return fail_syntax(r);
    r->here.line = r->event.start_mark.line + 1;
    return 0;
}

static struct member *find_member(const struct node *map, const char *key)
{
    for (size_t i = map->count; i-- > 0;)
        if (!strcmp(map->members[i].key->text, key))
            return &map->members[i];
    return NULL;
}

static int add_member(struct yaml_reader *r, struct node *map, struct node *key, struct node *value)
{
    if (node_check_text(key, r->err) < 0)
        return -1;
    const struct member *earlier = find_member(map, key->text);
    if (earlier)
        return node_error(key, r->err, "%s is given twice; the first is on line %zu",
                          text_quote(bytes_of_string(key->text)).text, earlier->key->line);
    node_append(r->arena, map, key, value);
    return 0;
}

static int add_members(struct yaml_reader *r, struct node *map, struct node *keys,
                       struct node *value)
{
    if (keys->kind != NODE_LIST)
        return add_member(r, map, keys, value);
    for (size_t i = 0; i < keys->count; i++)
        if (add_member(r, map, keys->members[i].value, value) < 0)
            return -1;
    return 0;
}

static int apply_merge(struct yaml_reader *r, struct node *map)
{
    struct member *merge = find_member(map, "<<");
    if (!merge)
        return 0;
    const struct node *other = merge->value;
    if (other->kind != NODE_MAP)
        return node_error(merge->key, r->err, "\"<<\" takes one map, such as an alias of one");
    map->count--;
    memmove(merge, merge + 1, (size_t)(map->members + map->count - merge) * sizeof *merge);
    for (size_t i = 0; i < other->count; i++)
        if (!find_member(map, other->members[i].key->text))
            node_append(r->arena, map, other->members[i].key, other->members[i].value);
    return 0;
}

static struct node *read_node(struct yaml_reader *r, int depth);

static int read_members(struct yaml_reader *r, struct node *parent, int depth)
{
    if (depth > MAX_DEPTH)
        return node_error(parent, r->err, "nested more than %d deep", MAX_DEPTH);
    while (advance(r) == 0) {
        if (r->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        if (r->event.type == YAML_MAPPING_END_EVENT)
            return apply_merge(r, parent);
        struct node *first = read_node(r, depth + 1);
        if (!first)
            return -1;
        if (parent->kind == NODE_LIST) {
            node_append(r->arena, parent, NULL, first);
            continue;
        }
        struct node *value = advance(r) < 0 ? NULL : read_node(r, depth + 1);
        if (!value || add_members(r, parent, first, value) < 0)
            return -1;
    }
    return -1;
}

static struct node *read_scalar(struct yaml_reader *r)
{
    struct bytes text = bytes_of(r->event.data.scalar.value, r->event.data.scalar.length);
    if (memchr(text.data, 0, text.len)) {
        (void)node_error(&r->here, r->err,
                         "a value holds a zero byte; write '\\x00' in single quotes");
        return NULL;
    }
    struct node *node = node_new_text(r->arena, text, &r->here);
    node->blank = !text.len && r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    return node;
}

static struct node *read_alias(struct yaml_reader *r)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    const struct member *anchor = find_member(&r->anchors, name);
    if (!anchor)
        (void)node_error(&r->here, r->err,
                         "no anchor &%s comes before; put a value that starts "
                         "with * in quotes",
                         name);
    return anchor ? anchor->value : NULL;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                   : event->data.sequence_start.anchor;
}

static struct node *read_node(struct yaml_reader *r, int depth)
{
    if (r->event.type == YAML_ALIAS_EVENT)
        return read_alias(r);
    const char *anchor = (const char *)anchor_of(&r->event);
    struct node *name = anchor ? node_new_text(r->arena, bytes_of_string(anchor), &r->here) : NULL;

    struct node *node = NULL;
    if (r->event.type == YAML_SCALAR_EVENT) {
        node = read_scalar(r);
    } else {
        bool is_map = r->event.type == YAML_MAPPING_START_EVENT;
        node = node_new(r->arena, is_map ? NODE_MAP : NODE_LIST, &r->here);
        if (read_members(r, node, depth) < 0)
            return NULL;
    }
    /* An anchor counts only once its node is whole, so no node can hold itself. */
    if (node && name)
        node_append(r->arena, &r->anchors, name, node);
    return node;
}

static struct node *read_stream(struct yaml_reader *r)
{
    struct node *root = NULL;
    while (advance(r) == 0) {
        if (r->event.type == YAML_STREAM_END_EVENT)
            return root ? root : node_new(r->arena, NODE_MAP, &r->here);
        if (r->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct node *document = advance(r) < 0 ? NULL : read_node(r, 0);
        if (!document)
            return NULL;
        if (document->blank)
            continue;
        if (root) {
            (void)node_error(document, r->err, "a second document starts here; a job is one");
            return NULL;
        }
        root = document;
    }
    return NULL;
}

struct node *node_parse_yaml(struct bytes yaml, const char *file, struct arena *arena,
                             struct error *err)
{
    struct yaml_reader r = {.text = yaml, .here = {.file = file}, .arena = arena, .err = err};
    if (!yaml_parser_initialize(&r.parser)) {
        error_record(err, ERROR_FAILED, "cannot start the YAML parser");
        return NULL;
    }
    yaml_parser_set_input_string(&r.parser, yaml.data, yaml.len);
    struct node *root = read_stream(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return root;
}
