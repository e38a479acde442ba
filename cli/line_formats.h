/* The formats that programs read. Each call appends one line, with its end. */
#pragma once

#include "cli/lines.h"

/* row TAB family:qualifier TAB timestamp TAB type TAB value */
void format_cell(struct buffer *out, const struct cell *cell);

/* RFC 4180, with LF. An empty value is "" and an absent one nothing. With `for_terminal`, control
 * characters become escapes; otherwise text is exactly as stored. */
void format_csv_header(struct buffer *out, const struct line_shape *shape, bool for_terminal);
void format_csv(struct buffer *out, const struct line *line, size_t count, bool for_terminal);

/* What comes before each field's value in a JSON object. It lives in the arena. */
const struct bytes *format_json_keys(const struct line_shape *shape, struct arena *arena);
/* An object without its line end. Absent fields are left out. */
void format_json(struct buffer *out, const struct line *line, size_t count,
                 const struct bytes *keys);
