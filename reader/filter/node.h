/* A parsed filter: a tree whose nodes hold both their arguments and their state.
 *
 * HBase defines a filter only by the questions that a scan puts to it, and by their order. Joined
 * filters mean whatever falls out of that: a side of an AND that is not asked about a cell does not
 * count it. So the questions here are HBase's, and are asked in its order. For each row:
 *
 *     rejects_key, then judge (and transform) for each cell, then drops_cell for each that passed,
 *     then rejects_row if any is left, and then reset.
 *
 * is_done is asked between any of them. */
#pragma once

#include "formats/cell.h"
#include "reader/filter/comparator.h"
#include "reader/filter/filter.h"

/* Where a filter wants to go on. */
enum advance {
    TO_NEXT_CELL,
    TO_NEXT_COLUMN,
    TO_NEXT_FAMILY, /* HBase calls this NEXT_ROW, but scans each family by itself */
};

struct verdict {
    bool include;
    bool seeks; /* to the qualifier `hint`; an empty one tells nothing */
    enum advance advance;
    struct bytes hint;
};

#define INCLUDE ((struct verdict){.include = true})
#define PASS_OVER(to) ((struct verdict){.advance = (to)})
#define SEEK(qualifier) ((struct verdict){.seeks = true, .hint = (qualifier)})

/* A cell, with numbers that change whenever its family or its column does. */
struct placed_cell {
    const struct cell *cell;
    uint64_t family;
    uint64_t column;
};

/* Whether a verdict on an earlier cell of the same family, in `column`, passes over this one. */
static inline bool verdict_skips(const struct verdict *verdict, uint64_t column,
                                 const struct placed_cell *at)
{
    if (verdict->seeks)
        return bytes_compare(at->cell->qualifier, verdict->hint) < 0;
    return verdict->advance == TO_NEXT_FAMILY ||
           (verdict->advance == TO_NEXT_COLUMN && column == at->column);
}

struct filter_node;

/* Any function may be NULL, for a filter with no opinion. */
struct filter_kind {
    const char *name;
    /* A letter for each argument: s string, o operator, c comparator, n number, b boolean. The list
     * may end at a |, and a * repeats the letter before it. */
    const char *signature;
    const char *example; /* of its arguments */
    bool judges_rows;    /* it must see all of a row before any cell can be let out */
    bool spans_rows;
    bool gives_hints;

    bool (*rejects_key)(struct filter_node *node, struct bytes row);
    struct verdict (*judge)(struct filter_node *node, const struct placed_cell *at);
    void (*transform)(struct filter_node *node, struct cell *cell);
    bool (*drops_cell)(struct filter_node *node, const struct cell *cell);
    bool (*rejects_row)(struct filter_node *node);
    bool (*is_done)(const struct filter_node *node);
    /* Families that no filter needs are judged only after the row has passed. */
    bool (*needs_family)(const struct filter_node *node, struct bytes family);
};

struct filter_node {
    const struct filter_kind *kind;
    struct filter_node *children;
    size_t child_count;
    enum row_order order;
    struct error *failure; /* its code is 0 until something fails */

    struct bytes *strings;
    size_t string_count;
    int64_t *numbers;
    size_t number_count;
    bool flags[2];
    size_t flag_count;
    struct comparator *comparator;

    struct filter_row {
        bool found;
        bool matched;
        bool rejected;
        int64_t count;
    } row; /* zeroed after each row */
    bool done;
    int64_t rows_passed;
    uint8_t length[4 + BYTES_SLACK]; /* the value that KeyOnlyFilter gives */
    struct buffer timestamps;        /* of the dependent column in this row, descending */

    /* What its parent, an OR, knows of it. */
    struct verdict last;
    struct placed_cell last_at;
};

extern const struct filter_kind filter_kinds[];
extern const size_t filter_kind_count;
extern const struct filter_kind filter_and, filter_or, filter_skip, filter_while;

/* The tree lives in the arena, and is to be released whether this fails or not. */
int filter_parse_tree(struct filter_node *root, const char *text, struct arena *arena,
                      struct error *err);
void filter_release(struct filter_node *node);
/* Makes the tree ready for its first row. */
void filter_start(struct filter_node *node, enum row_order order, struct error *failure);
void filter_reset(struct filter_node *node);
bool filter_judges_rows(const struct filter_node *node);

static inline bool filter_rejects_key(struct filter_node *node, struct bytes row)
{
    return node->kind->rejects_key && node->kind->rejects_key(node, row);
}

static inline struct verdict filter_judge(struct filter_node *node, const struct placed_cell *at)
{
    return node->kind->judge ? node->kind->judge(node, at) : INCLUDE;
}

static inline void filter_transform(struct filter_node *node, struct cell *cell)
{
    if (node->kind->transform)
        node->kind->transform(node, cell);
}

static inline bool filter_drops_cell(struct filter_node *node, const struct cell *cell)
{
    return node->kind->drops_cell && node->kind->drops_cell(node, cell);
}

static inline bool filter_rejects_row(struct filter_node *node)
{
    return node->kind->rejects_row && node->kind->rejects_row(node);
}

static inline bool filter_is_done(const struct filter_node *node)
{
    return node->kind->is_done && node->kind->is_done(node);
}

static inline bool filter_needs_family(const struct filter_node *node, struct bytes family)
{
    return !node->kind->needs_family || node->kind->needs_family(node, family);
}
