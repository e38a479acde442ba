/* The grammar, in which SKIP and WHILE bind tightest:
 *
 *     filter  = all {"OR" all}
 *     all     = one {"AND" one}
 *     one     = "SKIP" one | "WHILE" one | "(" filter ")" | NAME "(" [argument {"," argument}] ")"
 */
#include "reader/filter/node.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#define MAX_DEPTH 100

struct parser {
    const char *at;
    int depth;
    struct arena *arena;
    struct error *err;
};

struct argument {
    const char *text; /* without its quotes */
    bool quoted;
};

static void skip_spaces(struct parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
}

static size_t word_length(struct parser *p)
{
    skip_spaces(p);
    size_t len = 0;
    while (isalnum((uint8_t)p->at[len]))
        len++;
    return len;
}

static bool take_word(struct parser *p, const char *word)
{
    size_t len = word_length(p);
    bool found = len == strlen(word) && !strncmp(p->at, word, len);
    p->at += found ? len : 0;
    return found;
}

static bool take_mark(struct parser *p, char mark)
{
    skip_spaces(p);
    bool found = *p->at == mark;
    p->at += found;
    return found;
}

static int expected(struct parser *p, const char *what)
{
    if (!*p->at)
        return error_set(p->err, ERROR_USAGE, "expected %s at the end", what);
    return error_set(p->err, ERROR_USAGE, "expected %s at %s", what,
                     text_quote(bytes_of_string(p->at)).text);
}

static int read_quoted(struct parser *p, struct argument *argument)
{
    struct buffer text = {0};
    for (; *p->at && (*p->at != '\'' || p->at[1] == '\''); p->at += 1 + (*p->at == '\''))
        buffer_append_byte(&text, (uint8_t)*p->at);
    *argument = (struct argument){arena_string(p->arena, buffer_string(&text)), true};
    buffer_release(&text);
    return take_mark(p, '\'') ? 0 : expected(p, "a closing '");
}

static int read_argument(struct parser *p, struct argument *argument)
{
    if (take_mark(p, '\''))
        return read_quoted(p, argument);
    size_t len = strcspn(p->at, " \t\r\n,)'");
    if (!len)
        return expected(p, "an argument");
    *argument = (struct argument){arena_format(p->arena, "%.*s", (int)len, p->at), false};
    p->at += len;
    return 0;
}

static int refuse_arguments(struct parser *p, const struct filter_kind *kind)
{
    return error_set(p->err, ERROR_USAGE, "it is written as in %s(%s)", kind->name, kind->example);
}

static int add_number(struct parser *p, struct filter_node *node, const char *text)
{
    char *end;
    errno = 0;
    *ARENA_PUSH(p->arena, node->numbers, node->number_count) = strtoll(text, &end, 10);
    if (!isdigit((uint8_t)*text) || *end || errno)
        return error_set(p->err, ERROR_USAGE, "%s is not a whole number of 0 or more",
                         text_quote(bytes_of_string(text)).text);
    return 0;
}

/* `argument[-1]` is the operator of a comparator. */
static int add_argument(struct parser *p, struct filter_node *node, char letter,
                        const struct argument *argument)
{
    struct bytes text = bytes_of_string(argument->text);
    if (!letter || argument->quoted != (letter == 's' || letter == 'c'))
        return refuse_arguments(p, node->kind);
    switch (letter) {
    case 's':
        *ARENA_PUSH(p->arena, node->strings, node->string_count) = filter_unescape(text, p->arena);
        return 0;
    case 'c':
        node->comparator =
            comparator_new(bytes_of_string(argument[-1].text), text, p->arena, p->err);
        return node->comparator ? 0 : -1;
    case 'n':
        return add_number(p, node, argument->text);
    case 'b':
        if (strcasecmp(argument->text, "true") != 0 && strcasecmp(argument->text, "false") != 0)
            return error_set(p->err, ERROR_USAGE, "%s is not true or false", text_quote(text).text);
        node->flags[node->flag_count++] = !strcasecmp(argument->text, "true");
        return 0;
    default:
        return 0;
    }
}

static int read_arguments(struct parser *p, struct filter_node *node)
{
    if (!take_mark(p, '('))
        return expected(p, "(");
    struct argument *arguments = NULL;
    size_t count = 0;
    const char *letter = node->kind->signature;
    while (!take_mark(p, ')')) {
        if (count && !take_mark(p, ','))
            return expected(p, "a comma or )");
        letter += (*letter == '|') - (*letter == '*');
        struct argument *argument = ARENA_PUSH(p->arena, arguments, count);
        if (read_argument(p, argument) < 0 || add_argument(p, node, *letter++, argument) < 0)
            return -1;
    }
    return strchr("|*", *letter) ? 0 : refuse_arguments(p, node->kind);
}

static int read_named(struct parser *p, struct filter_node *node)
{
    const char **names = ARENA_ARRAY(p->arena, const char *, filter_kind_count);
    for (size_t i = 0; i < filter_kind_count; i++) {
        names[i] = filter_kinds[i].name;
        if (!take_word(p, names[i]))
            continue;
        node->kind = &filter_kinds[i];
        return read_arguments(p, node) < 0 ? error_wrap(p->err, "%s", names[i]) : 0;
    }
    size_t len = word_length(p);
    if (!len)
        return expected(p, "a filter");
    const char *word = arena_format(p->arena, "%.*s", (int)len, p->at);
    return error_set(p->err, ERROR_USAGE, "there is no filter %s%s",
                     text_quote(bytes_of_string(word)).text,
                     text_suggest(word, names, filter_kind_count).text);
}

static int read_list(struct parser *p, struct filter_node *node, const struct filter_kind *kind);

static struct filter_node *add_child(struct parser *p, struct filter_node *node)
{
    return ARENA_PUSH(p->arena, node->children, node->child_count);
}

static int read_one(struct parser *p, struct filter_node *node)
{
    if (++p->depth > MAX_DEPTH)
        return error_set(p->err, ERROR_USAGE, "filters nest at most %d deep", MAX_DEPTH);
    node->kind = take_word(p, "SKIP") ? &filter_skip : take_word(p, "WHILE") ? &filter_while : NULL;
    int rc;
    if (node->kind)
        rc = read_one(p, add_child(p, node));
    else if (!take_mark(p, '('))
        rc = read_named(p, node);
    else if ((rc = read_list(p, node, &filter_or)) == 0 && !take_mark(p, ')'))
        rc = expected(p, "AND, OR or )");
    p->depth--;
    return rc;
}

static int read_list(struct parser *p, struct filter_node *node, const struct filter_kind *kind)
{
    node->kind = kind;
    do {
        struct filter_node *child = add_child(p, node);
        if ((kind == &filter_or ? read_list(p, child, &filter_and) : read_one(p, child)) < 0)
            return -1;
    } while (take_word(p, kind->name));
    if (node->child_count == 1)
        *node = node->children[0];
    return 0;
}

int filter_parse_tree(struct filter_node *root, const char *text, struct arena *arena,
                      struct error *err)
{
    struct parser p = {.at = text, .arena = arena, .err = err};
    *root = (struct filter_node){0};
    if (read_list(&p, root, &filter_or) < 0)
        return -1;
    return *p.at ? expected(&p, "AND or OR") : 0;
}
