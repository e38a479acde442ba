/* The cells of a row of a Phoenix table or index: a cell for each column or for each family, and
 * the marker that says that the row exists. */
#pragma once

#include "schema/target.h"

#define SINGLE_CELL_QUALIFIER "1"
#define FIRST_COLUMN_NUMBER 11

/* The qualifier of a column's number; false if that size cannot hold it. */
bool phoenix_qualifier_of(uint32_t number, int size, uint8_t *out);
uint32_t phoenix_column_number(const struct column_layout *column);

/* Its place in its family's single cell. */
static inline size_t phoenix_column_place(const struct column_layout *column)
{
    return phoenix_column_number(column) - (FIRST_COLUMN_NUMBER - 1);
}

/* As a header or a job names it: NAME, or FAMILY.NAME if another column has that name too. */
const char *phoenix_column_name(const struct table_layout *layout,
                                const struct column_layout *column, struct arena *arena);
/* As text_suggest, among all the table's columns. */
struct phrase phoenix_suggest(const struct table_layout *layout, const char *word,
                              struct arena *arena);

/* The qualifier of the cell that holds a column. */
static inline struct bytes phoenix_cell_qualifier(const struct table_layout *layout,
                                                  const struct column_layout *column)
{
    return layout->phoenix->single_cell ? bytes_of_string(SINGLE_CELL_QUALIFIER)
                                        : column->qualifier;
}

struct bytes phoenix_marker_qualifier(const struct table_layout *layout);

/* A layout made ready for writing. It never changes, so threads may share it. */
struct phoenix_rows {
    const struct table_layout *layout;
    struct slot *slots; /* the marker's is the last */
    size_t slot_count;
    struct slot_value marker;
    struct family_cell *cells; /* in a single-cell table, one for each other slot */
    size_t most_places;
    size_t overhead; /* the most that packed slots take beyond the columns' values */
    size_t *indexed; /* the columns that go into keys of indexes */
    size_t indexed_count;
    bool *null_breaks_index; /* for each column */
    bool zero_breaks_index;  /* a zero that ends the key's last part */
    size_t timestamp_part;   /* of the key; SIZE_MAX without ROW_TIMESTAMP */
};

/* The layout must outlive the result, and not change. */
const struct phoenix_rows *phoenix_rows_new(const struct table_layout *layout, struct arena *arena);

/* Sets the target's shape and slots. */
void phoenix_fill_target(const struct phoenix_rows *rows, struct target *target);

/* What a NULL in a column is stored as, by the table's rules. `at` needs sql_room bytes. Fails with
 * ERROR_REFUSED if the column takes none. */
int phoenix_store_null(const struct phoenix_rows *rows, size_t column, uint8_t *at,
                       struct slot_value *out, struct error *err);

/* Turns a value for each column into one for each slot, in place; `values` has room for one more
 * than there are columns. They may then point into `room`, which is overwritten. */
void phoenix_fill_slots(const struct phoenix_rows *rows, struct slot_value *values,
                        struct buffer *room);
