/* What Java's BigDecimal.valueOf makes of a double, which is how Phoenix puts one in an index. */
#pragma once

#include "formats/decimal.h"

/* As Java 8 to 18 have it, which is what HBase 2 runs on. The number is finite. */
struct decimal java_decimal_of(double real);
