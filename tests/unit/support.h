/* What unit tests share: seeded random numbers, scratch folders and assertions on errors. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <criterion/criterion.h>

/* Both need a `struct error err` in scope. */
#define assert_ok(call) cr_assert((call) >= 0, "%s", err.text)
#define assert_fails(call, words)                                                   \
    do {                                                                            \
        cr_assert((call) < 0, "expected a failure that says \"%s\"", words);        \
        cr_assert(strstr(err.text, words), "\"%s\" lacks \"%s\"", err.text, words); \
    } while (0)

/* The state is the seed: the same seed gives the same numbers on every machine. */
uint64_t random_next(uint64_t *state);
size_t random_below(uint64_t *state, size_t limit);
void random_fill(uint64_t *state, uint8_t *out, size_t len);

/* An empty folder of this test's own, removed when the test ends. */
const char *scratch_dir(void);

/* The path of `name` in that folder; valid until the test ends. */
const char *scratch_path(const char *name);
