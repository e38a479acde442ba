/* The commands get and scan.
 *
 * The formats for programs are made on all workers. Each holds its piece's text until the pieces
 * before it are out, and a piece with more text than its share of memory waits for its turn early.
 * The format for people is made in one piece, since its columns are aligned. */
#include "base/memory.h"
#include "base/text.h"
#include "cli/line_formats.h"
#include "cli/output.h"
#include "cli/read_request.h"
#include "cli/table_format.h"

#include <stdlib.h>

#define WRITE_SIZE (256 * KIB)

enum result_format {
    RESULT_TABLE,
    RESULT_CSV,
    RESULT_JSONL,
    RESULT_CELLS,
    RESULT_VALUE,
    RESULT_JSON, /* the lines of jsonl as an array, for --json */
};

static const char *const format_names[] = {"table", "csv", "jsonl", "cells", "value"};

struct printer {
    enum result_format format;
    struct line_shape shape;
    const struct bytes *json_keys;
    bool to_terminal;
    bool sideways; /* a table with a line for each field */

    struct buffer *texts; /* one for each worker */
    size_t held_size;     /* how much text a worker may hold before its turn */
    bool has_printed;     /* used in turns only */
};

/* One piece as it is printed. */
struct piece {
    struct printer *printer;
    struct task *task;
    struct buffer *text;
    size_t write_at;
};

static int write_text(struct piece *piece, struct error *err)
{
    struct printer *printer = piece->printer;
    struct bytes text = buffer_bytes(piece->text);
    piece->text->len = 0;
    piece->write_at = WRITE_SIZE;
    if (task_begin_turn(piece->task, err) < 0)
        return -1;
    if (!text.len)
        return 0;
    size_t needless_comma = printer->format == RESULT_JSON && !printer->has_printed;
    printer->has_printed = true;
    return output_write(bytes_after(text, needless_comma), err);
}

static int print_cells(struct piece *piece, struct cursor *cells, struct error *err)
{
    struct cell cell;
    int got;
    while ((got = cells->next(cells, &cell, err)) > 0) {
        format_cell(piece->text, &cell);
        if (piece->text->len >= piece->write_at && write_text(piece, err) < 0)
            return -1;
    }
    return got;
}

static void format_line(const struct printer *printer, struct buffer *out, const struct line *line)
{
    if (printer->format == RESULT_CSV) {
        format_csv(out, line, printer->shape.count, printer->to_terminal);
        return;
    }
    if (printer->format == RESULT_JSON)
        buffer_append_string(out, ",\n    ");
    format_json(out, line, printer->shape.count, printer->json_keys);
    if (printer->format == RESULT_JSONL)
        buffer_append_byte(out, '\n');
}

static int print_lines(struct piece *piece, struct cursor *cells, struct error *err)
{
    struct line_reader *reader = line_reader_new(&piece->printer->shape, cells);
    const struct line *line;
    int got;
    while ((got = line_reader_next(reader, &line, err)) > 0) {
        format_line(piece->printer, piece->text, line);
        if (piece->text->len >= piece->write_at && (got = write_text(piece, err)) < 0)
            break;
    }
    line_reader_free(reader);
    return got;
}

static int print_piece(void *context, struct task *task, struct cursor *cells, struct error *err)
{
    struct printer *printer = context;
    /* A copy, since the workers' buffers would otherwise share a cache line. */
    struct buffer text = printer->texts[task->worker];
    struct piece piece = {printer, task, &text, task->index ? printer->held_size : WRITE_SIZE};
    int rc = printer->format == RESULT_CELLS ? print_cells(&piece, cells, err)
                                             : print_lines(&piece, cells, err);
    if (rc == 0)
        rc = write_text(&piece, err);
    printer->texts[task->worker] = text;
    return rc;
}

static int print_table(void *context, struct task *task, struct cursor *cells, struct error *err)
{
    (void)task;
    struct printer *printer = context;
    int any = format_table(&printer->shape, cells, printer->sideways, err);
    printer->has_printed = any > 0;
    return any < 0 ? -1 : 0;
}

/* Nothing is written unless there is just one cell, since values would run together. */
static int print_value(void *context, struct task *task, struct cursor *cells, struct error *err)
{
    const struct printer *printer = context;
    struct buffer *value = &printer->texts[task->worker];
    struct cell cell;
    int got = cells->next(cells, &cell, err);
    if (got <= 0)
        return got < 0 ? -1 : error_set(err, ERROR_FAILED, "there is no such cell");
    if (printer->to_terminal) {
        text_printable(value, cell.value);
        buffer_append_byte(value, '\n');
    } else {
        buffer_append(value, cell.value);
    }
    got = cells->next(cells, &cell, err);
    if (got > 0)
        return error_set(err, ERROR_USAGE,
                         "--format value needs one cell, but there are more; get one row, and "
                         "name the column with --columns");
    return got < 0 ? -1 : output_write(buffer_bytes(value), err);
}

static int print_opening(struct call *call, struct printer *printer, struct error *err)
{
    struct buffer opening = {0};
    if (printer->format == RESULT_CSV)
        format_csv_header(&opening, &printer->shape, printer->to_terminal);
    if (printer->format == RESULT_JSON) {
        buffer_append_string(&opening, "{\n  \"rows\": [");
        call->json_begun = true;
    }
    int rc = output_write(buffer_bytes(&opening), err);
    buffer_release(&opening);
    return rc;
}

static int print_result(struct call *call, struct printer *printer, const struct table_query *query,
                        struct error *err)
{
    size_t threads = (size_t)call->resources.threads;
    printer->texts = NEW_ARRAY(struct buffer, threads);
    printer->held_size = size_clamp(call->resources.memory / 8 / threads, WRITE_SIZE, 32 * MIB);
    bool is_get = call->operand_count > 1;
    struct query_sink sink = {print_piece, printer, is_get};
    if (printer->format == RESULT_TABLE)
        sink = (struct query_sink){print_table, printer, true};
    if (printer->format == RESULT_VALUE)
        sink = (struct query_sink){print_value, printer, true};

    int rc = print_opening(call, printer, err);
    if (rc == 0)
        rc = query_run(query, &sink, &call->resources, err);
    struct error later;
    if (call->json && output_write(bytes_of_string("\n  ],"), rc < 0 ? &later : err) < 0)
        rc = -1;
    for (size_t i = 0; i < threads; i++)
        buffer_release(&printer->texts[i]);
    free(printer->texts);
    return rc;
}

static int print_requested(struct call *call, const struct read_request *request,
                           enum result_format format, struct error *err)
{
    const struct table_query *query = &request->query;
    struct line_wishes wishes = {
        .per_cell = call_has(call, "per-cell"),
        .for_people = format == RESULT_TABLE,
        .for_import = format == RESULT_CSV,
        .is_filtered = query->filter != NULL,
    };
    struct scan shown = query->scan;
    shown.columns = request->columns;
    shown.column_count = request->column_count;
    struct printer printer = {
        .format = format,
        .shape =
            line_shape_for(request->layout, query->table->layout, &shown, wishes, &call->arena),
        .to_terminal = output_is_terminal(),
    };
    bool is_get = call->operand_count > 1;
    printer.json_keys = format_json_keys(&printer.shape, &call->arena);
    printer.sideways = is_get && !query->index && !printer.shape.per_cell;
    if (output_is_file()) /* a terminal or a pager would mix the bar with the rows */
        call_show_progress(call);

    if (print_result(call, &printer, query, err) < 0)
        return -1;
    if (!printer.has_printed && format == RESULT_TABLE && !call->quiet)
        print_notice(is_get ? "no such row" : "no rows");
    return 0;
}

int run_scan(struct call *call, struct error *err)
{
    size_t format = call->json ? RESULT_JSON : RESULT_TABLE;
    if (call->json && call_has(call, "format"))
        return error_set(err, ERROR_USAGE, "give either --json or --format");
    if (call_choice(call, "format", format_names, COUNT_OF(format_names), &format, err) < 0)
        return -1;
    struct read_request request;
    int rc = read_request_open(&request, call, format != RESULT_CELLS, err);
    if (rc == 0)
        rc = print_requested(call, &request, (enum result_format)format, err);
    read_request_close(&request);
    return rc;
}
