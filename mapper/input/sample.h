/* A look at the start of an input, for suggesting a job. */
#pragma once

#include "base/arena.h"
#include "mapper/record.h"

/* The start of a file or archive member: unpacked, but not decoded, and maybe cut in mid-line. */
struct sample_file {
    const char *name; /* the base name */
    bool is_member;   /* of an archive or a folder, so that `members` can choose it */
    struct bytes head;
    bool whole; /* `head` is all of it */
};

/* Gives the first `head_size` bytes of each of the first `limit` files in `input` that the spec's
 * `members` choose. The arena holds the results. */
int sample_files(const char *input, const struct input_spec *spec, size_t head_size, size_t limit,
                 struct arena *arena, struct sample_file **files, size_t *count, struct error *err);

struct sample_records {
    struct source source; /* with all columns met; every record has a field for each */
    const struct raw_field **records;
    size_t count;
    size_t malformed; /* records that could not be split, and are not among the above */
};

/* Reads a file's head as a load with that spec would; a last record that is cut is left out. So a
 * guess at a spec is tried by calling this. The arena holds the results. */
int sample_records(const struct sample_file *file, const struct input_spec *spec,
                   struct arena *arena, struct sample_records *out, struct error *err);
