/* Which cells of a family a scan shows, or a compaction keeps: HBase's rules for delete markers,
 * versions and expiry. The cells of one row and family are put to it in order. */
#pragma once

#include "reader/scan.h"
#include "schema/layout.h"

/* What holds for one family throughout a scan. */
struct family_rules {
    enum scan_view view;
    struct time_range time;
    int64_t now;
    int64_t oldest_alive; /* the lowest timestamp within the family's TTL */
    int64_t max_versions;
    int64_t min_versions;
    bool keep_deleted;
    /* These two are for the caller to set. */
    bool named_columns;   /* the scan asks for single columns of the family */
    int64_t earliest_put; /* in any file; used by a major compaction that keeps deleted cells */
};

/* `family` may be NULL, for one that keeps everything. */
struct family_rules family_rules_for(const struct family_layout *family, const struct scan *scan,
                                     int64_t now);

/* What earlier cells mean for later ones. All zeros is a fresh state. */
struct rules {
    const struct family_rules *family;
    bool any_marker;
    bool family_deleted;
    int64_t family_deleted_until;
    int64_t *deleted_times; /* of DeleteFamilyVersion markers, and so descending */
    size_t deleted_time_count;

    struct column_state {
        bool deleted; /* from here on */
        bool version_deleted;
        int64_t deleted_time;
        int64_t versions;
        enum cell_type last_type; /* of the last cell that was counted, or CELL_NONE */
        int64_t last_time;
    } column;
};

void rules_release(struct rules *rules);

/* Call both before the first cell of a family in a row, and the second before any other column. */
static inline void rules_begin_family(struct rules *rules, const struct family_rules *family)
{
    rules->family = family;
    rules->any_marker = false;
    rules->family_deleted = false;
    rules->deleted_time_count = 0;
}

static inline void rules_begin_column(struct rules *rules)
{
    rules->column = (struct column_state){0};
}

/* Cells of columns that the scan does not want may be left out, but not those with no qualifier,
 * among which the family's markers are. */
bool rules_keep(struct rules *rules, const struct cell *cell);
