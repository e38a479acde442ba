#include "reader/filter/comparator.h"

#include "base/memory.h"
#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum outcome {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4,
};

static const struct {
    const char *name;
    unsigned outcomes;
} relations[] = {
    {"<", BELOW},          {"<=", BELOW | EQUAL}, {"=", EQUAL},
    {"!=", BELOW | ABOVE}, {">=", EQUAL | ABOVE}, {">", ABOVE},
};

enum comparator_kind {
    BINARY,
    BINARY_PREFIX,
    SUBSTRING,
    REGEX,
    REGEX_ANY_CASE,
    KIND_COUNT
};

static const char *const kind_names[KIND_COUNT] = {"binary", "binaryprefix", "substring",
                                                   "regexstring", "regexstringnocase"};

static const uint32_t pattern_options[KIND_COUNT] = {
    [SUBSTRING] = PCRE2_UTF | PCRE2_LITERAL | PCRE2_CASELESS,
    [REGEX] = PCRE2_UTF | PCRE2_DOTALL,
    [REGEX_ANY_CASE] = PCRE2_UTF | PCRE2_DOTALL | PCRE2_CASELESS,
};

struct comparator {
    enum comparator_kind kind;
    unsigned outcomes; /* those that pass */
    struct bytes operand;
    pcre2_code *pattern;
    pcre2_match_data *match;
    struct buffer mended;
};

struct bytes filter_unescape(struct bytes text, struct arena *arena)
{
    struct buffer raw = {0};
    text_unescape(&raw, text);
    struct bytes kept = arena_bytes(arena, buffer_bytes(&raw));
    buffer_release(&raw);
    return kept;
}

/* As Java decodes UTF-8: a stray byte, or a character that is cut short, becomes one U+FFFD. */
static struct bytes as_unicode(struct bytes raw, struct buffer *room)
{
    size_t valid = text_utf8_prefix(raw);
    if (valid == raw.len)
        return raw.len ? raw : bytes_of_string("");
    room->len = 0;
    for (; valid < raw.len; valid = text_utf8_prefix(raw)) {
        buffer_append(room, bytes_of(raw.data, valid));
        buffer_append_string(room, "\xEF\xBF\xBD");
        uint8_t first = raw.data[valid++];
        int more = first >= 0xE0 && first <= 0xF4 ? 1 + (first >= 0xF0) : 0;
        while (more-- && valid < raw.len && (raw.data[valid] & 0xC0) == 0x80)
            valid++;
        raw = bytes_after(raw, valid);
    }
    buffer_append(room, raw);
    return buffer_bytes(room);
}

static struct phrase pcre_reason(int code)
{
    struct phrase reason;
    pcre2_get_error_message(code, (uint8_t *)reason.text, sizeof reason.text);
    return reason;
}

static int compile(struct comparator *c, struct error *err)
{
    int code;
    size_t offset;
    struct bytes source = as_unicode(c->operand, &c->mended);
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    c->pattern =
        pcre2_compile(source.data, source.len, pattern_options[c->kind], &code, &offset, context);
    pcre2_compile_context_free(context);
    if (!c->pattern) {
        buffer_release(&c->mended);
        return error_set(err, ERROR_USAGE, "%s is no regular expression: %s",
                         text_quote(c->operand).text, pcre_reason(code).text);
    }
    pcre2_jit_compile(c->pattern, PCRE2_JIT_COMPLETE);
    c->match = pcre2_match_data_create(1, NULL);
    return 0;
}

static int read_relation(struct comparator *c, struct bytes relation, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (bytes_equal(relation, bytes_of_string(relations[i].name)))
            c->outcomes = relations[i].outcomes;
    if (!c->outcomes)
        return error_set(err, ERROR_USAGE, "%s is none of <, <=, =, !=, >= and >",
                         text_quote(relation).text);
    if (pattern_options[c->kind] && c->outcomes != EQUAL && c->outcomes != (BELOW | ABOVE))
        return error_set(err, ERROR_USAGE, "%s goes only with = and !=", kind_names[c->kind]);
    return 0;
}

struct comparator *comparator_new(struct bytes relation, struct bytes operand, struct arena *arena,
                                  struct error *err)
{
    const char *text = (const char *)arena_bytes(arena, operand).data;
    size_t name_len = strcspn(text, ":");
    const char *name = arena_format(arena, "%.*s", (int)name_len, text);
    struct comparator *c = ARENA_NEW(arena, struct comparator);
    while (c->kind < KIND_COUNT && strcmp(name, kind_names[c->kind]) != 0)
        c->kind++;
    if (c->kind == KIND_COUNT || !text[name_len]) {
        error_record(err, ERROR_USAGE,
                     "%s does not begin with binary:, binaryprefix:, substring: or regexstring:",
                     text_quote(operand).text);
        return NULL;
    }
    c->operand = bytes_of_string(text + name_len + 1);
    if (c->kind < REGEX) /* a pattern has escapes of its own */
        c->operand = filter_unescape(c->operand, arena);
    if (read_relation(c, relation, err) < 0 || (pattern_options[c->kind] && compile(c, err) < 0))
        return NULL;
    return c;
}

void comparator_release(struct comparator *c)
{
    if (!c)
        return;
    pcre2_match_data_free(c->match);
    pcre2_code_free(c->pattern);
    buffer_release(&c->mended);
}

static bool pattern_passes(struct comparator *c, struct bytes subject, struct error *failure)
{
    struct bytes text = as_unicode(subject, &c->mended);
    int found = pcre2_match(c->pattern, text.data, text.len, 0, PCRE2_NO_UTF_CHECK, c->match, NULL);
    if (found == PCRE2_ERROR_JIT_STACKLIMIT) /* the interpreter backtracks on the heap */
        found = pcre2_match(c->pattern, text.data, text.len, 0, PCRE2_NO_JIT, c->match, NULL);
    if (found >= PCRE2_ERROR_NOMATCH)
        return c->outcomes & (found >= 0 ? EQUAL : ABOVE);
    error_record(failure, ERROR_FAILED, "the pattern %s gave up on %s: %s; write a simpler one",
                 text_quote(c->operand).text, text_quote(subject).text, pcre_reason(found).text);
    return false;
}

bool comparator_passes(struct comparator *c, struct bytes subject, struct error *failure)
{
    if (c->pattern)
        return pattern_passes(c, subject, failure);
    if (c->kind == BINARY_PREFIX)
        subject.len = size_min(subject.len, c->operand.len);
    int order = bytes_compare(subject, c->operand);
    return c->outcomes & (order < 0 ? BELOW : order > 0 ? ABOVE : EQUAL);
}
