/* Lines of JSON into fields. For one thread at a time.
 *
 * A path joins member names and array places with dots. The spec's columns come first; if it wants
 * all, every other path to a value that is no object is added when it is first met. */
#pragma once

#include "mapper/record.h"

struct jsonl;

struct jsonl *jsonl_new(const struct input_spec *spec);
void jsonl_free(struct jsonl *jsonl);

/* The line is UTF-8, and a CR or LF follows it. Gives a field for each column, valid until the next
 * call, or NULL if the line is not one JSON object. */
const struct raw_field *jsonl_split(struct jsonl *jsonl, struct bytes line, struct rejection *why);

/* Sets the source's columns to those met so far. They are valid until their number changes. */
void jsonl_describe(const struct jsonl *jsonl, struct source *source);
size_t jsonl_column_count(const struct jsonl *jsonl);

/* Once all have ended: fails if none met a column that is not optional, although there was a path
 * that the spec does not name, for which it may be a slip. Some of `parsers` may be NULL. */
int jsonl_check_columns(struct jsonl *const *parsers, size_t count, const struct input_spec *spec,
                        struct error *err);
