/* How a row key is made: from a list of parts, laid out as Phoenix does so that keys sort by value,
 * or from a template.
 *
 * Start from all zeros and add parts, or set a template. Then set the type of each field and any
 * salt, and bind. After that it never changes, so threads may share it. */
#pragma once

#include "formats/sql_value.h"
#include "schema/template.h"

#define KEY_MAX_FIELDS 64
#define KEY_MAX_SALT 256

struct key_part {
    bool descending;
    bool is_row_timestamp;
    struct sql_column sql; /* if left at zeros, key_bind takes it from the field's type */
};

/* The three differ only in what they make of missing values. */
enum key_dialect {
    KEY_PLAIN,
    KEY_PHOENIX,
    KEY_PHOENIX_INDEX,
    KEY_DIALECT_COUNT,
};

struct key_layout {
    enum key_dialect dialect;
    struct field *fields;
    size_t field_count;
    struct key_part *parts;       /* of a list: one for each field */
    struct text_template *joined; /* or else the template, whose fields these are */
    uint32_t salt;                /* a list's buckets, or 0: Phoenix's salt byte goes first */
    size_t fixed_room;            /* what a list needs beside the bytes of its strings */
};

void key_add_part(struct key_layout *key, const char *name, bool descending, struct arena *arena);
/* Mistakes are ERROR_USAGE. */
int key_set_template(struct key_layout *key, const char *source, struct arena *arena,
                     struct error *err);
int key_bind(struct key_layout *key, struct error *err);

/* For people, as in `station text, date timestamp desc` or `"{uid}_{ts}" (uid text, ts long)`. */
const char *key_describe(const struct key_layout *key, struct arena *arena);

/* The name of the timestamp field that keys are in the order of, either way; or NULL. */
const char *key_leading_time(const struct key_layout *key);

/* Whether both make the same bytes of the same values; and whether their fields' names agree. */
bool key_same_bytes(const struct key_layout *a, const struct key_layout *b);
bool key_same_names(const struct key_layout *a, const struct key_layout *b);

/* `values` has one pointer for each field. key_store needs key_room bytes, and BYTES_SLACK after
 * them. It returns the end, or NULL after ERROR_REFUSED: for a missing value, one that a key cannot
 * hold, or a key longer than HBase takes. In a Phoenix key a missing value is NULL, and the
 * pointer &key_left_out stands for a column that the load leaves out. */
extern const struct value key_left_out;
size_t key_room(const struct key_layout *key, const struct value *const *values);
uint8_t *key_store(const struct key_layout *key, const struct value *const *values, uint8_t *at,
                   struct error *err);
int key_append(const struct key_layout *key, const struct value *const *values, struct buffer *out,
               struct error *err);

/* As key_store, for one part of a list, with the byte that ends it unless it is the `last`. */
uint8_t *key_store_part(const struct key_part *part, const struct value *value, bool last,
                        uint8_t *at, struct error *err);

/* The fields that keys can give back, as a bit for each. A template may hide some, as behind md5.
 */
uint64_t key_readable_fields(const struct key_layout *key);
/* Whether all of a field's value is in the key, as it is not behind md5, bucket or date. */
bool key_holds_whole(const struct key_layout *key, size_t field);

/* Cuts a list's key into its parts, as they are stored when ascending; a NULL one is empty. They
 * point into `room`, which is overwritten. False if the row is no such key. */
bool key_split(const struct key_layout *key, struct bytes row, struct buffer *room,
               struct bytes *parts);

/* Gives a value for each field, missing for those that are not readable. They point into `room`,
 * which is overwritten. False if the row is no such key, or could have been made in two ways. */
bool key_decode(const struct key_layout *key, struct bytes row, struct buffer *room,
                struct value *values);

/* ERROR_REFUSED unless `row`, made of `values`, gives back those of them that have a bit in
 * `fields`. See index_key_fields. */
int key_check_reads_back(const struct key_layout *key, struct bytes row,
                         const struct value *const *values, uint64_t fields, struct buffer *room,
                         struct error *err);
