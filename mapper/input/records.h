/* Whole rows of one source into records, in any format. Blank rows and repeated headers are passed
 * over here, and are no records. For one thread at a time. */
#pragma once

#include "mapper/input/jsonl.h"
#include "mapper/input/shape.h"

/* Text that starts at a row and ends after a line end; or a whole blob. */
struct passage {
    const struct shape *shape;
    struct bytes text;
    uint64_t line;
    bool ascii;   /* known to be */
    bool recoded; /* it came through an encoding, so a bad byte cannot be kept as it came */
    bool last;    /* it ends the source, with a line end that the source does not have */
};

struct records {
    const struct input_spec *spec;
    size_t record_limit;
    struct passage passage;
    const uint8_t *valid_end; /* the text is UTF-8 up to here */
    struct rows rows;
    struct jsonl *jsonl;
    struct buffer fold, offsets;

    struct source source; /* of the last record */
    bool source_changed;  /* set here, and cleared by whoever has taken note */
    struct row row;       /* of the last record, or of the failure */
};

void records_init(struct records *records, const struct input_spec *spec, size_t record_limit);
void records_release(struct records *records);

void records_start(struct records *records, const struct passage *passage);

enum split {
    SPLIT_FAILED = -1, /* the load cannot go on, whatever the allowance */
    SPLIT_END,
    SPLIT_RECORD,
    SPLIT_MALFORMED,
};

/* The fields are valid until the next call. An error names neither the file nor the line. */
enum split records_next(struct records *records, const struct raw_field **fields,
                        struct rejection *why, struct error *err);

/* The last record just as it came, with its line end. */
struct bytes records_raw(const struct records *records);

/* The failure for a record that is too large, or whose quote is still open. */
int records_too_large(size_t record_limit, bool in_quotes, struct error *err);
int records_unclosed_quote(struct error *err);
