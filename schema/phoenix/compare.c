/* Each layout is written out as a list of facts, so that one comparison both finds a difference and
 * says what it is. */
#include "schema/phoenix/source.h"

#include "schema/phoenix/rows.h"

struct facts {
    const char **items;
    size_t count;
    struct arena *arena;
};

#define add_fact(f, ...) \
    (*ARENA_PUSH((f)->arena, (f)->items, (f)->count) = arena_format((f)->arena, __VA_ARGS__))

static const char *describe_rules(const struct sql_column *sql, struct arena *arena)
{
    return arena_format(arena, "%s%s%s%s", sql_type_name(&sql->type).text,
                        sql->nullable ? "" : " NOT NULL",
                        sql->has_default ? " with a DEFAULT stored as " : "",
                        sql->has_default ? text_quote(sql->fallback).text : "");
}

static void list_facts(struct facts *f, const struct table_layout *layout)
{
    const struct phoenix_layout *phoenix = layout->phoenix;
    const struct key_layout *key = layout->keys;
    const char *name = layout->name.full;
    add_fact(f, "the %s %s",
             !layout->index_of    ? "table"
             : phoenix->uncovered ? "uncovered index"
                                  : "index",
             name);
    add_fact(f, "%s keyed by %s", name, key_describe(key, f->arena));
    add_fact(f,
             "%s with COLUMN_ENCODED_BYTES=%d, IMMUTABLE_ROWS=%d, STORE_NULLS=%d and one cell for "
             "each %s",
             name, phoenix->qualifier_size, phoenix->immutable, phoenix->store_nulls,
             phoenix->single_cell ? "family" : "column");
    for (size_t i = 0; i < key->field_count; i++)
        add_fact(f, "%s with the key column %s %s%s", name, key->fields[i].name,
                 describe_rules(&key->parts[i].sql, f->arena),
                 key->parts[i].is_row_timestamp ? " ROW_TIMESTAMP" : "");
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *c = &layout->columns[i];
        add_fact(f, "%s with the column %s.%s %s%s", name, c->family, c->field,
                 describe_rules(&c->sql, f->arena),
                 phoenix->qualifier_size
                     ? arena_format(f->arena, " as number %u", phoenix_column_number(c))
                     : "");
    }
    add_fact(f, "%s with its marker in family %s", name, phoenix->marker_family);
}

static struct facts facts_of(const struct table_layout *layout, struct arena *arena)
{
    struct facts facts = {.arena = arena};
    list_facts(&facts, layout);
    for (size_t i = 0; i < layout->index_count; i++)
        list_facts(&facts, layout->indexes[i].table);
    return facts;
}

/* The first of `a` that `b` lacks, or NULL. */
static const char *first_unshared(struct facts a, struct facts b)
{
    for (size_t i = 0; i < a.count; i++) {
        size_t tried = 0;
        while (tried < b.count && strcmp(a.items[i], b.items[(i + tried) % b.count]) != 0)
            tried++;
        if (tried == b.count)
            return a.items[i];
    }
    return NULL;
}

int phoenix_check_same(const struct table_layout *stated, const struct table_layout *live,
                       struct error *err)
{
    struct arena arena = {0};
    struct facts said = facts_of(stated, &arena);
    struct facts real = facts_of(live, &arena);
    const char *only_said = first_unshared(said, real);
    const char *only_real = first_unshared(real, said);
    int rc = 0;
    if (only_said && only_real)
        rc = error_set(err, ERROR_USAGE, "the schema has %s, but Phoenix has %s", only_said,
                       only_real);
    else if (only_said)
        rc = error_set(err, ERROR_USAGE, "the schema has %s, which Phoenix lacks", only_said);
    else if (only_real)
        rc = error_set(err, ERROR_USAGE, "Phoenix has %s, which the schema lacks", only_real);
    arena_release(&arena);
    return rc;
}
