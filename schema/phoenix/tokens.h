/* SQL as Phoenix cuts it into words, and its literals. */
#pragma once

#include "base/arena.h"
#include "formats/sql_value.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,   /* in capitals */
    TOKEN_QUOTED, /* a name in double quotes */
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_HEX,
    TOKEN_SYMBOL,
};

struct token {
    enum token_kind kind;
    const char *text;      /* without quotes or escapes */
    struct bytes spelling; /* as in the source, into which it points */
    size_t line;
    bool touches; /* the one before it */
};

/* A stretch of tokens that is being read. There is always a token at `end`. */
struct tokens {
    const struct token *at;
    const struct token *end;
};

int tokens_of(const char *text, struct arena *arena, struct tokens *out, struct error *err);

/* Whether keywords and symbols, such as "NOT NULL" or "(", come next; the second takes them. */
bool tokens_see(struct tokens in, const char *words);
bool tokens_take(struct tokens *in, const char *words);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
bool tokens_see_any(struct tokens in, const char *const *choices);

/* The next token's text if it is of that kind, or a name; otherwise NULL, and it stays. */
const char *tokens_take_kind(struct tokens *in, enum token_kind kind);
const char *tokens_take_name(struct tokens *in);

/* Takes all before the first of `stops`, which ends with NULL, that is outside any brackets. */
struct tokens tokens_take_until(struct tokens *in, const char *const *stops);

/* Gives a column the default that the expression states, unless that is NULL. */
void sql_set_default(struct sql_column *column, struct tokens expression, struct arena *arena);

/* Appends a value of SPLIT ON: a literal as its own type is stored, or a list of them in brackets.
 * False for any other expression. */
bool sql_append_split(struct buffer *out, struct tokens expression, struct arena *arena);
