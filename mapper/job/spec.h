/* What a job states, checked for form. Names are not yet resolved: the plan does that. Whatever a
 * later mistake could be blamed on stays a node, and NULL stands for a setting that is not given.
 */
#pragma once

#include "formats/value_parser.h"
#include "mapper/input/spec.h"
#include "mapper/job/node.h"
#include "mapper/plan.h"

/* The names that users type, in the order of the enum. */
extern const char *const input_format_names[INPUT_BLOB + 1];

struct field_spec {
    const struct node *name;
    bool in_group;

    /* At most one source is given. */
    const struct node *column; /* or a JSON path */
    const struct node *at;
    const struct node *from;
    const struct node *preamble;
    const struct node *constant;
    size_t first, last; /* of `at`, as struct input_column has them */

    const struct node *match;
    const struct node *substitute; /* a map of texts */
    const struct node *scale;
    const struct node *fallback; /* `default` */
    /* With the defaults of `input` for zones, but not for markers, the mark or the format. */
    struct value_rules rules;
    bool has_type, has_trim, has_no_markers;
    bool optional, omitted;
};

#define REPEAT_MAX_GROUPS 10000

struct repeat_spec {
    const struct node *name; /* `for`; NULL if the job has no repeat */
    struct texts items;
    bool is_range;
    const struct node *columns; /* a pattern, in place of the items */
    int64_t step;
    const struct field_spec *lead; /* a group counts only if this field has a value */
};

enum empty_rule {
    EMPTY_SKIP,
    EMPTY_KEEP,
    EMPTY_DELETE,
    EMPTY_QUOTED, /* keeps "" and skips the rest */
};

enum delete_kind {
    DELETE_NOTHING,
    DELETE_COLUMN,
    DELETE_VERSION,
    DELETE_FAMILY,
    DELETE_FAMILY_VERSION,
    DELETE_ROW,
};

#define DEFAULT_FAMILY "d"

struct cell_spec {
    const char *family;
    const struct node *qualifier; /* a template, or text with \xHH escapes */
    const struct node *value;     /* a field or a template, unless it is constant */
    bool is_constant;
    enum empty_rule empty;
    const struct node *when;
    const struct node *ttl;
};

struct key_spec {
    const struct node *owner; /* the entry or index */
    const struct node *node;  /* only a load needs one */
    struct texts parts;       /* none for a template */
    int64_t salt;
};

enum family_setting {
    SETTING_COMPRESSION,
    SETTING_LEVEL,
    SETTING_ENCODING,
    SETTING_BLOOM,
    SETTING_BLOOM_PREFIX,
    SETTING_BLOOM_ERROR_RATE,
    SETTING_BLOCK_SIZE,
    SETTING_INDEX_BLOCK_SIZE,
    SETTING_VERSIONS,
    SETTING_MIN_VERSIONS,
    SETTING_TTL,
    SETTING_KEEP_DELETED,
    SETTING_COUNT,
};

#define FAMILY_WORDS                                                                             \
    "compression", "compression-level", "block-encoding", "bloom", "bloom-prefix",               \
        "bloom-error-rate", "block-size", "index-block-size", "versions", "min-versions", "ttl", \
        "keep-deleted"
#define REGION_WORDS "regions", "splits", "splits-file", "split-algorithm"

struct family_spec {
    const struct node *name;
    const struct node *stated[SETTING_COUNT];
};

struct region_spec {
    const struct node *stated; /* the entry that gives any of this */
    int64_t regions;
    bool has_splits;
    struct splits splits;
};

struct index_spec {
    const struct node *node;
    struct table_name name;
    struct key_spec key;
    struct texts included;
    struct region_spec regions;
};

/* What an entry says of a Phoenix table. */
struct phoenix_spec {
    const struct table_layout *layout; /* NULL for a plain table */
    const char *binary;                /* the format of binary values */
    char array_delimiter;              /* 0 for the default */
};

/* What all the entries that name one table say of it. */
struct table_spec {
    const struct node *node;
    struct table_name name;
    const struct table_layout *phoenix; /* as its schema has it; NULL for a plain table */
    struct family_spec all_families;
    struct family_spec *families;
    size_t family_count;
    struct region_spec regions;
    struct index_spec *indexes;
    size_t index_count;
};

/* One element of `tables`. */
struct entry_spec {
    const struct node *node;
    size_t table;
    struct key_spec key;
    struct cell_spec *cells;
    size_t cell_count;
    /* The pattern for the cells of all other fields; its family is NULL if they are not wanted. */
    struct cell_spec others;
    struct texts omitted;
    const struct node *when;
    const struct node *timestamp;
    enum delete_kind deletes;
    const struct phoenix_spec *phoenix; /* if so, it has no key or cells of its own */
};

struct job {
    struct arena arena;
    struct input_spec input;      /* with no columns or labels yet */
    struct value_rules defaults;  /* what `input` says of values */
    const char *schema_text;      /* given with the flag; only while the job is read */
    struct phoenix_spec *schemas; /* one for each entry */
    size_t schema_count;
    struct field_spec *fields;
    size_t field_count;
    struct repeat_spec repeat;
    struct table_spec *tables;
    size_t table_count;
    struct entry_spec *entries;
    size_t entry_count;
    enum duplicate_rule duplicates;
    const struct node *timestamp;
    const char **table_names;
    size_t table_name_count;
};

const struct field_spec *job_find_field(const struct job *job, const char *name);
/* The type of the Phoenix column that a field of that name fills, or NULL. */
const struct sql_type *job_column_type(const struct job *job, const char *field);
/* A field of which the job says nothing. */
struct field_spec field_spec_plain(const struct job *job, const struct node *name);

/* The settings of one family of a table: what is stated, laid over `family`. */
int table_spec_apply(const struct table_spec *table, struct family_layout *family,
                     struct error *err);
/* The same for all the families of a layout, and of its indexes. */
int table_spec_apply_all(const struct table_spec *table, struct table_layout *layout,
                         struct error *err);
const struct node *table_spec_setting(const struct table_spec *table, const char *family,
                                      enum family_setting setting);

/* The steps of job_parse, in order. */
int job_apply_flags(struct node *root, const struct job_flag *flags, size_t count,
                    struct arena *arena, struct error *err);
int job_read_input(struct job *job, const struct node *input, struct error *err);
int job_read_schemas(struct job *job, const struct node *root, struct error *err);
int job_read_fields(struct job *job, const struct node *root, struct error *err);
int job_read_tables(struct job *job, const struct node *root, struct error *err);

/* Parts of those steps. */
int read_character(const struct node *node, char *out, struct arena *arena, struct error *err);
int read_value_settings(const struct node *map, struct value_rules *rules, struct arena *arena,
                        struct error *err);
int read_cells(struct entry_spec *entry, const struct node *root, struct arena *arena,
               struct error *err);
int read_families(struct table_spec *table, const struct node *entry, struct arena *arena,
                  struct error *err);
int read_regions(struct region_spec *regions, const struct node *map, struct arena *arena,
                 struct error *err);
