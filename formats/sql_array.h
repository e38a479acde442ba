/* Phoenix's two ways to put many values in one: an ARRAY, and the single cell that holds all the
 * columns of a family. Both end in a table of where each value starts. */
#pragma once

#include "formats/cell.h"
#include "formats/sql_value.h"

/* Builds one array. Start from all zeros but `type` and `out`, which must be empty. */
struct array_writer {
    const struct sql_type *type;
    struct buffer *out;
    struct buffer offsets; /* of int32_t */
    size_t nulls;          /* since the last value */
};

/* A missing value is NULL. ERROR_REFUSED if the type cannot hold the value. */
int array_writer_add(struct array_writer *w, const struct value *value, struct error *err);
/* Must be called after a failure too. */
void array_writer_finish(struct array_writer *w);

/* Turns an array into its form in a descending key, or back, in place. False if it is damaged. */
bool array_invert(const struct sql_type *type, uint8_t *at, size_t len);

/* The stored elements of an array, or the columns in a cell. */
struct value_table {
    const uint8_t *data;
    size_t count;
    size_t width;       /* of each value, if they all have one and there is no table */
    size_t table_start; /* also where the values end */
    size_t offset_size;
    bool is_cell;
};

/* These give false if the bytes are damaged. Afterwards every place can be read. */
bool array_open(struct value_table *table, const struct sql_type *type, struct bytes stored);
bool single_cell_open(struct value_table *table, struct bytes stored);

/* A NULL element is empty. A column that is absent, or past the last, is CELL_NONE. */
struct slot_value value_table_get(const struct value_table *table, size_t place);

/* Writes the cell for columns in the order of their places, and returns its end. It takes at most
 * single_cell_overhead bytes more than they do. */
size_t single_cell_overhead(size_t count);
uint8_t *single_cell_store(uint8_t *at, const struct slot_value *const *columns, size_t count);
