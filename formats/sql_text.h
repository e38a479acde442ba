/* Phoenix values as text, where that is more than the spelling of a struct value: arrays, and
 * binary as base64. What is shown parses back to the same bytes. */
#pragma once

#include "formats/sql_value.h"

struct value_parser;

#define SQL_ARRAY_DELIMITER ':'

/* Puts in `out` the array that the text stands for: a JSON array, or else elements between
 * delimiters. Bad text is ERROR_REFUSED. BYTES_SLACK bytes after the text must be readable. */
int sql_parse_array(const struct sql_type *type, const struct value_parser *elements,
                    char delimiter, struct bytes text, const struct decimal *scale,
                    struct buffer *out, struct error *err);

/* As sql_load, but arrays and binary become text, in `room`, which is overwritten. What cannot be
 * of the type comes back as bytes. */
struct value sql_present(const struct sql_type *type, struct bytes stored, struct buffer *room);
