#include "mapper/input/header.h"

#include "base/text.h"
#include "mapper/input/limits.h"

struct reading {
    struct header *header;
    const struct input_spec *spec;
    size_t line;
    struct arena *arena;
    struct buffer fold;
};

size_t header_place(const struct header *header, struct bytes name, struct buffer *scratch)
{
    size_t place = name_table_find(&header->exact, trim_blanks(name));
    if (place == NAME_UNKNOWN)
        place = name_table_find(&header->folded, name_fold(scratch, name));
    return place < header->count ? place : NO_COLUMN;
}

static void add_name(struct reading *r, struct bytes name)
{
    struct header *header = r->header;
    name = arena_bytes(r->arena, trim_blanks(name));
    if (name.len) {
        struct bytes folded = arena_bytes(r->arena, name_fold(&r->fold, name));
        name_table_add(&header->exact, r->arena, name, header->count);
        name_table_add(&header->folded, r->arena, folded, header->count);
    }
    *ARENA_PUSH(r->arena, header->names, header->count) = (const char *)name.data;
}

/* Where the spec has names, they say which of a header's columns are loaded. Otherwise all are,
 * so one without a name is given one. */
static void add_header_name(struct reading *r, struct bytes name)
{
    const struct input_spec *spec = r->spec;
    size_t place = r->header->count;
    if (place < spec->name_count && !*spec->names[place])
        name.len = 0;
    else if (!trim_blanks(name).len)
        name = bytes_of_string(arena_format(r->arena, "column%zu", place + 1));
    add_name(r, name);
}

static int take_line(struct reading *r, const struct header_line *line, struct bytes text,
                     struct rows *rows, struct error *err)
{
    struct row row;
    if (!line->width || !header_line_split(line, text, rows, &row))
        return error_set(err, ERROR_REFUSED,
                         "no header can be read: a quote is not closed, or it has more than %s "
                         "fields or does not end within %s",
                         text_count(MAX_FIELDS).text, text_size(MAX_HEAD_SIZE).text);
    if (text_utf8_prefix(row.raw) < row.raw.len || memchr(row.raw.data, 0, row.raw.len))
        return error_set(err, ERROR_REFUSED, "line %zu: %s " NOT_UTF8, r->line,
                         text_quote(row.raw).text);
    if (bytes_has_prefix(row.raw, bytes_of_string("{\"")))
        return error_set(err, ERROR_REFUSED,
                         "line %zu is JSON and not a header; give --format jsonl", r->line);
    if (row.misquoted)
        return error_set(err, ERROR_REFUSED,
                         "line %zu: in the header, text follows the closing quote of field %zu",
                         r->line, row.misquoted);
    for (size_t i = 0; i < line->width; i++)
        add_header_name(r, field_bytes(row.fields[i]));

    struct header *header = r->header;
    header->dialect = line->dialect;
    header->width = row.count;
    header->commented = line->first_field > line->start;
    header->start = line->start;
    header->end = (size_t)(row.raw.data + row.raw.len - text.data);
    header->end += scan_first_line(bytes_after(text, header->end));
    return 0;
}

static int take_names(struct reading *r, struct bytes text, struct rows *rows, struct error *err)
{
    for (size_t i = 0; i < r->spec->name_count; i++)
        add_name(r, bytes_of_string(r->spec->names[i]));
    r->header->width = r->header->count;
    return header_choose_dialect(r->spec, text, rows, &r->header->dialect, err);
}

static int missing_column(const struct reading *r, const char *name, struct error *err)
{
    const struct header *header = r->header;
    struct buffer names = {0};
    for (size_t i = 0; i < header->count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", header->names[i]);
    struct phrase has = text_quote(buffer_bytes(&names));
    buffer_release(&names);

    struct phrase wanted = text_quote(bytes_of_string(name));
    struct phrase advice = text_suggest(name, header->names, header->count);
    if (!header->end)
        return error_set(err, ERROR_USAGE, "column %s is not among the names %s%s", wanted.text,
                         has.text, advice.text);
    return error_set(err, ERROR_REFUSED,
                     "no header names the column %s; the nearest is line %zu, with %s%s",
                     wanted.text, r->line, has.text, *advice.text ? advice.text : ADVISE_NAMES);
}

static int named_twice(const struct reading *r, const char *name, struct error *err)
{
    return error_set(err, ERROR_REFUSED,
                     "line %zu: two columns are named %s; rename one, or name them all with "
                     "--skip and --names",
                     r->line, text_quote(bytes_of_string(name)).text);
}

/* Exact spellings go first: if "MM" and "mm" are wanted, a header with one has not both. */
static int place_columns(struct reading *r, struct error *err)
{
    const struct input_spec *spec = r->spec;
    struct header *header = r->header;
    header->places = ARENA_ARRAY(r->arena, size_t, spec->column_count);
    bool *taken = ARENA_ARRAY(r->arena, bool, header->count);
    for (size_t i = 0; i < spec->column_count; i++) {
        struct bytes name = trim_blanks(bytes_of_string(spec->columns[i].name));
        header->places[i] = name_table_find(&header->exact, name);
        if (header->places[i] < header->count)
            taken[header->places[i]] = true;
    }
    for (size_t i = 0; i < spec->column_count; i++) {
        const struct input_column *column = &spec->columns[i];
        size_t *place = &header->places[i];
        if (*place == NAME_UNKNOWN) {
            *place = name_table_find(&header->folded,
                                     name_fold(&r->fold, bytes_of_string(column->name)));
            if (*place == NAME_UNKNOWN || (*place < header->count && taken[*place]))
                *place = NO_COLUMN;
        }
        if (*place == NAME_AMBIGUOUS)
            return named_twice(r, column->name, err);
        if (*place == NO_COLUMN && !column->optional)
            return missing_column(r, column->name, err);
    }
    for (size_t i = 0; spec->all_columns && i < header->count; i++)
        if (name_table_find(&header->exact, bytes_of_string(header->names[i])) == NAME_AMBIGUOUS)
            return named_twice(r, header->names[i], err);
    return 0;
}

int header_read(struct header *header, const struct input_spec *spec, struct bytes text,
                struct rows *rows, struct arena *arena, struct error *err)
{
    struct header_line line = header_search(spec, text, rows);
    struct reading r = {header, spec, spec->skip + line.number + 1, .arena = arena};
    *header = (struct header){0};
    int rc = line.complete || header_is_needed(spec) ? take_line(&r, &line, text, rows, err)
                                                     : take_names(&r, text, rows, err);
    if (rc == 0 && spec->format != INPUT_FIXED)
        rc = place_columns(&r, err);
    buffer_release(&r.fold);
    return rc;
}

void header_respell(struct header *header, const struct header *model, struct arena *arena)
{
    struct buffer fold = {0};
    for (size_t i = 0; i < header->count; i++) {
        size_t place = header_place(model, bytes_of_string(header->names[i]), &fold);
        if (place != NO_COLUMN && strcmp(model->names[place], header->names[i]) != 0 &&
            header_place(header, bytes_of_string(model->names[place]), &fold) == i)
            header->names[i] = arena_string(arena, model->names[place]);
    }
    buffer_release(&fold);
}
