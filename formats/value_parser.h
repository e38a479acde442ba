/* Text to a typed value. A field goes through trim, missing, replace, parse and scale, in that
 * order. Nothing overflows or is cut short, and text with two readings is refused. Messages name
 * the option that would settle it, by the name given beside each member here. */
#pragma once

#include "base/arena.h"
#include "formats/number_syntax.h"
#include "formats/sql_value.h"
#include "formats/time_format.h"
#include "formats/value.h"
#include "formats/zone.h"

struct replacement {
    const char *from;
    const char *to;
};

/* What becomes of a time finer than a millisecond. */
enum fine_time {
    FINE_TIME_REFUSE,
    FINE_TIME_DROP, /* `truncate: true` */
    FINE_TIME_KEEP, /* for those who can store it */
};

/* All zeros but the type are the defaults. */
struct value_rules {
    enum value_type type;
    bool trim; /* for text and bytes; other types are always trimmed */

    /* Both match trimmed text exactly, and numbers by value too. */
    const char *const *missing;
    size_t missing_count;
    const struct replacement *replace;
    size_t replace_count;

    enum decimal_mark mark; /* `decimal: point|comma`, --decimal */

    /* `format:`, --date-format. For a timestamp, see formats/time_format.h; NULL takes the usual
     * spellings. For bytes: "escaped" (\xHH, the default), "hex", "base64" or "raw". */
    const char *format;
    const char *zone;            /* `zone:`, --zone; for times that state none. NULL is UTC */
    enum repeated_time repeated; /* `ambiguous: earlier|later` */
    enum fine_time fine_time;

    /* For a column of a Phoenix table, whose type then decides `type`. Binary is base64 by default.
     * The other rules apply to the elements of an array, but for the markers. */
    const struct sql_type *sql;
    char array_delimiter; /* --array-delimiter; 0 for the default */
};

/* It never changes, so threads may share it. */
struct value_parser;

/* Copies the rules. Mistakes in them are ERROR_USAGE. */
const struct value_parser *value_parser_new(const struct value_rules *rules, struct arena *arena,
                                            struct error *err);

/* BYTES_SLACK bytes after `text` must be readable. A number is multiplied by `scale`, exactly,
 * unless that is NULL. The value may point into the text, the parser or `room`, which is
 * overwritten: so each field needs its own. Bad text is ERROR_REFUSED, with a message such as
 *   "12x" is not an int */
int value_parse(const struct value_parser *parser, struct bytes text, const struct decimal *scale,
                struct buffer *room, struct value *out, struct error *err);

/* Parses a word of a job or a command line by the default rules, into the arena. For a scale, ask
 * for TYPE_DECIMAL. Bad text is ERROR_USAGE. */
int value_parse_word(enum value_type type, const char *text, struct arena *arena, struct value *out,
                     struct error *err);

/* The same, for a column of a Phoenix table. */
int value_parse_sql_word(const struct sql_type *type, const char *text, struct arena *arena,
                         struct value *out, struct error *err);

/* Reads what value_store_text wrote, or with a format what time_store wrote. The text needs
 * its slack here too. */
bool value_parse_spelled(enum value_type type, const struct time_format *format, struct bytes text,
                         struct value *out);

/* Without the spaces, tabs, line ends and no-break spaces around it. */
struct bytes text_trimmed(struct bytes text);
