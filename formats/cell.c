#include "formats/cell.h"

const char *cell_type_name(enum cell_type type)
{
    switch (type) {
    case CELL_NONE:
        return "Minimum";
    case CELL_PUT:
        return "Put";
    case CELL_DELETE:
        return "Delete";
    case CELL_DELETE_FAMILY_VERSION:
        return "DeleteFamilyVersion";
    case CELL_DELETE_COLUMN:
        return "DeleteColumn";
    case CELL_DELETE_FAMILY:
        return "DeleteFamily";
    case CELL_FIRST:
        return "Maximum";
    }
    return NULL;
}

bool cell_type_parse(struct bytes name, enum cell_type *type)
{
    for (enum cell_type known = CELL_PUT; known <= CELL_DELETE_FAMILY; known++) {
        const char *spelling = cell_type_name(known);
        if (spelling && bytes_equal(name, bytes_of_string(spelling))) {
            *type = known;
            return true;
        }
    }
    return false;
}

int cell_compare(const struct cell *a, const struct cell *b)
{
    int order = bytes_compare(a->row, b->row);
    if (!order)
        order = bytes_compare(a->family, b->family);
    if (!order)
        order = bytes_compare(a->qualifier, b->qualifier);
    return order ? order : cell_compare_versions(a, b);
}
