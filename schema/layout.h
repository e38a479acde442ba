/* A table's layout: how its key is made, its families, its columns and its indexes. A job gives
 * one, a build and a store keep it, and readers decode by it. All its parts live in an arena. */
#pragma once

#include "base/json.h"
#include "formats/cell.h"
#include "formats/hfile_settings.h"

enum value_type {
    TYPE_TEXT,
    TYPE_BYTES,
    TYPE_BOOL,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,
    TYPE_TIMESTAMP,
    TYPE_COUNT,
};

struct table_name {
    const char *space; /* "default" unless given */
    const char *table;
    const char *full; /* "space:table", or just the table in the default namespace */
};

#define TTL_FOREVER INT32_MAX

struct family_layout {
    const char *name;
    struct hfile_settings files;
    int32_t versions;
    int32_t min_versions;
    int32_t ttl; /* seconds */
    bool keep_deleted;
};

struct table_layout {
    struct table_name name;
    struct family_layout *families; /* in bytewise order of their names */
    size_t family_count;
};

/* Reads "table" or "namespace:table", by HBase's rules for names. */
int table_name_parse(const char *text, struct arena *arena, struct table_name *name,
                     struct error *err);

void layout_write_json(const struct table_layout *layout, struct json_writer *w, const char *key);
/* Failures are kept by the reader, and the layout lives in its arena. */
struct table_layout *layout_read_json(struct json_reader *r, yajl_val object);

/* What a table that has `existing` becomes by taking in a load with `incoming`: its own settings,
 * with the new families and columns. ERROR_USAGE, showing the difference, if the two disagree. */
struct table_layout *layout_merge(const struct table_layout *existing,
                                  const struct table_layout *incoming, struct arena *arena,
                                  struct error *err);
