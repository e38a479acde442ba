/* Taking a template's text apart. A field may hold the very character that follows it, so every cut
 * is tried. A cut counts if each piece reads as a value that would be written the same way again,
 * and the text is readable if exactly one cut counts. */
#include "schema/template.h"

#include "formats/value_parser.h"

/* Text that is mostly separators has too many cuts to try, and is given up as ambiguous. */
#define MAX_TRIES 4096

struct search {
    const struct text_template *t;
    struct bytes text;
    uint8_t *work;    /* as long as the text: each piece is undone in its own place here */
    uint8_t *rewrite; /* room for any one piece */
    size_t ends[TEMPLATE_MAX_PIECES];
    size_t found_ends[TEMPLATE_MAX_PIECES];
    int found;
    int tries;
};

/* Nothing tells where one piece of varying width ends if another follows before any fixed text. */
static bool has_clear_ends(const struct text_template *t)
{
    int varying = 0;
    for (size_t i = 0; i < t->piece_count; i++) {
        varying = (t->pieces[i].before.len ? 0 : varying) + !t->pieces[i].result.width;
        if (varying > 1)
            return false;
    }
    return true;
}

const struct template_piece *template_source_of(const struct text_template *t, size_t field)
{
    const struct template_piece *best = NULL;
    for (size_t i = 0; i < t->piece_count; i++) {
        const struct template_piece *piece = &t->pieces[i];
        if (piece->field != field || piece->result.hashed)
            continue;
        if (!best || (best->result.coarse &&
                      (!piece->result.coarse || piece->result.width > best->result.width)))
            best = piece;
    }
    return has_clear_ends(t) ? best : NULL;
}

static bool undo_piece(const struct search *s, const struct template_piece *piece, size_t start,
                       size_t end, struct value *value)
{
    uint8_t *work = memcpy(s->work + start, s->text.data + start, end - start);
    if (!value_parse_spelled(piece->result.type, NULL, bytes_of(work, end - start), value))
        return false;
    for (size_t i = piece->filter_count; i-- && !piece->result.hashed;)
        if (!filter_undo(&piece->filters[i], value, work))
            return false;
    return true;
}

static bool piece_fits(const struct search *s, const struct template_piece *piece, size_t start,
                       size_t end)
{
    if (!piece->filter_count && type_is_string(piece->result.type))
        return true;
    struct value value;
    if (!undo_piece(s, piece, start, end, &value))
        return false;
    if (piece->result.hashed)
        return true;
    struct error ignored;
    uint8_t *written = template_store_piece(piece, &value, s->rewrite, &ignored);
    return written && bytes_equal(bytes_of(s->rewrite, (size_t)(written - s->rewrite)),
                                  bytes_of(s->text.data + start, end - start));
}

static struct bytes fixed_before(const struct text_template *t, size_t piece)
{
    return piece < t->piece_count ? t->pieces[piece].before : t->end;
}

/* The fixed text before the piece is known to be at `at`. */
static void search_from(struct search *s, size_t index, size_t at) // NOLINT(misc-no-recursion)
{
    size_t start = at + fixed_before(s->t, index).len;
    if (index == s->t->piece_count) {
        if (start == s->text.len && !s->found++)
            memcpy(s->found_ends, s->ends, index * sizeof *s->ends);
        return;
    }
    const struct template_piece *piece = &s->t->pieces[index];
    struct bytes next = fixed_before(s->t, index + 1);
    if (start + next.len >= s->text.len)
        return;
    size_t last = s->text.len - next.len;
    size_t end = index + 1 == s->t->piece_count ? last : start + 1;
    if (piece->result.width) {
        end = start + piece->result.width;
        last = end < last ? end : last;
    }
    for (; end <= last && s->found < 2; end++) {
        if (next.len && (s->text.data[end] != next.data[0] ||
                         !bytes_has_prefix(bytes_after(s->text, end), next)))
            continue;
        s->ends[index] = end;
        if (++s->tries > MAX_TRIES)
            s->found = 2;
        else if (piece_fits(s, piece, start, end))
            search_from(s, index + 1, end);
    }
}

bool template_read(const struct text_template *t, struct bytes text, struct buffer *room,
                   struct value *values)
{
    room->len = 0;
    struct search s;
    s.t = t;
    s.text = text;
    s.work = buffer_reserve(room, 2 * text.len + BYTES_SLACK + t->fixed_room);
    s.rewrite = s.work + text.len + BYTES_SLACK;
    s.found = s.tries = 0;
    if (bytes_has_prefix(text, fixed_before(t, 0)))
        search_from(&s, 0, 0);
    if (s.found != 1)
        return false;

    for (size_t i = 0; i < t->field_count; i++) {
        const struct template_piece *piece = template_source_of(t, i);
        values[i] = (struct value){.type = t->fields[i].type, .missing = true};
        if (!piece)
            continue;
        size_t index = (size_t)(piece - t->pieces);
        size_t start = (index ? s.found_ends[index - 1] : 0) + piece->before.len;
        undo_piece(&s, piece, start, s.found_ends[index], &values[i]);
    }
    return true;
}
