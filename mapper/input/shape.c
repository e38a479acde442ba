#include "mapper/input/shape.h"

#include "base/text.h"
#include "formats/number_syntax.h"
#include "mapper/input/hadoop_lines.h"
#include "mapper/input/limits.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

/* A `skip` larger than this passes over records, which later ones may well equal. */
#define MAX_REMEMBERED_LINES 100
/* How many records are looked at for a decimal comma. */
#define TELLING_RECORDS 200

/* Takes the first line off whole lines, and gives it without its end. */
static struct bytes take_line(struct bytes *text)
{
    struct bytes line = bytes_of(text->data, scan_first_line(*text));
    *text = bytes_after(*text, line.len);
    while (line.len && (line.data[line.len - 1] == '\n' || line.data[line.len - 1] == '\r'))
        line.len--;
    return line;
}

static bool is_all_blank(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!is_blank(text.data[i]) && text.data[i] != '\n' && text.data[i] != '\r')
            return false;
    return true;
}

static struct bytes whole_lines(struct bytes start, bool whole)
{
    uint8_t *end = (uint8_t *)start.data + start.len;
    if (whole) {
        memcpy(end, "\n\0", SCAN_LOOKAHEAD + 1);
        return bytes_of(start.data, start.len + 1);
    }
    start.len -= SCAN_LOOKAHEAD;
    while (start.len && !scan_ends_line(start.data + start.len - 1))
        start.len--;
    return start;
}

static bool has_number(struct bytes line)
{
    for (size_t i = 1; i < line.len; i++)
        if (isdigit(line.data[i]) && !isalnum(line.data[i - 1]) && !strchr("/^-", line.data[i - 1]))
            return true;
    return false;
}

/* A header behind '#' may have lines of units below it, also behind '#'. Where those could be
 * records that start with a '#', they are left to be read as records. */
static struct bytes pass_units(struct bytes text)
{
    struct bytes rest = text;
    while (rest.len && rest.data[0] == '#')
        if (has_number(take_line(&rest)))
            return text;
    return is_all_blank(rest) ? text : rest;
}

static struct bytes skip_any(struct bytes text, const char *bytes, size_t most)
{
    for (; most && text.len && text.data[0] && strchr(bytes, text.data[0]); most--)
        text = bytes_after(text, 1);
    return text;
}

/* Takes the value from what follows a label: `: 45`, `:;A001;;` or `","OTTAWA"`. */
static struct bytes labelled_value(struct bytes rest, const char *separator)
{
    rest = skip_any(skip_any(rest, "\" ", SIZE_MAX), ":=", 1);
    if (rest.len > 1 && rest.data[0] == '"' && rest.data[1] == (uint8_t)*separator)
        rest = bytes_after(rest, 1);
    rest = trim_blanks(skip_any(skip_any(rest, " ", SIZE_MAX), separator, 1));
    while (rest.len && rest.data[rest.len - 1] == (uint8_t)*separator)
        rest.len--;
    if (rest.len >= 2 && rest.data[0] == '"' && rest.data[rest.len - 1] == '"')
        rest = bytes_of(rest.data + 1, rest.len - 2);
    return trim_blanks(rest);
}

static struct bytes from_label(struct bytes line)
{
    return skip_any(line, "#\" \t", SIZE_MAX);
}

/* Whether a label surely ends before this, and is not just the first word of another. */
static bool is_label_end(struct bytes rest, char separator)
{
    rest = skip_any(rest, " ", SIZE_MAX);
    return !rest.len || strchr((char[]){'"', ':', '=', '\t', separator, 0}, rest.data[0]);
}

const char *shape_label_of(const struct shape *shape, const struct input_spec *spec,
                           struct bytes line)
{
    line = from_label(line);
    for (size_t i = 0; i < spec->label_count; i++) {
        size_t len = strlen(spec->labels[i]);
        if (shape->source.labelled[i].form != FIELD_ABSENT && line.len >= len &&
            !strncasecmp((const char *)line.data, spec->labels[i], len) &&
            is_label_end(bytes_after(line, len), shape->source.separator))
            return spec->labels[i];
    }
    return NULL;
}

/* "Station: 7" answers to the label "Station" better than an earlier "Station Name: X" does. */
static struct raw_field find_label(struct bytes preamble, const char *label, char separator)
{
    struct raw_field found = field_absent();
    struct buffer wanted = {0}, start = {0};
    size_t len = name_fold(&wanted, bytes_of_string(label)).len;
    while (preamble.len) {
        struct bytes line = from_label(take_line(&preamble));
        if (line.len < len ||
            !bytes_equal(name_fold(&start, bytes_of(line.data, len)), buffer_bytes(&wanted)))
            continue;
        struct bytes rest = bytes_after(line, len);
        bool marked = is_label_end(rest, separator);
        if (marked || (found.form == FIELD_ABSENT && rest.data[0] == ' '))
            found = field_of(labelled_value(rest, (char[]){separator, 0}), FIELD_BARE);
        if (marked)
            break;
    }
    buffer_release(&wanted);
    buffer_release(&start);
    return found;
}

static int read_preamble(struct source *source, const struct input_spec *spec, struct bytes text,
                         struct arena *arena, struct error *err)
{
    uint8_t *preamble = arena_alloc(arena, text.len + 1, 1), *end = preamble;
    for (uint64_t number = 1; text.len; number++) {
        struct bytes line = take_line(&text);
        if (text_utf8_prefix(line) < line.len)
            return error_set(err, ERROR_REFUSED, "line %" PRIu64 ": %s " NOT_UTF8, number,
                             text_quote(line).text);
        end = store_bytes(end, line);
        *end++ = '\n';
    }
    source->preamble = bytes_of(preamble, (size_t)(end - preamble));
    struct raw_field *labelled = ARENA_ARRAY(arena, struct raw_field, spec->label_count);
    for (size_t i = 0; i < spec->label_count; i++)
        labelled[i] = find_label(source->preamble, spec->labels[i], source->separator);
    source->labelled = labelled;
    return 0;
}

static void filter_add(uint64_t *filter, uint8_t first, size_t len)
{
    filter[first] |= (uint64_t)1 << (len & 63);
}

static void remember_head(struct shape *shape, const struct input_spec *spec, struct arena *arena)
{
    /* In a file of one column, a line that says what the header does may well be a record. */
    if (spec->skip > MAX_REMEMBERED_LINES ||
        (shape->source.column_count == 1 && spec->format != INPUT_FIXED))
        return;
    for (struct bytes text = without_bom(shape->head); scan_first_line(text);) {
        struct bytes line = take_line(&text);
        if (!line.len)
            continue;
        name_table_add(&shape->head_lines, arena, line, 0);
        filter_add(shape->line_filter, line.data[0], line.len);
    }
    for (size_t i = 0; i < shape->header.count; i++) {
        /* The other case of a letter outside ASCII starts with the same byte or its neighbour. */
        struct bytes name = bytes_of_string(shape->header.names[i]);
        filter_add(shape->name_filter, name.data[0], name.len);
        filter_add(shape->name_filter, name.data[0] ^ (name.data[0] < 0x80 ? 0x20 : 0x01),
                   name.len);
    }
    shape->name_filter['#'] = UINT64_MAX;
}

static bool is_optional(const struct header *header, const struct input_spec *spec, size_t place)
{
    for (size_t i = 0; i < spec->column_count; i++)
        if (header->places[i] == place)
            return spec->columns[i].optional;
    return false;
}

/* A row may end in a separator only if the header or the first record does. Elsewhere one field
 * too many is more likely a stray separator that has moved values into the wrong columns. */
static void bound_fields(struct shape *shape, const struct input_spec *spec, struct bytes records,
                         struct rows *rows)
{
    const struct header *header = &shape->header;
    shape->fewest_fields = header->count;
    while (!header->end && shape->fewest_fields > 1 &&
           is_optional(header, spec, shape->fewest_fields - 1))
        shape->fewest_fields--;

    struct row row;
    shape->most_fields = header->width;
    rows_start(rows, shape->dialect, records, 1, 0);
    while (rows_next(rows, &row))
        if (row_width(&row)) {
            if (row_width(&row) <= header->count)
                shape->most_fields = size_max(shape->most_fields, row.count);
            break;
        }
}

/* A leading zero marks a list of codes, as in "+0020,1". */
static bool has_decimal_comma(struct bytes text, struct buffer *room)
{
    struct number number;
    struct bytes digits = skip_any(text, "+-", 1);
    return digits.len > 1 && memchr(digits.data, ',', digits.len) &&
           !(digits.data[0] == '0' && is_digit(digits.data[1])) &&
           number_read(text, MARK_POINT, false, room, &number) == NUMBER_BAD &&
           number_read(text, MARK_COMMA, false, room, &number) == NUMBER_OK;
}

/* Where commas separate the fields, one inside a value may as well separate a list. */
static bool shows_decimal_commas(struct dialect dialect, struct bytes records, struct rows *rows)
{
    if (dialect.separator == ',' || !memchr(records.data, ',', records.len))
        return false;
    struct buffer room = {0};
    struct row row;
    bool found = false;
    rows_start(rows, dialect, records, SCAN_WINDOW, 0);
    for (size_t n = 0; !found && n < TELLING_RECORDS && rows_next(rows, &row); n++)
        for (size_t i = 0; !found && i < row.count; i++)
            found = has_decimal_comma(trim_blanks(field_bytes(row.fields[i])), &room);
    buffer_release(&room);
    return found;
}

static void use_spec_columns(struct source *source, const struct input_spec *spec,
                             struct arena *arena)
{
    static const char *const blob[] = {"bytes"};
    const char **names = ARENA_ARRAY(arena, const char *, spec->column_count);
    size_t *places = ARENA_ARRAY(arena, size_t, spec->column_count);
    bool is_blob = spec->format == INPUT_BLOB;
    for (size_t i = 0; i < spec->column_count; i++) {
        names[i] = spec->columns[i].name;
        places[i] = is_blob ? 0 : i;
    }
    source->columns = is_blob ? blob : names;
    source->column_count = is_blob ? 1 : spec->column_count;
    source->places = places;
}

/* Moves `text` past the header, and `preamble_end` to its start. */
static int read_header(struct shape *shape, const struct input_spec *spec, struct bytes *text,
                       const uint8_t **preamble_end, struct rows *rows, struct arena *arena,
                       struct error *err)
{
    struct header *header = &shape->header;
    if (header_read(header, spec, *text, rows, arena, err) < 0)
        return -1;
    *preamble_end = text->data + header->start;
    *text = bytes_after(*text, header->end);
    if (header->commented)
        *text = pass_units(*text);
    if (spec->format == INPUT_FIXED)
        return 0;
    shape->dialect = header->dialect;
    shape->source.separator = header->dialect.by_blanks ? 0 : (char)header->dialect.separator;
    shape->source.columns = header->names;
    shape->source.column_count = header->count;
    shape->source.places = header->places;
    shape->source.has_decimal_commas = shows_decimal_commas(shape->dialect, *text, rows);
    bound_fields(shape, spec, *text, rows);
    return 0;
}

int shape_read(struct shape *shape, const struct input_spec *spec, struct bytes start, bool whole,
               const struct shape *model, struct rows *rows, struct arena *arena, struct error *err)
{
    shape->dialect = DIALECT_LINES;
    shape->first_line = 1;
    use_spec_columns(&shape->source, spec, arena);
    if (spec->format == INPUT_BLOB)
        return read_preamble(&shape->source, spec, bytes_of("", 0), arena, err);

    struct bytes text = without_bom(whole_lines(start, whole));
    const uint8_t *preamble_start = text.data;
    for (size_t i = 0; i < spec->skip && text.len; i++)
        take_line(&text);
    if (!text.len && !whole && spec->skip)
        return error_set(err, ERROR_REFUSED, "the lines to skip take more than %s",
                         text_size(MAX_HEAD_SIZE).text);
    const uint8_t *preamble_end = spec->manner ? preamble_start : text.data;
    if (spec->manner)
        shape->fewest_fields = hadoop_describe(&shape->source, spec, arena);
    bool may_have_header =
        !spec->manner && spec->format != INPUT_JSONL && !(whole && is_all_blank(text));
    if (may_have_header && read_header(shape, spec, &text, &preamble_end, rows, arena, err) < 0)
        return -1;
    if (model && spec->all_columns && !spec->manner)
        header_respell(&shape->header, &model->header, arena);

    size_t head_len = size_min((size_t)(text.data - start.data), start.len);
    shape->head = arena_bytes(arena, bytes_of(start.data, head_len));
    shape->first_line += scan_survey(DIALECT_LINES, bytes_of(start.data, head_len), false).lines;
    remember_head(shape, spec, arena);
    return read_preamble(&shape->source, spec,
                         bytes_of(preamble_start, (size_t)(preamble_end - preamble_start)), arena,
                         err);
}
