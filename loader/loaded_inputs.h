/* Which inputs a table has already, for passing over them. */
#pragma once

#include "base/arena.h"
#include "base/counts.h"

enum input_standing {
    INPUT_LOADED,
    INPUT_NEW,
    INPUT_CHANGED, /* what was last loaded under its name had other content */
};

/* The name by which an input is remembered, the same however its folder was spelled. */
const char *input_lasting_name(const char *name, struct arena *arena);

/* All zeros has none. */
struct loaded_inputs {
    const struct input_record **by_name;
    const struct input_record **by_digest;
    size_t count;
};

/* `inputs` are in the order that they were loaded, and must outlive the result. */
struct loaded_inputs loaded_inputs_of(const struct input_record *inputs, size_t count,
                                      struct arena *arena);

/* Content counts as loaded under any name, unless `name_matters` because the cells depend on the
 * file's base name. But a name that last had other content makes it a change, even if it is a
 * change back to what was loaded earlier. */
enum input_standing loaded_inputs_find(const struct loaded_inputs *loaded,
                                       const struct input_record *input, bool name_matters);
