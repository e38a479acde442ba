/* The `tables` section: entries, their keys and their indexes. */
#include "base/memory.h"
#include "mapper/job/spec.h"

static int read_key(const struct node *map, struct key_spec *key, struct arena *arena,
                    struct error *err)
{
    key->node = node_get(map, "key");
    key->owner = map;
    if (node_read_int(node_get(map, "salt"), 1, KEY_MAX_SALT, &key->salt, err) < 0)
        return -1;
    if (!key->node || is_template(key->node->text))
        return 0;
    if (node_read_names(key->node, arena, &key->parts, err) < 0)
        return -1;
    if (!key->parts.count || key->parts.count > KEY_MAX_FIELDS)
        return node_error(key->node, err, "a key has 1 to %d fields", KEY_MAX_FIELDS);
    return 0;
}

static int read_name(const struct node *map, struct table_name *name, struct arena *arena,
                     struct error *err)
{
    const struct node *node = node_get(map, "name");
    if (!node && map->line)
        return node_error(map, err, "a name is needed, such as name: weather");
    if (!node)
        return error_set(err, ERROR_USAGE,
                         "name the table with --table, or give a file with --job");
    if (node_check_text(node, err) < 0)
        return -1;
    return table_name_parse(node->text, arena, name, err) < 0 ? node_blame(node, err) : 0;
}

static int claim_name(struct job *job, const char *name, const struct node *at, struct error *err)
{
    for (size_t i = 0; i < job->table_name_count; i++)
        if (!strcmp(job->table_names[i], name))
            return node_error(at, err, "%s is named twice, but an index needs a table of its own",
                              name);
    if (job->table_name_count == PACKED_MAX_TABLES)
        return node_error(at, err, "a job has at most %d tables", PACKED_MAX_TABLES);
    *ARENA_PUSH(&job->arena, job->table_names, job->table_name_count) = name;
    return 0;
}

static int read_index(struct job *job, struct table_spec *table, const struct node *map,
                      struct error *err)
{
    static const char *const words[] = {"name", "key", "include", "salt", REGION_WORDS, NULL};
    struct arena *arena = &job->arena;
    struct index_spec *index = ARENA_PUSH(arena, table->indexes, table->index_count);
    index->node = map;
    if (node_check_map(map, "an index", words, err) < 0 ||
        read_name(map, &index->name, arena, err) < 0 ||
        read_key(map, &index->key, arena, err) < 0 ||
        node_read_names(node_get(map, "include"), arena, &index->included, err) < 0 ||
        read_regions(&index->regions, map, arena, err) < 0)
        return -1;
    return claim_name(job, index->name.full, map, err);
}

static int read_table(struct job *job, struct entry_spec *entry, struct error *err)
{
    const struct node *map = entry->node;
    const struct table_layout *phoenix = entry->phoenix ? entry->phoenix->layout : NULL;
    struct table_name name;
    if (phoenix)
        name = phoenix->name;
    else if (read_name(map, &name, &job->arena, err) < 0)
        return -1;
    while (entry->table < job->table_count &&
           strcmp(job->tables[entry->table].name.full, name.full) != 0)
        entry->table++;
    if (entry->table == job->table_count) {
        if (claim_name(job, name.full, map, err) < 0)
            return -1;
        *ARENA_PUSH(&job->arena, job->tables, job->table_count) =
            (struct table_spec){.node = map, .name = name, .phoenix = phoenix};
        for (size_t i = 0; phoenix && i < phoenix->index_count; i++)
            if (claim_name(job, phoenix->indexes[i].table->name.full, map, err) < 0)
                return -1;
    }
    struct table_spec *table = &job->tables[entry->table];
    if (!phoenix != !table->phoenix)
        return node_error(map, err, "all entries for %s need its Phoenix schema, or none",
                          name.full);
    if (read_families(table, map, &job->arena, err) < 0 ||
        read_regions(&table->regions, map, &job->arena, err) < 0)
        return -1;
    const struct node *indexes = node_get(map, "indexes");
    for (size_t i = 0; i < node_item_count(indexes); i++)
        if (read_index(job, table, node_item(indexes, i), err) < 0)
            return -1;
    return 0;
}

static int read_delete(struct entry_spec *entry, struct error *err)
{
    static const char *const kinds[] = {"column", "version", "family", "family-version", "row"};
    const struct node *node = node_get(entry->node, "delete");
    int kind = -1;
    if (node_read_choice(node, kinds, COUNT_OF(kinds), &kind, err) < 0)
        return -1;
    entry->deletes = DELETE_COLUMN + kind;
    bool is_exact = entry->deletes == DELETE_VERSION || entry->deletes == DELETE_FAMILY_VERSION;
    if (is_exact && !entry->timestamp)
        return node_error(node, err, "a delete of one version needs the timestamp of that version");
    return 0;
}

static int read_entry(struct job *job, const struct node *root, const struct node *map,
                      struct error *err)
{
    static const char *const words[] = {"name",
                                        "key",
                                        "salt",
                                        "cells",
                                        "family",
                                        "omit",
                                        "empty",
                                        "when",
                                        "timestamp",
                                        "cell-ttl",
                                        "delete",
                                        "indexes",
                                        "families",
                                        "phoenix",
                                        "binary",
                                        "array-delimiter",
                                        "namespace-mapping",
                                        FAMILY_WORDS,
                                        REGION_WORDS,
                                        NULL};
    struct arena *arena = &job->arena;
    struct entry_spec *entry = ARENA_PUSH(arena, job->entries, job->entry_count);
    entry->node = map;
    if (job->schemas[job->entry_count - 1].layout)
        entry->phoenix = &job->schemas[job->entry_count - 1];
    entry->when = node_get(map, "when");
    entry->timestamp = node_get(map, "timestamp") ? node_get(map, "timestamp") : job->timestamp;
    if (node_check_map(map, "a table", words, err) < 0 || read_table(job, entry, err) < 0 ||
        read_key(map, &entry->key, arena, err) < 0 ||
        (entry->timestamp && node_check_text(entry->timestamp, err) < 0) ||
        node_read_names(node_get(map, "omit"), arena, &entry->omitted, err) < 0 ||
        read_delete(entry, err) < 0)
        return -1;
    return entry->phoenix ? 0 : read_cells(entry, root, arena, err);
}

int job_read_tables(struct job *job, const struct node *root, struct error *err)
{
    const struct node *entries = node_get(root, "tables");
    if (!node_item_count(entries) && *root->file)
        return error_set(err, ERROR_USAGE,
                         "%s: the job has no tables; add one, such as "
                         "tables: [{name: weather, key: [station, date]}]",
                         root->file);
    if (!node_item_count(entries))
        return error_set(err, ERROR_USAGE,
                         "name the table and its key with --table and --key, or "
                         "give a file with --job");
    for (size_t i = 0; i < node_item_count(entries); i++)
        if (read_entry(job, root, node_item(entries, i), err) < 0)
            return -1;
    return 0;
}
