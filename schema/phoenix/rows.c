#include "schema/phoenix/rows.h"

#include "base/memory.h"
#include "formats/sql_array.h"

#define NO_COLUMN SIZE_MAX

struct family_cell {
    size_t *columns; /* by place */
    size_t count;
};

/* With their slack. A query trusts an index's row that is marked as verified. */
static const uint8_t exists[1 + BYTES_SLACK] = "x";
static const uint8_t verified[1 + BYTES_SLACK] = {1};
static const uint8_t unverified[1 + BYTES_SLACK] = {2};

/* Numbers of one and two bytes have their top bit flipped. */
bool phoenix_qualifier_of(uint32_t number, int size, uint8_t *out)
{
    uint64_t most = size <= 2 ? (1U << 8 * size) - 1 : size == 3 ? 0xFFFFFF : INT32_MAX;
    for (int i = 0; i < size; i++)
        out[i] = (uint8_t)(number >> 8 * (size - 1 - i));
    out[0] ^= size <= 2 ? 0x80 : 0;
    return number <= most;
}

uint32_t phoenix_column_number(const struct column_layout *column)
{
    struct bytes qualifier = column->qualifier;
    uint32_t number = 0;
    for (size_t i = 0; i < qualifier.len; i++)
        number = number << 8 | (qualifier.data[i] ^ (!i && qualifier.len <= 2 ? 0x80U : 0));
    return number;
}

const char *phoenix_column_name(const struct table_layout *layout,
                                const struct column_layout *column, struct arena *arena)
{
    bool is_shared = false;
    for (size_t i = 0; i < layout->column_count; i++)
        is_shared |=
            &layout->columns[i] != column && !strcmp(layout->columns[i].field, column->field);
    for (size_t i = 0; !layout->index_of && i < layout->keys->field_count; i++)
        is_shared |= !strcmp(layout->keys->fields[i].name, column->field);
    return is_shared ? arena_format(arena, "%s.%s", column->family, column->field) : column->field;
}

struct phrase phoenix_suggest(const struct table_layout *layout, const char *word,
                              struct arena *arena)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < layout->keys->field_count; i++)
        *ARENA_PUSH(arena, names, count) = layout->keys->fields[i].name;
    for (size_t i = 0; i < layout->column_count; i++)
        *ARENA_PUSH(arena, names, count) = phoenix_column_name(layout, &layout->columns[i], arena);
    return text_suggest(word, names, count);
}

struct bytes phoenix_marker_qualifier(const struct table_layout *layout)
{
    return layout->phoenix->qualifier_size ? bytes_of("\0\0\0\0", 4) : bytes_of_string("_0");
}

static size_t add_slot(struct phoenix_rows *rows, const char *family, struct bytes qualifier,
                       struct arena *arena)
{
    const struct table_layout *layout = rows->layout;
    size_t number =
        (size_t)(layout_find_family(layout, bytes_of_string(family)) - layout->families);
    for (size_t i = 0; layout->phoenix->single_cell && i < rows->slot_count; i++)
        if (rows->slots[i].family == number && bytes_equal(rows->slots[i].qualifier, qualifier))
            return i;
    rows->slots[rows->slot_count] = (struct slot){number, arena_bytes(arena, qualifier)};
    return rows->slot_count++;
}

static void place_in_cell(struct family_cell *cell, size_t place, size_t column,
                          struct arena *arena)
{
    while (cell->count <= place)
        *ARENA_PUSH(arena, cell->columns, cell->count) = NO_COLUMN;
    cell->columns[place] = column;
}

/* An index gives a column with a DEFAULT its full width, and Phoenix then writes no bytes for NULL.
 */
static void find_indexed(struct phoenix_rows *rows, const struct index_layout *index,
                         struct arena *arena)
{
    const struct table_layout *layout = rows->layout;
    const struct key_layout *key = index->table->keys;
    for (size_t i = 0; i < key->field_count; i++) {
        const struct index_source *source = &index->sources[i];
        if (source->kind != SOURCE_COLUMN)
            continue;
        const struct column_layout *column =
            layout_find_column(layout, bytes_of_string(source->family), source->qualifier);
        *ARENA_PUSH(arena, rows->indexed, rows->indexed_count) = (size_t)(column - layout->columns);
        rows->null_breaks_index[column - layout->columns] |= !key->parts[i].sql.nullable;
    }
}

/* Phoenix takes a zero off the end of an index's key for each last part of varying width. Past the
 * first those may be data, and the entry then refers to another row. */
static bool loses_last_zero(const struct key_layout *key)
{
    const struct key_part *last = &key->parts[key->field_count - 1];
    return key->field_count > 1 && sql_holder(&last->sql.type) == TYPE_BYTES &&
           !sql_width(&last->sql.type) && !sql_width(&last[-1].sql.type);
}

const struct phoenix_rows *phoenix_rows_new(const struct table_layout *layout, struct arena *arena)
{
    const struct phoenix_layout *phoenix = layout->phoenix;
    struct phoenix_rows *rows = ARENA_NEW(arena, struct phoenix_rows);
    rows->layout = layout;
    rows->slots = ARENA_ARRAY(arena, struct slot, layout->column_count + 1);
    rows->cells = ARENA_ARRAY(arena, struct family_cell, layout->family_count);
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *column = &layout->columns[i];
        size_t slot = add_slot(rows, column->family, phoenix_cell_qualifier(layout, column), arena);
        if (phoenix->single_cell) {
            place_in_cell(&rows->cells[slot], phoenix_column_place(column), i, arena);
            rows->most_places = size_max(rows->most_places, rows->cells[slot].count);
        }
    }
    add_slot(rows, phoenix->marker_family, phoenix_marker_qualifier(layout), arena);
    bool is_trusted = !phoenix->uncovered || phoenix->immutable;
    const uint8_t *marker = !layout->index_of ? exists : is_trusted ? verified : unverified;
    rows->marker = (struct slot_value){marker, 1, CELL_PUT};

    rows->overhead =
        rows->slot_count * (PACKED_SLOT_OVERHEAD + 1 + single_cell_overhead(rows->most_places));

    rows->null_breaks_index = ARENA_ARRAY(arena, bool, layout->column_count);
    for (size_t i = 0; i < layout->index_count; i++) {
        find_indexed(rows, &layout->indexes[i], arena);
        rows->zero_breaks_index |= loses_last_zero(layout->indexes[i].table->keys);
    }
    rows->timestamp_part = SIZE_MAX;
    for (size_t i = 0; i < layout->keys->field_count; i++)
        if (layout->keys->parts[i].is_row_timestamp)
            rows->timestamp_part = i;
    return rows;
}

void phoenix_fill_target(const struct phoenix_rows *rows, struct target *target)
{
    target->shape = rows->timestamp_part == SIZE_MAX ? PACKED_ROWS : PACKED_TIMED_ROWS;
    target->slots = rows->slots;
    target->slot_count = rows->slot_count;
    target->whole_rows = true;
}

int phoenix_store_null(const struct phoenix_rows *rows, size_t column, uint8_t *at,
                       struct slot_value *out, struct error *err)
{
    const struct phoenix_layout *phoenix = rows->layout->phoenix;
    const struct sql_column *sql = &rows->layout->columns[column].sql;
    *out = (struct slot_value){at, 0, CELL_PUT};
    if (!sql->nullable)
        return error_set(err, ERROR_REFUSED,
                         "the value is empty or missing, but the column is NOT NULL");
    if (phoenix->immutable && !sql->has_default) {
        out->type = CELL_NONE;
    } else if (!phoenix->store_nulls && !sql->has_default) {
        out->type = CELL_DELETE_COLUMN;
    } else if (sql->type.kind == SQL_CHAR || sql->type.kind == SQL_BINARY) {
        out->len = (uint32_t)sql_width(&sql->type);
        memset(at, sql->type.kind == SQL_CHAR ? ' ' : 0, out->len);
    }
    if (!out->len && rows->null_breaks_index[column])
        return error_set(
            err, ERROR_REFUSED,
            "the value is empty or missing, and Phoenix cannot index a NULL in a column "
            "of fixed width that has a DEFAULT; give the field a `default` in the job");
    return 0;
}

/* `room` holds a copy of the columns' values, a list of them by place, and then the cells. */
static void fill_single_cells(const struct phoenix_rows *rows, struct slot_value *values,
                              struct buffer *room)
{
    static const struct slot_value absent = {exists, 0, CELL_NONE};
    static const struct slot_value first = {exists, 1, CELL_PUT};
    size_t count = rows->layout->column_count;
    size_t head = count * sizeof *values + rows->most_places * sizeof(struct slot_value *);
    size_t size = head + rows->slot_count * single_cell_overhead(rows->most_places);
    for (size_t i = 0; i < count; i++)
        size += values[i].len;
    room->len = 0;
    struct slot_value *columns =
        memcpy(buffer_reserve(room, size + rows->slot_count), values, count * sizeof *values);
    const struct slot_value **places = (const struct slot_value **)(columns + count);

    uint8_t *at = room->data + head;
    for (size_t slot = 0; slot + 1 < rows->slot_count; slot++) {
        const struct family_cell *cell = &rows->cells[slot];
        places[0] = &first;
        for (size_t i = 1; i < cell->count; i++)
            places[i] = cell->columns[i] == NO_COLUMN ? &absent : &columns[cell->columns[i]];
        uint8_t *end = single_cell_store(at, places, cell->count);
        values[slot] = (struct slot_value){at, (uint32_t)(end - at), CELL_PUT};
        at = end;
    }
}

void phoenix_fill_slots(const struct phoenix_rows *rows, struct slot_value *values,
                        struct buffer *room)
{
    if (rows->layout->phoenix->single_cell)
        fill_single_cells(rows, values, room);
    values[rows->slot_count - 1] = rows->marker;
}
