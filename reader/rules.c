/* A column's cells come newest first, with a marker before a put of the same timestamp, and the
 * markers of a family come before all its columns. So one pass decides each cell as it comes. */
#include "reader/rules.h"

#include "base/memory.h"
#include "formats/tags.h"

#include <stdlib.h>

struct family_rules family_rules_for(const struct family_layout *family, const struct scan *scan,
                                     int64_t now)
{
    struct family_rules rules = {
        .view = scan->view,
        .now = now,
        .oldest_alive = INT64_MIN,
        .max_versions = INT64_MAX,
        .earliest_put = INT64_MIN,
    };
    if (family) {
        if (family->ttl != TTL_FOREVER && scan->view != VIEW_RAW)
            rules.oldest_alive = now - (int64_t)family->ttl * 1000;
        rules.max_versions = family->versions;
        rules.min_versions = family->min_versions;
        rules.keep_deleted = family->keep_deleted;
    }
    if (scan->view == VIEW_LIVE || scan->view == VIEW_RAW) {
        int64_t asked = scan->versions ? scan->versions : 1;
        if (scan->view == VIEW_RAW || asked < rules.max_versions)
            rules.max_versions = asked;
        rules.time = scan->time;
    }
    return rules;
}

void rules_release(struct rules *rules)
{
    free(rules->deleted_times);
    *rules = (struct rules){0};
}

static bool in_time_range(struct time_range range, int64_t timestamp)
{
    return !range.limited || (timestamp >= range.from && timestamp < range.until);
}

/* Beyond the help of MIN_VERSIONS, which does not outlast a cell's own TTL. */
static bool has_expired(const struct family_rules *family, const struct cell *cell)
{
    if (cell->timestamp < family->oldest_alive && !family->min_versions)
        return true;
    int64_t ttl;
    int64_t end;
    return cell->tags.len && tags_find_ttl(cell->tags, &ttl) &&
           !__builtin_add_overflow(cell->timestamp, ttl, &end) && end < family->now;
}

static void note_marker(struct rules *rules, const struct cell *marker)
{
    rules->any_marker = true;
    if (marker->type == CELL_DELETE_COLUMN) {
        rules->column.deleted = true;
    } else if (marker->type == CELL_DELETE) {
        rules->column.version_deleted = true;
        rules->column.deleted_time = marker->timestamp;
    } else if (marker->type == CELL_DELETE_FAMILY_VERSION) {
        *ARRAY_PUSH(rules->deleted_times, rules->deleted_time_count) = marker->timestamp;
    } else if (!rules->family_deleted) {
        rules->family_deleted = true;
        rules->family_deleted_until = marker->timestamp;
    }
}

static int compare_descending(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left < right) - (left > right);
}

static bool is_deleted(const struct rules *rules, int64_t timestamp)
{
    return rules->any_marker &&
           (rules->column.deleted ||
            (rules->column.version_deleted && timestamp == rules->column.deleted_time) ||
            (rules->family_deleted && timestamp <= rules->family_deleted_until) ||
            (rules->deleted_time_count &&
             bsearch(&timestamp, rules->deleted_times, rules->deleted_time_count, sizeof timestamp,
                     compare_descending)));
}

/* Notes the cell as its column's latest, and says whether an equal key came just before. */
static bool repeats_key(struct column_state *column, const struct cell *cell)
{
    bool repeats = cell->type == column->last_type && cell->timestamp == column->last_time;
    column->last_type = cell->type;
    column->last_time = cell->timestamp;
    return repeats;
}

/* A marker is no version of its own: it stands or falls with the put before it. */
static inline bool is_wanted_version(struct rules *rules, const struct cell *cell)
{
    const struct family_rules *family = rules->family;
    struct column_state *column = &rules->column;
    int64_t newer_time = column->last_time;
    if (repeats_key(column, cell))
        return false;
    column->versions += cell->type == CELL_PUT;
    if (column->versions > family->max_versions)
        return false;
    if (cell->timestamp >= family->oldest_alive || column->versions <= family->min_versions)
        return true;
    /* Asked for a column by name, HBase stops after the first expired version, not before it. */
    return family->named_columns && newer_time >= family->oldest_alive;
}

static bool keep_marker(struct rules *rules, const struct cell *marker)
{
    const struct family_rules *family = rules->family;
    bool in_range = in_time_range(family->time, marker->timestamp);
    switch (family->view) {
    case VIEW_LIVE:
        /* Where deleted cells are kept, a range that ends before a marker looks behind it. */
        if (in_range || !family->keep_deleted)
            note_marker(rules, marker);
        return false;
    case VIEW_MINOR_COMPACTION:
        if (family->keep_deleted)
            return true;
        note_marker(rules, marker);
        return true;
    case VIEW_MAJOR_COMPACTION:
        if (family->keep_deleted)
            return marker->timestamp >= family->earliest_put && is_wanted_version(rules, marker);
        note_marker(rules, marker);
        return false;
    default:
        return in_range && is_wanted_version(rules, marker);
    }
}

bool rules_keep(struct rules *rules, const struct cell *cell)
{
    const struct family_rules *family = rules->family;
    if (family->view == VIEW_STORED)
        return true;
    if (has_expired(family, cell))
        return false;
    if (cell->type != CELL_PUT)
        return keep_marker(rules, cell);
    return !is_deleted(rules, cell->timestamp) && in_time_range(family->time, cell->timestamp) &&
           is_wanted_version(rules, cell);
}
