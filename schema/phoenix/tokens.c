#include "schema/phoenix/tokens.h"

#include "base/memory.h"
#include "formats/number_syntax.h"

#include <limits.h>
#include <locale.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

struct lexer {
    const char *at;
    size_t line;
    bool starts_line;
    struct buffer text;
    locale_t unicode;
};

static void advance(struct lexer *l, size_t count)
{
    for (; count; count--, l->at++) {
        l->line += *l->at == '\n' || (*l->at == '\r' && l->at[1] != '\n');
        l->starts_line |= *l->at == '\n' || *l->at == '\r';
    }
}

/* What nobody sees: spaces that come with pasted text, and the BOMs of files that were joined. */
static size_t unseen_size(const char *at)
{
    static const char *const unseen[] = {"\u00A0", "\u2002", "\u200B", "\uFEFF"};
    for (size_t i = 0; i < COUNT_OF(unseen); i++)
        if (!strncmp(at, unseen[i], strlen(unseen[i])))
            return strlen(unseen[i]);
    return 0;
}

/* To sqlline, a line that starts with # is a comment, and one that starts with ! a command. */
static int skip_comments(struct lexer *l, struct error *err)
{
    for (;;) {
        advance(l, strspn(l->at, " \t\r\n\f"));
        if (l->starts_line && (!strncasecmp(l->at, "!run", 4) || !strncasecmp(l->at, "!sql", 4)))
            return error_set(
                err, ERROR_USAGE,
                "line %zu: hbulk does not follow %.4s; put the statements in its place", l->line,
                l->at);
        if (!strncmp(l->at, "--", 2) || !strncmp(l->at, "//", 2) ||
            ((*l->at == '!' || *l->at == '#') && l->starts_line)) {
            advance(l, strcspn(l->at, "\r\n"));
        } else if (unseen_size(l->at)) {
            advance(l, unseen_size(l->at));
        } else if (!strncmp(l->at, "/*", 2)) {
            const char *end = strstr(l->at + 2, "*/");
            if (!end)
                return error_set(err, ERROR_USAGE, "line %zu: a comment is never closed", l->line);
            advance(l, (size_t)(end + 2 - l->at));
        } else {
            return 0;
        }
    }
}

static int read_quoted(struct lexer *l, struct error *err)
{
    static const char escapes[] = "n\nr\rt\tb\bf\f\"\"\\\\''";
    char quote = *l->at;
    for (const char *at = l->at + 1; *at; at++) {
        if (*at == quote && (quote != '\'' || at[1] != quote)) {
            advance(l, (size_t)(at + 1 - l->at));
            return 0;
        }
        char c = *at;
        at += c == quote;
        for (const char *e = escapes; quote == '\'' && *at == '\\' && *e; e += 2) {
            if (at[1] == *e) {
                c = e[1];
                at++;
                break;
            }
        }
        buffer_append_byte(&l->text, (uint8_t)c);
    }
    return error_set(err, ERROR_USAGE, "line %zu: a quote is never closed", l->line);
}

static bool is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (uint8_t)c >= 0x80;
}

static size_t number_size(const char *at)
{
    size_t size = strspn(at, "0123456789.");
    if ((at[size] | 0x20) != 'e')
        return size;
    size_t sign = at[size + 1] == '-' || at[size + 1] == '+';
    size_t digits = strspn(at + size + 1 + sign, "0123456789");
    return digits ? size + 1 + sign + digits : size;
}

/* As Java's toUpperCase, whatever the process's own locale. */
static void append_capitals(struct lexer *l, const char *word, size_t size)
{
    locale_t before = uselocale(l->unicode);
    for (size_t at = 0, step; at < size; at += step) {
        wchar_t letter;
        step = mbrtowc(&letter, word + at, size - at, &(mbstate_t){0});
        if (step > size - at) {
            step = 1;
            buffer_append_byte(&l->text, (uint8_t)word[at]);
        } else if (letter == L'\u00DF') {
            buffer_append_string(&l->text, "SS");
        } else {
            char *out = (char *)buffer_reserve(&l->text, MB_LEN_MAX);
            l->text.len += wcrtomb(out, (wchar_t)towupper((wint_t)letter), &(mbstate_t){0});
        }
    }
    uselocale(before);
}

static int read_token(struct lexer *l, enum token_kind *kind, struct error *err)
{
    const char *at = l->at;
    bool is_hex = (*at | 0x20) == 'x' && at[1] == '\'';
    if (is_hex || *at == '\'' || *at == '"') {
        *kind = is_hex ? TOKEN_HEX : *at == '"' ? TOKEN_QUOTED : TOKEN_STRING;
        advance(l, is_hex);
        return read_quoted(l, err);
    }
    size_t size = *at != 0;
    *kind = *at ? TOKEN_SYMBOL : TOKEN_END;
    if (is_digit((uint8_t)at[*at == '.'])) {
        *kind = TOKEN_NUMBER;
        size = number_size(at);
    } else if (is_letter(*at)) {
        *kind = TOKEN_WORD;
        while ((is_letter(at[size]) || is_digit((uint8_t)at[size])) && !unseen_size(at + size))
            size++;
    }
    append_capitals(l, at, size);
    advance(l, size);
    return 0;
}

int tokens_of(const char *text, struct arena *arena, struct tokens *out, struct error *err)
{
    struct lexer l = {.at = text, .line = 1, .starts_line = true};
    l.unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    struct token *tokens = NULL;
    size_t count = 0;
    struct token token = {.kind = TOKEN_SYMBOL};
    int rc = 0;
    while (rc == 0 && token.kind != TOKEN_END) {
        const char *before = l.at;
        rc = skip_comments(&l, err);
        token.touches = l.at == before;
        token.line = l.line;
        l.text.len = 0;
        const char *start = l.at;
        rc = rc < 0 ? rc : read_token(&l, &token.kind, err);
        token.spelling = bytes_of(start, (size_t)(l.at - start));
        if (rc == 0 && text_utf8_prefix(token.spelling) != token.spelling.len)
            rc = error_set(err, ERROR_USAGE, "line %zu: %s is not UTF-8; save the file as UTF-8",
                           token.line, text_quote(token.spelling).text);
        l.starts_line = false;
        token.text = arena_string(arena, buffer_string(&l.text));
        *ARENA_PUSH(arena, tokens, count) = token;
    }
    if (l.unicode)
        freelocale(l.unicode);
    buffer_release(&l.text);
    *out = (struct tokens){tokens, tokens + count - 1};
    return rc;
}

bool tokens_take(struct tokens *in, const char *words)
{
    const struct token *at = in->at;
    for (size_t len; (len = strcspn(words, " ")); words += len + (words[len] == ' '), at++)
        if (at == in->end || (at->kind != TOKEN_WORD && at->kind != TOKEN_SYMBOL) ||
            !bytes_equal(bytes_of_string(at->text), bytes_of(words, len)))
            return false;
    in->at = at;
    return true;
}

bool tokens_see(struct tokens in, const char *words)
{
    return tokens_take(&in, words);
}

bool tokens_see_any(struct tokens in, const char *const *choices)
{
    while (*choices && !tokens_see(in, *choices))
        choices++;
    return *choices;
}

const char *tokens_take_kind(struct tokens *in, enum token_kind kind)
{
    return in->at < in->end && in->at->kind == kind ? in->at++->text : NULL;
}

const char *tokens_take_name(struct tokens *in)
{
    return tokens_take_kind(in, in->at->kind == TOKEN_QUOTED ? TOKEN_QUOTED : TOKEN_WORD);
}

struct tokens tokens_take_until(struct tokens *in, const char *const *stops)
{
    const struct token *start = in->at;
    for (int depth = 0; in->at < in->end; in->at++) {
        if (depth <= 0 && tokens_see_any(*in, stops))
            break;
        depth += tokens_see(*in, "(") + tokens_see(*in, "[");
        depth -= tokens_see(*in, ")") + tokens_see(*in, "]");
    }
    return (struct tokens){start, in->at};
}
