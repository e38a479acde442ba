/* An operator with one of HBase's comparators, such as  >=, 'binary:abc'. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* For one thread at a time. */
struct comparator;

/* `operand` is the text inside the quotes. Mistakes are ERROR_USAGE. */
struct comparator *comparator_new(struct bytes relation, struct bytes operand, struct arena *arena,
                                  struct error *err);
/* Frees what is not in the arena. Accepts NULL. */
void comparator_release(struct comparator *comparator);

/* If a pattern gives up on the subject, this is false and `failure` is set. */
bool comparator_passes(struct comparator *comparator, struct bytes subject, struct error *failure);

/* A quoted argument's bytes. The HBase shell undoes \xHH before HBase sees the string; so do we. */
struct bytes filter_unescape(struct bytes text, struct arena *arena);
