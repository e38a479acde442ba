#include "loader/cluster/words.h"

#include "base/memory.h"

void words_add(struct buffer *words, struct bytes word)
{
    store_be32(buffer_extend(words, sizeof(uint32_t)), (uint32_t)word.len);
    buffer_append(words, word);
}

void words_add_text(struct buffer *words, const char *text)
{
    words_add(words, bytes_of_string(text));
}

void words_add_number(struct buffer *words, int64_t number)
{
    uint8_t word[sizeof number];
    store_be64(word, (uint64_t)number);
    words_add(words, bytes_of(word, sizeof word));
}

struct bytes words_take(struct bytes *words)
{
    if (words->len < sizeof(uint32_t)) {
        words->len = 0;
        return *words;
    }
    struct bytes word = bytes_after(*words, sizeof(uint32_t));
    word.len = size_min(word.len, load_be32(words->data));
    *words = bytes_after(*words, sizeof(uint32_t) + word.len);
    return word;
}

const char *words_take_text(struct bytes *words, struct arena *arena)
{
    return (const char *)arena_bytes(arena, words_take(words)).data;
}

int64_t words_take_number(struct bytes *words)
{
    struct bytes word = words_take(words);
    return word.len == sizeof(int64_t) ? (int64_t)load_be64(word.data) : 0;
}
