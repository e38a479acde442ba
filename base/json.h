/* JSON documents of our own, over yajl. Binary strings are held in HBase's \xHH escapes. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <yajl/yajl_tree.h>

/* Writing appends to a buffer. `key` is NULL for the root and for the elements of an array. */
struct json_writer;
struct json_writer *json_writer_new(struct buffer *out, bool indented);
void json_writer_free(struct json_writer *w);

void json_begin_object(struct json_writer *w, const char *key);
void json_end_object(struct json_writer *w);
void json_begin_array(struct json_writer *w, const char *key);
void json_end_array(struct json_writer *w);
/* NULL gives null. Text that is not UTF-8, as a file name may be, is made printable. */
void json_put_string(struct json_writer *w, const char *key, const char *text);
void json_put_bytes(struct json_writer *w, const char *key, struct bytes raw);
void json_put_int(struct json_writer *w, const char *key, int64_t value);
void json_put_count(struct json_writer *w, const char *key, uint64_t count);
/* What is not finite gives null. */
void json_put_double(struct json_writer *w, const char *key, double value);
void json_put_bool(struct json_writer *w, const char *key, bool value);

/* Reading keeps its first failure: a member that is absent or of another type reads as empty, and
 * json_reader_close reports it. So a caller takes all that it needs, and checks once.
 * A NULL `key` stands for the value itself. Strings are copied into the arena. */
struct json_reader {
    yajl_val root;
    struct arena *arena;
    const char *bad_key;
};

int json_reader_open(struct json_reader *r, const char *text, struct arena *arena,
                     struct error *err);
int json_reader_close(struct json_reader *r, struct error *err);
/* Records a failure, for a member whose value makes no sense. `key` must outlive the reader. */
void json_reject(struct json_reader *r, const char *key);

/* The member, or NULL if it is absent or null, which is no failure. */
yajl_val json_find(yajl_val object, const char *key);
char *json_get_string(struct json_reader *r, yajl_val object, const char *key);
struct bytes json_get_bytes(struct json_reader *r, yajl_val object, const char *key);
int64_t json_get_int(struct json_reader *r, yajl_val object, const char *key);
double json_get_double(struct json_reader *r, yajl_val object, const char *key);
bool json_get_bool(struct json_reader *r, yajl_val object, const char *key);
yajl_val *json_get_array(struct json_reader *r, yajl_val object, const char *key, size_t *count);
