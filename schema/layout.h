/* A table's layout: how its key is made, its families, its columns and its indexes. A job gives
 * one, a build and a store keep it, and readers decode by it. All its parts live in an arena. */
#pragma once

#include "base/json.h"
#include "formats/cell.h"
#include "formats/file_record.h"
#include "formats/hfile_settings.h"
#include "schema/key.h"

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

/* In a Phoenix table whose families are single cells, the qualifier is the column's number. */
struct column_layout {
    const char *family;
    /* In a pattern, which stands for qualifiers that come from the data, * matches any bytes. */
    struct bytes qualifier;
    bool is_pattern;
    enum value_type type;
    const char *field; /* the field that it holds unchanged, by which an index finds it; or NULL */
    struct sql_column sql; /* in a Phoenix table, where `field` is the column's name */
};

/* How a table of Phoenix's differs from a plain one, beyond its key and columns. */
struct phoenix_layout {
    const char *schema; /* its names in SQL; NULL if it has no schema */
    const char *name;
    int qualifier_size; /* COLUMN_ENCODED_BYTES: 0 if qualifiers are names */
    bool immutable;
    bool store_nulls;
    bool single_cell;
    bool uncovered; /* of an index */
    const char *marker_family;
    struct splits splits; /* SPLIT ON */
};

/* Where a field of an index's key comes from. */
struct index_source {
    enum {
        SOURCE_KEY_FIELD,
        SOURCE_COLUMN,
        SOURCE_ROW, /* the whole row key */
    } kind;
    size_t key_field;
    const char *family;
    struct bytes qualifier;
};

/* Made by layout_add_index, in schema/index.h. */
struct index_layout {
    /* The index's own table. Its columns are the reference to the row, then the covered ones;
     * in Phoenix there is no reference, and they are found in the table by their names. */
    struct table_layout *table;
    struct index_source *sources; /* one for each field of that table's key */
};

/* All zeros but the name is a table of which nothing is known yet. */
struct table_layout {
    struct table_name name;
    struct family_layout *families; /* in bytewise order of their names */
    size_t family_count;
    /* One, as a rule. None if only files were loaded; several if a job fans out into the table. */
    struct key_layout *keys;
    size_t key_count;
    struct column_layout *columns; /* in the order that they were first named */
    size_t column_count;
    struct index_layout *indexes;
    size_t index_count;
    const char *index_of; /* for an index's table, the full name of the table that it indexes */
    const struct phoenix_layout *phoenix; /* NULL for a plain table */
};

/* Reads "table" or "namespace:table", by HBase's rules for names. */
int table_name_parse(const char *text, struct arena *arena, struct table_name *name,
                     struct error *err);

/* A family with the settings of a new table. */
struct family_layout family_defaults(const char *name);

/* Building. What is there already is not added again, and mistakes are ERROR_USAGE: a name that
 * HBase would refuse, or one column with two types. A family or column is copied; a key must be
 * bound, and live as long as the layout. Adding moves the arrays, and renumbers the families. */
struct family_layout *layout_add_family(struct table_layout *layout,
                                        const struct family_layout *family, struct arena *arena,
                                        struct error *err);
int layout_add_column(struct table_layout *layout, const struct column_layout *column,
                      struct arena *arena, struct error *err);
void layout_add_key(struct table_layout *layout, const struct key_layout *key, struct arena *arena);

/* For a column that is known to be new. */
void layout_append_column(struct table_layout *layout, const struct column_layout *column,
                          struct arena *arena);

/* What adding would find there already. */
const struct column_layout *layout_same_column(const struct table_layout *layout,
                                               const struct column_layout *column);
bool layout_has_key(const struct table_layout *layout, const struct key_layout *key);

/* "family:qualifier", for messages. */
struct phrase column_quote(const char *family, struct bytes qualifier);

/* A copy that shares nothing with the original. */
struct table_layout *layout_copy(const struct table_layout *layout, struct arena *arena);

/* These give NULL if there is none. A column is the one of that name, or else the matching pattern
 * with the most fixed text. */
const struct family_layout *layout_find_family(const struct table_layout *layout,
                                               struct bytes name);
const struct column_layout *layout_find_column(const struct table_layout *layout,
                                               struct bytes family, struct bytes qualifier);
/* The key that all rows can be read by: the first, if any others differ from it only in names. */
const struct key_layout *layout_key(const struct table_layout *layout);

void layout_write_json(const struct table_layout *layout, struct json_writer *w, const char *key);
/* Failures are kept by the reader, and the layout lives in its arena. */
struct table_layout *layout_read_json(struct json_reader *r, yajl_val object);

/* What a table that has `existing` becomes by taking in a load with `incoming`: its own settings,
 * with the new families, columns and indexes. ERROR_USAGE, showing the difference, if the two
 * disagree on the key, a column's type, an index, or a family's versions or TTL. So a job starts
 * its families from the table's. The result shares nothing with either. */
struct table_layout *layout_merge(const struct table_layout *existing,
                                  const struct table_layout *incoming, struct arena *arena,
                                  struct error *err);
