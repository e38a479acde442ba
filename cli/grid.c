#include "cli/grid.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/output.h"

#include <stdlib.h>

#define MEASURED_ROWS 1000
#define MEASURED_SIZE (4 * MIB)
#define WIDEST_COLUMN 64
#define LONGEST_ON_TERMINAL 400 /* bytes */
#define GAP 2

struct grid_item {
    size_t end; /* in the text */
    size_t width;
    enum alignment alignment;
};

struct grid_column {
    const char *name;
    size_t width;
    enum alignment alignment; /* of its header */
};

struct grid {
    struct grid_column *columns;
    size_t column_count;
    bool clips;
    bool measured; /* the widths are fixed, and the header is out */

    /* The rows that wait. */
    struct buffer text;
    struct grid_item *items;
    size_t item_count;
    struct buffer line;
};

struct grid *grid_new(const char *const *names, size_t columns)
{
    struct grid *grid = NEW(struct grid);
    grid->columns = NEW_ARRAY(struct grid_column, columns);
    grid->column_count = columns;
    grid->clips = output_is_terminal();
    for (size_t i = 0; names && i < columns; i++) {
        grid->columns[i].name = names[i];
        grid->columns[i].width = printed_width(bytes_of_string(names[i]));
    }
    return grid;
}

static void append_spaces(struct buffer *line, size_t count)
{
    memset(buffer_extend(line, count), ' ', count);
}

/* Spaces are owed rather than written, so that no line ends in them. */
static void place(struct grid *grid, size_t column, struct bytes text, struct grid_item item,
                  size_t *owed)
{
    size_t room = grid->columns[column].width;
    size_t padding = room > item.width ? room - item.width : 0;
    *owed += item.alignment == ALIGN_RIGHT ? padding : 0;
    if (text.len) {
        append_spaces(&grid->line, *owed);
        buffer_append(&grid->line, text);
        *owed = 0;
    }
    *owed += GAP + (item.alignment == ALIGN_LEFT ? padding : 0);
}

static void end_line(struct grid *grid)
{
    print_safe_line(buffer_bytes(&grid->line));
    grid->line.len = 0;
}

static void print_header(struct grid *grid)
{
    size_t owed = 0;
    struct buffer name = {0};
    for (size_t i = 0; i < grid->column_count; i++) {
        name.len = 0;
        text_printable(&name, bytes_of_string(grid->columns[i].name));
        struct bytes text = buffer_bytes(&name);
        place(grid, i, text,
              (struct grid_item){.width = printed_width(text),
                                 .alignment = grid->columns[i].alignment},
              &owed);
    }
    buffer_release(&name);
    end_line(grid);
    for (size_t i = 0; i < grid->column_count; i++) {
        append_spaces(&grid->line, i ? GAP : 0);
        for (size_t dash = 0; dash < grid->columns[i].width; dash++)
            buffer_append_string(&grid->line, "─");
    }
    end_line(grid);
}

static void print_rows(struct grid *grid)
{
    if (!grid->measured && grid->item_count && grid->columns[0].name)
        print_header(grid);
    grid->measured = true;
    size_t start = 0;
    for (size_t first = 0; first < grid->item_count; first += grid->column_count) {
        size_t owed = 0;
        for (size_t i = 0; i < grid->column_count; i++) {
            struct grid_item item = grid->items[first + i];
            place(grid, i, bytes_of(grid->text.data + start, item.end - start), item, &owed);
            start = item.end;
        }
        end_line(grid);
    }
    free(grid->items);
    grid->items = NULL;
    grid->item_count = 0;
    grid->text.len = 0;
}

static void append_clipped(struct buffer *out, struct bytes text)
{
    size_t len = LONGEST_ON_TERMINAL;
    while (len > LONGEST_ON_TERMINAL - 3 && (text.data[len] & 0xC0) == 0x80)
        len--;
    text_printable(out, bytes_of(text.data, len));
    buffer_append_string(out, "…");
}

void grid_add(struct grid *grid, struct bytes text, enum alignment alignment)
{
    size_t start = grid->text.len;
    if (grid->clips && text.len > LONGEST_ON_TERMINAL)
        append_clipped(&grid->text, text);
    else
        text_printable(&grid->text, text);
    size_t width = printed_width(bytes_after(buffer_bytes(&grid->text), start));

    struct grid_column *column = &grid->columns[grid->item_count % grid->column_count];
    if (!grid->measured && width) {
        column->width = size_max(column->width, size_min(width, WIDEST_COLUMN));
        column->alignment = alignment;
    }
    *ARRAY_PUSH(grid->items, grid->item_count) =
        (struct grid_item){grid->text.len, width, alignment};

    bool row_ended = column == &grid->columns[grid->column_count - 1];
    if (row_ended &&
        (grid->item_count == MEASURED_ROWS * grid->column_count || grid->text.len > MEASURED_SIZE))
        print_rows(grid);
}

void grid_finish(struct grid *grid)
{
    print_rows(grid);
    buffer_release(&grid->text);
    buffer_release(&grid->line);
    free(grid->columns);
    free(grid);
}
