/* The command count. */
#include "pipeline/count.h"
#include "cli/column_names.h"
#include "cli/output.h"
#include "cli/read_request.h"

#include <inttypes.h>

static int declare_sums(struct read_request *r, const char **names, struct tally *tally,
                        struct arena *arena, struct error *err)
{
    /* Twice, since the columns stop moving only when all have been added. */
    for (size_t i = 0; i < 2 * tally->column_count; i++) {
        size_t at = i % tally->column_count;
        const struct column_layout *column =
            column_declare(r->query.table, r->layout, names[at], arena, err);
        if (!column)
            return error_wrap(err, "--sum");
        if (!type_is_number(column->type) && !type_is_string(column->type))
            return error_set(err, ERROR_USAGE, "--sum: %s is a %s, which cannot be added up",
                             names[at], value_type_names[column->type]);
        tally->columns[at].column = column;
    }
    return 0;
}

static void put_json(struct json_writer *json, const struct tally *tally, const char **names)
{
    json_put_int(json, "rows", (int64_t)tally->rows);
    json_put_int(json, "cells", (int64_t)tally->cells);
    if (!tally->column_count)
        return;
    struct buffer sum = {0};
    json_begin_object(json, "sums");
    for (size_t i = 0; i < tally->column_count; i++) {
        sum.len = 0;
        sum_show(&sum, &tally->columns[i].sum);
        json_begin_object(json, names[i]);
        json_put_string(json, "sum", buffer_string(&sum)); /* a JSON number would be rounded */
        json_put_int(json, "values", (int64_t)tally->columns[i].sum.count);
        json_end_object(json);
    }
    json_end_object(json);
    buffer_release(&sum);
}

/* Bare numbers, for the sake of $(hbulk count ...). */
static void print_tally(const struct tally *tally)
{
    if (!tally->column_count)
        print_line("%" PRIu64, tally->rows);
    struct buffer sum = {0};
    for (size_t i = 0; i < tally->column_count; i++) {
        sum.len = 0;
        sum_show(&sum, &tally->columns[i].sum);
        print_line("%s", buffer_string(&sum));
    }
    buffer_release(&sum);
}

static int count_requested(struct call *call, struct read_request *request, struct error *err)
{
    struct tally tally = {0};
    const char **names = option_list(call, "sum", &tally.column_count);
    tally.columns = ARENA_ARRAY(&call->arena, struct summed_column, tally.column_count);
    if (declare_sums(request, names, &tally, &call->arena, err) < 0)
        return -1;
    call_show_progress(call);
    if (count_query(&request->query, request->layout, &call->resources, &tally, err) < 0)
        return -1;
    if (call->json)
        put_json(call->json, &tally, names);
    else
        print_tally(&tally);
    return 0;
}

int run_count(struct call *call, struct error *err)
{
    struct read_request request;
    bool order_matters = call_has(call, "limit") || call_has(call, "filter");
    int rc = read_request_open(&request, call, order_matters, err);
    if (rc == 0)
        rc = count_requested(call, &request, err);
    read_request_close(&request);
    return rc;
}
