/* The insides of a plan.
 *
 * Everything that a job computes is a field: a column, a constant, or a template of other fields,
 * with the steps that clean and type it. Keys, qualifiers, values and conditions only point to
 * fields. A worker reads a field when it is first needed and keeps the value for as long as its
 * scope lasts, so a file's name is matched once for the file, and a date parsed once for all
 * tables.
 *
 * A plan is read-only once compiled, but for the columns that headers add to its tables. */
#pragma once

#include "mapper/job/spec.h"
#include "mapper/plan/pattern.h"

#include <pthread.h>

#define NO_CELLS_MESSAGE                                                                         \
    "every field is in the key or omitted, and a row needs a cell; name a field to store, with " \
    "--cells or under cells"

/* How often a value changes; later ones change more often. */
enum scope {
    SCOPE_SOURCE,
    SCOPE_RECORD,
    SCOPE_GROUP,
    SCOPE_COUNT,
};

enum field_origin {
    FROM_COLUMN,
    FROM_GROUP_COLUMN,
    FROM_GROUP_NAME,
    FROM_TEMPLATE,
    FROM_CONSTANT,
    FROM_LABEL,
    FROM_PREAMBLE,
    FROM_FILE_NAME,
    FROM_FILE_TIME,
    FROM_BLOB,
    FROM_BLOB_SIZE,
};

enum trimming {
    TRIM_NEVER,
    TRIM_UNQUOTED,
    TRIM_ALWAYS,
};

/* Text in a key, a qualifier or a condition is a part: it loses its padding, and a template must
 * have all of its fields. So one name can stand for two fields. */
enum field_use {
    USE_VALUE,
    USE_PART,
};

/* Values of one type, among which there may be the missing one. */
struct value_set {
    struct value *values;
    size_t count;
};

struct scale {
    const struct decimal *fixed; /* with `by`, the one for values that are not listed */
    const struct plan_field *by;
    struct value_set choices; /* none if the value of `by` is the scale itself */
    struct decimal *factors;  /* one for each choice */
};

struct substitution {
    const struct pattern *pattern;
    const char *replacement;
};

/* What a column of a Phoenix table asks of the field that fills it. */
struct column_wish {
    const struct sql_type *type;
    const struct phoenix_spec *phoenix;
    bool is_optional; /* a header may lack it */
};

struct plan_field {
    size_t id; /* its place in the plan */
    const char *name;
    const char *shown;              /* what a reject calls it */
    const struct field_spec *spec;  /* NULL if the job does not define it */
    const struct column_wish *wish; /* NULL unless it fills such a column */
    enum field_use use;
    enum value_type asked_type; /* which its origin may overrule */
    enum value_type type;
    enum scope scope;

    enum field_origin origin;
    size_t index; /* among the input's columns or labels, or the columns of a group */
    struct bytes constant;
    struct text_template *joined;
    const struct plan_field **inputs; /* one for each field of the template */

    size_t width; /* that a typed fixed-width value must fill; otherwise 0 */
    enum trimming trimming;
    bool optional;
    const struct pattern *match;
    struct substitution *substitutions;
    size_t substitution_count;
    struct value_rules rules;
    const struct value_parser *parser;              /* NULL if the text is the value */
    const struct value_parser *parser_among_commas; /* for a source with decimal commas */
    /* For text: by a value's first byte, whether the parser might do anything to it. */
    const bool *marker_starts;
    struct scale scale;
    const struct value *fallback;
    bool is_direct; /* its steps are only trim, the parser and a fixed scale */

    uint64_t fingerprint; /* of all that decides its values */
};

enum test_kind {
    TEST_IS,
    TEST_NOT,
    TEST_MATCH,
    TEST_MIN,
    TEST_MAX,
    TEST_ABOVE,
    TEST_BELOW,
};

struct test {
    const struct plan_field *field;
    enum test_kind kind;
    struct value_set values;
    const struct pattern *pattern;
    bool ends_clause;
};

/* Holds if all the tests of any one clause do. */
struct condition {
    struct test *tests;
    size_t count;
    enum scope scope;
    uint64_t fingerprint;
};

struct plan_cell {
    const struct cell_spec *spec;
    bool is_default; /* it is stored because `cells` does not say otherwise */
    enum cell_type type;
    struct bytes qualifier;
    const struct plan_field *qualifier_field; /* NULL if the qualifier is fixed */
    const struct plan_field *value;           /* NULL for a marker */
    enum empty_rule empty;
    const struct condition *when;
    const struct plan_field *ttl_field;
    int64_t ttl; /* milliseconds; 0 for none */

    size_t family;
    size_t slot;         /* if the qualifier is fixed */
    int64_t family_life; /* milliseconds after which the family hides a cell; 0 for never */
};

struct plan_entry {
    const struct entry_spec *spec;
    const struct entry_kind *kind;
    struct plan_table *table;
    enum scope scope;
    const struct condition *when;

    struct key_layout key;
    const struct plan_field **key_fields;
    uint64_t indexed_key_fields; /* see index_key_fields */

    const struct plan_field *time_field;
    int64_t time; /* if there is no such field */

    struct plan_cell *cells;
    size_t cell_count;
    struct plan_cell *others; /* the model for columns that only a header names; may be NULL */

    /* For a Phoenix table, in place of cells. These and the key's are NULL where it is left out. */
    const struct plan_field **column_fields;
};

/* Default cells are listed in a layout as the headers list them, whichever file is read first. */
struct slot_order {
    bool is_checked; /* against the layout */
    bool follows_header;
    size_t rank; /* the least place that it has had in a header */
    struct column_layout column;
};

struct plan_table {
    size_t index;
    const struct table_spec *spec;
    const struct existing_table *existing; /* may be NULL */
    struct table_layout *layout;
    const struct phoenix_rows *rows; /* NULL for a plain table, which has slots instead */
    struct slot *slots;
    struct slot_order *orders; /* one for each slot */
    size_t slot_count;
};

struct group_column {
    const struct field_spec *spec;
    struct text_template *name; /* NULL for the group's own column */
    size_t *columns;            /* among the input's, one for each listed group */
};

struct plan_repeat {
    const struct plan_field *lead; /* NULL if the job has no repeat */
    const struct pattern *pattern;
    struct group_column *columns;
    size_t column_count;
};

struct plan {
    const struct job *job;
    struct arena arena;
    pthread_mutex_t lock; /* for the arena, tables and targets, while workers run */
    struct pattern *patterns;
    int64_t now;
    int64_t timestamp;
    struct digest digest;

    struct input_spec input;
    struct input_column *columns;
    const char **labels;
    struct plan_field **fields;
    size_t field_count;
    struct plan_repeat repeat;
    struct plan_entry *entries; /* as many as the job has */
    struct plan_table *tables;  /* likewise */
    struct target *targets;
    size_t target_count;
};

/* Compiling. Mistakes are ERROR_USAGE, and say where in the job they are. */
struct compiler {
    struct plan *plan;
    const struct job *job;
    struct arena *arena;
    struct error *err;
    struct texts names; /* of the job's fields, and of the columns that it uses as they are */
    const struct definition *defining;
    size_t *uses; /* for each of the job's fields, how often it has been asked for */
};

/* The field that a name or template stands for. One with no stated type gets `implied`. */
const struct plan_field *field_resolve(struct compiler *c, const struct node *name,
                                       enum field_use use, enum value_type implied);
/* The same, read as a Phoenix column's type. The wish must live as long as the plan. */
const struct plan_field *field_for_column(struct compiler *c, const struct node *name,
                                          enum field_use use, const struct column_wish *wish);
const struct plan_field *field_constant(struct compiler *c, const struct node *text);
/* How a column that the job does not name is read; it is bound to no place. */
const struct plan_field *field_of_header(struct compiler *c, const struct node *at);
/* Resolves the fields of a template or a key, and gives them their types. */
const struct plan_field **fields_resolve(struct compiler *c, struct field *fields, size_t count,
                                         const struct node *at, enum field_use use);

/* For a field whose origin is known: how its text becomes its value. */
int field_add_steps(struct compiler *c, struct plan_field *field, const struct field_spec *spec);
/* Gives the column's place among those that the plan wants from its inputs. */
int input_want_column(struct compiler *c, struct input_column column, const struct node *at,
                      size_t *index);

int repeat_compile(struct compiler *c);
int repeat_want_column(struct compiler *c, const struct field_spec *spec, size_t *index);

/* Adds the text as a value of the field's type. */
int value_set_add(struct compiler *c, struct value_set *set, const struct plan_field *field,
                  const struct node *text);
/* Leaves `out` as it is if there is no condition. */
int condition_compile(struct compiler *c, const struct node *when, const struct condition **out);

/* Entries are compiled, then given their default cells, once all names are known. */
int entry_compile(struct compiler *c, struct plan_entry *entry);
int entry_add_default_cells(struct compiler *c, struct plan_entry *entry);
/* For Phoenix tables: an entry's layout and fields; and that no field of the job is forgotten. */
int phoenix_entry_compile(struct compiler *c, struct plan_entry *entry);
int phoenix_check_fields(struct compiler *c);
/* A timestamp that is written out: 1 if the node is one, or 0 if it names a field. */
int fixed_time_read(struct compiler *c, const struct node *node, int64_t *millis);
/* A key's parts or template, with no types. */
int key_outline(struct compiler *c, const struct key_spec *spec, struct key_layout *key);

/* NULL if there is none. */
const struct existing_table *find_existing(const struct plan_options *options, const char *name);
/* Makes the layouts and targets, and tells each cell its family and slot. */
int targets_compile(struct compiler *c, const struct plan_options *options);

/* While workers run, these three need the lock. The first gives a column's slot, which it adds if
 * need be; it looks at `guess` first. The second puts a default cell's column in the layout. */
size_t table_slot(struct plan *plan, struct plan_table *table, size_t family,
                  struct bytes qualifier, size_t guess);
int table_add_column(struct plan *plan, struct plan_table *table, size_t slot,
                     const struct column_layout *column, struct error *err);
/* Brings the layout's order of columns, and the target, up to date with the slots. */
void table_publish(struct plan *plan, struct plan_table *table);

uint64_t fingerprint_node(uint64_t seed, const struct node *node);
uint64_t fingerprint_number(uint64_t seed, uint64_t number);
uint64_t fingerprint_field(const struct plan_field *field, const struct field_spec *spec);
struct digest fingerprint_plan(const struct plan *plan);

static inline enum scope scope_widest(enum scope a, enum scope b)
{
    return a > b ? a : b;
}
