#include "schema/template.h"

#include "base/memory.h"
#include "formats/value_parser.h"

/* Reads up to the next opening brace or the end. */
static int read_fixed(const char **at, struct arena *arena, struct bytes *out, struct error *err)
{
    struct buffer escaped = {0};
    for (; **at && (!strchr("{}", **at) || (*at)[1] == **at); ++*at) {
        buffer_append_byte(&escaped, (uint8_t) * *at);
        *at += **at == '{' || **at == '}';
    }
    struct buffer raw = {0};
    text_unescape(&raw, buffer_bytes(&escaped));
    *out = arena_bytes(arena, buffer_bytes(&raw));
    buffer_release(&raw);
    buffer_release(&escaped);
    return **at == '}' ? error_set(err, ERROR_USAGE, "a } closes nothing; write }} for a brace")
                       : 0;
}

static size_t add_field(struct text_template *t, struct bytes name, struct arena *arena)
{
    for (size_t i = 0; i < t->field_count; i++)
        if (bytes_equal(name, bytes_of_string(t->fields[i].name)))
            return i;
    ARENA_PUSH(arena, t->fields, t->field_count)->name =
        (const char *)arena_bytes(arena, name).data;
    return t->field_count - 1;
}

/* Reads from after an opening brace to after the closing one. */
static int read_braces(struct text_template *t, struct template_piece *piece, const char **at,
                       struct arena *arena, struct error *err)
{
    const char *close = *at + strcspn(*at, "{}");
    if (*close != '}')
        return error_set(err, ERROR_USAGE, "a { is never closed; write {{ for a brace");
    const char *next = *at + strcspn(*at, "|}");
    struct bytes name = text_trimmed(bytes_of(*at, (size_t)(next - *at)));
    if (!name.len)
        return error_set(err, ERROR_USAGE, "a pair of braces names no field");
    piece->field = add_field(t, name, arena);
    piece->filter_text = "";
    while (next < close) {
        struct bytes word = bytes_of(next + 1, strcspn(next + 1, "|}"));
        const char *text = (const char *)arena_bytes(arena, text_trimmed(word)).data;
        if (filter_parse(ARENA_PUSH(arena, piece->filters, piece->filter_count), text, arena, err) <
            0)
            return -1;
        piece->filter_text = arena_format(arena, "%s|%s", piece->filter_text, text);
        next += 1 + word.len;
    }
    *at = close + 1;
    return 0;
}

static int read_pieces(struct text_template *t, struct arena *arena, struct error *err)
{
    for (const char *at = t->source;;) {
        if (read_fixed(&at, arena, &t->end, err) < 0)
            return -1;
        if (!*at++)
            return 0;
        if (t->piece_count == TEMPLATE_MAX_PIECES)
            return error_set(err, ERROR_USAGE, "it has more than %d fields", TEMPLATE_MAX_PIECES);
        struct template_piece *piece = ARENA_PUSH(arena, t->pieces, t->piece_count);
        piece->before = t->end;
        if (read_braces(t, piece, &at, arena, err) < 0)
            return -1;
    }
}

static int wrap_error(const struct text_template *t, struct error *err)
{
    return error_wrap(err, "template %s", text_quote(bytes_of_string(t->source)).text);
}

struct text_template *template_parse(const char *source, struct arena *arena, struct error *err)
{
    struct text_template *t = ARENA_NEW(arena, struct text_template);
    t->source = arena_string(arena, source);
    if (read_pieces(t, arena, err) == 0)
        return t;
    wrap_error(t, err);
    return NULL;
}

int template_bind(struct text_template *t, struct error *err)
{
    t->fixed_room = t->end.len;
    for (size_t i = 0; i < t->piece_count; i++) {
        struct template_piece *piece = &t->pieces[i];
        const struct field *field = &t->fields[piece->field];
        piece->result = (struct filter_flow){.type = field->type, .room = VALUE_TEXT_MAX_SIZE};
        for (size_t f = 0; f < piece->filter_count; f++) {
            if (filter_bind(&piece->filters[f], &piece->result, err) == 0)
                continue;
            error_wrap(err, "field %s", field->name);
            return wrap_error(t, err);
        }
        t->fixed_room += piece->before.len + piece->result.room;
    }
    return 0;
}

static bool is_text(struct bytes fixed)
{
    return text_utf8_prefix(fixed) == fixed.len && !memchr(fixed.data, 0, fixed.len);
}

enum value_type template_type(const struct text_template *t)
{
    const struct template_piece *first = t->pieces;
    if (t->piece_count == 1 && !first->before.len && !t->end.len && first->filter_count &&
        first->filters[first->filter_count - 1].kind == FILTER_BYTES)
        return first->filters[first->filter_count - 1].input;
    for (size_t i = 0; i < t->piece_count; i++)
        if (t->pieces[i].result.type == TYPE_BYTES || !is_text(t->pieces[i].before))
            return TYPE_BYTES;
    return is_text(t->end) ? TYPE_TEXT : TYPE_BYTES;
}

struct bytes template_pattern(const struct text_template *t, struct arena *arena)
{
    uint8_t *start = arena_alloc(arena, t->fixed_room + 1, 1);
    uint8_t *at = start;
    for (size_t i = 0; i < t->piece_count; i++) {
        at = store_bytes(at, t->pieces[i].before);
        *at++ = '*';
    }
    return bytes_of(start, (size_t)(store_bytes(at, t->end) - start));
}

bool template_same_bytes(const struct text_template *a, const struct text_template *b)
{
    if (a->piece_count != b->piece_count || !bytes_equal(a->end, b->end))
        return false;
    for (size_t i = 0; i < a->piece_count; i++) {
        const struct template_piece *x = &a->pieces[i];
        const struct template_piece *y = &b->pieces[i];
        if (x->field != y->field || a->fields[x->field].type != b->fields[y->field].type ||
            !bytes_equal(x->before, y->before) || strcmp(x->filter_text, y->filter_text) != 0)
            return false;
    }
    return true;
}

size_t template_room(const struct text_template *t, const struct value *const *values)
{
    size_t room = t->fixed_room;
    for (size_t i = 0; i < t->piece_count; i++) {
        const struct value *value = values[t->pieces[i].field];
        if (type_is_string(value->type) && !value->missing)
            room += value->bytes.len;
    }
    return room;
}

uint8_t *template_store_piece(const struct template_piece *piece, const struct value *value,
                              uint8_t *at, struct error *err)
{
    struct value filtered;
    if (piece->filter_count) {
        filtered = *value;
        value = &filtered;
    }
    for (size_t i = 0; i < piece->filter_count; i++)
        if (filter_apply(&piece->filters[i], &filtered, at, err) < 0)
            return NULL;
    if (!type_is_string(value->type))
        return value_store_text(at, value);
    if (value->bytes.data == at)
        return at + value->bytes.len;
    return store_padded(at, value->bytes.data, value->bytes.len);
}

uint8_t *template_store(const struct text_template *t, const struct value *const *values,
                        uint8_t *at, struct error *err)
{
    for (size_t i = 0; i < t->piece_count; i++) {
        const struct template_piece *piece = &t->pieces[i];
        const struct value *value = values[piece->field];
        at = store_padded(at, piece->before.data, piece->before.len);
        if (!value->missing && !(at = template_store_piece(piece, value, at, err))) {
            error_wrap(err, "field %s", t->fields[piece->field].name);
            return NULL;
        }
    }
    return store_padded(at, t->end.data, t->end.len);
}

int template_append(const struct text_template *t, const struct value *const *values,
                    struct buffer *out, struct error *err)
{
    uint8_t *end = template_store(t, values, buffer_reserve(out, template_room(t, values)), err);
    if (!end)
        return -1;
    buffer_commit(out, end);
    return 0;
}
