/* A string with braces, such as "{uid|pad:8}_{ts|desc}", which joins fields as text. Outside the
 * braces, {{ and }} stand for braces and \xHH for a byte.
 *
 * Parse it, set the type of each of its fields, and bind it. After that it never changes, so
 * threads may share it. All its parts live in the arena. */
#pragma once

#include "schema/filter.h"

#define TEMPLATE_MAX_PIECES 64

struct field {
    const char *name;
    enum value_type type;
};

/* One pair of braces, and the fixed text before it. */
struct template_piece {
    struct bytes before;
    size_t field;
    const char *filter_text;
    struct filter *filters;
    size_t filter_count;
    struct filter_flow result;
};

struct text_template {
    const char *source;
    struct field *fields; /* each once, in the order that they first appear */
    size_t field_count;
    struct template_piece *pieces;
    size_t piece_count;
    struct bytes end; /* the fixed text after the last piece */
    size_t fixed_room;
};

static inline bool is_template(const char *text)
{
    return strchr(text, '{') != NULL;
}

/* Mistakes, such as a filter that does not suit its field's type, are ERROR_USAGE. */
struct text_template *template_parse(const char *source, struct arena *arena, struct error *err);
int template_bind(struct text_template *t, struct error *err);

/* How to read what it makes: as text, as bytes, or for a lone "{field|bytes}" as that type. */
enum value_type template_type(const struct text_template *t);

/* Its fixed text with a * for each field, as column_layout has it. */
struct bytes template_pattern(const struct text_template *t, struct arena *arena);

/* `values` has one pointer for each field. A missing value adds nothing; whether the result counts
 * then is for the caller to say. template_store needs template_room bytes, and BYTES_SLACK after
 * them. It returns the end, or NULL after ERROR_REFUSED for a value that a filter cannot take. */
size_t template_room(const struct text_template *t, const struct value *const *values);
uint8_t *template_store(const struct text_template *t, const struct value *const *values,
                        uint8_t *at, struct error *err);
int template_append(const struct text_template *t, const struct value *const *values,
                    struct buffer *out, struct error *err);

/* As template_store, for one piece without its fixed text. The value is not missing. */
uint8_t *template_store_piece(const struct template_piece *piece, const struct value *value,
                              uint8_t *at, struct error *err);

/* Whether both make the same bytes of the same values, whatever the names of their fields. */
bool template_same_bytes(const struct text_template *a, const struct text_template *b);

/* The piece that tells most about a field, or NULL if the text cannot give the field back. */
const struct template_piece *template_source_of(const struct text_template *t, size_t field);

/* Takes apart what the template made, as key_decode does. */
bool template_read(const struct text_template *t, struct bytes text, struct buffer *room,
                   struct value *values);
