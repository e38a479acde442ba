#include "formats/value_rules.h"

#include "formats/sql_text.h"

static void add_marker(struct value_parser *p, const char *from, const char *to,
                       struct arena *arena)
{
    struct marker *marker = ARENA_PUSH(arena, p->markers, p->marker_count);
    struct bytes replacement = arena_bytes(arena, bytes_of_string(to));
    marker->replacement = p->trim ? text_trimmed(replacement) : replacement;
    marker->text = text_trimmed(arena_bytes(arena, bytes_of_string(from)));
    marker->short_form = INT64_MIN;

    struct buffer room = {0};
    struct number number;
    marker->is_number = number_read(marker->text, p->mark, false, &room, &number) == NUMBER_OK ||
                        number_read(marker->text, MARK_EITHER, false, &room, &number) == NUMBER_OK;
    buffer_release(&room);
    if (!marker->is_number)
        return;
    marker->number = number.decimal;
    number.decimal.scale -= SHORT_NUMBER_MAX_SCALE;
    decimal_to_integer(&number.decimal, &marker->short_form);
}

static int set_time_rules(struct value_parser *p, const struct value_rules *rules,
                          struct arena *arena, struct error *err)
{
    p->repeated = rules->repeated;
    p->fine_time = rules->fine_time;
    p->format = time_format_new(rules->format, arena, err);
    if (!p->format || time_format_check_readable(p->format, err) < 0)
        return -1;
    if (!rules->zone || !strcmp(rules->zone, "UTC"))
        return 0;
    p->zone_name = arena_string(arena, rules->zone);
    p->zone = zone_open(rules->zone, arena, err);
    return p->zone ? 0 : -1;
}

static int set_binary_format(struct value_parser *p, const char *name, struct error *err)
{
    for (p->binary = 0; p->binary < BINARY_FORMAT_COUNT; p->binary++) {
        if (strcmp(name, binary_format_names[p->binary]) != 0)
            continue;
        p->trim |= p->binary == BINARY_HEX || p->binary == BINARY_BASE64;
        return 0;
    }
    return error_set(err, ERROR_USAGE, "the format of bytes is escaped, hex, base64 or raw, not %s",
                     text_quote(bytes_of_string(name)).text);
}

static int64_t most_of(enum value_type type)
{
    return type == TYPE_SHORT ? INT16_MAX : type == TYPE_INT ? INT32_MAX : INT64_MAX;
}

/* Without its markers. */
static struct value_parser *new_parser(const struct value_rules *rules, struct arena *arena,
                                       struct error *err)
{
    struct value_parser *p = ARENA_NEW(arena, struct value_parser);
    p->type = rules->type;
    p->trim = rules->trim || !type_is_string(p->type);
    p->mark = rules->mark;

    p->most = most_of(p->type);
    if (p->type == TYPE_TIMESTAMP && set_time_rules(p, rules, arena, err) < 0)
        return NULL;
    if (p->type == TYPE_BYTES && rules->format && set_binary_format(p, rules->format, err) < 0)
        return NULL;
    p->parse = value_parser_shortcut(p);
    return p;
}

static struct value_parser *new_sql_parser(struct value_rules rules, struct arena *arena,
                                           struct error *err)
{
    const struct sql_type *sql = rules.sql;
    rules.type = sql_kinds[sql->kind].holder;
    if (rules.type == TYPE_BYTES && !rules.format)
        rules.format = binary_format_names[BINARY_BASE64];
    if (sql->kind == SQL_TIMESTAMP && rules.fine_time == FINE_TIME_REFUSE)
        rules.fine_time = FINE_TIME_KEEP;
    struct value_parser *scalar = new_parser(&rules, arena, err);
    if (scalar)
        scalar->rounds = sql->kind == SQL_DECIMAL;
    if (!scalar || !sql->is_array)
        return scalar;

    struct value_parser *p = ARENA_NEW(arena, struct value_parser);
    *p = (struct value_parser){.type = TYPE_BYTES,
                               .trim = scalar->trim,
                               .array = *sql,
                               .elements = scalar,
                               .delimiter = rules.array_delimiter};
    if (!p->delimiter)
        p->delimiter = SQL_ARRAY_DELIMITER;
    return p;
}

const struct value_parser *value_parser_new(const struct value_rules *rules, struct arena *arena,
                                            struct error *err)
{
    struct value_parser *p =
        rules->sql ? new_sql_parser(*rules, arena, err) : new_parser(rules, arena, err);
    if (!p)
        return NULL;
    for (size_t i = 0; i < rules->missing_count; i++)
        add_marker(p, rules->missing[i], "", arena);
    for (size_t i = 0; i < rules->replace_count; i++)
        add_marker(p, rules->replace[i].from, rules->replace[i].to, arena);
    p->parse = value_parser_shortcut(p);
    return p;
}

static int parse_word(struct value_rules rules, const char *text, struct arena *arena,
                      struct value *out, struct error *err)
{
    const struct value_parser *parser = value_parser_new(&rules, arena, err);
    struct buffer room = {0};
    int rc = value_parse(parser, arena_bytes(arena, bytes_of_string(text)), NULL, &room, out, err);
    if (rc < 0)
        err->code = ERROR_USAGE;
    else if (out->type == TYPE_BYTES)
        out->bytes = arena_bytes(arena, out->bytes);
    buffer_release(&room);
    return rc;
}

int value_parse_word(enum value_type type, const char *text, struct arena *arena, struct value *out,
                     struct error *err)
{
    return parse_word((struct value_rules){.type = type, .fine_time = FINE_TIME_KEEP}, text, arena,
                      out, err);
}

int value_parse_sql_word(const struct sql_type *type, const char *text, struct arena *arena,
                         struct value *out, struct error *err)
{
    return parse_word((struct value_rules){.sql = type}, text, arena, out, err);
}

bool value_parse_spelled(enum value_type type, const struct time_format *format, struct bytes text,
                         struct value *out)
{
    static const struct time_format usual = {.epoch_scale = -1};
    const struct value_parser parser = {
        .type = type,
        .mark = MARK_POINT,
        .most = most_of(type),
        .binary = BINARY_RAW,
        .format = format ? format : &usual,
        .fine_time = FINE_TIME_KEEP,
    };
    struct buffer room = {0};
    struct error ignored;
    int rc = value_parser_shortcut(&parser)(&parser, text, NULL, &room, out, &ignored);
    buffer_release(&room);
    return rc == 0;
}
