#include "schema/index.h"
#include "schema/phoenix/rows.h"

#define SQL_ADVICE "give the table's own CREATE TABLE, or its catalog if it has been altered"

static int differ(const char *what, const char *in_table, const char *in_load, const char *advice,
                  struct error *err)
{
    return error_set(err, ERROR_USAGE, "%s differs: the table has %s, but this load has %s; %s",
                     what, in_table, in_load, advice);
}

/* Names count, since two text fields in each other's places make keys that look no different. */
static int merge_keys(struct table_layout *merged, const struct table_layout *incoming,
                      struct arena *arena, struct error *err)
{
    bool agrees = !merged->key_count || !incoming->key_count;
    for (size_t i = 0; i < incoming->key_count; i++)
        agrees |= layout_has_key(merged, &incoming->keys[i]);
    if (!agrees)
        return differ("the key", key_describe(merged->keys, arena),
                      key_describe(incoming->keys, arena),
                      key_same_bytes(merged->keys, incoming->keys)
                          ? "if these are the same fields, give them the table's names (`column:` "
                            "says which header a field comes from)"
                          : "use the table's key, or load into another table",
                      err);
    if (merged->phoenix)
        merged->key_count = 0; /* for the load's limits and defaults */
    for (size_t i = 0; i < incoming->key_count; i++)
        layout_add_key(merged, &incoming->keys[i], arena);
    return 0;
}

static const char *describe_retention(const struct family_layout *family, struct arena *arena)
{
    const char *ttl = family->ttl == TTL_FOREVER
                          ? "no TTL"
                          : arena_format(arena, "a TTL of %d seconds", family->ttl);
    return arena_format(arena, "%d version%s and %s", family->versions,
                        family->versions == 1 ? "" : "s", ttl);
}

static int merge_family(struct table_layout *merged, const struct family_layout *family,
                        struct arena *arena, struct error *err)
{
    const struct family_layout *kept = layout_add_family(merged, family, arena, err);
    if (!kept)
        return -1;
    if (kept->versions == family->versions && kept->ttl == family->ttl)
        return 0;
    return differ(arena_format(arena, "family %s", family->name), describe_retention(kept, arena),
                  describe_retention(family, arena), "state the table's, or leave them out", err);
}

static const char *describe_sql_column(const struct table_layout *layout,
                                       const struct column_layout *column, struct arena *arena)
{
    const char *text = arena_format(arena, "%s.%s %s", column->family, column->field,
                                    sql_type_name(&column->sql.type).text);
    if (!layout->phoenix->qualifier_size)
        return text;
    return arena_format(arena, "%s as number %u", text, phoenix_column_number(column));
}

/* Limits and defaults may have been altered, and the load's are taken to be the newer. */
static int merge_sql_column(struct table_layout *merged, const struct column_layout *column,
                            struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < merged->column_count; i++) {
        struct column_layout *kept = &merged->columns[i];
        bool same_place = bytes_equal(kept->qualifier, column->qualifier);
        bool same_name = !strcmp(kept->field, column->field);
        if (strcmp(kept->family, column->family) != 0 || (!same_place && !same_name))
            continue;
        if (!same_place || !same_name || !sql_same_bytes(&kept->sql.type, &column->sql.type))
            return differ("a column", describe_sql_column(merged, kept, arena),
                          describe_sql_column(merged, column, arena), SQL_ADVICE, err);
        kept->sql = column->sql;
        return 0;
    }
    layout_append_column(merged, column, arena);
    return 0;
}

static int merge_column(struct table_layout *merged, const struct column_layout *column,
                        struct arena *arena, struct error *err)
{
    if (merged->phoenix)
        return merge_sql_column(merged, column, arena, err);
    const struct column_layout *kept = layout_same_column(merged, column);
    if (!kept)
        layout_append_column(merged, column, arena);
    if (!kept || kept->type == column->type)
        return 0;
    return differ(arena_format(arena, "the type of column %s",
                               column_quote(column->family, column->qualifier).text),
                  value_type_names[kept->type], value_type_names[column->type],
                  "give the field the table's type, or use another column", err);
}

static int merge_index(struct table_layout *merged, const struct index_layout *index,
                       struct arena *arena, struct error *err)
{
    const struct index_layout *kept = layout_find_index(merged, index->table->name.full);
    if (!kept)
        *ARENA_PUSH(arena, merged->indexes, merged->index_count) = *index;
    if (!kept || index_same_entries(kept, index))
        return 0;
    return differ(arena_format(arena, "index %s", index->table->name.full),
                  index_describe(kept, arena), index_describe(index, arena),
                  "give the new index another name", err);
}

static const char *describe_role(const struct table_layout *layout, struct arena *arena)
{
    const struct phoenix_layout *phoenix = layout->phoenix;
    const char *role = layout->index_of ? arena_format(arena, "an index of %s", layout->index_of)
                                        : "rows of its own";
    if (!phoenix)
        return arena_format(arena, "%s in plain cells", role);
    return arena_format(arena, "%s in Phoenix's cells (--phoenix; COLUMN_ENCODED_BYTES=%d%s)", role,
                        phoenix->qualifier_size,
                        phoenix->single_cell ? ", one cell for each family" : "");
}

static int merge(struct table_layout *merged, const struct table_layout *incoming,
                 struct arena *arena, struct error *err)
{
    if (!merged->key_count && !merged->column_count) {
        merged->index_of = incoming->index_of;
        merged->phoenix = incoming->phoenix;
    }
    if (strcmp(describe_role(merged, arena), describe_role(incoming, arena)) != 0)
        return differ("the content", describe_role(merged, arena), describe_role(incoming, arena),
                      "load it as before, or choose another name", err);
    merged->phoenix = incoming->phoenix;
    if (merge_keys(merged, incoming, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < incoming->family_count; i++)
        if (merge_family(merged, &incoming->families[i], arena, err) < 0)
            return -1;
    for (size_t i = 0; i < incoming->column_count; i++)
        if (merge_column(merged, &incoming->columns[i], arena, err) < 0)
            return -1;
    for (size_t i = 0; i < incoming->index_count; i++)
        if (merge_index(merged, &incoming->indexes[i], arena, err) < 0)
            return -1;
    if (merged->index_count && !layout_key(merged))
        return error_set(err, ERROR_USAGE, "it has an index, so all its rows need one kind of key");
    return 0;
}

struct table_layout *layout_merge(const struct table_layout *existing,
                                  const struct table_layout *incoming, struct arena *arena,
                                  struct error *err)
{
    struct table_layout *merged = layout_copy(existing, arena);
    if (merge(merged, layout_copy(incoming, arena), arena, err) == 0)
        return merged;
    error_wrap(err, "table %s", existing->name.full);
    return NULL;
}
