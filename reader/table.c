/* The two things that one asks of a table_reader: a scan, and where to cut one into pieces. */
#include "reader/table.h"

#include "reader/forward_scan.h"
#include "reader/index_cursor.h"
#include "reader/reverse_scan.h"
#include "reader/table_files.h"

#include <stdlib.h>

/* Each file is marked this many times in a piece, which bounds how uneven the pieces are. */
#define MARKS_PER_PIECE 16

struct cursor *table_reader_scan(struct table_reader *table, const struct scan *scan)
{
    if (table->scan_elsewhere)
        return table->scan_elsewhere(table->context, scan);
    bool descends = scan->reverse && !row_range_is_one_row(scan->rows);
    return descends ? reverse_scan(table, scan) : forward_scan(table, scan);
}

/* Stands for `size` bytes of one file, from `row` on. */
struct mark {
    struct bytes row;
    double size;
};

struct marking {
    struct row_range rows;
    double mark_size;
    struct mark *marks;
    size_t count;
    struct arena arena;
};

static int mark_file(struct marking *m, const struct hfile *hfile, struct fault *fault)
{
    double expansion = (double)hfile->trailer.uncompressed_size / (double)hfile->size;
    struct cell start = first_key_of_row(m->rows.start);
    struct index_cursor index;
    index_cursor_init(&index, hfile);
    struct mark *mark = NULL;
    int moved = index_cursor_seek(&index, &start, fault) < 0 ? -1 : 1;
    for (; moved > 0; moved = index_cursor_next(&index, fault)) {
        const struct index_entry *entry = index_cursor_entry(&index);
        struct bytes row = index_entry_key(entry).row;
        if (!row_range_reaches(m->rows, row))
            break;
        if (!mark || mark->size >= m->mark_size) {
            mark = ARRAY_PUSH(m->marks, m->count);
            mark->row = arena_bytes(&m->arena, row);
        }
        mark->size += entry->size * expansion;
    }
    index_cursor_release(&index);
    return moved < 0 ? -1 : 0;
}

static int mark_member(struct marking *m, struct table_reader *table, struct table_member *member,
                       struct error *err)
{
    const struct hfile *hfile = table_borrow(table, member, err);
    if (!hfile)
        return -1;
    struct fault fault;
    int rc = mark_file(m, hfile, &fault);
    table_return(table, member);
    return rc < 0 ? fault_report(&fault, member->file->path, err) : 0;
}

static int compare_marks(const void *a, const void *b)
{
    return bytes_compare(((const struct mark *)a)->row, ((const struct mark *)b)->row);
}

static void choose_cuts(struct marking *m, double piece_size, struct arena *arena,
                        struct splits *cuts)
{
    qsort(m->marks, m->count, sizeof *m->marks, compare_marks);
    struct bytes piece_start = m->rows.start;
    double size = 0;
    for (const struct mark *mark = m->marks; mark < m->marks + m->count; mark++) {
        if (size >= piece_size && bytes_compare(mark->row, piece_start) > 0) {
            piece_start = arena_bytes(arena, mark->row);
            *ARENA_PUSH(arena, cuts->keys, cuts->count) = piece_start;
            size = 0;
        }
        size += mark->size;
    }
}

int table_reader_cut(struct table_reader *table, struct row_range rows, uint64_t piece_size,
                     struct arena *arena, struct splits *cuts, struct error *err)
{
    struct marking m = {.rows = rows, .mark_size = (double)piece_size / MARKS_PER_PIECE};
    *cuts = (struct splits){0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < table->member_count; i++)
        if (table_member_overlaps(&table->members[i], rows))
            rc = mark_member(&m, table, &table->members[i], err);
    if (rc == 0 && m.count)
        choose_cuts(&m, (double)piece_size, arena, cuts);
    free(m.marks);
    arena_release(&m.arena);
    return rc;
}
