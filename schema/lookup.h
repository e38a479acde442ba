/* Row keys from the values that a user types to get or scan. */
#pragma once

#include "schema/layout.h"

enum lookup_kind {
    LOOKUP_ROW,    /* a whole key */
    LOOKUP_PREFIX, /* what keys start with. A last text may be partial; an empty word closes it */
    LOOKUP_BOUND,  /* the least key whose first fields have these values */
};

/* The words are the values of the key's first fields. But for a table with no known key or with a
 * template, a single word is the bytes themselves, with \xHH escapes.
 *
 * The result is one key, except that a prefix or bound of a salted table is one for each bucket, in
 * order; with no words these are the bare salt bytes. Mistakes are ERROR_USAGE. */
int lookup_keys(const struct table_layout *layout, enum lookup_kind kind, const char *const *words,
                size_t word_count, struct arena *arena, struct bytes **keys, size_t *key_count,
                struct error *err);
