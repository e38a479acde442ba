/* What the tests of values, keys and layouts share. Everything lives until the test ends. */
#pragma once

#include "formats/value_parser.h"
#include "tests/unit/support.h"

#define assert_text(found, expected) cr_assert_str_eq(found, expected)

struct arena *test_arena(void);

const char *hex_of(struct bytes raw);
/* With \xHH escapes. */
const char *escaped(struct bytes raw);
/* As value_show has it, or "(missing)". */
const char *shown(const struct value *value);

/* The text must parse. */
struct value parsed(enum value_type type, const char *text);

/* Edge cases are common, and so are equal values. Text holds no zero, and numbers are finite. */
struct value random_value(uint64_t *state, enum value_type type);
