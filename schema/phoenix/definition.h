/* A table or an index as DDL or the catalog states it, before Phoenix's defaults are filled in.
 * Both readers make these, and one piece of code turns them into a layout. */
#pragma once

#include "schema/phoenix/source.h"

#define UNSTATED (-1)

#define CATALOG_ADVICE                                                                          \
    "export its rows of SYSTEM.CATALOG as JSON (in sqlline: !outputformat json, then SELECT * " \
    "FROM SYSTEM.CATALOG WHERE TABLE_NAME = 'T' OR DATA_TABLE_NAME = 'T' OR "                   \
    "INSTR(COLUMN_FAMILY, '_IDX_') > 0) and give that file"

/* For an index, a column of its table, with no type. */
struct column_def {
    const char *family; /* NULL if none is stated */
    const char *name;
    struct sql_column sql;
    size_t key_place; /* from 1; 0 if it is not in the key */
    bool descending;
    bool is_row_timestamp;
    int64_t number;         /* ENCODED_QUALIFIER, or 0 */
    struct bytes qualifier; /* the very bytes, if the catalog has them */
};

/* An option that is HBase's, not Phoenix's. */
struct family_option {
    const char *family; /* NULL for all */
    const char *name;
    const char *value;
};

enum storage_scheme {
    SCHEME_UNSTATED,
    SCHEME_CELL_PER_COLUMN,
    SCHEME_SINGLE_CELL,
};

struct table_def {
    const char *schema; /* NULL if it has none */
    const char *name;
    const char *physical_name; /* NULL unless it differs */
    bool is_mapped;
    bool is_as_stored; /* from the catalog, where nothing is left to a default */

    struct column_def *columns;
    size_t column_count;
    const char *default_family; /* may be NULL */
    int64_t salt;               /* may be UNSTATED, as may the next */
    int64_t qualifier_size;
    enum storage_scheme scheme;
    bool immutable, store_nulls, multi_tenant, append_only, uncovered;
    struct family_option *options;
    size_t option_count;
    struct splits splits;

    struct table_def *indexes;
    size_t index_count;
};

/* "SCHEMA.NAME", or just the name. */
const char *sql_full_name(const char *schema, const char *name, struct arena *arena);

/* The place, among full names, of the table that was asked for, or of the only one. */
int choose_table(const char *const *names, size_t count, const char *wanted, struct arena *arena,
                 size_t *chosen, struct error *err);

int ddl_read(const struct phoenix_request *request, const char *text, struct arena *arena,
             struct table_def *table, struct error *err);
int catalog_read(const struct phoenix_request *request, const char *text, struct arena *arena,
                 struct table_def *table, struct error *err);

/* Its name in HBase. */
int name_of_definition(const struct table_def *table, struct arena *arena, struct table_name *name,
                       struct error *err);

struct table_layout *layout_of_definition(const struct table_def *table, struct arena *arena,
                                          struct error *err);

/* A family as Phoenix creates it for that table. */
int family_of_definition(const struct table_def *table, const char *name,
                         struct family_layout *family, struct error *err);

/* Each takes a name. */
#define NOT_WRITTEN \
    ", which hbulk does not write; drop it for the load, and create it again afterwards"
#define LOCAL_MESSAGE "%s is a local index" NOT_WRITTEN
#define FUNCTIONAL_MESSAGE "%s is a functional index" NOT_WRITTEN
#define PARTIAL_MESSAGE "%s is a partial index" NOT_WRITTEN
#define VIEW_INDEX_MESSAGE "%s is an index of a view" NOT_WRITTEN
#define TRANSACTIONAL_MESSAGE "%s is transactional, and a bulk load would bypass its transactions"
#define VIEW_MESSAGE "%s is a view, which hbulk does not write; load the table under it"
