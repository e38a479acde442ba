#include "cli/table_format.h"

#include "cli/grid.h"
#include "cli/output.h"

static void add_line(struct grid *grid, const struct line_shape *shape, const struct line *line)
{
    for (size_t i = 0; i < shape->count; i++)
        grid_add(grid, line_field_text(line, i),
                 line->fields[i].kind == FIELD_LITERAL ? ALIGN_RIGHT : ALIGN_LEFT);
}

static void add_sideways(struct grid *grid, const struct line_shape *shape, const struct line *line)
{
    for (size_t i = 0; i < shape->count; i++) {
        if (line->fields[i].kind == FIELD_ABSENT)
            continue;
        grid_add_string(grid, shape->names[i], ALIGN_LEFT);
        grid_add(grid, line_field_text(line, i), ALIGN_LEFT);
    }
}

int format_table(const struct line_shape *shape, struct cursor *cells, bool sideways,
                 struct error *err)
{
    struct grid *grid = sideways ? grid_new(NULL, 2) : grid_new(shape->names, shape->count);
    struct line_reader *reader = line_reader_new(shape, cells);
    const struct line *line;
    bool any = false;
    int got;
    while ((got = line_reader_next(reader, &line, err)) > 0) {
        any = true;
        (sideways ? add_sideways : add_line)(grid, shape, line);
        if ((got = output_flush(err)) < 0)
            break;
    }
    grid_finish(grid);
    line_reader_free(reader);
    return got < 0 ? -1 : any;
}
