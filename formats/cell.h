/* HBase's cell, its limits and its order. */
#pragma once

#include "base/bytes.h"

#define ROW_MAX_SIZE 32767
#define FAMILY_MAX_SIZE 127
#define TAGS_MAX_SIZE 32767
/* These two limits are ours, since index and data blocks must fit in memory to be read. */
#define QUALIFIER_MAX_SIZE ((size_t)1 << 20)
#define CELL_MAX_SIZE ((size_t)512 << 20) /* key, value and tags together */

/* The numbers are HBase's. */
enum cell_type {
    CELL_NONE = 0, /* no cell; as part of a key to seek, it sorts after every real type */
    CELL_PUT = 4,
    CELL_DELETE = 8,                 /* one version of a column */
    CELL_DELETE_FAMILY_VERSION = 10, /* one timestamp of a family */
    CELL_DELETE_COLUMN = 12,         /* a column, up to the timestamp */
    CELL_DELETE_FAMILY = 14,         /* a family, up to the timestamp */
    CELL_FIRST = 255,                /* only in index keys and keys to seek */
};

/* Every part is borrowed. */
struct cell {
    struct bytes row;
    struct bytes family;
    struct bytes qualifier;
    int64_t timestamp;
    enum cell_type type;
    struct bytes value;
    struct bytes tags;
    uint64_t sequence; /* HBase's write number; 0 in files that we write */
};

static inline bool cell_type_deletes_family(enum cell_type type)
{
    return type == CELL_DELETE_FAMILY || type == CELL_DELETE_FAMILY_VERSION;
}

static inline bool cell_type_is_stored(enum cell_type type)
{
    return type == CELL_PUT || type == CELL_DELETE || type == CELL_DELETE_COLUMN ||
           cell_type_deletes_family(type);
}

/* HBase's name for a type ("Put", "DeleteColumn"), or NULL for a number that has none. */
const char *cell_type_name(enum cell_type type);
/* The inverse, for the five types that a stored cell can have. */
bool cell_type_parse(struct bytes name, enum cell_type *type);

/* Within a column the newest comes first, and at one timestamp the highest type. */
static inline int cell_compare_versions(const struct cell *a, const struct cell *b)
{
    if (a->timestamp != b->timestamp)
        return a->timestamp > b->timestamp ? -1 : 1;
    return (int)b->type - (int)a->type;
}

/* HBase's order of keys: row, family and qualifier ascend, then as above. Sequence numbers take no
 * part in it. */
int cell_compare(const struct cell *a, const struct cell *b);

/* A table whose qualifiers all come from the job has a fixed list of slots, one for each column,
 * and its rows travel as one value for each slot instead of as cells. */
struct slot {
    size_t family; /* an index into the table's families */
    struct bytes qualifier;
};

/* BYTES_SLACK bytes after `data` can be read. */
struct slot_value {
    const uint8_t *data;
    uint32_t len;
    enum cell_type type; /* CELL_PUT, CELL_DELETE_COLUMN, or CELL_NONE for an empty slot */
};
