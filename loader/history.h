/* What a catalog remembers of its changes, which is for ever. Results live in the arena, and
 * failures are kept by the database. */
#pragma once

#include "loader/change.h"

struct history_entry {
    int64_t id;
    int64_t time;
    const char *kind;
    bool automatic;
    bool in_effect;   /* no rollback has undone it */
    bool is_retained; /* it is not too old to be rolled back */
    const char *command;
    const char **tables;
    size_t table_count;

    /* Of a load; otherwise zeros. */
    struct digest job;
    int64_t timestamp;
    struct record_counts records;
    struct cell_counts cells;
    struct input_record *inputs;
    size_t input_count;
};

struct history_filter {
    const char *table; /* a full name; NULL for all */
    int64_t first_id;
    bool with_automatic;
    int64_t limit; /* the latest so many; 0 for all */
};

/* The oldest first. */
void history_list(struct database *catalog, const struct history_filter *filter,
                  struct arena *arena, struct history_entry **entries, size_t *count);

/* The latest load with that identity that is in effect, or 0. */
int64_t history_find_load(struct database *catalog, struct digest identity);

/* Whether the latest change to that table that is in effect dropped it. */
bool history_ends_in_drop(struct database *catalog, const char *table);

/* The inputs whose loads a table holds, in the order that they were loaded. */
void history_loaded_inputs(struct database *catalog, const struct stored_table *table,
                           struct arena *arena, struct input_record **inputs, size_t *count);
