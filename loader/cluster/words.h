/* What hbulk and its bridge say to each other: a list of words, each a 4-byte length and that many
 * bytes. A number is a word of 8 bytes, and a word may hold a list in its turn. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

void words_add(struct buffer *words, struct bytes word);
void words_add_text(struct buffer *words, const char *text);
void words_add_number(struct buffer *words, int64_t number);

/* Each takes the first word off the list. Past the end they give an empty word, or 0. */
struct bytes words_take(struct bytes *words);
const char *words_take_text(struct bytes *words, struct arena *arena);
int64_t words_take_number(struct bytes *words);
