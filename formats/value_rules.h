/* The insides of a value parser: its rules as value_rules.c compiles them for value_parser.c. */
#pragma once

#include "formats/binary_text.h"
#include "formats/value_parser.h"

/* Text that stands for other text, or for none. */
struct marker {
    struct bytes text;
    bool is_number;
    struct decimal number;
    int64_t short_form; /* at SHORT_NUMBER_MAX_SCALE; INT64_MIN if no short number equals it */
    struct bytes replacement;
};

typedef int parse_function(const struct value_parser *parser, struct bytes text,
                           const struct decimal *scale, struct buffer *room, struct value *out,
                           struct error *err);

struct value_parser {
    parse_function *parse;
    enum value_type type;
    bool trim;
    struct marker *markers;
    size_t marker_count;

    enum decimal_mark mark;

    int64_t most; /* of an integer type */

    bool rounds; /* a decimal with too many digits, as Phoenix does */

    enum binary_format binary;

    struct sql_type array;
    const struct value_parser *elements; /* NULL unless it is an array */
    char delimiter;

    const struct time_format *format;
    const struct zone *zone; /* NULL for UTC */
    const char *zone_name;
    enum repeated_time repeated;
    enum fine_time fine_time;
};

/* The quickest function that suits those rules. */
parse_function *value_parser_shortcut(const struct value_parser *p);
