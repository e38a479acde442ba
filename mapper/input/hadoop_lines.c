#include "mapper/input/hadoop_lines.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

size_t hadoop_describe(struct source *source, const struct input_spec *spec, struct arena *arena)
{
    size_t *places = ARENA_ARRAY(arena, size_t, spec->column_count);
    for (size_t i = 0; i < spec->column_count; i++) {
        places[i] = NO_COLUMN;
        for (size_t at = 0; at < spec->name_count; at++)
            if (!strcmp(spec->names[at], spec->columns[i].name))
                places[i] = at;
    }
    source->columns = spec->names;
    source->column_count = spec->name_count;
    source->places = places;
    source->separator = spec->delimiter;

    size_t fewest = spec->name_count;
    while (spec->manner == MANNER_IMPORTTSV && fewest > 2 &&
           strncmp(spec->names[fewest - 1], IMPORTTSV_SPECIAL, strlen(IMPORTTSV_SPECIAL)) != 0)
        fewest--;
    return fewest;
}

/* A line ends at LF, at CR LF or at a lone CR. */
static bool next_line(struct records *records)
{
    struct rows *rows = &records->rows;
    const uint8_t *start = rows->at;
    size_t left = (size_t)(rows->text.data + rows->text.len - start);
    records->row = (struct row){.fields = rows->fields, .line = rows->line};
    if (!left)
        return false;
    const uint8_t *end = start;
    while (*end != '\n' && *end != '\r')
        end++;
    records->row.raw = bytes_of(start, (size_t)(end - start));
    end += end[0] == '\r' && end[1] == '\n';
    rows->line += scan_ends_line(end);
    rows->at = end + 1;
    return records->passage.last && left == 1 ? next_line(records) : true;
}

static enum split bad_line(const struct records *records, const char *fault, struct rejection *why)
{
    why->column = NULL;
    snprintf(why->reason, sizeof why->reason, "%s %s", text_quote(records->row.raw).text, fault);
    return SPLIT_MALFORMED;
}

static enum split check_timestamp(const struct records *records, struct bytes text,
                                  struct rejection *why, struct error *err)
{
    size_t signs = text.len > 1 && (text.data[0] == '-' || text.data[0] == '+');
    bool is_number = text.len > 0;
    bool is_zero = true;
    for (size_t i = signs; i < text.len; i++) {
        is_number &= isdigit(text.data[i]) != 0;
        is_zero &= text.data[i] == '0';
    }
    if (!is_number)
        return bad_line(records, "has a timestamp that is no whole number", why);
    if (text.data[0] == '-' && !is_zero)
        return error_set(err, ERROR_REFUSED, "the timestamp %s is negative", text_quote(text).text);
    return SPLIT_RECORD;
}

static enum split split_as_importtsv(struct records *records, struct rejection *why,
                                     struct error *err)
{
    const struct input_spec *spec = records->spec;
    struct row *row = &records->row;
    const uint8_t *start = row->raw.data, *end = start + row->raw.len;
    for (const uint8_t *at = start; at <= end; at++) {
        if (at < end && *at != (uint8_t)spec->delimiter)
            continue;
        if (row->count == spec->name_count)
            return bad_line(records, "has more fields than there are columns", why);
        row->fields[row->count++] = field_of(bytes_of(start, (size_t)(at - start)), FIELD_QUOTED);
        start = at + 1;
    }
    size_t fewest = records->passage.shape->fewest_fields;
    if (row->count < fewest)
        return bad_line(records, row->count == 1 ? "has no separator" : "has too few fields", why);
    for (; row->count < spec->name_count; row->count++)
        row->fields[row->count] = field_absent();
    for (size_t i = 0; i < fewest; i++)
        if (!strcmp(spec->names[i], IMPORTTSV_TIMESTAMP))
            return check_timestamp(records, field_bytes(row->fields[i]), why, err);
    return SPLIT_RECORD;
}

/* The rest is Apache Commons CSV's lexer, as Phoenix sets it up. */
struct lexer {
    const uint8_t *at, *end;
    uint8_t *out;
    int delimiter, quote, escape; /* -1 for none */
};

static bool take_escaped(struct lexer *l)
{
    static const char letters[] = "rntbf", controls[] = "\r\n\t\b\f";
    if (l->at == l->end)
        return false;
    uint8_t byte = *l->at++;
    const char *letter = byte ? strchr(letters, byte) : NULL;
    bool is_special = byte == l->delimiter || byte == l->quote || byte == l->escape ||
                      (byte && strchr(controls, byte));
    if (!letter && !is_special)
        *l->out++ = (uint8_t)l->escape;
    *l->out++ = letter ? (uint8_t)controls[letter - letters] : byte;
    return true;
}

/* Stops at the delimiter or the line's end. Gives NULL, or what is wrong. */
static const char *take_field(struct lexer *l)
{
    bool is_open = l->at < l->end && *l->at == l->quote;
    l->at += is_open;
    while (l->at < l->end && (is_open || *l->at != l->delimiter)) {
        uint8_t byte = *l->at++;
        if (byte == l->escape) {
            if (!take_escaped(l))
                return "ends in the escape character";
        } else if (!is_open || byte != l->quote) {
            *l->out++ = byte;
        } else if (l->at < l->end && *l->at == l->quote) {
            *l->out++ = *l->at++;
        } else {
            for (; l->at < l->end && *l->at != l->delimiter; l->at++)
                if (!isspace(*l->at))
                    return "has text after a closing quote";
            return NULL;
        }
    }
    return is_open ? "has a quote that is not closed" : NULL;
}

static enum split split_as_csvbulkload(struct records *records, struct rejection *why,
                                       struct error *err)
{
    const struct input_spec *spec = records->spec;
    struct row *row = &records->row;
    struct lexer l = {
        .at = row->raw.data,
        .end = row->raw.data + row->raw.len,
        .out = buffer_reserve(&records->rows.unquoted, row->raw.len),
        .delimiter = spec->delimiter,
        .quote = spec->unquoted ? -1
                 : spec->quote  ? spec->quote
                                : '"',
        .escape = spec->escape ? spec->escape : -1,
    };
    do {
        const uint8_t *start = l.out;
        const char *fault = take_field(&l);
        if (fault)
            return error_set(err, ERROR_REFUSED, "%s %s", text_quote(row->raw).text, fault);
        if (row->count < spec->name_count)
            row->fields[row->count++] =
                field_of(bytes_of(start, (size_t)(l.out - start)), FIELD_QUOTED);
    } while (l.at++ < l.end);
    if (!records->passage.ascii && text_utf8_prefix(row->raw) < row->raw.len)
        return bad_line(records, "is not UTF-8 text", why);
    return row->count < spec->name_count ? bad_line(records, "has too few fields", why)
                                         : SPLIT_RECORD;
}

enum split hadoop_next_record(struct records *records, const struct raw_field **fields,
                              struct rejection *why, struct error *err)
{
    *fields = records->rows.fields;
    while (next_line(records)) {
        if (records->row.raw.len > records->record_limit)
            return records_too_large(records->record_limit, false, err);
        if (records->spec->manner == MANNER_IMPORTTSV)
            return split_as_importtsv(records, why, err);
        if (records->row.raw.len)
            return split_as_csvbulkload(records, why, err);
    }
    return SPLIT_END;
}
