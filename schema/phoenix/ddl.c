/* Finds, in a script, the statements that make one table what it is. Those about other tables are
 * read no further than their names, so what hbulk cannot write may stand beside what it can. */
#include "schema/phoenix/statements.h"

enum object_kind {
    OBJECT_TABLE,
    OBJECT_VIEW,
    OBJECT_INDEX,
};

struct sql_name {
    const char *schema;
    const char *name;
    const char *full;
};

/* Something that was created, and not dropped since. */
struct object {
    enum object_kind kind;
    struct sql_name name;
    const char *parent; /* the full name of what an index or a view is on; may be NULL */
    bool immutable, local, uncovered;
    size_t line;
    size_t altered_on; /* a line, or 0 */
    struct tokens body;
};

struct script {
    struct object *objects;
    size_t count;
    const char *schema; /* of USE */
    bool is_mapped;
    struct arena *arena;
};

static bool take_sql_name(struct script *s, struct tokens *in, struct sql_name *out)
{
    *out = (struct sql_name){.schema = s->schema, .name = tokens_take_name(in)};
    if (out->name && tokens_take(in, ".")) {
        out->schema = out->name;
        out->name = tokens_take_name(in);
    }
    out->full = out->name ? sql_full_name(out->schema, out->name, s->arena) : NULL;
    return out->name;
}

/* An index lies in its table's schema. */
static bool take_index_names(struct script *s, struct tokens *in, struct object *index)
{
    struct sql_name table;
    if (!take_sql_name(s, in, &index->name) || !tokens_take(in, "ON") ||
        !take_sql_name(s, in, &table))
        return false;
    index->parent = table.full;
    index->name.schema = table.schema;
    index->name.full = sql_full_name(table.schema, index->name.name, s->arena);
    return true;
}

static struct object *find(const struct script *s, const char *name)
{
    for (size_t i = 0; name && i < s->count; i++)
        if (!strcmp(s->objects[i].name.full, name))
            return &s->objects[i];
    return NULL;
}

static void drop(struct script *s, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++) {
        const struct object *o = &s->objects[i];
        if (strcmp(o->name.full, name) != 0 && (!o->parent || strcmp(o->parent, name) != 0))
            s->objects[kept++] = *o;
    }
    s->count = kept;
}

static int note_creation(struct script *s, struct tokens in, struct error *err)
{
    struct object o = {.line = in.at->line};
    o.immutable = tokens_take(&in, "IMMUTABLE");
    o.uncovered = tokens_take(&in, "UNCOVERED");
    o.local = tokens_take(&in, "LOCAL");
    if (tokens_take(&in, "INDEX") || tokens_take(&in, "CDC"))
        o.kind = OBJECT_INDEX;
    else if (tokens_take(&in, "VIEW"))
        o.kind = OBJECT_VIEW;
    else if (tokens_take(&in, "SEQUENCE") || tokens_take(&in, "FUNCTION") ||
             tokens_take(&in, "TEMPORARY") || tokens_take(&in, "OR REPLACE"))
        return 0;
    else if (!tokens_take(&in, "TABLE"))
        return error_set(err, ERROR_USAGE, "line %zu: Phoenix has no CREATE %s", o.line,
                         in.at->text);
    bool is_idle = tokens_take(&in, "IF NOT EXISTS");
    if (!(o.kind == OBJECT_INDEX ? take_index_names(s, &in, &o) : take_sql_name(s, &in, &o.name)))
        return error_set(err, ERROR_USAGE, "line %zu: a name is missing after CREATE", o.line);
    if (strchr(o.name.full, ':'))
        return error_set(err, ERROR_USAGE,
                         "line %zu: Phoenix takes no colon in the name %s; write SCHEMA.TABLE, "
                         "and give --namespace-mapping true",
                         o.line, o.name.full);
    if (find(s, o.name.full))
        return is_idle ? 0
                       : error_set(err, ERROR_USAGE, "line %zu: %s is created twice", o.line,
                                   o.name.full);

    o.body = in;
    struct sql_name base;
    tokens_take_until(&in, WORDS("FROM"));
    if (o.kind == OBJECT_VIEW && tokens_take(&in, "FROM") && take_sql_name(s, &in, &base))
        o.parent = base.full;
    *ARENA_PUSH(s->arena, s->objects, s->count) = o;
    return 0;
}

static void note_change(struct script *s, const char *table, size_t line)
{
    if (find(s, table))
        find(s, table)->altered_on = line;
}

/* A change of an index's state leaves its bytes alone, but one of its options may not. */
static void note_index_change(struct script *s, struct tokens in)
{
    struct object index;
    tokens_take(&in, "IF EXISTS");
    if (!take_index_names(s, &in, &index))
        return;
    tokens_take_until(&in, WORDS("="));
    if (in.at < in.end)
        note_change(s, index.parent, in.at->line);
}

/* What is no statement at all may be a CREATE INDEX that was mistyped. */
static int pass_over(struct tokens in, struct error *err)
{
    if (tokens_see_any(in, WORDS("SELECT", "UPSERT", "DELETE", "EXPLAIN", "SHOW", "UPDATE", "ALTER",
                                 "DROP", "GRANT", "REVOKE", "DECLARE", "OPEN", "FETCH", "CLOSE",
                                 "TRACE", "ADD", "LIST", "EXECUTE", "COMMIT", "(")))
        return 0;
    return error_set(err, ERROR_USAGE, "line %zu: no statement of Phoenix starts with %s",
                     in.at->line, text_quote(in.at->spelling).text);
}

static int note_statement(struct script *s, struct tokens in, struct error *err)
{
    struct object named;
    if (tokens_take(&in, "CREATE SCHEMA") || tokens_take(&in, "DROP SCHEMA")) {
        s->is_mapped = true; /* Phoenix takes these, and USE of a schema, only then */
    } else if (tokens_take(&in, "CREATE")) {
        return note_creation(s, in, err);
    } else if (tokens_take(&in, "USE")) {
        s->schema = tokens_take(&in, "DEFAULT") ? NULL : tokens_take_name(&in);
        s->is_mapped |= s->schema != NULL;
    } else if (tokens_take(&in, "DROP TABLE") || tokens_take(&in, "DROP VIEW")) {
        tokens_take(&in, "IF EXISTS");
        if (take_sql_name(s, &in, &named.name))
            drop(s, named.name.full);
    } else if (tokens_take(&in, "DROP INDEX")) {
        tokens_take(&in, "IF EXISTS");
        if (take_index_names(s, &in, &named))
            drop(s, named.name.full);
    } else if (tokens_take(&in, "ALTER TABLE")) {
        tokens_take(&in, "IF EXISTS");
        if (take_sql_name(s, &in, &named.name))
            note_change(s, named.name.full, in.at[-1].line);
    } else if (tokens_take(&in, "ALTER INDEX")) {
        note_index_change(s, in);
    } else {
        return pass_over(in, err);
    }
    return 0;
}

/* Statements that matter start even where a semicolon was forgotten, so that none can hide. */
static int read_script(struct script *s, const char *text, struct error *err)
{
    struct tokens rest;
    if (tokens_of(text, s->arena, &rest, err) < 0)
        return -1;
    while (rest.at < rest.end) {
        if (tokens_take(&rest, ";"))
            continue;
        const struct token *start = rest.at;
        if (tokens_take(&rest, "SHOW") || tokens_take(&rest, "EXPLAIN"))
            rest.at += rest.at < rest.end && !tokens_see(rest, ";"); /* what they only name */
        else
            rest.at++;
        while (rest.at < rest.end &&
               !tokens_see_any(rest, WORDS(";", "CREATE", "ALTER", "USE", "DROP TABLE", "DROP VIEW",
                                           "DROP INDEX")))
            rest.at++;
        if (note_statement(s, (struct tokens){start, rest.at}, err) < 0)
            return -1;
    }
    return 0;
}

static const struct object *choose(const struct script *s, const char *wanted, struct error *err)
{
    const char **names = ARENA_ARRAY(s->arena, const char *, s->count);
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if (s->objects[i].kind == OBJECT_TABLE || (wanted && s->objects[i].kind == OBJECT_VIEW))
            names[count++] = s->objects[i].name.full;
    const struct object *chosen = s->objects;
    size_t at;
    if (count || !s->count || chosen->kind != OBJECT_VIEW) {
        if (choose_table(names, count, wanted, s->arena, &at, err) < 0)
            return NULL;
        chosen = find(s, names[at]);
    }
    if (chosen->kind == OBJECT_VIEW)
        error_set(err, ERROR_USAGE, "line %zu: " VIEW_MESSAGE, chosen->line, chosen->name.full);
    else if (chosen->altered_on)
        error_set(
            err, ERROR_USAGE,
            "line %zu: after an ALTER, only the catalog says how %s is stored; " CATALOG_ADVICE,
            chosen->altered_on, chosen->name.full);
    else
        return chosen;
    return NULL;
}

static struct table_def definition_of(const struct script *s, const struct object *o)
{
    return (struct table_def){.schema = o->name.schema,
                              .name = o->name.name,
                              .is_mapped = s->is_mapped,
                              .salt = UNSTATED,
                              .qualifier_size = UNSTATED,
                              .immutable = o->immutable,
                              .uncovered = o->uncovered};
}

static int add_index(const struct script *s, const struct object *index,
                     const struct object *chosen, struct table_def *table, struct error *err)
{
    const struct object *parent = find(s, index->parent);
    const struct object *root = parent;
    for (size_t steps = 0; root && root->parent && steps < s->count; steps++)
        root = find(s, root->parent);
    if (!parent)
        return error_set(err, ERROR_USAGE,
                         "line %zu: index %s is on %s, which the file does not create", index->line,
                         index->name.name, index->parent);
    if (root != chosen)
        return 0;
    if (parent != chosen || index->local)
        return error_set(err, ERROR_USAGE,
                         index->local ? "line %zu: " LOCAL_MESSAGE
                                      : "line %zu: " VIEW_INDEX_MESSAGE,
                         index->line, index->name.name);
    struct table_def *added = ARENA_PUSH(s->arena, table->indexes, table->index_count);
    *added = definition_of(s, index);
    return read_create_index(index->body, added, s->arena, err);
}

int ddl_read(const struct phoenix_request *request, const char *text, struct arena *arena,
             struct table_def *table, struct error *err)
{
    struct script s = {.is_mapped = request->maps_namespaces, .arena = arena};
    const struct object *chosen =
        read_script(&s, text, err) < 0 ? NULL : choose(&s, request->table, err);
    if (!chosen)
        return -1;
    *table = definition_of(&s, chosen);
    if (read_create_table(chosen->body, table, arena, err) < 0)
        return -1;
    for (size_t i = 0; i < s.count; i++)
        if (s.objects[i].kind == OBJECT_INDEX &&
            add_index(&s, &s.objects[i], chosen, table, err) < 0)
            return -1;
    return 0;
}
