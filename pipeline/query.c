/* A query is a stack of cursors, each of which owns the one below it:
 *
 *     limit <- filter <- ranges in turn, or the rows that an index names <- scans of the table
 *
 * A layer that has nothing to do is left out, so a plain scan costs no more than the reader's. */
#include "pipeline/query.h"

#include "base/memory.h"
#include "reader/filter/filter.h"
#include "schema/index.h"

#include <stdlib.h>

/* Each piece decodes again the blocks at its edges, so it should be many blocks long. */
#define PIECE_SIZE (2 * MIB)

/* One scan after another, of the ranges in a list or of the rows that an index's entries name. */
struct chain {
    struct cursor cursor;
    const struct table_query *query;
    struct table_reader *table;
    struct scan scan;
    struct cursor *current;

    struct key_ranges left;
    struct cursor *entries;
    struct buffer row;
};

static int next_listed_range(struct chain *chain)
{
    if (!chain->left.count)
        return 0;
    chain->left.count--;
    chain->scan.rows =
        chain->scan.reverse ? chain->left.ranges[chain->left.count] : *chain->left.ranges++;
    return 1;
}

static int next_indexed_row(struct chain *chain, struct error *err)
{
    const struct table_query *query = chain->query;
    struct cell entry;
    int got;
    while ((got = chain->entries->next(chain->entries, &entry, err)) > 0) {
        chain->row.len = 0;
        if (!index_referred_row(query->table->layout, query->index, &entry, &chain->row) ||
            !chain->row.len)
            continue;
        buffer_append_byte(&chain->row, 0); /* gives the very next key */
        chain->scan.rows = (struct row_range){bytes_of(chain->row.data, chain->row.len - 1),
                                              buffer_bytes(&chain->row)};
        break;
    }
    return got;
}

static int chain_next(struct cursor *self, struct cell *cell, struct error *err)
{
    struct chain *chain = (struct chain *)self;
    for (;;) {
        if (chain->current) {
            int got = chain->current->next(chain->current, cell, err);
            if (got)
                return got;
            chain->current->close(chain->current);
            chain->current = NULL;
        }
        int more = chain->entries ? next_indexed_row(chain, err) : next_listed_range(chain);
        if (more <= 0)
            return more;
        chain->current = table_reader_scan(chain->table, &chain->scan);
    }
}

static void chain_close(struct cursor *self)
{
    struct chain *chain = (struct chain *)self;
    if (chain->current)
        chain->current->close(chain->current);
    if (chain->entries)
        chain->entries->close(chain->entries);
    buffer_release(&chain->row);
    free(chain);
}

static struct chain *chain_new(const struct table_query *query, const struct source_table *table,
                               const struct scan *scan)
{
    struct chain *chain = NEW(struct chain);
    *chain = (struct chain){
        .cursor = {chain_next, chain_close},
        .query = query,
        .table = table->reader,
        .scan = *scan,
        .left = query->rows,
    };
    return chain;
}

static struct cursor *scan_all_rows(const struct table_query *query, const struct scan *scan)
{
    struct chain *rows = chain_new(query, query->table, scan);
    if (query->index) {
        struct scan entries = {.reverse = scan->reverse};
        rows->entries = &chain_new(query, query->index_table, &entries)->cursor;
        rows->scan.reverse = false;
    }
    return &rows->cursor;
}

struct limiter {
    struct cursor cursor;
    struct cursor *cells;
    int64_t rows_left;
    struct buffer row;
};

static int limiter_next(struct cursor *self, struct cell *cell, struct error *err)
{
    struct limiter *limiter = (struct limiter *)self;
    int got = limiter->rows_left < 0 ? 0 : limiter->cells->next(limiter->cells, cell, err);
    if (got <= 0 || cursor_part_is(cell->row, &limiter->row))
        return got;
    buffer_assign(&limiter->row, cell->row);
    return limiter->rows_left-- > 0;
}

static void limiter_close(struct cursor *self)
{
    struct limiter *limiter = (struct limiter *)self;
    limiter->cells->close(limiter->cells);
    buffer_release(&limiter->row);
    free(limiter);
}

static struct cursor *limit_rows(struct cursor *cells, int64_t limit)
{
    if (limit == NO_LIMIT)
        return cells;
    struct limiter *limiter = NEW(struct limiter);
    *limiter = (struct limiter){{limiter_next, limiter_close}, cells, limit, {0}};
    return &limiter->cursor;
}

struct query_work {
    struct table_query query; /* with no rows that its filter rules out */
    const struct query_sink *sink;
    struct progress *progress;
    struct filter_use filter;
    struct arena arena;
    struct row_range *pieces; /* ascending; none if all is one piece */
    size_t piece_count;
};

/* Gives whether the filter lets the table be cut into pieces. */
static int plan_filter(struct query_work *work, const struct resources *resources,
                       struct error *err)
{
    struct table_query *query = &work->query;
    struct filter_traits traits;
    if (filter_check(query->filter, &work->arena, &traits, err) < 0)
        return -1;
    work->filter = (struct filter_use){
        .text = query->filter,
        .order = query->scan.reverse ? ROWS_DESCENDING : ROWS_ASCENDING,
        .versions = query->scan.versions ? query->scan.versions : 1,
        .row_limit = resources->memory / 4 / (size_t)resources->threads,
    };
    query->scan.versions = ALL_VERSIONS;
    if (query->index) {
        work->filter.order = ROWS_UNORDERED;
        return false;
    }
    struct key_ranges asked = query->rows;
    query->rows = (struct key_ranges){0};
    for (size_t i = 0; i < asked.count; i++) {
        struct row_range rows = row_range_intersect(asked.ranges[i], traits.rows);
        if (!row_range_is_empty(rows))
            *ARENA_PUSH(&work->arena, query->rows.ranges, query->rows.count) = rows;
    }
    return !traits.spans_rows;
}

static int cut_into_pieces(struct query_work *work, struct error *err)
{
    const struct table_query *query = &work->query;
    for (size_t i = 0; i < query->rows.count; i++) {
        struct row_range rows = query->rows.ranges[i];
        struct splits cuts;
        if (table_reader_cut(query->table->reader, rows, PIECE_SIZE, &work->arena, &cuts, err) < 0)
            return -1;
        for (size_t piece = 0; piece <= cuts.count; piece++)
            *ARENA_PUSH(&work->arena, work->pieces, work->piece_count) =
                row_range_piece(rows, &cuts, piece);
    }
    progress_begin(work->progress, "scanning", work->piece_count * PIECE_SIZE);
    return 0;
}

static int plan(struct query_work *work, const struct resources *resources, struct error *err)
{
    const struct table_query *query = &work->query;
    int divisible = query->filter ? plan_filter(work, resources, err) : true;
    if (divisible < 0)
        return -1;
    if (!divisible || work->sink->in_one_piece || query->limit != NO_LIMIT || query->index)
        return 0;
    return cut_into_pieces(work, err);
}

static int run_piece(void *context, struct task *task, struct error *err)
{
    const struct query_work *work = context;
    const struct table_query *query = &work->query;
    struct scan scan = query->scan;
    struct cursor *cells;
    if (work->piece_count) {
        scan.rows = work->pieces[scan.reverse ? work->piece_count - 1 - task->index : task->index];
        cells = table_reader_scan(query->table->reader, &scan);
    } else {
        cells = scan_all_rows(query, &scan);
    }
    if (query->filter && !(cells = filter_cursor(&work->filter, cells, err)))
        return -1;
    cells = limit_rows(cells, query->limit);
    int rc = work->sink->take(work->sink->context, task, cells, err);
    cells->close(cells);
    progress_add(work->progress, PIECE_SIZE);
    return rc;
}

int query_run(const struct table_query *query, const struct query_sink *sink,
              const struct resources *resources, struct error *err)
{
    struct query_work work = {.query = *query, .sink = sink, .progress = resources->progress};
    int rc = plan(&work, resources, err);
    if (rc == 0) {
        struct parallel_work tasks = {
            .threads = resources->threads,
            .context = &work,
            .count = size_max(1, work.piece_count),
            .run = run_piece,
        };
        rc = parallel_run(&tasks, err);
    }
    arena_release(&work.arena);
    return rc;
}
