/* Keys and layouts from short descriptions. */
#pragma once

#include "schema/index.h"
#include "tests/unit/values.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A template, or a list such as "a,-b" in which a minus means descending. It is not bound. */
struct key_layout key_shape(const char *shape);

/* Bound. There is a letter for each field: Text, bYtes, Bool, Short, Int, Long, Float, Double,
 * deCimal or tiMestamp, in lower case. */
struct key_layout typed_key(const char *shape, const char *types);

/* The key of those values, or NULL after an error. */
const struct bytes *row_of(const struct key_layout *key, const char *const *words,
                           struct error *err);

/* A table "t" with the family d. Each column is a letter for its type, then its qualifier. */
struct table_layout *table_with(struct key_layout key, const char *const *columns);

int add_index(struct table_layout *layout, const char *shape, const char *covered,
              struct error *err);
