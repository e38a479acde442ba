#include "pipeline/flow/comparison.h"

#include "pipeline/flow/describe.h"

#include <inttypes.h>
#include <stdlib.h>

/* Where a store holds much that the inputs do not speak of, seeking beats reading on. */
#define CELLS_BEFORE_SEEKING 4096

/* Counts the row, and gives the place for its difference if that is to be listed. */
static struct difference *note_row(struct comparison *c, struct bytes row)
{
    if (bytes_equal(row, buffer_bytes(&c->differing_row)))
        return NULL;
    buffer_assign(&c->differing_row, row);
    if (c->differing_rows++ >= AGAINST_LISTED)
        return NULL;
    struct difference *difference = &c->differences[c->differing_rows - 1];
    difference->row = arena_bytes(&c->arena, row);
    return difference;
}

/* Either cell may be NULL. */
static void differ(struct comparison *c, const struct cell *stored,
                   const struct settled_cell *wanted)
{
    const struct cell *place = stored ? stored : &wanted->cell;
    struct difference *difference = note_row(c, place->row);
    if (!difference)
        return;
    const struct table_layout *layout = c->options->layout;
    struct buffer text = {0};
    buffer_printf(&text, "column %s", describe_column(layout, place).text);
    if ((wanted ? &wanted->cell : stored)->timestamp != c->options->load_time)
        buffer_printf(&text, " at %" PRId64, place->timestamp);
    const struct cell *held = stored ? stored : &(struct cell){0};
    buffer_printf(&text, " has %s", describe_content(layout, held).text);
    if (wanted)
        buffer_printf(&text, ", but %s calls for %s",
                      flow_describe_origin(c->options->flow, wanted->origin).text,
                      describe_unlike(layout, &wanted->cell, held).text);
    else
        buffer_append_string(&text, ", which no input calls for");
    difference->text = arena_string(&c->arena, buffer_string(&text));
    buffer_release(&text);
}

static int read_stored(struct comparison *c, struct error *err)
{
    int got = c->cursor->next(c->cursor, &c->stored, err);
    c->has_stored = got > 0;
    return got < 0 ? -1 : 0;
}

static void close_cursor(struct comparison *c)
{
    if (c->cursor)
        c->cursor->close(c->cursor);
    c->cursor = NULL;
    c->has_stored = false;
}

static int read_from(struct comparison *c, struct bytes row, struct error *err)
{
    close_cursor(c);
    buffer_assign(&c->resumed_row, row);
    c->scan = (struct scan){
        .rows = {buffer_bytes(&c->resumed_row), c->rows.stop},
        .versions = ALL_VERSIONS,
        .view = c->options->exact ? VIEW_STORED : VIEW_LIVE,
    };
    c->cursor = table_reader_scan(c->options->stored, &c->scan);
    return read_stored(c, err);
}

static bool same_family(const struct cell *a, const struct cell *b)
{
    return bytes_equal(a->row, b->row) && bytes_equal(a->family, b->family);
}

static bool has_markers(const struct comparison *c)
{
    return c->family_markers.count || c->column_markers.count;
}

static void drop_markers_before(struct comparison *c, const struct cell *cell)
{
    if (!bytes_equal(cell->row, buffer_bytes(&c->marked_row)) ||
        !bytes_equal(cell->family, c->marked_family))
        c->family_markers.count = c->column_markers.count = 0;
    else if (!bytes_equal(cell->qualifier, buffer_bytes(&c->marked_qualifier)))
        c->column_markers.count = 0;
}

/* The marker that hides all versions up to its own. Older ones would add nothing, so it is last. */
static const struct marker *covering_marker(const struct marker_list *list)
{
    const struct marker *last = list->count ? &list->items[list->count - 1] : NULL;
    return last && (last->type == CELL_DELETE_COLUMN || last->type == CELL_DELETE_FAMILY) ? last
                                                                                          : NULL;
}

static void add_marker(struct comparison *c, const struct settled_cell *marker)
{
    drop_markers_before(c, &marker->cell);
    buffer_assign(&c->marked_row, marker->cell.row);
    c->marked_family = marker->cell.family;
    buffer_assign(&c->marked_qualifier, marker->cell.qualifier);
    struct marker_list *list =
        cell_type_deletes_family(marker->cell.type) ? &c->family_markers : &c->column_markers;
    if (!covering_marker(list))
        markers_add(list, marker);
}

static const struct marker *marker_that_hides(const struct marker_list *list, int64_t timestamp)
{
    const struct marker *covering = covering_marker(list);
    if (covering && covering->timestamp >= timestamp)
        return covering;
    size_t at = markers_find(list, timestamp);
    return at < list->count && list->items[at].timestamp == timestamp ? &list->items[at] : NULL;
}

/* Passes a stored cell that the inputs do not call for. */
static int pass_stored(struct comparison *c, struct error *err)
{
    drop_markers_before(c, &c->stored);
    const struct marker *marker = marker_that_hides(&c->family_markers, c->stored.timestamp);
    if (!marker)
        marker = marker_that_hides(&c->column_markers, c->stored.timestamp);
    if (marker)
        differ(
            c, &c->stored,
            &(struct settled_cell){.cell = {.timestamp = marker->timestamp, .type = marker->type},
                                   .origin = marker->origin});
    else if (c->options->exact)
        differ(c, &c->stored, NULL);
    return read_stored(c, err);
}

static int pass_stored_before(struct comparison *c, const struct cell *key, struct error *err)
{
    int rc = c->cursor ? 0 : read_from(c, key->row, err);
    for (size_t passed = 0; rc == 0 && c->has_stored && cell_compare(&c->stored, key) < 0;
         passed++) {
        bool seeks = passed >= CELLS_BEFORE_SEEKING && !c->options->exact && !has_markers(c) &&
                     !bytes_equal(c->stored.row, key->row);
        rc = seeks ? read_from(c, key->row, err) : pass_stored(c, err);
    }
    return rc;
}

int comparison_begin(struct comparison *c, struct row_range rows, struct error *err)
{
    arena_release(&c->arena);
    c->differing_rows = 0;
    c->family_markers.count = c->column_markers.count = 0;
    c->rows = rows;
    return c->options->exact ? read_from(c, rows.start, err) : 0;
}

int comparison_add(struct comparison *c, const struct settled_cell *wanted, struct error *err)
{
    bool exact = c->options->exact;
    bool any_time = !exact && wanted->cell.timestamp == c->options->load_time;
    struct settled_cell sought = *wanted;
    if (any_time)
        sought.cell.timestamp = INT64_MAX;
    if (pass_stored_before(c, &sought.cell, err) < 0)
        return -1;
    if (!exact && sought.cell.type != CELL_PUT)
        add_marker(c, &sought);
    if (!exact && !sought.live)
        return 0;

    const struct cell *stored = &c->stored;
    if (!c->has_stored || !same_family(stored, &sought.cell) ||
        !bytes_equal(stored->qualifier, sought.cell.qualifier) ||
        (!any_time && cell_compare_versions(stored, &sought.cell) != 0)) {
        differ(c, NULL, wanted);
        return 0;
    }
    if (!bytes_equal(stored->value, sought.cell.value) ||
        (!c->options->hides_tags && !bytes_equal(stored->tags, sought.cell.tags)))
        differ(c, stored, wanted);
    return read_stored(c, err);
}

int comparison_end(struct comparison *c, struct error *err)
{
    int rc = 0;
    while (rc == 0 && c->has_stored && (c->options->exact || has_markers(c)))
        rc = pass_stored(c, err);
    close_cursor(c);
    return rc;
}

void comparison_release(struct comparison *c)
{
    close_cursor(c);
    arena_release(&c->arena);
    buffer_release(&c->differing_row);
    buffer_release(&c->resumed_row);
    buffer_release(&c->marked_row);
    buffer_release(&c->marked_qualifier);
    free(c->family_markers.items);
    free(c->column_markers.items);
    *c = (struct comparison){0};
}
