/* Names to numbers, by their bytes or whatever their letter case. All zeros is an empty table. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#define NAME_UNKNOWN SIZE_MAX
#define NAME_AMBIGUOUS (SIZE_MAX - 1) /* it was added more than once */

struct name_table {
    struct name_slot *slots;
    size_t capacity, count;
};

/* The arena holds the table. The name is not copied, and must not be empty. */
void name_table_add(struct name_table *table, struct arena *arena, struct bytes name,
                    size_t number);
size_t name_table_find(const struct name_table *table, struct bytes name);

/* Puts into `out` what all spellings of a name have in common: no padding, and lower case for
 * Latin, Greek and Cyrillic letters. No locale has a say. */
struct bytes name_fold(struct buffer *out, struct bytes name);
