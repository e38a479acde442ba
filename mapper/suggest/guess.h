/* The guesses behind a suggested job: the shape of a file, the types of its columns, and a key. */
#pragma once

#include "formats/value_parser.h"
#include "mapper/input/sample.h"

/* Fills in what `spec` leaves open: the encoding, the format, and where and how records lie. With
 * a header, `skip` leads to it. A file that is not text is a blob. */
int guess_shape(const struct sample_file *file, bool format_given, struct input_spec *spec,
                struct arena *arena, struct error *err);

struct column_guess {
    const char *name;
    struct value_rules rules;
    const char *advice;   /* on why it stays text; may be NULL */
    struct bytes example; /* empty if it never has a value */
    bool has_gaps;
    bool is_padded;
    bool is_calendar_part; /* a year, or a month or day that follows one */
    bool in_key;
};

/* Whether people write this for a number that is missing. */
bool is_marker_word(struct bytes text);

/* One guess for each column of the sample. */
struct column_guess *guess_columns(const struct sample_records *sample, struct arena *arena);

/* Marks columns that tell apart all the records that differ. */
void guess_key(const struct sample_records *sample, struct column_guess *columns);

/* Whether a job can use the name as it is. */
static inline bool can_be_named(const char *name)
{
    return *name != '$' && !strpbrk(name, "{|");
}
