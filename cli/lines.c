#include "cli/lines.h"

#include "base/memory.h"
#include "base/text.h"
#include "pipeline/count.h"
#include "schema/decoder.h"

#include <math.h>
#include <stdlib.h>

struct line_reader {
    const struct line_shape *shape;
    struct cursor *cells;
    struct decoder *decoder;
    struct line line;
    struct buffer row; /* whose key the line begins with */
    size_t key_end;    /* in the line's text */

    /* The cell that was read last and is not used up, and for lines that are cells its values. */
    struct cell cell;
    bool has_cell;
    const struct column_value *values;
    size_t values_left;
};

struct line_reader *line_reader_new(const struct line_shape *shape, struct cursor *cells)
{
    struct line_reader *r = NEW(struct line_reader);
    r->shape = shape;
    r->cells = cells;
    r->decoder = decoder_new(shape->layout);
    r->line.fields = NEW_ARRAY(struct line_field, shape->count);
    buffer_reserve(&r->line.text, 1);
    return r;
}

void line_reader_free(struct line_reader *r)
{
    decoder_free(r->decoder);
    buffer_release(&r->line.text);
    buffer_release(&r->row);
    free(r->line.fields);
    free(r);
}

static void end_field(struct line *line, size_t field, size_t start, enum field_kind kind)
{
    line->fields[field] = (struct line_field){start, line->text.len - start, kind};
}

static enum field_kind kind_of(const struct value *value)
{
    if (value->missing || type_is_string(value->type) || value->type == TYPE_TIMESTAMP)
        return FIELD_TEXT;
    return type_is_real(value->type) && !isfinite(value->real) ? FIELD_TEXT : FIELD_LITERAL;
}

static void set_value(struct line *line, size_t field, const struct value *value)
{
    size_t start = line->text.len;
    value_show(&line->text, value);
    end_field(line, field, start, kind_of(value));
}

static void set_other_value(struct line_reader *r, size_t field, const struct column_value *found)
{
    const struct value *value = &found->value;
    if (!found->column && r->shape->for_people && !value->missing && is_counter(value->bytes)) {
        int64_t count = (int64_t)load_be64(value->bytes.data);
        set_value(&r->line, field, &(struct value){.type = TYPE_LONG, .integer = count});
        return;
    }
    set_value(&r->line, field, value);
    if (value->missing && r->shape->layout->phoenix)
        r->line.fields[field].kind = FIELD_ABSENT; /* NULL */
}

/* Most cells hold text, which takes no more than this. */
static inline void set_cell_value(struct line_reader *r, size_t field,
                                  const struct column_value *found)
{
    if (found->value.type != TYPE_TEXT || found->value.missing) {
        set_other_value(r, field, found);
        return;
    }
    struct bytes text = found->value.bytes;
    r->line.fields[field] = (struct line_field){r->line.text.len, text.len, FIELD_TEXT};
    store_padded(buffer_extend(&r->line.text, text.len), text.data, text.len);
}

static void begin_row(struct line_reader *r)
{
    const struct line_shape *shape = r->shape;
    buffer_assign(&r->row, r->cell.row);
    r->line.text.len = 0;
    const struct value *key = decoder_read_key(r->decoder, buffer_bytes(&r->row));
    /* A row that does not fit the layout has only its whole key to show. */
    for (size_t i = 0; i < shape->key_count; i++) {
        const struct value *value = &key[shape->key_fields[i]];
        if (i == 0 && value->missing)
            value = &key[0];
        set_value(&r->line, i, value);
        if (value->missing)
            r->line.fields[i].kind = FIELD_ABSENT;
    }
    r->key_end = r->line.text.len;
}

static size_t find_field(const struct line_shape *shape, const struct column_layout *column,
                         const struct cell *cell)
{
    if (column && !column->is_pattern)
        return shape->field_of_column[column - shape->layout->columns];
    for (size_t i = 0; i < shape->count - shape->key_count; i++)
        if (bytes_equal(shape->columns[i].qualifier, cell->qualifier) &&
            bytes_equal(shape->columns[i].family, cell->family))
            return shape->key_count + i;
    return NO_FIELD;
}

static int add_to_row(struct line_reader *r, struct error *err)
{
    const struct cell *cell = &r->cell;
    size_t count;
    const struct column_value *values = decoder_read_cell(r->decoder, cell, &count);
    for (size_t i = 0; i < count; i++) {
        size_t field = find_field(r->shape, values[i].column, cell);
        if (field != NO_FIELD)
            set_cell_value(r, field, &values[i]);
        else if (!values[i].column)
            return error_set(err, ERROR_FAILED,
                             "row %s has a column %s in family %s, which the table's layout does "
                             "not list; add --per-cell to see every cell",
                             text_quote(cell->row).text, text_quote(cell->qualifier).text,
                             text_quote(cell->family).text);
    }
    return 0;
}

static void add_defaults(struct line_reader *r)
{
    const struct table_layout *layout = r->shape->layout;
    for (size_t i = 0; layout->phoenix && i < layout->column_count; i++) {
        size_t field = r->shape->field_of_column[i];
        if (field == NO_FIELD || !layout->columns[i].sql.fallback.len ||
            r->line.fields[field].start)
            continue;
        struct value fallback = decoder_default(r->decoder, &layout->columns[i]);
        set_value(&r->line, field, &fallback);
    }
}

static int next_row(struct line_reader *r, struct error *err)
{
    int got = r->has_cell ? 1 : r->cells ? r->cells->next(r->cells, &r->cell, err) : 0;
    if (got <= 0)
        return got;
    memset(r->line.fields, 0, r->shape->count * sizeof *r->line.fields);
    begin_row(r);
    do {
        if (add_to_row(r, err) < 0)
            return -1;
        got = r->cells->next(r->cells, &r->cell, err);
    } while (got > 0 && cursor_part_is(r->cell.row, &r->row));
    add_defaults(r);
    r->has_cell = got > 0;
    if (!got)
        r->cells = NULL;
    return got < 0 ? -1 : 1;
}

static size_t set_column(struct line_reader *r, size_t field)
{
    struct line *line = &r->line;
    size_t start = line->text.len;
    text_escape(&line->text, r->cell.family);
    if (r->shape->for_people) {
        buffer_append_byte(&line->text, ':');
    } else {
        end_field(line, field++, start, FIELD_TEXT);
        start = line->text.len;
    }
    const struct column_layout *column = r->shape->layout->phoenix ? r->values->column : NULL;
    struct bytes qualifier = column ? bytes_of_string(column->field) : r->cell.qualifier;
    if (text_utf8_prefix(qualifier) == qualifier.len)
        buffer_append(&line->text, qualifier);
    else
        text_escape(&line->text, qualifier);
    end_field(line, field, start, FIELD_TEXT);
    return field + 1;
}

/* A timestamp is often a small number that is no time at all. */
static struct value show_timestamp(int64_t timestamp, bool for_people)
{
    const int64_t year_1971 = 31536000000;
    const int64_t year_10000 = 253402300800000;
    bool is_time = for_people && timestamp >= year_1971 && timestamp < year_10000;
    uint8_t stored[8];
    store_be64(stored, (uint64_t)timestamp);
    struct value value;
    value_load_java(is_time ? TYPE_TIMESTAMP : TYPE_LONG, bytes_of(stored, sizeof stored), &value);
    return value;
}

static int next_cell(struct line_reader *r, struct error *err)
{
    static const struct column_value of_marker = {.value.missing = true};
    while (!r->values_left) {
        int got = r->cells->next(r->cells, &r->cell, err);
        if (got <= 0)
            return got;
        r->values = &of_marker;
        r->values_left = 1;
        if (r->cell.type == CELL_PUT)
            r->values = decoder_read_cell(r->decoder, &r->cell, &r->values_left);
    }
    if (!cursor_part_is(r->cell.row, &r->row))
        begin_row(r);
    r->line.text.len = r->key_end;
    size_t field = set_column(r, r->shape->key_count);
    if (r->shape->has_timestamp) {
        struct value timestamp = show_timestamp(r->cell.timestamp, r->shape->for_people);
        set_value(&r->line, field++, &timestamp);
    }
    if (r->shape->has_type) {
        struct value type =
            value_of_string(TYPE_TEXT, bytes_of_string(cell_type_name(r->cell.type)));
        set_value(&r->line, field++, &type);
    }
    set_cell_value(r, field, r->values++);
    if (r->cell.type != CELL_PUT)
        r->line.fields[field].kind = FIELD_ABSENT;
    r->values_left--;
    return 1;
}

int line_reader_next(struct line_reader *r, const struct line **line, struct error *err)
{
    *line = &r->line;
    return r->shape->per_cell ? next_cell(r, err) : next_row(r, err);
}
