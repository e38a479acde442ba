/* The filters that have a name. */
#include "reader/filter/node.h"

#include "base/memory.h"

#include <stdlib.h>

static bool passes(struct filter_node *node, struct bytes subject)
{
    return comparator_passes(node->comparator, subject, node->failure);
}

static bool is_done(const struct filter_node *node)
{
    return node->done;
}

/* Filters of row keys. */

static bool row_rejects_key(struct filter_node *node, struct bytes row)
{
    return node->row.rejected = !passes(node, row);
}

static struct verdict row_judge(struct filter_node *node, const struct placed_cell *at)
{
    (void)at;
    return node->row.rejected ? PASS_OVER(TO_NEXT_FAMILY) : INCLUDE;
}

static bool row_rejects_row(struct filter_node *node)
{
    return node->row.rejected;
}

static bool prefix_rejects_key(struct filter_node *node, struct bytes row)
{
    struct bytes prefix = node->strings[0];
    if (node->done || row.len < prefix.len)
        return true;
    int order = bytes_compare(bytes_of(row.data, prefix.len), prefix);
    node->done =
        node->order == ROWS_ASCENDING ? order > 0 : node->order == ROWS_DESCENDING && order < 0;
    node->row.matched = order == 0;
    return !node->row.matched;
}

static struct verdict prefix_judge(struct filter_node *node, const struct placed_cell *at)
{
    (void)at;
    return node->row.matched ? INCLUDE : PASS_OVER(TO_NEXT_FAMILY);
}

static bool prefix_rejects_row(struct filter_node *node)
{
    return !node->row.matched;
}

static bool stop_rejects_key(struct filter_node *node, struct bytes row)
{
    int order = bytes_compare(row, node->strings[0]);
    node->row.rejected = node->done || (node->order == ROWS_DESCENDING ? order < 0 : order > 0);
    node->done = node->row.rejected && node->order != ROWS_UNORDERED;
    return node->row.rejected;
}

static bool page_is_done(const struct filter_node *node)
{
    return node->rows_passed >= node->numbers[0];
}

static bool page_rejects_key(struct filter_node *node, struct bytes row)
{
    (void)row;
    return page_is_done(node);
}

static bool page_rejects_row(struct filter_node *node)
{
    return ++node->rows_passed > node->numbers[0];
}

/* Filters of single cells. */

static struct verdict family_judge(struct filter_node *node, const struct placed_cell *at)
{
    return passes(node, at->cell->family) ? INCLUDE : PASS_OVER(TO_NEXT_FAMILY);
}

static struct verdict qualifier_judge(struct filter_node *node, const struct placed_cell *at)
{
    return (struct verdict){.include = passes(node, at->cell->qualifier)};
}

static struct verdict value_judge(struct filter_node *node, const struct placed_cell *at)
{
    return (struct verdict){.include = passes(node, at->cell->value)};
}

/* Only the greatest prefix that is not above the qualifier is tried. */
static struct verdict column_prefix_judge(struct filter_node *node, const struct placed_cell *at)
{
    struct bytes qualifier = at->cell->qualifier;
    const struct bytes *below = NULL;
    const struct bytes *above = NULL;
    for (const struct bytes *p = node->strings; p < node->strings + node->string_count; p++) {
        if (bytes_compare(*p, qualifier) > 0)
            above = above && bytes_compare(*above, *p) < 0 ? above : p;
        else
            below = below && bytes_compare(*below, *p) > 0 ? below : p;
    }
    if (!node->string_count || (below && bytes_has_prefix(qualifier, *below)))
        return INCLUDE;
    return above ? SEEK(*above) : PASS_OVER(TO_NEXT_FAMILY);
}

/* An empty bound is no bound. */
static struct verdict column_range_judge(struct filter_node *node, const struct placed_cell *at)
{
    struct bytes low = node->strings[0];
    struct bytes high = node->strings[1];
    int from_low = low.len ? bytes_compare(at->cell->qualifier, low) : 1;
    if (from_low < 0)
        return SEEK(low);
    if (from_low == 0 && !node->flags[0])
        return PASS_OVER(TO_NEXT_COLUMN);
    int from_high = high.len ? bytes_compare(at->cell->qualifier, high) : -1;
    return from_high < 0 || (from_high == 0 && node->flags[1]) ? INCLUDE
                                                               : PASS_OVER(TO_NEXT_FAMILY);
}

static struct verdict timestamps_judge(struct filter_node *node, const struct placed_cell *at)
{
    bool any_older = false;
    for (size_t i = 0; i < node->number_count; i++) {
        if (node->numbers[i] == at->cell->timestamp)
            return INCLUDE;
        any_older |= node->numbers[i] < at->cell->timestamp;
    }
    return PASS_OVER(any_older ? TO_NEXT_CELL : TO_NEXT_COLUMN);
}

static void key_only_transform(struct filter_node *node, struct cell *cell)
{
    store_be32(node->length, (uint32_t)cell->value.len);
    cell->value = bytes_of(node->length, node->flags[0] ? 4 : 0);
}

/* Filters that count a row's cells. */

static struct verdict first_key_judge(struct filter_node *node, const struct placed_cell *at)
{
    (void)at;
    return node->row.count++ ? PASS_OVER(TO_NEXT_FAMILY) : INCLUDE;
}

static bool column_count_is_done(const struct filter_node *node)
{
    return node->row.count > node->numbers[0];
}

static struct verdict column_count_judge(struct filter_node *node, const struct placed_cell *at)
{
    (void)at;
    node->row.count++;
    return (struct verdict){.include = !column_count_is_done(node), .advance = TO_NEXT_COLUMN};
}

static struct verdict pagination_judge(struct filter_node *node, const struct placed_cell *at)
{
    (void)at;
    int64_t limit = node->numbers[0];
    int64_t offset = node->numbers[1];
    if (node->row.count - offset >= limit)
        return PASS_OVER(TO_NEXT_FAMILY);
    return (struct verdict){.include = node->row.count++ >= offset, .advance = TO_NEXT_COLUMN};
}

/* Filters that look at one column, which their two strings name. */

static bool is_named_family(const struct filter_node *node, struct bytes family)
{
    return bytes_equal(family, node->strings[0]);
}

static bool is_named_column(struct filter_node *node, const struct cell *cell)
{
    return bytes_equal(cell->qualifier, node->strings[1]) && is_named_family(node, cell->family);
}

static struct verdict single_column_judge(struct filter_node *node, const struct placed_cell *at)
{
    bool latest_only = !node->flag_count || node->flags[1];
    if (!node->row.matched && !(node->row.found && latest_only) &&
        is_named_column(node, at->cell)) {
        node->row.found = true;
        node->row.matched = passes(node, at->cell->value);
    }
    return node->row.found && latest_only && !node->row.matched ? PASS_OVER(TO_NEXT_FAMILY)
                                                                : INCLUDE;
}

static bool single_column_rejects_row(struct filter_node *node)
{
    bool reject_if_missing = node->flags[0];
    return node->row.found ? !node->row.matched : reject_if_missing;
}

static bool single_column_needs_family(const struct filter_node *node, struct bytes family)
{
    bool reject_if_missing = node->flags[0];
    return !reject_if_missing || is_named_family(node, family);
}

static struct verdict column_value_judge(struct filter_node *node, const struct placed_cell *at)
{
    if (!is_named_column(node, at->cell))
        return PASS_OVER(node->row.found ? TO_NEXT_FAMILY : TO_NEXT_COLUMN);
    node->row.found = true;
    return value_judge(node, at);
}

static struct verdict dependent_judge(struct filter_node *node, const struct placed_cell *at)
{
    bool drop_the_column = node->flags[0];
    if (!is_named_column(node, at->cell))
        return INCLUDE;
    if (node->comparator && !passes(node, at->cell->value))
        return PASS_OVER(TO_NEXT_CELL);
    buffer_append(&node->timestamps, bytes_of(&at->cell->timestamp, sizeof(int64_t)));
    return (struct verdict){.include = !drop_the_column};
}

static int compare_descending(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left < right) - (left > right);
}

static bool dependent_drops_cell(struct filter_node *node, const struct cell *cell)
{
    size_t count = node->timestamps.len / sizeof(int64_t);
    return !count || !bsearch(&cell->timestamp, node->timestamps.data, count, sizeof(int64_t),
                              compare_descending);
}

#define COMPARISON "=, 'binary:abc'"
#define COLUMN_COMPARISON "'d', 'temp', =, 'binary:abc'"

/* clang-format off */
const struct filter_kind filter_kinds[] = {
    {"RowFilter", "oc", COMPARISON,
     .rejects_key = row_rejects_key, .judge = row_judge, .rejects_row = row_rejects_row},
    {"PrefixFilter", "s", "'abc'", .is_done = is_done,
     .rejects_key = prefix_rejects_key, .judge = prefix_judge, .rejects_row = prefix_rejects_row},
    {"InclusiveStopFilter", "s", "'abc'", .is_done = is_done,
     .rejects_key = stop_rejects_key, .judge = row_judge},
    {"PageFilter", "n", "10", .judges_rows = true, .spans_rows = true, .is_done = page_is_done,
     .rejects_key = page_rejects_key, .rejects_row = page_rejects_row},

    {"FamilyFilter", "oc", COMPARISON, .judge = family_judge},
    {"QualifierFilter", "oc", COMPARISON, .judge = qualifier_judge},
    {"ValueFilter", "oc", COMPARISON, .judge = value_judge},
    {"ColumnPrefixFilter", "s", "'abc'", .gives_hints = true, .judge = column_prefix_judge},
    {"MultipleColumnPrefixFilter", "|s*", "'abc', 'xyz'", .gives_hints = true,
     .judge = column_prefix_judge},
    {"ColumnRangeFilter", "sbsb", "'abc', true, 'xyz', false", .gives_hints = true,
     .judge = column_range_judge},
    {"TimestampsFilter", "|n*", "1700000000000, 1700000060000", .gives_hints = true,
     .judge = timestamps_judge},
    {"KeyOnlyFilter", "|b", "", .transform = key_only_transform},

    {"FirstKeyOnlyFilter", "", "", .judge = first_key_judge},
    {"ColumnCountGetFilter", "n", "10", .spans_rows = true, .is_done = column_count_is_done,
     .judge = column_count_judge},
    {"ColumnPaginationFilter", "nn", "10, 0", .judge = pagination_judge},

    {"SingleColumnValueFilter", "ssoc|bb", COLUMN_COMPARISON ", true, true", .judges_rows = true,
     .judge = single_column_judge, .rejects_row = single_column_rejects_row,
     .needs_family = single_column_needs_family},
    {"SingleColumnValueExcludeFilter", "ssoc|bb", COLUMN_COMPARISON ", true, true",
     .judges_rows = true, .judge = single_column_judge, .drops_cell = is_named_column,
     .rejects_row = single_column_rejects_row, .needs_family = single_column_needs_family},
    {"ColumnValueFilter", "ssoc", COLUMN_COMPARISON,
     .judge = column_value_judge, .needs_family = is_named_family},
    {"DependentColumnFilter", "ss|b|oc", "'d', 'temp', false, " COMPARISON, .judges_rows = true,
     .judge = dependent_judge, .drops_cell = dependent_drops_cell},
};
/* clang-format on */

const size_t filter_kind_count = COUNT_OF(filter_kinds);
