/* The filters that are made of others: AND, OR, SKIP and WHILE. */
#include "reader/filter/node.h"

static struct filter_node *end_of_children(const struct filter_node *node)
{
    return node->child_count ? node->children + node->child_count : node->children;
}

void filter_release(struct filter_node *node)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        filter_release(child);
    comparator_release(node->comparator);
    buffer_release(&node->timestamps);
}

void filter_start(struct filter_node *node, enum row_order order, struct error *failure)
{
    node->order = order;
    node->failure = failure;
    /* HBase does not tell what is inside a SKIP or a WHILE that the scan is reversed. */
    if (order == ROWS_DESCENDING && (node->kind == &filter_skip || node->kind == &filter_while))
        order = ROWS_ASCENDING;
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        filter_start(child, order, failure);
}

void filter_reset(struct filter_node *node)
{
    node->row = (struct filter_row){0};
    node->timestamps.len = 0;
    node->last = PASS_OVER(TO_NEXT_CELL);
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        filter_reset(child);
}

bool filter_judges_rows(const struct filter_node *node)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (filter_judges_rows(child))
            return true;
    return node->kind->judges_rows;
}

static bool any_is_done(const struct filter_node *node)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (filter_is_done(child))
            return true;
    return node->done;
}

static bool any_needs_family(const struct filter_node *node, struct bytes family)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (filter_needs_family(child, family))
            return true;
    return false;
}

static bool any_drops_cell(struct filter_node *node, const struct cell *cell)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (filter_drops_cell(child, cell))
            return true;
    return false;
}

static void all_transform(struct filter_node *node, struct cell *cell)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        filter_transform(child, cell);
}

/* A side that gives hints keeps the row open, and the others then reject its cells. */
static bool and_rejects_key(struct filter_node *node, struct bytes row)
{
    bool rejected = false;
    bool kept_open = false;
    for (struct filter_node *child = node->children; child != end_of_children(node); child++) {
        if (filter_is_done(child))
            return true;
        rejected |= filter_rejects_key(child, row);
        kept_open |= child->kind->gives_hints;
    }
    return rejected && !kept_open;
}

/* After the first side that excludes the cell, only those that give hints are asked. */
static struct verdict and_judge(struct filter_node *node, const struct placed_cell *at)
{
    struct verdict all = INCLUDE;
    for (struct filter_node *child = node->children; child != end_of_children(node); child++) {
        if (!all.include && !child->kind->gives_hints)
            continue;
        struct verdict one =
            filter_is_done(child) ? PASS_OVER(TO_NEXT_FAMILY) : filter_judge(child, at);
        if (one.seeks && (!all.seeks || bytes_compare(one.hint, all.hint) > 0)) {
            all = one;
        } else if (all.include) {
            all.include = one.include;
            all.advance = one.advance > all.advance ? one.advance : all.advance;
        }
    }
    return all;
}

static bool and_rejects_row(struct filter_node *node)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (filter_rejects_row(child))
            return true;
    return false;
}

const struct filter_kind filter_and = {
    .name = "AND",
    .rejects_key = and_rejects_key,
    .judge = and_judge,
    .transform = all_transform,
    .drops_cell = any_drops_cell,
    .rejects_row = and_rejects_row,
    .is_done = any_is_done,
    .needs_family = any_needs_family,
};

static bool or_rejects_key(struct filter_node *node, struct bytes row)
{
    bool rejected = true;
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (!filter_is_done(child) && !filter_rejects_key(child, row))
            rejected = false;
    return rejected;
}

/* Whether the side asked to skip this cell, which the scan reads only for another side's sake. */
static bool is_skipping(const struct filter_node *side, const struct placed_cell *at)
{
    return side->last_at.family == at->family &&
           verdict_skips(&side->last, side->last_at.column, at);
}

static struct verdict or_judge(struct filter_node *node, const struct placed_cell *at)
{
    struct verdict any = {.seeks = true, .advance = TO_NEXT_FAMILY};
    bool asked = false;
    bool hinted = false;
    for (struct filter_node *side = node->children; side != end_of_children(node); side++) {
        side->last.include = false;
        if (filter_is_done(side))
            continue;
        if (!is_skipping(side, at)) {
            side->last = filter_judge(side, at);
            side->last_at = *at;
        }
        asked = true;
        any.include |= side->last.include;
        any.seeks &= side->last.seeks;
        any.advance = side->last.advance < any.advance ? side->last.advance : any.advance;
        if (any.seeks && !filter_is_done(side) &&
            (!hinted || bytes_compare(side->last.hint, any.hint) < 0)) {
            any.hint = side->last.hint;
            hinted = true;
        }
    }
    return asked ? any : PASS_OVER(TO_NEXT_CELL);
}

static void or_transform(struct filter_node *node, struct cell *cell)
{
    for (struct filter_node *side = node->children; side != end_of_children(node); side++)
        if (side->last.include)
            filter_transform(side, cell);
}

static bool or_rejects_row(struct filter_node *node)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (!filter_rejects_row(child))
            return false;
    return true;
}

static bool or_is_done(const struct filter_node *node)
{
    for (struct filter_node *child = node->children; child != end_of_children(node); child++)
        if (!filter_is_done(child))
            return false;
    return true;
}

const struct filter_kind filter_or = {
    .name = "OR",
    .rejects_key = or_rejects_key,
    .judge = or_judge,
    .transform = or_transform,
    .drops_cell = any_drops_cell,
    .rejects_row = or_rejects_row,
    .is_done = or_is_done,
    .needs_family = any_needs_family,
};

/* Sets `failed` unless the verdict is a plain INCLUDE. A hint does not get through. */
static struct verdict judge_inside(struct filter_node *node, const struct placed_cell *at,
                                   bool *failed)
{
    struct verdict verdict = filter_judge(node->children, at);
    *failed |= !verdict.include || verdict.advance != TO_NEXT_CELL;
    verdict.hint.len = 0;
    return verdict;
}

static struct verdict skip_judge(struct filter_node *node, const struct placed_cell *at)
{
    return judge_inside(node, at, &node->row.rejected);
}

static bool skip_rejects_row(struct filter_node *node)
{
    return node->row.rejected;
}

const struct filter_kind filter_skip = {
    .name = "SKIP",
    .judges_rows = true,
    .judge = skip_judge,
    .transform = all_transform,
    .rejects_row = skip_rejects_row,
    .needs_family = any_needs_family,
};

static bool while_rejects_key(struct filter_node *node, struct bytes row)
{
    if (any_is_done(node))
        return true;
    return node->done = filter_rejects_key(node->children, row);
}

static struct verdict while_judge(struct filter_node *node, const struct placed_cell *at)
{
    return judge_inside(node, at, &node->done);
}

static bool while_rejects_row(struct filter_node *node)
{
    bool rejected = filter_rejects_row(node->children);
    node->done |= rejected;
    return rejected;
}

const struct filter_kind filter_while = {
    .name = "WHILE",
    .judges_rows = true,
    .spans_rows = true,
    .rejects_key = while_rejects_key,
    .judge = while_judge,
    .transform = all_transform,
    .rejects_row = while_rejects_row,
    .is_done = any_is_done,
    .needs_family = any_needs_family,
};
