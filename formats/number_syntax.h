/* Numbers as people write them: signs, leading zeros, either decimal mark, grouped thousands and
 * exponents. */
#pragma once

#include "base/buffer.h"
#include "formats/decimal.h"

enum decimal_mark {
    MARK_EITHER, /* a point, or a comma that cannot be one between thousands */
    MARK_POINT,
    MARK_COMMA,
};

enum number_reading {
    NUMBER_OK,
    NUMBER_LONG, /* a number, but past the limits of a decimal */
    NUMBER_AMBIGUOUS,
    NUMBER_BAD,
};

struct number {
    struct decimal decimal;
    bool negative; /* which zero can be too */
};

/* Reads trimmed text. With `whole`, "1.000" is ambiguous as well as "1,000". After NUMBER_LONG,
 * `room` holds the number in a form that strtod reads in any locale. */
enum number_reading number_read(struct bytes text, enum decimal_mark mark, bool whole,
                                struct buffer *room, struct number *out);
