/* The seam inside the mapper: mapper/input/ cuts inputs into records, and a plan turns each record
 * into entries. All text here is valid UTF-8, but for a blob and a file's name, and is followed by
 * BYTES_SLACK readable bytes. */
#pragma once

#include "base/entry.h"
#include "mapper/input/spec.h"

enum field_form {
    FIELD_BARE,   /* as written, with its padding; also JSON but for strings, null being empty */
    FIELD_QUOTED, /* it stood in quotes, which are undone; also a JSON string */
    FIELD_ABSENT, /* empty: the record does not have it */
};

struct raw_field {
    const uint8_t *data; /* never NULL */
    uint32_t len;
    enum field_form form;
};

static inline struct bytes field_bytes(struct raw_field field)
{
    return bytes_of(field.data, field.len);
}

#define NO_COLUMN SIZE_MAX

/* One file or archive member, unpacked, and the shape of its records. */
struct source {
    struct bytes name; /* its base name as it is stored, such as "2020.csv.gz"; "-" for stdin */
    int64_t modified;  /* milliseconds since 1970 */
    char separator;    /* what separates CSV fields; 0 in the other formats */
    bool has_decimal_commas; /* its first records do, so a point may stand between thousands */

    /* The name of each field of a record, trimmed; empty if not to be loaded. One that the first
     * source has too is spelled as it is there, whatever its letter case here; so compare them
     * exactly. For fixed width these are the spec's columns; for JSON those, then the other paths
     * met so far. */
    const char *const *columns;
    size_t column_count;
    /* For each of the spec's columns its place among these, or NO_COLUMN for an optional one. */
    const size_t *places;

    struct bytes preamble;            /* the lines above the header or the data, each ended by LF */
    const struct raw_field *labelled; /* the value for each of the spec's labels, trimmed */
};

struct record {
    const struct raw_field
        *fields;     /* one for each column of the source; a blob's size is its `len` */
    uint64_t origin; /* for the entries that it gives */
};

enum record_outcome {
    RECORD_LOADED,
    RECORD_SKIPPED,  /* the job wants nothing of it */
    RECORD_REJECTED, /* bad, and it left no entry in the batch */
};

struct rejection {
    const char *column; /* NULL for the whole record; must last until the next record is mapped */
    char reason[512];   /* such as: "12,5" is not a double */
};

struct plan;

/* Lives as long as the plan. */
const struct input_spec *plan_input(const struct plan *plan);

/* Turns records into entries. Each worker has its own, and all use one plan at the same time. */
struct record_mapper;
struct record_mapper *record_mapper_new(struct plan *plan);
void record_mapper_free(struct record_mapper *mapper);

/* Comes before the first record of a source, and again when a JSON source has gained columns. A
 * worker goes from source to source in no promised order, perhaps 100,000 times, so this must be
 * cheap. The source stays valid while its records are mapped. Failure stops the load; the caller
 * adds the source's name to the message. */
int record_mapper_bind(struct record_mapper *mapper, const struct source *source,
                       struct error *err);

/* Adds the record's entries to the batch. `why` is filled for RECORD_REJECTED. */
enum record_outcome record_mapper_map(struct record_mapper *mapper, const struct record *record,
                                      struct batch *batch, struct rejection *why);

/* The cells in all the entries that it has made. */
uint64_t record_mapper_cells(const struct record_mapper *mapper);
