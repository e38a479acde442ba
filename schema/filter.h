/* The filters of templates. What they make is in users' keys for ever, and must never change. */
#pragma once

#include "formats/time_format.h"
#include "formats/value.h"

enum filter_kind {
    FILTER_PAD,
    FILTER_DATE,
    FILTER_MILLIS,
    FILTER_DESC,
    FILTER_REVERSE,
    FILTER_MD5,
    FILTER_BUCKET,
    FILTER_BYTES,
    FILTER_COUNT,
};

struct filter {
    enum filter_kind kind;
    uint32_t number;                  /* of pad, md5 and bucket */
    const struct time_format *format; /* of date */
    enum value_type input;
};

/* What is known of the values at one point in a chain of filters. */
struct filter_flow {
    enum value_type type;
    size_t width; /* of every one's text; 0 if it varies */
    size_t room;  /* for any step so far, beyond the size of a field that is a string */
    bool hashed;  /* the field cannot be had back */
    bool coarse;  /* the field can be had back only in part, such as a date without its hour */
};

/* Reads "pad:8" and the like. Mistakes, here and in filter_bind, are ERROR_USAGE. */
int filter_parse(struct filter *filter, const char *text, struct arena *arena, struct error *err);

/* Takes the flow into the filter, and changes it to that out of it. */
int filter_bind(struct filter *filter, struct filter_flow *flow, struct error *err);

/* Changes the value. Any text that it makes is put at `at`, where the value's own may lie. */
int filter_apply(const struct filter *filter, struct value *value, uint8_t *at, struct error *err);

/* The inverse, for all but the hashes. Text must lie at `at`, and is changed in place. */
bool filter_undo(const struct filter *filter, struct value *value, uint8_t *at);
