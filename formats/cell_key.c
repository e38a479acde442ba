#include "formats/cell_key.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>

uint8_t *store_cell_key(uint8_t *at, const struct cell *cell)
{
    at = store_bytes(store_be16(at, (uint16_t)cell->row.len), cell->row);
    *at++ = (uint8_t)cell->family.len;
    at = store_bytes(store_bytes(at, cell->family), cell->qualifier);
    at = store_be64(at, (uint64_t)cell->timestamp);
    *at++ = (uint8_t)cell->type;
    return at;
}

void cell_key_append(struct buffer *out, const struct cell *cell)
{
    store_cell_key(buffer_extend(out, cell_key_size(cell)), cell);
}

/* The shortest prefix of `next` that is above `last`. */
static struct bytes distinct_prefix(struct bytes last, struct bytes next)
{
    return bytes_of(next.data, bytes_shared(last, next) + 1);
}

struct cell cell_key_between(const struct cell *last, const struct cell *next)
{
    struct cell key = {.row = next->row, .timestamp = INT64_MAX, .type = CELL_FIRST};
    if (!bytes_equal(last->row, next->row)) {
        key.row = distinct_prefix(last->row, next->row);
    } else if (!bytes_equal(last->qualifier, next->qualifier)) {
        key.family = next->family;
        key.qualifier = distinct_prefix(last->qualifier, next->qualifier);
    } else {
        key = *next;
    }
    return key;
}

static void append_clipped(struct buffer *out, struct bytes name, size_t limit)
{
    size_t start = out->len;
    text_escape(out, bytes_of(name.data, size_min(name.len, limit + 1)));
    if (out->len - start > limit) {
        out->len = start + limit;
        buffer_append_string(out, "...");
    }
}

struct phrase cell_key_describe(const struct cell *cell)
{
    struct buffer text = {0};
    buffer_append_string(&text, "row \"");
    append_clipped(&text, cell->row, 96);
    buffer_append_string(&text, "\", column \"");
    append_clipped(&text, cell->family, 20);
    buffer_append_byte(&text, ':');
    append_clipped(&text, cell->qualifier, 48);
    buffer_printf(&text, "\", timestamp %" PRId64 ", ", cell->timestamp);
    if (cell_type_name(cell->type))
        buffer_append_string(&text, cell_type_name(cell->type));
    else
        buffer_printf(&text, "type %u", (unsigned)cell->type);

    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s", buffer_string(&text));
    buffer_release(&text);
    return phrase;
}
