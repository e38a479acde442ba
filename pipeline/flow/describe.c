#include "pipeline/flow/describe.h"

#include "schema/decoder.h"

#include <stdio.h>

/* Frees both. */
static struct phrase quote_and_release(struct buffer *text, struct decoder *decoder)
{
    struct phrase quoted = text_quote(buffer_bytes(text));
    buffer_release(text);
    decoder_free(decoder);
    return quoted;
}

struct phrase describe_row(const struct table_layout *layout, struct bytes row)
{
    struct decoder *decoder = decoder_new(layout);
    const struct key_layout *key = layout_key(layout);
    size_t count;
    decoder_key_fields(decoder, &count);
    if (!key || key->joined)
        count = 1; /* the whole key; its fields would only repeat it */

    struct buffer text = {0};
    const struct value *values = decoder_read_key(decoder, row);
    for (size_t i = 0; i < count; i++) {
        buffer_append_string(&text, i ? "," : "");
        value_show(&text, &values[i]);
    }
    return quote_and_release(&text, decoder);
}

struct phrase describe_column(const struct table_layout *layout, const struct cell *cell)
{
    const struct column_layout *column =
        layout->phoenix ? layout_find_column(layout, cell->family, cell->qualifier) : NULL;
    if (column)
        return text_quote(bytes_of_string(column->field));
    struct buffer text = {0};
    buffer_append(&text, cell->family);
    buffer_append_byte(&text, ':');
    buffer_append(&text, cell->qualifier);
    return quote_and_release(&text, NULL);
}

struct phrase describe_content(const struct table_layout *layout, const struct cell *cell)
{
    if (cell->type == CELL_NONE)
        return (struct phrase){"no value"};
    if (cell_type_deletes_family(cell->type))
        return (struct phrase){"a delete of its row or family"};
    if (cell->type != CELL_PUT)
        return (struct phrase){"a delete"};

    struct decoder *decoder = decoder_new(layout);
    struct buffer text = {0};
    size_t count;
    const struct column_value *values = decoder_read_cell(decoder, cell, &count);
    for (size_t i = 0; i < count; i++) {
        buffer_append_string(&text, i ? "," : "");
        value_show(&text, &values[i].value);
    }
    return quote_and_release(&text, decoder);
}

struct phrase describe_unlike(const struct table_layout *layout, const struct cell *cell,
                              const struct cell *other)
{
    struct phrase content = describe_content(layout, cell);
    if (strcmp(content.text, describe_content(layout, other).text) != 0)
        return content;
    size_t len = strlen(content.text);
    if (bytes_equal(cell->value, other->value))
        snprintf(content.text + len, sizeof content.text - len, " with another TTL");
    else
        snprintf(content.text + len, sizeof content.text - len, " (which differs from byte %zu on)",
                 bytes_shared(cell->value, other->value) + 1);
    return content;
}
