/* What to read of a table, with HBase's meaning. All zeros asks for the newest live version of
 * every cell. All parts are borrowed. */
#pragma once

#include "base/arena.h"
#include "formats/cell.h"

/* Rows from `start` up to but not including `stop`. An empty bound is no bound. */
struct row_range {
    struct bytes start;
    struct bytes stop;
};

/* Just this row, which must not be empty. A scan of such a range is a get, and asks blooms. */
struct row_range row_range_of_row(struct bytes row, struct arena *arena);
struct row_range row_range_of_prefix(struct bytes prefix, struct arena *arena);
/* The rows of a reverse scan as HBase states it: down from `start`, and ending before `stop`. */
struct row_range row_range_descending(struct bytes start, struct bytes stop, struct arena *arena);
struct row_range row_range_intersect(struct row_range a, struct row_range b);

bool row_range_contains(struct row_range range, struct bytes row);
bool row_range_is_empty(struct row_range range);
bool row_range_is_one_row(struct row_range range);

/* Whether the row is before the range's stop. */
static inline bool row_range_reaches(struct row_range range, struct bytes row)
{
    return !range.stop.len || bytes_compare(row, range.stop) < 0;
}

struct scan_column {
    struct bytes family;
    struct bytes qualifier;
    bool whole_family; /* the qualifier does not matter */
};

/* Timestamps from `from` up to but not including `until`. */
struct time_range {
    bool limited;
    int64_t from;
    int64_t until;
};

enum scan_view {
    /* What a client sees: no delete markers, and nothing deleted, expired or surplus. */
    VIEW_LIVE,
    /* HBase's raw scan: markers and what they hide too, and cells beyond the family's versions
     * or TTL. Still nothing past its own TTL, and only the winner among equal keys. */
    VIEW_RAW,
    /* Every cell as it is stored, the winner first among equal keys: for cutting and copying.
     * In this view and the next two, `versions` and `time` are not used. */
    VIEW_STORED,
    /* What a compaction of some of a family's files keeps. Markers stay, for the other files. */
    VIEW_MINOR_COMPACTION,
    /* What a compaction of all of a family's files keeps. */
    VIEW_MAJOR_COMPACTION,
};

#define ALL_VERSIONS INT32_MAX

struct scan {
    struct row_range rows;
    bool reverse;                      /* rows descend; the cells of a row keep their order */
    const struct scan_column *columns; /* in any order; none means all */
    size_t column_count;
    int32_t versions; /* of each column, at most; 0 means 1 */
    struct time_range time;
    enum scan_view view;
};
