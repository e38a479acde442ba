#include "pipeline/count.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/real.h"
#include "formats/value_parser.h"
#include "schema/decoder.h"

#include <math.h>
#include <stdlib.h>

struct counting {
    const struct table_layout *layout;
    struct tally *total;
};

/* The work on one piece. */
struct counter {
    struct tally tally;
    struct decoder *decoder;
    struct buffer row;
    struct buffer room;
};

static void add_rounded(struct sum *sum, long double number)
{
    sum->rounded += number;
    sum->is_rounded = true;
}

static void add_decimal(struct sum *sum, struct decimal number)
{
    if (!decimal_add(&sum->exact, &number, &sum->exact))
        add_rounded(sum, real_of_decimal(&number, false));
}

static bool add_text(struct sum *sum, struct bytes text, struct buffer *room)
{
    struct number number;
    enum number_reading reading =
        number_read(text_trimmed(text), MARK_EITHER, false, room, &number);
    if (reading == NUMBER_OK)
        add_decimal(sum, number.decimal);
    else if (reading == NUMBER_LONG)
        add_rounded(sum, strtold(buffer_string(room), NULL));
    return reading == NUMBER_OK || reading == NUMBER_LONG;
}

static bool add_value(struct sum *sum, const struct value *value, enum value_type declared,
                      struct buffer *room)
{
    if (type_is_integer(value->type))
        add_decimal(sum, (struct decimal){value->integer, 0});
    else if (value->type == TYPE_DECIMAL)
        add_decimal(sum, value->decimal);
    else if (type_is_number(value->type) && isfinite(value->real))
        add_decimal(sum, real_to_decimal(value->real, value->type == TYPE_FLOAT));
    else if (type_is_number(value->type))
        add_rounded(sum, value->real);
    else if (!type_is_string(value->type) || !type_is_string(declared))
        return false;
    else if (declared == TYPE_BYTES && is_counter(value->bytes))
        add_decimal(sum, (struct decimal){(int64_t)load_be64(value->bytes.data), 0});
    else
        return add_text(sum, value->bytes, room);
    return true;
}

static int refuse_value(const struct cell *cell, const struct value *value, struct error *err)
{
    struct buffer shown = {0};
    value_show(&shown, value);
    error_record(err, ERROR_FAILED, "row %s: column %.*s:%.*s: %s is not a number to add up",
                 text_quote(cell->row).text, (int)cell->family.len, (const char *)cell->family.data,
                 (int)cell->qualifier.len, (const char *)cell->qualifier.data,
                 text_quote(buffer_bytes(&shown)).text);
    buffer_release(&shown);
    return -1;
}

static int add_cell(struct counter *counter, const struct cell *cell, struct error *err)
{
    size_t count;
    const struct column_value *values = decoder_read_cell(counter->decoder, cell, &count);
    for (const struct column_value *v = values; v < values + count; v++) {
        for (size_t i = 0; i < counter->tally.column_count; i++) {
            struct summed_column *summed = &counter->tally.columns[i];
            if (summed->column != v->column)
                continue;
            summed->last_row = counter->tally.rows;
            if (v->value.missing)
                continue;
            if (!add_value(&summed->sum, &v->value, v->column->type, &counter->room))
                return refuse_value(cell, &v->value, err);
            summed->sum.count++;
        }
    }
    return 0;
}

/* For a row that has ended: Phoenix's DEFAULT stands in for each cell that it lacked. */
static void add_defaults(struct counter *counter)
{
    for (size_t i = 0; i < counter->tally.column_count; i++) {
        struct summed_column *summed = &counter->tally.columns[i];
        if (summed->last_row == counter->tally.rows || !summed->column->sql.fallback.len)
            continue;
        struct value fallback = decoder_default(counter->decoder, summed->column);
        summed->sum.count += add_value(&summed->sum, &fallback, fallback.type, &counter->room);
    }
}

static int count_cells(struct counter *counter, struct cursor *cells, struct error *err)
{
    struct cell cell;
    int got;
    while ((got = cells->next(cells, &cell, err)) > 0) {
        counter->tally.cells++;
        if (!cursor_part_is(cell.row, &counter->row)) {
            add_defaults(counter);
            counter->tally.rows++;
            buffer_assign(&counter->row, cell.row);
        }
        if (counter->decoder && cell.type == CELL_PUT && add_cell(counter, &cell, err) < 0)
            return -1;
    }
    add_defaults(counter);
    return got;
}

static void add_tally(struct tally *total, const struct tally *part)
{
    total->rows += part->rows;
    total->cells += part->cells;
    for (size_t i = 0; i < total->column_count; i++) {
        struct sum *sum = &total->columns[i].sum;
        const struct sum *more = &part->columns[i].sum;
        sum->count += more->count;
        add_decimal(sum, more->exact);
        if (more->is_rounded)
            add_rounded(sum, more->rounded);
    }
}

/* Pieces are added in their order, so that rounding does not depend on the threads. */
static int count_piece(void *context, struct task *task, struct cursor *cells, struct error *err)
{
    const struct counting *counting = context;
    size_t columns = counting->total->column_count;
    struct counter counter = {
        .tally = {.columns = NEW_ARRAY(struct summed_column, columns), .column_count = columns},
        .decoder = columns ? decoder_new(counting->layout) : NULL,
    };
    for (size_t i = 0; i < columns; i++)
        counter.tally.columns[i].column = counting->total->columns[i].column;

    int rc = count_cells(&counter, cells, err) < 0 ? -1 : task_begin_turn(task, err);
    if (rc == 0)
        add_tally(counting->total, &counter.tally);
    if (counter.decoder)
        decoder_free(counter.decoder);
    buffer_release(&counter.row);
    buffer_release(&counter.room);
    free(counter.tally.columns);
    return rc;
}

int count_query(const struct table_query *query, const struct table_layout *layout,
                const struct resources *resources, struct tally *tally, struct error *err)
{
    struct counting counting = {layout, tally};
    return query_run(query, &(struct query_sink){.take = count_piece, .context = &counting},
                     resources, err);
}

void sum_show(struct buffer *out, const struct sum *sum)
{
    struct value value = {.type = TYPE_DECIMAL, .decimal = sum->exact};
    if (sum->is_rounded)
        value = (struct value){
            .type = TYPE_DOUBLE,
            .real = (double)(sum->rounded + real_of_decimal(&sum->exact, false)),
        };
    buffer_commit(out, value_store_text(buffer_reserve(out, VALUE_TEXT_MAX_SIZE), &value));
}
