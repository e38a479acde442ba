/* Between decimals and binary fractions, exactly. With `single`, the fraction is a float. */
#pragma once

#include "formats/decimal.h"

/* The powers of ten that a double holds exactly. */
#define REAL_EXACT_POWERS 23
extern const double real_powers_of_ten[REAL_EXACT_POWERS];

/* The nearest one, which is infinite or zero if the decimal is out of range. */
double real_of_decimal(const struct decimal *number, bool single);

/* The shortest decimal that gives a finite number back, and of those the nearest. A whole number
 * may have its zeros as digits or as a negative scale. */
struct decimal real_to_decimal(double real, bool single);
