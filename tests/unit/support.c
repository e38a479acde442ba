#include "tests/unit/support.h"

#include "base/arena.h"
#include "base/file.h"

#include <stdlib.h>

/* Criterion runs each test in a process of its own, so these belong to one test. */
static struct arena paths;
static char *scratch;

uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U; /* SplitMix64 */
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

size_t random_below(uint64_t *state, size_t limit)
{
    return random_next(state) % limit;
}

void random_fill(uint64_t *state, uint8_t *out, size_t len)
{
    for (size_t i = 0; i < len; i++)
        out[i] = (uint8_t)random_next(state);
}

static void remove_scratch(void)
{
    struct error ignored;
    path_remove_tree(scratch, &ignored);
    arena_release(&paths);
}

const char *scratch_dir(void)
{
    if (!scratch) {
        scratch = arena_format(&paths, "%s/hbulk-test-XXXXXX", path_temp_dir());
        cr_assert(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    return scratch;
}

const char *scratch_path(const char *name)
{
    const char *dir = scratch_dir();
    return arena_format(&paths, "%s/%s", dir, name);
}
