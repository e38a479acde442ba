#include "cli/line_formats.h"

#include "base/text.h"
#include "cli/json_text.h"

#define INTEGER_TEXT_SIZE 24

void format_cell(struct buffer *out, const struct cell *cell)
{
    text_escape(out, cell->row);
    buffer_append_byte(out, '\t');
    text_escape(out, cell->family);
    buffer_append_byte(out, ':');
    text_escape(out, cell->qualifier);
    buffer_append_byte(out, '\t');
    buffer_commit(out, integer_store_text(buffer_reserve(out, INTEGER_TEXT_SIZE), cell->timestamp));
    buffer_append_byte(out, '\t');
    buffer_append_string(out, cell_type_name(cell->type));
    buffer_append_byte(out, '\t');
    text_escape(out, cell->value);
    buffer_append_byte(out, '\n');
}

typedef uint8_t byte_vector __attribute__((vector_size(16)));

/* Whether a comma, a quote or a control character is there. It reads into the slack. */
static bool has_csv_special(struct bytes text)
{
    static const byte_vector places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    byte_vector found = {0};
    for (size_t at = 0; at < text.len; at += sizeof found) {
        byte_vector bytes;
        memcpy(&bytes, text.data + at, sizeof bytes);
        uint8_t left = text.len - at < sizeof found ? (uint8_t)(text.len - at) : sizeof found;
        found |= (byte_vector)(((bytes == ',') | (bytes == '"') | (bytes < ' ')) & (places < left));
    }
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}

static uint8_t *store_quoted(uint8_t *at, struct bytes text)
{
    *at++ = '"';
    for (const uint8_t *quote; (quote = memchr(text.data, '"', text.len));) {
        size_t len = (size_t)(quote - text.data) + 1;
        at = store_bytes(at, bytes_of(text.data, len));
        *at++ = '"';
        text = bytes_after(text, len);
    }
    at = store_bytes(at, text);
    *at++ = '"';
    return at;
}

/* An import trims unquoted parts of a key, of spaces and of no-break spaces (C2 A0), and takes a
 * byte order mark (EF BB BF) off a line. */
static bool has_padding(struct bytes text)
{
    uint8_t last = text.data[text.len - 1];
    return text.data[0] == ' ' || last == ' ' || text.data[0] == 0xC2 || last == 0xA0 ||
           (text.data[0] == 0xEF && bytes_has_prefix(text, bytes_of_string("\xEF\xBB\xBF")));
}

static void append_csv_line(struct buffer *out, const struct line *line, size_t count)
{
    bool has_special = has_csv_special(buffer_bytes(&line->text));
    uint8_t *at = buffer_reserve(out, 2 * line->text.len + 3 * count);
    for (size_t i = 0; i < count; i++) {
        struct bytes text = line_field_text(line, i);
        bool plain = text.len ? !has_padding(text) && !(has_special && has_csv_special(text))
                              : line->fields[i].kind == FIELD_ABSENT;
        at = plain ? store_padded(at, text.data, text.len) : store_quoted(at, text);
        *at++ = ',';
    }
    at[-1] = '\n';
    buffer_commit(out, at);
}

void format_csv(struct buffer *out, const struct line *line, size_t count, bool for_terminal)
{
    if (!for_terminal) {
        append_csv_line(out, line, count);
        return;
    }
    struct buffer exact = {0};
    append_csv_line(&exact, line, count);
    text_printable(out, bytes_of(exact.data, exact.len - 1));
    buffer_append_byte(out, '\n');
    buffer_release(&exact);
}

void format_csv_header(struct buffer *out, const struct line_shape *shape, bool for_terminal)
{
    struct arena arena = {0};
    struct line header = {.fields = ARENA_ARRAY(&arena, struct line_field, shape->count)};
    for (size_t i = 0; i < shape->count; i++) {
        header.fields[i] =
            (struct line_field){header.text.len, strlen(shape->names[i]), FIELD_TEXT};
        buffer_append_string(&header.text, shape->names[i]);
    }
    format_csv(out, &header, shape->count, for_terminal);
    buffer_release(&header.text);
    arena_release(&arena);
}

const struct bytes *format_json_keys(const struct line_shape *shape, struct arena *arena)
{
    struct bytes *keys = ARENA_ARRAY(arena, struct bytes, shape->count);
    struct buffer key = {0};
    for (size_t i = 0; i < shape->count; i++) {
        key.len = 0;
        json_text_string(&key, bytes_of_string(shape->names[i]));
        buffer_append_byte(&key, ':');
        keys[i] = arena_bytes(arena, buffer_bytes(&key));
    }
    buffer_release(&key);
    return keys;
}

void format_json(struct buffer *out, const struct line *line, size_t count,
                 const struct bytes *keys)
{
    buffer_append_byte(out, '{');
    size_t start = out->len;
    for (size_t i = 0; i < count; i++) {
        if (line->fields[i].kind == FIELD_ABSENT)
            continue;
        uint8_t *at = buffer_reserve(out, 1 + keys[i].len);
        if (out->len > start)
            *at++ = ',';
        buffer_commit(out, store_padded(at, keys[i].data, keys[i].len));
        if (line->fields[i].kind == FIELD_LITERAL)
            buffer_append(out, line_field_text(line, i));
        else
            json_text_string(out, line_field_text(line, i));
    }
    buffer_append_byte(out, '}');
}
