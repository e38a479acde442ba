/* Guesses how a file is laid out. Each way to split lines is tried, and the one wins under which
 * nearly all have as many fields. The data starts where lines begin to hold numbers. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/input/limits.h"
#include "mapper/input/rows.h"
#include "mapper/suggest/guess.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>

#define MAX_FIXED_WIDTH 1024
#define MAX_FIXED_FIELDS 40

struct line_facts {
    size_t number;
    size_t count;   /* of fields */
    size_t numbers; /* fields that are a number or a date */
    size_t led;     /* fields that start like one */
    size_t words;   /* the other fields, but for those with no value */
    bool is_series; /* it ends in numbers that go up by one, as the years of a wide table do */
    bool is_prose;
};

struct splitting {
    struct dialect dialect;
    struct line_facts *lines;
    size_t count;
    size_t usual;      /* the number of fields that most lines have */
    size_t data_start; /* among `lines` */
    size_t widest, shorter, longer;
};

static bool is_binary(struct bytes head)
{
    size_t controls = 0;
    for (size_t i = 0; i < head.len; i++)
        controls += head.data[i] < '\t' || (head.data[i] > '\r' && head.data[i] < 0x1A);
    return memchr(head.data, 0, head.len) || controls > head.len / 50 + 1;
}

/* Western text has its accents one at a time, and Chinese its bytes in pairs. */
static const char *guess_encoding(const struct sample_file *file)
{
    struct bytes head = file->head;
    if (bytes_has_prefix(head, bytes_of("\xFF\xFE", 2)) ||
        bytes_has_prefix(head, bytes_of("\xFE\xFF", 2)))
        return "utf-16";
    if (text_utf8_prefix(head) + (file->whole ? 0 : 3) >= head.len || is_binary(head))
        return NULL;
    size_t high = 0;
    size_t after_high = 0;
    for (size_t i = 1; i < head.len; i++) {
        high += head.data[i] >= 0x80;
        after_high += head.data[i] >= 0x80 && head.data[i - 1] >= 0x80;
    }
    return after_high * 5 > high * 2 ? "gbk" : "windows-1252";
}

/* As much as can be decoded, in whole lines. */
static int decode(const struct sample_file *file, const char *encoding, struct buffer *out,
                  struct error *err)
{
    iconv_t converter = iconv_open("UTF-8", encoding ? encoding : "UTF-8");
    if ((intptr_t)converter == -1)
        return error_set(err, ERROR_USAGE, "--encoding: iconv does not know %s", encoding);
    char *from = (char *)file->head.data;
    size_t left = file->head.len;
    size_t room = 4 * left + 1;
    char *to = (char *)buffer_reserve(out, room + 1);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    buffer_commit(out, (uint8_t *)to);
    if (file->whole)
        buffer_append_byte(out, '\n');
    memset(out->data + out->len, 0, BYTES_SLACK);
    return 0;
}

static void describe_fields(const struct row *row, struct line_facts *facts)
{
    size_t series = 0;
    long previous = 0;
    for (size_t i = 0; i < row->count; i++) {
        struct bytes text = trim_blanks(field_bytes(row->fields[i]));
        size_t first = text.len > 1 && strchr("+-.,", text.data[0]);
        bool led = text.len && isdigit(text.data[first]);
        bool number = led;
        long value = 0;
        for (size_t at = 0; number && at < text.len; at++) {
            number = strchr("0123456789+-.,:/ TZ", text.data[at]);
            value = (value * 10 + text.data[at] - '0') % 100000;
        }
        facts->led += led;
        facts->words += !led && text.len && !is_marker_word(text);
        facts->numbers += number;
        facts->is_prose |=
            !number && (memchr(text.data, '.', text.len) || memchr(text.data, '@', text.len));
        series = number && value == previous + 1 ? series + 1 : 0;
        previous = number ? value : -2;
    }
    size_t enough = previous >= 1700 && previous <= 2200 ? 2 : 4; /* years are more telling */
    facts->is_series =
        series >= enough && series + 1 == facts->numbers && facts->numbers < row->count;
}

static void find_usual_count(struct splitting *s)
{
    size_t *lines_with = NEW_ARRAY(size_t, MAX_FIELDS + 1);
    for (size_t i = s->count / 2; i < s->count; i++)
        if (++lines_with[s->lines[i].count] >= lines_with[s->usual])
            s->usual = s->lines[i].count;
    free(lines_with);
}

static bool holds_labels(const struct splitting *s, size_t index)
{
    const struct line_facts *line = &s->lines[index];
    const struct line_facts *typical = &s->lines[size_min(s->count - 1, MAX_TITLE_LINES)];
    if (line->is_series && !typical->is_series)
        return true;
    /* A record may lack all its numbers, but it does not have words in their place. */
    bool has_more_words = line->words > typical->words || line->count != typical->count;
    return !line->numbers && 2 * line->led < typical->led && has_more_words;
}

static bool starts_data(const struct splitting *s, size_t index)
{
    size_t usual = 0;
    for (size_t i = index; i < index + 4; i++)
        usual += i >= s->count || s->lines[i].count == s->usual;
    return s->lines[index].count == s->usual && usual >= 3 && !holds_labels(s, index);
}

static void split_lines(struct splitting *s, struct bytes text, size_t skip)
{
    struct rows rows;
    rows_init(&rows);
    rows_start(&rows, s->dialect, text, SCAN_WINDOW, 1);
    s->count = s->usual = s->data_start = s->widest = s->shorter = s->longer = 0;
    free(s->lines);
    s->lines = NULL;
    for (struct row row; rows_next(&rows, &row);) {
        if (row.line <= skip || !row_width(&row))
            continue;
        struct line_facts *facts = ARRAY_PUSH(s->lines, s->count);
        *facts = (struct line_facts){.number = row.line, .count = row.count};
        if (s->count <= MAX_TITLE_LINES + 1)
            describe_fields(&row, facts);
    }
    rows_release(&rows);
    find_usual_count(s);
    while (s->data_start + 1 < s->count && !starts_data(s, s->data_start))
        s->data_start++;
    for (size_t i = s->data_start; i < s->count; i++) {
        s->widest = size_max(s->widest, s->lines[i].count);
        s->shorter += s->lines[i].count < s->usual;
        s->longer += s->lines[i].count > s->usual;
    }
}

static bool is_regular(const struct splitting *s)
{
    return s->count && s->data_start <= MAX_TITLE_LINES &&
           (s->shorter + s->longer) * 10 <= s->count - s->data_start;
}

/* A few lines may end in a remark. More than that, and the blanks are inside values. */
static bool is_split_by_blanks(const struct splitting *s)
{
    return is_regular(s) && (!s->data_start || holds_labels(s, s->data_start - 1)) &&
           s->usual > 1 && !s->shorter && s->longer * 50 <= s->count;
}

/* The header's place among the lines, or SIZE_MAX. Lines of units may follow it. */
static size_t find_header(struct splitting *s)
{
    const struct line_facts *first = &s->lines[s->data_start];
    bool has_no_numbers = !s->lines[size_min(s->count - 1, MAX_TITLE_LINES)].led;
    if (has_no_numbers && !first->led && !first->is_prose && s->data_start + 1 < s->count)
        return s->data_start++;
    /* The first records may be the ones that are malformed. */
    for (size_t back = 1; back <= 4 && back <= s->data_start; back++) {
        if (holds_labels(s, s->data_start - back)) {
            s->data_start -= back - 1;
            break;
        }
    }
    size_t header = SIZE_MAX;
    for (size_t i = s->data_start; i-- > 0 && s->data_start - i <= 3 && holds_labels(s, i);) {
        size_t count = s->lines[i].count;
        bool fits =
            count == s->usual || (!s->dialect.by_blanks &&
                                  (count + 1 == s->usual || count == s->usual + 1) && count > 1);
        if (fits && (header == SIZE_MAX || count == s->lines[header].count))
            header = i;
    }
    return header;
}

static const char *made_up_name(size_t place, struct arena *arena)
{
    return arena_format(arena, "column%zu", place + 1);
}

/* Gives whether the header has a name twice. */
static bool name_columns(const struct splitting *s, size_t header, struct bytes text,
                         struct input_spec *spec, struct arena *arena)
{
    size_t count = s->dialect.by_blanks ? s->widest : s->usual;
    const char **names = ARENA_ARRAY(arena, const char *, count);
    struct input_column *extra = ARENA_ARRAY(arena, struct input_column, count);
    struct rows rows;
    struct row row = {0};
    bool repeats = false;
    rows_init(&rows);
    rows_start(&rows, s->dialect, text, SCAN_WINDOW, 1);
    while (header != SIZE_MAX && row.line < s->lines[header].number)
        rows_next(&rows, &row);
    for (size_t i = 0; i < count; i++) {
        struct bytes name = i < row.count ? field_bytes(row.fields[i]) : bytes_of("", 0);
        name = trim_blanks(bytes_after(name, name.len && name.data[0] == '#'));
        names[i] = (const char *)arena_bytes(arena, name).data;
        bool is_taken = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_taken |= !strcmp(names[earlier], names[i]);
        repeats |= is_taken;
        if (!name.len || is_taken)
            names[i] = made_up_name(i, arena);
        if (i >= s->usual)
            extra[spec->column_count++] = (struct input_column){.name = names[i], .optional = true};
    }
    rows_release(&rows);
    spec->names = names;
    spec->name_count = count;
    spec->columns = extra;
    return repeats;
}

static void place_header(struct splitting *s, struct bytes text, struct input_spec *spec,
                         struct arena *arena)
{
    if (spec->name_count || !s->count)
        return;
    size_t header = find_header(s);
    bool is_plain =
        header != SIZE_MAX && header + 1 == s->data_start && !(s->dialect.by_blanks && s->longer);
    struct input_spec named = *spec;
    bool repeats = name_columns(s, header, text, &named, arena);
    if (is_plain && !repeats) {
        spec->skip = s->lines[header].number - 1;
        return;
    }
    *spec = named;
    if (s->data_start)
        spec->skip = s->lines[s->data_start - 1].number;
}

/* Marks the places, in characters, at which some line is not blank. */
static void mark_filled_places(struct bytes text, size_t skip, bool *filled)
{
    struct rows rows;
    rows_init(&rows);
    rows_start(&rows, DIALECT_LINES, text, SCAN_WINDOW, 1);
    for (struct row row; rows_next(&rows, &row);) {
        size_t place = 0;
        for (size_t i = 0; row.line > skip && i < row.raw.len; i++) {
            place += (row.raw.data[i] & 0xC0) != 0x80;
            filled[size_min(place, MAX_FIXED_WIDTH)] |= !is_blank(row.raw.data[i]);
        }
    }
    rows_release(&rows);
}

/* Fields end at the gaps that all lines share, and the last takes whatever is left. */
static void cut_at_gaps(const struct splitting *s, struct bytes text, struct input_spec *spec,
                        struct arena *arena)
{
    for (size_t i = 0; i + 1 < s->count && i < MAX_TITLE_LINES && holds_labels(s, i); i++)
        spec->skip = s->lines[i].number;
    bool filled[MAX_FIXED_WIDTH + 1] = {0};
    mark_filled_places(text, spec->skip, filled);
    struct input_column *columns = ARENA_ARRAY(arena, struct input_column, MAX_FIXED_FIELDS);
    size_t count = 1;
    columns[0] = (struct input_column){.name = made_up_name(0, arena), .first = 1};
    for (size_t place = 1, end = 0; place <= MAX_FIXED_WIDTH && count < MAX_FIXED_FIELDS; place++) {
        if (filled[place] && end && end < place - 1) {
            columns[count - 1].last = end;
            columns[count] =
                (struct input_column){.name = made_up_name(count, arena), .first = end + 1};
            count++;
        }
        end = filled[place] ? place : end;
    }
    spec->format = INPUT_FIXED;
    spec->columns = columns;
    spec->column_count = count;
}

static bool find_separator(struct splitting *s, struct bytes text, struct input_spec *spec)
{
    /* The comma is last, since it is a decimal mark in files that the others separate. */
    const char stated[] = {spec->delimiter, '\0'};
    for (const char *separator = spec->delimiter ? stated : "\t;|,"; *separator; separator++) {
        s->dialect = (struct dialect){.separator = (uint8_t)*separator, .quote = '"'};
        split_lines(s, text, spec->skip);
        if (spec->delimiter || (s->usual > 1 && is_regular(s))) {
            spec->delimiter = *separator;
            return true;
        }
    }
    return false;
}

static void guess_lines(struct bytes text, bool format_given, struct input_spec *spec,
                        struct arena *arena)
{
    struct splitting s = {0};
    if (spec->format != INPUT_CSV || (!find_separator(&s, text, spec) && !format_given)) {
        s.dialect = (struct dialect){.separator = '\n', .by_blanks = true};
        split_lines(&s, text, spec->skip);
        if (!format_given)
            spec->format = is_split_by_blanks(&s) ? INPUT_WHITESPACE : INPUT_FIXED;
    }
    if (spec->format == INPUT_FIXED)
        cut_at_gaps(&s, text, spec, arena);
    else
        place_header(&s, text, spec, arena);
    free(s.lines);
}

int guess_shape(const struct sample_file *file, bool format_given, struct input_spec *spec,
                struct arena *arena, struct error *err)
{
    if (!spec->encoding && spec->format != INPUT_BLOB)
        spec->encoding = guess_encoding(file);
    if (!format_given && !spec->encoding && is_binary(file->head))
        spec->format = INPUT_BLOB;
    if (spec->format == INPUT_BLOB)
        return 0;
    struct buffer decoded = {0};
    if (decode(file, spec->encoding, &decoded, err) < 0)
        return -1;
    struct bytes text = without_bom(buffer_bytes(&decoded));
    struct bytes start = text_trimmed(text);
    if (!format_given && start.len && start.data[0] == '{')
        spec->format = INPUT_JSONL;
    bool is_array = !format_given && bytes_has_prefix(start, bytes_of("[", 1)) &&
                    bytes_has_prefix(text_trimmed(bytes_after(start, 1)), bytes_of("{", 1));
    if (spec->format != INPUT_JSONL && !is_array)
        guess_lines(text, format_given, spec, arena);
    buffer_release(&decoded);
    if (is_array)
        return error_set(err, ERROR_REFUSED,
                         "%s is one JSON array; give each object a line, as jq -c '.[]' does",
                         file->name);
    return 0;
}
