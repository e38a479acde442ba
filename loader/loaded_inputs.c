#include "loader/loaded_inputs.h"

#include "base/file.h"

#include <limits.h>
#include <stdlib.h>

const char *input_lasting_name(const char *name, struct arena *arena)
{
    if (path_as_named(name) != name)
        return path_as_named(name);
    /* Only the folder is resolved, since cells may depend on the name of a link. */
    char *folder = path_parent(name);
    char real[PATH_MAX];
    bool is_resolved = strcmp(name, "-") != 0 && realpath(folder, real);
    free(folder);
    return is_resolved ? arena_format(arena, "%s/%s", real[1] ? real : "", basename(name)) : name;
}

typedef int order_fn(const struct input_record *a, const struct input_record *b);

static int order_names(const struct input_record *a, const struct input_record *b)
{
    return strcmp(a->name, b->name);
}

static int order_digests(const struct input_record *a, const struct input_record *b)
{
    return memcmp(a->digest.bytes, b->digest.bytes, sizeof a->digest.bytes);
}

/* Among equals the latest comes first. */
static int compare_inputs(const void *left, const void *right, void *order)
{
    const struct input_record *a = *(const struct input_record *const *)left;
    const struct input_record *b = *(const struct input_record *const *)right;
    int result = (*(order_fn **)order)(a, b);
    return result ? result : (a < b) - (a > b);
}

static const struct input_record **sorted(const struct input_record *inputs, size_t count,
                                          order_fn *order, struct arena *arena)
{
    const struct input_record **list = ARENA_ARRAY(arena, const struct input_record *, count);
    for (size_t i = 0; i < count; i++)
        list[i] = &inputs[i];
    qsort_r(list, count, sizeof *list, compare_inputs, &order);
    return list;
}

struct loaded_inputs loaded_inputs_of(const struct input_record *inputs, size_t count,
                                      struct arena *arena)
{
    return (struct loaded_inputs){sorted(inputs, count, order_names, arena),
                                  sorted(inputs, count, order_digests, arena), count};
}

static size_t first_not_below(const struct input_record **list, size_t count,
                              const struct input_record *input, order_fn *order)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (order(list[middle], input) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum input_standing loaded_inputs_find(const struct loaded_inputs *loaded,
                                       const struct input_record *input, bool name_matters)
{
    size_t at = first_not_below(loaded->by_name, loaded->count, input, order_names);
    if (at < loaded->count && !order_names(loaded->by_name[at], input))
        return order_digests(loaded->by_name[at], input) ? INPUT_CHANGED : INPUT_LOADED;

    at = first_not_below(loaded->by_digest, loaded->count, input, order_digests);
    for (; at < loaded->count && !order_digests(loaded->by_digest[at], input); at++)
        if (!name_matters || !strcmp(basename(loaded->by_digest[at]->name), basename(input->name)))
            return INPUT_LOADED;
    return INPUT_NEW;
}
