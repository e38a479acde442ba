#include "mapper/input/records.h"

#include "base/text.h"
#include "mapper/input/hadoop_lines.h"
#include "mapper/input/limits.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#define DOS_END_OF_FILE 0x1A
#define SPLIT_NOTHING SPLIT_END /* from the functions for one row: it holds no record */

void records_init(struct records *records, const struct input_spec *spec, size_t record_limit)
{
    *records = (struct records){.spec = spec, .record_limit = record_limit};
    rows_init(&records->rows);
    if (spec->format == INPUT_JSONL)
        records->jsonl = jsonl_new(spec);
}

void records_release(struct records *records)
{
    rows_release(&records->rows);
    jsonl_free(records->jsonl);
    buffer_release(&records->fold);
    buffer_release(&records->offsets);
}

void records_start(struct records *records, const struct passage *passage)
{
    if (passage->shape != records->passage.shape) {
        records->source = passage->shape->source;
        records->source_changed = true;
        if (records->jsonl)
            jsonl_describe(records->jsonl, &records->source);
    }
    records->passage = *passage;
    bool unchecked = passage->ascii || records->spec->format == INPUT_BLOB;
    records->valid_end =
        passage->text.data + (unchecked ? passage->text.len : text_utf8_prefix(passage->text));
    records->row = (struct row){.line = passage->line};
    rows_start(&records->rows, passage->shape->dialect, passage->text, SCAN_WINDOW, passage->line);
}

int records_unclosed_quote(struct error *err)
{
    return error_set(
        err, ERROR_REFUSED,
        "a quote opens in this record and is not closed, so the records after it "
        "cannot be told apart; close it, or give --quote none if quotes are only text");
}

int records_too_large(size_t record_limit, bool in_quotes, struct error *err)
{
    return error_set(err, ERROR_REFUSED, "the record is larger than %s; %sraise --memory",
                     text_size(record_limit).text,
                     in_quotes ? "close the quote that is left open in it, or " : "");
}

static enum split malformed(struct rejection *why, const char *column, const char *format, ...)
    PRINTF_LIKE(3);

static enum split malformed(struct rejection *why, const char *column, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    why->column = column;
    vsnprintf(why->reason, sizeof why->reason, format, args);
    va_end(args);
    return SPLIT_MALFORMED;
}

static const char *column_name(const struct records *records, size_t place)
{
    bool by_columns = records->passage.shape->most_fields;
    return by_columns && place < records->source.column_count ? records->source.columns[place]
                                                              : NULL;
}

static enum split not_utf8(struct records *records, struct rejection *why, struct error *err)
{
    const struct row *row = &records->row;
    size_t place = 0;
    while (place + 1 < row->count &&
           text_utf8_prefix(field_bytes(row->fields[place])) == row->fields[place].len)
        place++;
    struct bytes text = field_bytes(row->fields[place]);
    size_t good = text_utf8_prefix(text);
    struct phrase shown = text_quote(bytes_after(text, good > 40 ? good : 0));

    const uint8_t *end = row->raw.data + row->raw.len;
    struct bytes rest =
        bytes_after(records->passage.text, (size_t)(end - records->passage.text.data));
    records->valid_end = end + text_utf8_prefix(rest);
    if (records->passage.recoded)
        return error_set(err, ERROR_REFUSED,
                         "%s has a byte that the file's encoding does not have; check --encoding",
                         shown.text);
    return malformed(why, column_name(records, place), "%s " NOT_UTF8, shown.text);
}

static bool is_blank_line(struct bytes line)
{
    line = trim_blanks(line);
    return !line.len || (line.len == 1 && line.data[0] == DOS_END_OF_FILE);
}

/* Gives SPLIT_RECORD unless the row is a header: the same in some other spelling, or one with other
 * columns, which is known by the header's names filling most of its fields. */
static enum split check_for_header(struct records *records, struct error *err)
{
    const struct header *header = &records->passage.shape->header;
    const struct row *row = &records->row;
    size_t first = row->count > 1 && records->rows.dialect.by_blanks &&
                   !header_uncomment(field_bytes(row->fields[0])).len;
    size_t width = row_width(row) - first, known = 0, in_place = 0, first_place = NO_COLUMN;
    bool all_alike = true;
    for (size_t i = 0; i < width; i++) {
        struct bytes name = field_bytes(row->fields[first + i]);
        size_t place = header_place(header, i ? name : header_uncomment(name), &records->fold);
        if (place == NO_COLUMN && !i)
            return SPLIT_RECORD;
        if (place == NO_COLUMN)
            continue;
        first_place = known++ ? first_place : place;
        all_alike &= place == first_place;
        in_place += place == i;
    }
    if (all_alike || 2 * known <= width)
        return SPLIT_RECORD;
    if (in_place == width && width == header->count)
        return SPLIT_NOTHING;
    /* Under a header such as 0,1,2 the values may well be its names. */
    if (isdigit((unsigned char)*header->names[first_place]))
        return SPLIT_RECORD;
    return error_set(err, ERROR_REFUSED,
                     "the header comes again with %s; load the two parts as separate files",
                     known == width && width == header->count ? "its columns in another order"
                                                              : "other columns");
}

static enum split check_field_count(struct records *records, struct rejection *why,
                                    struct error *err)
{
    const struct shape *shape = records->passage.shape;
    struct row *row = &records->row;
    size_t columns = shape->source.column_count;
    bool fits = row->count >= shape->fewest_fields && row->count <= shape->most_fields &&
                row_width(row) <= columns;
    if (fits && !row->misquoted) {
        for (; row->count < columns; row->count++)
            row->fields[row->count] = field_absent();
        return SPLIT_RECORD;
    }
    /* The quote that seemed to close it is then most likely the next record's opening one. */
    if (row->spans_lines)
        return records_unclosed_quote(err);
    if (row->misquoted)
        return malformed(why, column_name(records, row->misquoted - 1),
                         "text follows the closing quote; a quote inside quotes is written twice");
    return malformed(why, NULL, "%s has %zu field%s, but the %s %zu", text_quote(row->raw).text,
                     row->count, row->count == 1 ? "" : "s",
                     shape->header.end ? "header has" : "names are", columns);
}

static enum split split_columns(struct records *records, struct rejection *why, struct error *err)
{
    const struct shape *shape = records->passage.shape;
    const struct row *row = &records->row;
    struct bytes first = row->count ? trim_blanks(field_bytes(row->fields[0])) : bytes_of("", 0);
    if (!first.len && !row_width(row) && !row->misquoted)
        return SPLIT_NOTHING;
    if (row->count == 1 && first.len && is_blank_line(row->raw))
        return SPLIT_NOTHING;
    if (first.len && filter_admits(shape->name_filter, first)) {
        enum split split = check_for_header(records, err);
        if (split != SPLIT_RECORD)
            return split;
    }
    if (row->count == shape->source.column_count && !row->misquoted)
        return SPLIT_RECORD;
    return check_field_count(records, why, err);
}

static bool is_ascii(struct bytes text)
{
    uint8_t all = 0;
    for (size_t i = 0; i < text.len; i++)
        all |= text.data[i];
    return all < 0x80;
}

/* Where each character starts, then the line's length. Gives the number of characters. */
static size_t locate_characters(struct bytes line, struct buffer *offsets)
{
    uint32_t *at = (uint32_t *)buffer_reserve(offsets, (line.len + 1) * sizeof *at);
    size_t count = 0;
    for (size_t i = 0; i < line.len; i++) {
        at[count] = (uint32_t)i;
        count += (line.data[i] & 0xC0) != 0x80;
    }
    at[count] = (uint32_t)line.len;
    return count;
}

static void split_fixed(struct records *records, struct bytes line)
{
    const struct input_column *columns = records->spec->columns;
    struct raw_field *fields = records->row.fields;
    bool ascii = records->passage.ascii || is_ascii(line);
    size_t len = ascii ? line.len : locate_characters(line, &records->offsets);
    const uint32_t *offsets = (const uint32_t *)records->offsets.data;
    for (size_t i = 0, count = records->spec->column_count; i < count; i++) {
        size_t start = size_min(columns[i].first - 1, len);
        size_t end = size_min(columns[i].last - 1, len - 1) + 1; /* a `last` of 0 wraps round */
        if (!ascii) {
            start = offsets[start];
            end = offsets[end];
        }
        fields[i] = field_of(bytes_of(line.data + start, end - start), FIELD_BARE);
    }
}

static enum split split_json(struct records *records, struct bytes line,
                             const struct raw_field **fields, struct rejection *why)
{
    *fields = jsonl_split(records->jsonl, line, why);
    if (jsonl_column_count(records->jsonl) != records->source.column_count) {
        jsonl_describe(records->jsonl, &records->source);
        records->source_changed = true;
    }
    return *fields ? SPLIT_RECORD : SPLIT_MALFORMED;
}

/* Files that were joined with cat bring their byte order marks along. */
static struct bytes drop_bom(struct records *records)
{
    struct row *row = &records->row;
    struct bytes line = without_bom(row->raw);
    if (line.len < row->raw.len) {
        struct raw_field *first = &row->fields[0];
        *first = field_of(without_bom(field_bytes(*first)), FIELD_BARE);
        uint8_t quote = records->rows.dialect.quote;
        if (quote && first->data[0] == quote) {
            bool plain =
                memchr(first->data + 1, quote, first->len - 1) == first->data + first->len - 1;
            if (plain)
                *first = field_of(bytes_of(first->data + 1, first->len - 2), FIELD_QUOTED);
            row->misquoted = plain ? row->misquoted : 1;
        }
    }
    return line;
}

static enum split split_row(struct records *records, const struct raw_field **fields,
                            struct rejection *why, struct error *err)
{
    const struct row *row = &records->row;
    if (row->raw.len > records->record_limit)
        return records_too_large(records->record_limit, row->spans_lines, err);
    if (row->raw.data + row->raw.len > records->valid_end)
        return not_utf8(records, why, err);
    struct bytes line = row->raw.data[0] == 0xEF ? drop_bom(records) : row->raw;
    if (shape_has_head_line(records->passage.shape, line))
        return SPLIT_NOTHING;

    *fields = row->fields;
    enum input_format format = records->spec->format;
    if (format == INPUT_CSV || format == INPUT_WHITESPACE)
        return split_columns(records, why, err);
    if (line.data[0] <= ' ' && is_blank_line(line))
        return SPLIT_NOTHING;
    if (format == INPUT_JSONL)
        return split_json(records, line, fields, why);
    split_fixed(records, line);
    return SPLIT_RECORD;
}

/* In files that were joined, the second's records would get the values of the first's preamble. */
static enum split check_for_label(struct records *records, enum split split, struct error *err)
{
    if (!records->spec->label_count || split == SPLIT_FAILED)
        return split;
    const char *label =
        shape_label_of(records->passage.shape, records->spec, without_bom(records->row.raw));
    if (!label)
        return split;
    return error_set(err, ERROR_REFUSED,
                     "the preamble's %s comes again with another value; load the two parts as "
                     "separate files",
                     text_quote(bytes_of_string(label)).text);
}

static enum split next_blob(struct records *records, const struct raw_field **fields)
{
    struct bytes text = records->passage.text;
    if (records->row.count)
        return SPLIT_END;
    records->row = (struct row){.raw = text, .fields = records->rows.fields, .count = 1, .line = 1};
    records->row.fields[0] = field_of(text, FIELD_QUOTED);
    *fields = records->row.fields;
    return SPLIT_RECORD;
}

enum split records_next(struct records *records, const struct raw_field **fields,
                        struct rejection *why, struct error *err)
{
    if (records->spec->format == INPUT_BLOB)
        return next_blob(records, fields);
    if (records->spec->manner)
        return hadoop_next_record(records, fields, why, err);
    struct rows *rows = &records->rows;
    while (rows_next(rows, &records->row)) {
        enum split split = split_row(records, fields, why, err);
        if (split != SPLIT_NOTHING)
            return check_for_label(records, split, err);
    }
    records->row.line = rows->line;
    if (rows->at != rows->text.data + rows->text.len)
        return error_set(err, ERROR_REFUSED, "the record has more than %s fields",
                         text_count(MAX_FIELDS).text);
    return SPLIT_END;
}

struct bytes records_raw(const struct records *records)
{
    struct bytes raw = records->row.raw, text = records->passage.text;
    raw.len += scan_first_line(bytes_after(text, (size_t)(raw.data + raw.len - text.data)));
    return raw;
}
