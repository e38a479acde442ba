#include "loader/placement.h"

size_t region_of_row(const struct splits *splits, struct bytes row)
{
    size_t low = 0;
    for (size_t high = splits->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(splits->keys[middle], row) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool file_fits_one_region(const struct file_record *file, const struct splits *splits)
{
    return region_of_row(splits, file->first_row) == region_of_row(splits, file->last_row);
}

bool splits_equal(const struct splits *a, const struct splits *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!bytes_equal(a->keys[i], b->keys[i]))
            return false;
    return true;
}

bool splits_contain(const struct splits *splits, struct bytes key)
{
    size_t region = region_of_row(splits, key);
    return region > 0 && bytes_equal(splits->keys[region - 1], key);
}

struct splits splits_union(const struct splits *a, const struct splits *b, struct arena *arena)
{
    struct splits both = {ARENA_ARRAY(arena, struct bytes, a->count + b->count), 0};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count ? 1 : j == b->count ? -1 : bytes_compare(a->keys[i], b->keys[j]);
        both.keys[both.count++] = order <= 0 ? a->keys[i] : b->keys[j];
        i += order <= 0;
        j += order >= 0;
    }
    return both;
}

bool path_stays_inside(const char *path)
{
    for (const char *part = path;; part++) {
        size_t len = strcspn(part, "/");
        if (len == 0 || (len == 2 && part[0] == '.' && part[1] == '.'))
            return false;
        part += len;
        if (!*part)
            return true;
    }
}
