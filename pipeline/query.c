/* A query is a stack of cursors, each of which owns the one below it:
 *
 *     limit <- filter <- ranges in turn, merged buckets, or an index's rows <- scans
 *
 * A layer that has nothing to do is left out, so a plain scan costs no more than the reader's. */
#include "pipeline/query.h"

#include "base/memory.h"
#include "pipeline/bucket_merge.h"
#include "pipeline/index_check.h"
#include "reader/filter/filter.h"
#include "schema/index.h"

#include <stdlib.h>

/* Each piece decodes again the blocks at its edges, so it should be many blocks long. */
#define PIECE_SIZE (2 * MIB)
#define LEAST_SIZE_IN_BUCKET (512 * KIB)

/* One scan after another, of the ranges in a list or of the rows that an index's entries name. */
struct chain {
    struct cursor cursor;
    const struct table_query *query;
    struct table_reader *table;
    struct scan scan;
    struct cursor *current;

    struct key_ranges left;
    struct cursor *entries;
    struct index_check *check;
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
    if (!chain->check &&
        !(chain->check = index_check_new(query->table->layout, query->index, chain->table, err)))
        return -1;
    struct cell entry;
    int got;
    while ((got = chain->entries->next(chain->entries, &entry, err)) > 0) {
        chain->row.len = 0;
        if (!index_referred_row(query->table->layout, query->index, &entry, &chain->row) ||
            !chain->row.len)
            continue;
        got = index_check_entry(chain->check, entry.row, buffer_bytes(&chain->row), err);
        if (!got)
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
    index_check_free(chain->check);
    buffer_release(&chain->row);
    free(chain);
}

static struct chain *chain_new(struct table_reader *table, const struct scan *scan)
{
    struct chain *chain = NEW(struct chain);
    *chain = (struct chain){.cursor = {chain_next, chain_close}, .table = table, .scan = *scan};
    return chain;
}

static struct cursor *scan_ranges(struct table_reader *table, const struct scan *scan,
                                  struct key_ranges rows)
{
    if (rows.merged)
        return bucket_merge(table, scan, rows);
    struct chain *chain = chain_new(table, scan);
    chain->left = rows;
    return &chain->cursor;
}

static struct cursor *scan_all_rows(const struct table_query *query)
{
    if (!query->index)
        return scan_ranges(query->table->reader, &query->scan, query->rows);
    struct scan entries = {.reverse = query->scan.reverse};
    struct chain *rows = chain_new(query->table->reader, &query->scan);
    rows->query = query;
    rows->entries = scan_ranges(query->index_table->reader, &entries, query->rows);
    rows->scan.reverse = false;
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
    size_t piece_size;
};

/* Gives whether the filter lets the table be cut into pieces. */
static int plan_filter(struct query_work *work, struct error *err)
{
    struct table_query *query = &work->query;
    struct filter_traits traits;
    if (filter_check(query->filter, &work->arena, &traits, err) < 0)
        return -1;
    work->filter = (struct filter_use){
        .text = query->filter,
        .order = query->scan.reverse ? ROWS_DESCENDING : ROWS_ASCENDING,
        .versions = query->scan.versions ? query->scan.versions : 1,
    };
    query->scan.versions = ALL_VERSIONS;
    if (query->index || query->rows.merged) {
        work->filter.order = ROWS_UNORDERED;
        return !traits.spans_rows;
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

/* Buckets are alike, so where they are merged, the cuts of the first serve for all. */
static int cut_into_pieces(struct query_work *work, struct error *err)
{
    const struct key_ranges *all = &work->query.rows;
    size_t together = all->merged ? size_max(all->count, 1) : 1;
    size_t size = size_max(PIECE_SIZE / together, LEAST_SIZE_IN_BUCKET);
    for (size_t i = 0; i < all->count; i += together) {
        struct splits cuts;
        if (table_reader_cut(work->query.table->reader, all->ranges[i], size, &work->arena, &cuts,
                             err) < 0)
            return -1;
        struct row_range rows = all->merged ? (struct row_range){0} : all->ranges[i];
        for (size_t piece = 0; piece <= cuts.count; piece++)
            *ARENA_PUSH(&work->arena, work->pieces, work->piece_count) =
                row_range_piece(rows, &cuts, piece);
    }
    work->piece_size = size * together;
    progress_begin(work->progress, "scanning", work->piece_count * work->piece_size);
    return 0;
}

static struct bytes with_salt(struct bytes key, uint8_t salt, struct arena *arena)
{
    if (!key.len)
        return key;
    uint8_t *copy = arena_alloc(arena, key.len, 1);
    store_bytes(copy, key);
    copy[0] = salt;
    return bytes_of(copy, key.len);
}

static struct cursor *scan_piece(const struct table_query *query, struct row_range piece,
                                 struct arena *arena)
{
    if (!query->rows.merged) {
        struct scan *scan = ARENA_NEW(arena, struct scan);
        *scan = query->scan;
        scan->rows = piece;
        return table_reader_scan(query->table->reader, scan);
    }
    struct key_ranges buckets = query->rows;
    buckets.ranges = ARENA_ARRAY(arena, struct row_range, buckets.count);
    for (size_t i = 0; i < buckets.count; i++) {
        uint8_t salt = query->rows.ranges[i].start.data[0];
        struct row_range rows = {with_salt(piece.start, salt, arena),
                                 with_salt(piece.stop, salt, arena)};
        buckets.ranges[i] = row_range_intersect(query->rows.ranges[i], rows);
    }
    return bucket_merge(query->table->reader, &query->scan, buckets);
}

static int plan(struct query_work *work, struct error *err)
{
    const struct table_query *query = &work->query;
    int divisible = query->filter ? plan_filter(work, err) : true;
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
    struct arena arena = {0};
    size_t piece = query->scan.reverse ? work->piece_count - 1 - task->index : task->index;
    struct cursor *cells =
        work->piece_count ? scan_piece(query, work->pieces[piece], &arena) : scan_all_rows(query);
    if (query->filter)
        cells = filter_cursor(&work->filter, cells, err);
    int rc = -1;
    if (cells) {
        cells = limit_rows(cells, query->limit);
        rc = work->sink->take(work->sink->context, task, cells, err);
        cells->close(cells);
    }
    arena_release(&arena);
    progress_add(work->progress, work->piece_size);
    return rc;
}

/* A merge holds a block or two of each bucket, and of each family, at once. */
static int affordable_threads(const struct table_query *query, const struct resources *resources)
{
    size_t scans = query->rows.merged ? query->rows.count : 1;
    size_t each = 256 * KIB * size_max(1, scans * query->table->layout->family_count);
    return (int)size_clamp(resources->memory / 2 / each, 1, (size_t)resources->threads);
}

int query_run(const struct table_query *query, const struct query_sink *sink,
              const struct resources *resources, struct error *err)
{
    struct query_work work = {.query = *query, .sink = sink, .progress = resources->progress};
    int rc = plan(&work, err);
    if (rc == 0) {
        struct parallel_work tasks = {
            .threads = affordable_threads(query, resources),
            .context = &work,
            .count = size_max(1, work.piece_count),
            .run = run_piece,
        };
        work.filter.row_limit =
            resources->memory / 4 / size_min((size_t)tasks.threads, tasks.count);
        rc = parallel_run(&tasks, err);
    }
    arena_release(&work.arena);
    return rc;
}
