/* Where a file belongs: in which region, and under what kind of path. */
#pragma once

#include "base/arena.h"
#include "formats/file_record.h"

size_t region_of_row(const struct splits *splits, struct bytes row);

/* Whether all of the file's rows lie in one region. */
bool file_fits_one_region(const struct file_record *file, const struct splits *splits);

bool splits_equal(const struct splits *a, const struct splits *b);
bool splits_contain(const struct splits *splits, struct bytes key);
/* The keys are borrowed. */
struct splits splits_union(const struct splits *a, const struct splits *b, struct arena *arena);

/* Whether a path stays inside the folder that it is relative to, as far as its spelling goes. */
bool path_stays_inside(const char *path);
