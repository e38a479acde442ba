/* HFiles to other HFiles, from reader to writer, on all workers. Compacting, splitting, merging,
 * cutting a build to new boundaries and writing a table out are all this one step. */
#pragma once

#include "base/resources.h"
#include "loader/store.h"
#include "reader/table.h"

/* A reader of recorded files, whose paths are relative to `root`. Cells expire by `now`. What it
 * needs besides the layout lives in the arena. */
struct table_reader *read_recorded_files(const char *root, const struct file_record *files,
                                         size_t count, const struct table_layout *layout,
                                         int64_t now, struct arena *arena);

struct rewrite {
    const char *from_root;
    const struct file_record *files;
    size_t file_count;
    enum scan_view view; /* which cells to keep */
    /* May be NULL. Takes over the cursor of a piece, on any worker, and gives one whose cells are
     * written instead. They must be of the same rows. */
    struct cursor *(*substitute)(const void *context, struct cursor *cells);
    const void *context;

    /* The new files follow this layout's settings and these boundaries. */
    const struct table_layout *layout;
    const struct splits *splits;
    const char *to_root;
    const char *dir; /* as for the table writer */
};

/* Sets the rows of `made`, and its files, which are synced. Their records live in the arena. */
int rewrite_files(const struct rewrite *rewrite, const struct resources *resources,
                  struct arena *arena, struct manifest_table *made, struct error *err);

/* Rewrites files of the store into a staging folder, and adds the new ones to `table`, with the
 * highest sequence of the old. So in each region and family the old ones must be of consecutive
 * age, and either alone or the newest. */
int rewrite_into_table(struct store *store, const struct file_record *files, size_t count,
                       enum scan_view view, struct stored_table *table,
                       const struct resources *resources, struct error *err);
