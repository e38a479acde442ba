/* JSON that is safe on a terminal. JSON lets a string hold DEL, C1 controls and direction overrides
 * as they are; here they become \uXXXX, which a parser reads as the same characters. */
#pragma once

#include "base/json.h"
#include "formats/cell.h"

/* Appends a document that is valid already. */
void json_text_make_safe(struct buffer *out, struct bytes json);

/* Appends a string with its quotes. A byte that is not UTF-8 becomes the text \xHH. */
void json_text_string(struct buffer *out, struct bytes text);

/* Adds the members row, family, qualifier, timestamp and type to the open object. */
void json_put_cell_key(struct json_writer *json, const struct cell *key);
