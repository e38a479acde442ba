/* The constants that DDL holds: defaults, and split keys. */
#include "base/memory.h"
#include "formats/binary_text.h"
#include "formats/sql_array.h"
#include "formats/value_parser.h"
#include "schema/phoenix/tokens.h"

struct literal {
    enum sql_kind kind; /* its own; SQL_NONE for NULL */
    const char *text;
    struct bytes bytes; /* of a string or of hex digits */
};

static bool take_time(struct tokens *in, struct literal *out)
{
    static const char *const starts[] = {"DATE",      "TO_DATE (", "TIME",
                                         "TO_TIME (", "TIMESTAMP", "TO_TIMESTAMP ("};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (!tokens_take(in, starts[i]))
            continue;
        *out =
            (struct literal){.kind = SQL_DATE + i / 2, .text = tokens_take_kind(in, TOKEN_STRING)};
        while (i % 2 && tokens_take(in, ", NULL")) /* as the catalog spells what was left out */
            ;
        return out->text && (i % 2 == 0 || tokens_take(in, ")"));
    }
    return false;
}

/* The catalog spells -7 as (7 * -1). */
static bool take_negation(struct tokens *in)
{
    const char *factor = tokens_take(in, "* -") ? tokens_take_kind(in, TOKEN_NUMBER) : NULL;
    return factor && !strcmp(factor, "1") && tokens_take(in, ")");
}

static bool take_number(struct tokens *in, struct literal *out, struct arena *arena)
{
    bool is_product = tokens_take(in, "(");
    const char *sign = is_product || (!tokens_take(in, "+") && tokens_take(in, "-")) ? "-" : "";
    const char *digits = tokens_take_kind(in, TOKEN_NUMBER);
    if (!digits || (is_product && !take_negation(in)))
        return false;
    *out = (struct literal){.text = arena_format(arena, "%s%s", sign, digits)};
    struct value value;
    struct error ignored;
    if (strpbrk(digits, ".E"))
        out->kind = strchr(digits, 'E') ? SQL_DOUBLE : SQL_DECIMAL;
    else
        out->kind = value_parse_word(TYPE_INT, out->text, arena, &value, &ignored) < 0
                        ? SQL_BIGINT
                        : SQL_INTEGER;
    return true;
}

static bool take_literal(struct tokens *in, struct literal *out, struct arena *arena)
{
    const char *text = in->at->text;
    *out = (struct literal){SQL_NONE, "", {0}};
    if (tokens_take(in, "TRUE") || tokens_take(in, "FALSE")) {
        *out = (struct literal){.kind = SQL_BOOLEAN, .text = text};
    } else if (tokens_take_kind(in, TOKEN_STRING)) {
        *out = (struct literal){*text ? SQL_VARCHAR : SQL_NONE, text, bytes_of_string(text)};
    } else if (tokens_take_kind(in, TOKEN_HEX)) {
        struct buffer raw = {0};
        bool is_hex = binary_decode(&raw, BINARY_HEX, bytes_of_string(text));
        *out = (struct literal){SQL_VARBINARY, "", arena_bytes(arena, buffer_bytes(&raw))};
        buffer_release(&raw);
        return is_hex;
    } else if (!tokens_take(in, "NULL")) {
        return in->at->kind == TOKEN_WORD ? take_time(in, out) : take_number(in, out, arena);
    }
    return true;
}

static bool to_value(const struct literal *literal, const struct sql_type *type,
                     struct arena *arena, struct value *out)
{
    struct error ignored;
    if (!type_is_string(sql_holder(type)))
        return literal->kind != SQL_VARBINARY &&
               value_parse_sql_word(type, literal->text, arena, out, &ignored) == 0;
    *out = value_of_string(sql_holder(type), literal->bytes);
    return literal->bytes.len || literal->kind == SQL_NONE;
}

static bool append_literal(struct buffer *out, const struct literal *literal,
                           const struct sql_type *type, struct arena *arena)
{
    struct value value;
    struct error ignored;
    if (type->is_array || !to_value(literal, type, arena, &value) || value.missing)
        return false;
    uint8_t *end = sql_store(buffer_reserve(out, sql_room(type, &value)), type, &value, &ignored);
    if (end)
        buffer_commit(out, end);
    return end;
}

static bool append_array(struct buffer *out, struct tokens *in, const struct sql_type *type,
                         struct arena *arena)
{
    struct sql_type element = sql_element_type(type);
    struct array_writer writer = {.type = type, .out = out};
    struct literal literal;
    struct value value;
    struct error ignored;
    bool ok;
    do
        ok = take_literal(in, &literal, arena) && to_value(&literal, &element, arena, &value) &&
             array_writer_add(&writer, &value, &ignored) == 0;
    while (ok && tokens_take(in, ","));
    array_writer_finish(&writer);
    return ok && tokens_take(in, "]");
}

void sql_set_default(struct sql_column *column, struct tokens expression, struct arena *arena)
{
    struct buffer stored = {0};
    struct literal literal = {.kind = SQL_VARBINARY};
    bool is_literal = column->type.is_array && tokens_take(&expression, "ARRAY [")
                          ? append_array(&stored, &expression, &column->type, arena)
                          : take_literal(&expression, &literal, arena) &&
                                (literal.kind == SQL_NONE ||
                                 append_literal(&stored, &literal, &column->type, arena));
    is_literal &= expression.at == expression.end;
    column->has_default = !is_literal || literal.kind != SQL_NONE;
    column->fallback = arena_bytes(arena, bytes_of(stored.data, is_literal ? stored.len : 0));
    buffer_release(&stored);
}

bool sql_append_split(struct buffer *out, struct tokens expression, struct arena *arena)
{
    bool is_list = tokens_take(&expression, "(");
    for (;;) {
        struct literal literal;
        if (!take_literal(&expression, &literal, arena))
            return false;
        struct sql_type type = sql_type_of(literal.kind);
        if (!append_literal(out, &literal, &type, arena))
            return false;
        if (!is_list || !tokens_take(&expression, ","))
            return (!is_list || tokens_take(&expression, ")")) && expression.at == expression.end;
        if (!sql_width(&type))
            buffer_append_byte(out, 0);
    }
}
