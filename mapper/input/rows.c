#include "mapper/input/rows.h"

#include "mapper/input/limits.h"

#include <stdlib.h>

void rows_init(struct rows *rows)
{
    *rows = (struct rows){.fields = memory_resize(NULL, MAX_FIELDS + 1, sizeof *rows->fields)};
    marks_init(&rows->marks);
}

void rows_release(struct rows *rows)
{
    marks_release(&rows->marks);
    free(rows->fields);
    buffer_release(&rows->unquoted);
}

void rows_start(struct rows *rows, struct dialect dialect, struct bytes text, size_t window,
                uint64_t line)
{
    rows->dialect = dialect;
    rows->text = text;
    rows->window = window;
    rows->at = text.data;
    rows->line = line;
    rows->next_row = rows->marks.row_count = 0;
}

static void split_bare(const uint8_t *base, size_t start, const uint32_t *ends, size_t count,
                       struct raw_field *restrict fields)
{
    for (size_t i = 0; i < count; start = ends[i++] + 1)
        fields[i] = (struct raw_field){base + start, ends[i] - (uint32_t)start, FIELD_BARE};
}

/* For when quotes, if a field has them, are its first and last bytes and no others. */
static void split_quoted(const uint8_t *base, size_t start, const uint32_t *ends, size_t count,
                         uint8_t quote, struct raw_field *restrict fields)
{
    _Static_assert(FIELD_BARE == 0 && FIELD_QUOTED == 1, "the form is computed");
    for (size_t i = 0; i < count; start = ends[i++] + 1) {
        uint32_t quoted = base[start] == quote;
        fields[i] = (struct raw_field){
            base + start + quoted, ends[i] - (uint32_t)start - 2 * quoted, (enum field_form)quoted};
    }
}

/* Undoes the quotes of a field that starts with one, and gives what follows the closing quote. */
static struct bytes unquote(struct rows *rows, struct raw_field *field)
{
    const uint8_t quote = rows->dialect.quote;
    const uint8_t *at = field->data + 1, *end = field->data + field->len;
    const uint8_t *close = memchr(at, quote, (size_t)(end - at));
    *field = field_of(bytes_of(at, (size_t)(close - at)), FIELD_QUOTED);
    if (close[1] == quote) {
        uint8_t *start = rows->unquoted.data + rows->unquoted.len, *out = start;
        while (close[1] == quote) {
            out = store_bytes(out, bytes_of(at, (size_t)(close + 1 - at)));
            at = close + 2;
            close = memchr(at, quote, (size_t)(end - at));
        }
        out = store_bytes(out, bytes_of(at, (size_t)(close - at)));
        buffer_commit(&rows->unquoted, out);
        *field = field_of(bytes_of(start, (size_t)(out - start)), FIELD_QUOTED);
    }
    return bytes_of(close + 1, (size_t)(end - close - 1));
}

static void drop_separator_blanks(struct row *row, uint8_t quote)
{
    bool all = true;
    for (size_t i = 1; i < row->count; i++)
        all &= !row->fields[i].len || row->fields[i].data[0] == ' ';
    for (size_t i = 1; i < row->count; i++) {
        struct raw_field *field = &row->fields[i];
        if (field->data[0] == ' ' && field->len && (all || (quote && field->data[1] == quote)))
            *field = field_of(bytes_after(field_bytes(*field), 1), FIELD_BARE);
    }
}

static void unquote_all(struct rows *rows, struct row *row)
{
    rows->unquoted.len = 0;
    buffer_reserve(&rows->unquoted, row->raw.len); /* so that it never moves */
    for (size_t i = 0; i < row->count; i++)
        if (row->fields[i].data[0] == rows->dialect.quote &&
            trim_blanks(unquote(rows, &row->fields[i])).len && !row->misquoted)
            row->misquoted = i + 1;
    row->spans_lines =
        memchr(row->raw.data, '\n', row->raw.len) || memchr(row->raw.data, '\r', row->raw.len);
    if (row->spans_lines)
        rows->line += scan_survey(DIALECT_LINES, row->raw, false).lines;
}

static bool split_by_blanks(struct row *row)
{
    const uint8_t *at = row->raw.data, *end = at + row->raw.len;
    for (row->count = 0; row->count <= MAX_FIELDS; row->count++) {
        while (is_blank(*at))
            at++;
        if (at == end)
            return true;
        const uint8_t *start = at;
        while (at < end && !is_blank(*at))
            at++;
        row->fields[row->count] = field_of(bytes_of(start, (size_t)(at - start)), FIELD_BARE);
    }
    return false;
}

static bool split(struct rows *rows, const uint32_t *ends, struct row *row)
{
    struct dialect dialect = rows->dialect;
    size_t start = (size_t)(row->raw.data - rows->marked);
    if (dialect.by_blanks)
        return split_by_blanks(row);
    if (rows->marks.quoted && !rows->marks.irregular && !dialect.spaced) {
        split_quoted(rows->marked, start, ends, row->count, dialect.quote, row->fields);
        return true;
    }
    split_bare(rows->marked, start, ends, row->count, row->fields);
    if (dialect.spaced)
        drop_separator_blanks(row, dialect.quote);
    if (rows->marks.quoted)
        unquote_all(rows, row);
    return true;
}

static bool mark_more(struct rows *rows)
{
    struct bytes rest = bytes_after(rows->text, (size_t)(rows->at - rows->text.data));
    scan_marks(rows->dialect, rest, rows->window, &rows->marks);
    rows->marked = rows->at;
    rows->next_row = rows->next_field = 0;
    return rows->marks.row_count > 0;
}

bool rows_next(struct rows *rows, struct row *row)
{
    for (;;) {
        if (rows->next_row == rows->marks.row_count && !mark_more(rows))
            return false;
        size_t first = rows->next_field;
        size_t last = rows->marks.row_ends[rows->next_row++];
        const uint8_t *start = rows->at, *end = rows->marked + rows->marks.field_ends[last];
        if (end > start) {
            *row = (struct row){
                .raw = bytes_of(start, (size_t)(end - start)),
                .fields = rows->fields,
                .count = last + 1 - first,
                .line = rows->line,
            };
            if (!split(rows, rows->marks.field_ends + first, row))
                return false;
        }
        rows->next_field = last + 1;
        rows->at = end + 1;
        rows->line += scan_ends_line(end);
        if (end > start)
            return true;
    }
}

struct raw_field field_absent(void)
{
    static const uint8_t nothing[BYTES_SLACK];
    return (struct raw_field){nothing, 0, FIELD_ABSENT};
}

size_t row_width(const struct row *row)
{
    size_t width = row->count;
    while (width && !trim_blanks(field_bytes(row->fields[width - 1])).len)
        width--;
    return width;
}
