#include "cli/json_text.h"

#include "base/memory.h"
#include "base/text.h"

/* Moves the character that `text` starts with to `out`, and gives what is left. */
static struct bytes move_character(struct buffer *out, struct bytes text)
{
    uint8_t first = text.data[0];
    size_t len = first < 0x80 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    struct bytes character = bytes_of(text.data, size_min(len, text.len));
    if (text_utf8_prefix(character) < len) {
        buffer_printf(out, "\\\\x%02X", first);
        return bytes_after(text, 1);
    }
    size_t start = out->len;
    text_printable(out, character);
    if (out->len - start != len) {
        unsigned code = len == 1 ? first : first & 0x7FU >> len;
        for (size_t i = 1; i < len; i++)
            code = code << 6 | (text.data[i] & 0x3FU);
        out->len = start;
        buffer_printf(out, "\\u%04x", code);
    }
    return bytes_after(text, len);
}

void json_text_make_safe(struct buffer *out, struct bytes json)
{
    while (json.len) {
        size_t plain = 0;
        while (plain < json.len && json.data[plain] < 0x7F)
            plain++;
        buffer_append(out, bytes_of(json.data, plain));
        json = bytes_after(json, plain);
        if (json.len)
            json = move_character(out, json);
    }
}

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

void json_text_string(struct buffer *out, struct bytes text)
{
    static const char specials[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    buffer_append_byte(out, '"');
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain(text.data[plain]))
            plain++;
        buffer_append(out, bytes_of(text.data, plain));
        text = bytes_after(text, plain);
        if (!text.len)
            break;
        const char *special = memchr(specials, text.data[0], sizeof specials - 1);
        if (special)
            buffer_append(out, bytes_of((char[]){'\\', letters[special - specials]}, 2));
        text = special ? bytes_after(text, 1) : move_character(out, text);
    }
    buffer_append_byte(out, '"');
}

void json_put_cell_key(struct json_writer *json, const struct cell *key)
{
    json_put_bytes(json, "row", key->row);
    json_put_bytes(json, "family", key->family);
    json_put_bytes(json, "qualifier", key->qualifier);
    json_put_int(json, "timestamp", key->timestamp);
    json_put_string(json, "type", cell_type_name(key->type));
}
