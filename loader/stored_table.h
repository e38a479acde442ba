/* A table as a catalog has it at one moment. All its parts live in an arena. */
#pragma once

#include "loader/manifest.h"

struct stored_table {
    /* The live files are in order of region, then family, then sequence: of two cells with equal
     * keys, the one in the later file wins. Paths are relative to the store. `rows` is 0. */
    struct manifest_table content;

    int64_t last_timestamp;  /* the highest that any load has had */
    int64_t filled_since;    /* the change that made the table, or last emptied it */
    struct digest last_load; /* the identity of the latest load since then; else zeros */
    bool has_one_load;       /* the table holds that load and no other */
};

static inline const char *stored_table_name(const struct stored_table *table)
{
    return table->content.layout->name.full;
}

static inline bool stored_table_has_loads(const struct stored_table *table)
{
    return !digest_equal(table->last_load, (struct digest){0});
}

/* Gives each file the region of its first row, and puts the files in their order. */
void stored_table_arrange(struct stored_table *table);

/* The files of one region, of a table whose files are in order. */
const struct file_record *files_of_region(const struct manifest_table *table, size_t region,
                                          size_t *count);

/* Both give 0 for no files. */
uint64_t total_size(const struct file_record *files, size_t count);
int64_t highest_sequence(const struct file_record *files, size_t count);

/* `wanted`, or the least timestamp above the table's last if that is higher. Accepts NULL. */
int64_t stored_table_next_timestamp(const struct stored_table *table, int64_t wanted);

/* Each gives a state that a change can go on to alter; it borrows the layout and the rows. */
struct stored_table *stored_table_new(const struct table_layout *layout, struct splits splits,
                                      struct arena *arena);
struct stored_table *stored_table_copy(const struct stored_table *table, struct arena *arena);
struct stored_table *stored_table_without_files(const struct stored_table *table,
                                                struct arena *arena);
/* With no files, and no memory of its loads. */
struct stored_table *stored_table_emptied(const struct stored_table *table, struct arena *arena);

/* Appends a file; the table is out of order until it is arranged. */
void stored_table_add(struct stored_table *table, const struct file_record *file,
                      struct arena *arena);
