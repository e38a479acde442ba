/* What one worker holds while it turns records into entries. Nothing here is allocated or looked
 * up by name for a record: that happens when a source brings other columns than the one before. */
#pragma once

#include "mapper/plan/compiled.h"
#include "mapper/record.h"

enum gap {
    GAP_PLAIN,
    GAP_QUOTED, /* as "" */
    GAP_ABSENT, /* the record has no such column at all */
};

static inline enum gap gap_of(struct raw_field raw)
{
    if (raw.form == FIELD_ABSENT)
        return GAP_ABSENT;
    return raw.form == FIELD_QUOTED && !raw.len ? GAP_QUOTED : GAP_PLAIN;
}

struct field_state {
    struct value value;
    uint64_t moment; /* of its scope, when the value was read */
    enum gap gap;    /* how it is written, if it is missing */
    const struct value **inputs;
    struct buffer text, spare, parsed;
};

/* How a cell gets its value. Most cells are a column and no more, and skip the field's state. */
enum cell_route {
    ROUTE_NOTHING,
    ROUTE_COPY,  /* the column as written, or no cell if it is empty */
    ROUTE_PARSE, /* the column, parsed to a type that is no string */
    ROUTE_TEXT,  /* the column, trimmed or checked for markers */
    ROUTE_CLEAN, /* any of those three, when an empty value gives a cell */
    ROUTE_FIELD,
};

/* A cell as the current source fills it. */
struct bound_cell {
    enum cell_route route;
    size_t place; /* in the record */
    const struct value_parser *parser;
    const struct decimal *scale;
    const struct plan_cell *cell;
    const char *column;
    struct bytes qualifier;
    size_t slot;
};

/* A part of a key that is one column and no more skips the field's state too. */
struct bound_part {
    const struct plan_field *field;
    size_t place; /* NO_COLUMN for any other */
    struct value value;
};

struct bound_entry {
    const struct plan_entry *entry;
    struct bound_part *parts;
    const struct value **key_values;
    struct bound_cell *cells;
    size_t cell_count;
    struct slot_value *slots; /* for a Phoenix table: the row being made */
};

/* A way to turn a record into entries. */
struct entry_kind {
    /* Called when the columns have changed. What it makes goes in the worker's `bindings`. */
    int (*bind)(struct record_mapper *m, struct bound_entry *bound, struct error *err);
    /* Adds to the batch and to the worker's count of cells, or rejects the record and gives -1.
     * The caller has tried the entry's condition, and takes back what a rejected record added. */
    int (*pack)(struct record_mapper *m, const struct bound_entry *bound, struct batch *batch);
};

extern const struct entry_kind entries_of_rows, entries_of_cells, entries_of_phoenix;

struct group {
    struct bytes name;
    size_t *places; /* one for each column of the plan's repeat */
};

struct record_mapper {
    struct plan *plan;
    const struct source *source;
    const struct record *record;
    const struct group *group;
    struct rejection *why;
    uint64_t cells;

    uint64_t moments[SCOPE_COUNT]; /* each changes when its scope begins anew */
    struct field_state *fields;
    struct bound_entry *entries;
    size_t entry_count;

    struct buffer header; /* the columns that the bindings were made for */
    struct arena bindings;
    bool *is_named; /* for each column of the source, whether the job deals with it by name */
    struct group *groups;
    size_t group_count;

    struct arena arena;
    pcre2_match_data *matches;
    struct buffer row, scratch;
    struct error err;
};

/* These say why the record is bad, and give -1. The second takes the reason from `m->err`. */
#define reject(...) (reject_record(__VA_ARGS__), error_result())
#define reject_for_error(m, column) reject(m, column, "%s", (m)->err.text)
void reject_record(struct record_mapper *m, const char *column, const char *format, ...)
    PRINTF_LIKE(3) __attribute__((cold));

const struct value *field_read(struct record_mapper *m, const struct plan_field *field);

/* The field's value in the current record and group, or NULL after a reject. */
static inline const struct value *field_value(struct record_mapper *m,
                                              const struct plan_field *field)
{
    const struct field_state *state = &m->fields[field->id];
    return state->moment == m->moments[field->scope] ? &state->value : field_read(m, field);
}

void reject_missing(struct record_mapper *m, const struct plan_field *field, const char *need)
    __attribute__((cold));

/* The same, but a missing value is a reject; `need` is what needs it, such as "the key". */
static inline const struct value *field_needed(struct record_mapper *m,
                                               const struct plan_field *field, const char *need)
{
    const struct value *value = field_value(m, field);
    if (!value || !value->missing)
        return value;
    reject_missing(m, field, need);
    return NULL;
}

/* All padding starts and ends with a byte that is not printable ASCII. */
static inline bool may_be_padding(uint8_t byte)
{
    return (int8_t)byte <= ' ';
}

static inline struct bytes field_trim(const struct plan_field *field, struct raw_field raw)
{
    struct bytes text = field_bytes(raw);
    if (field->trimming == TRIM_NEVER || !text.len ||
        !(may_be_padding(text.data[0]) || may_be_padding(text.data[text.len - 1])))
        return text;
    return field->trimming == TRIM_UNQUOTED && raw.form == FIELD_QUOTED ? text : text_trimmed(text);
}

static inline const struct value_parser *field_parser(const struct record_mapper *m,
                                                      const struct plan_field *field)
{
    return m->source->has_decimal_commas ? field->parser_among_commas : field->parser;
}

/* Failure leaves the reason in `m->err`. */
static inline int field_parse(struct record_mapper *m, const struct plan_field *field,
                              struct bytes text, const struct decimal *scale, struct value *out)
{
    if (field->parser && (!field->marker_starts || field->marker_starts[text.data[0]]))
        return value_parse(field_parser(m, field), text, scale, &m->fields[field->id].parsed, out,
                           &m->err);
    out->type = field->type;
    out->missing = !text.len;
    out->bytes = text;
    return 0;
}

int field_fail_cut(struct record_mapper *m, const struct plan_field *field, struct raw_field raw)
    __attribute__((cold));

/* What is left of a number that the line's end cuts is another number. */
static inline int field_check_whole(struct record_mapper *m, const struct plan_field *field,
                                    struct raw_field raw, const struct value *value)
{
    return raw.len < field->width && !value->missing ? field_fail_cut(m, field, raw) : 0;
}

/* The value that a direct field has for that text. */
static inline int field_clean(struct record_mapper *m, const struct plan_field *field,
                              struct raw_field raw, struct value *out)
{
    if (field_parse(m, field, field_trim(field, raw), field->scale.fixed, out) < 0)
        return -1;
    return field_check_whole(m, field, raw, out);
}

/* 1 or 0, or -1 after a reject. */
int condition_holds(struct record_mapper *m, const struct condition *condition);
/* The value's place, or the set's count. */
size_t value_set_find(const struct value_set *set, const struct value *value);

int groups_bind(struct record_mapper *m, struct error *err);
/* Lists the entry's cells, those of the source's other columns too. */
int cells_bind(struct record_mapper *m, struct bound_entry *bound, struct error *err);
