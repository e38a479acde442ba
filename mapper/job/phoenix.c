/* An entry of `tables` that has `phoenix`: its table, key and columns come from the schema. */
#include "base/memory.h"
#include "formats/binary_text.h"
#include "mapper/job/spec.h"
#include "schema/phoenix/source.h"

#include <strings.h>

static int check_settings(const struct node *map, struct error *err)
{
    static const char *const for_phoenix[] = {"namespace-mapping", "array-delimiter", "binary"};
    static const char *const for_plain[] = {"key",   "salt",     "cells",  "family",
                                            "empty", "cell-ttl", "delete", "indexes"};
    bool is_phoenix = node_get(map, "phoenix");
    for (size_t i = 0; !is_phoenix && i < COUNT_OF(for_phoenix); i++)
        if (node_get(map, for_phoenix[i]))
            return node_error(node_get(map, for_phoenix[i]), err,
                              "%s is for Phoenix tables; give the schema with --phoenix",
                              for_phoenix[i]);
    for (size_t i = 0; is_phoenix && i < COUNT_OF(for_plain); i++)
        if (node_get(map, for_plain[i]))
            return node_error(node_get(map, for_plain[i]), err,
                              "a Phoenix table takes no %s; its schema decides how it is stored",
                              for_plain[i]);
    return 0;
}

static int read_phoenix_entry(struct job *job, const struct node *map, struct phoenix_spec *spec,
                              struct error *err)
{
    const struct node *path = node_get(map, "phoenix");
    struct phoenix_request request = {0};
    int binary = BINARY_BASE64;
    if (check_settings(map, err) < 0)
        return -1;
    if (!path)
        return 0;
    if (node_check_text(path, err) < 0 ||
        node_read_text(node_get(map, "name"), &request.table, err) < 0 ||
        node_read_bool(node_get(map, "namespace-mapping"), &request.maps_namespaces, err) < 0 ||
        node_read_choice(node_get(map, "binary"), binary_format_names, BINARY_FORMAT_COUNT, &binary,
                         err) < 0 ||
        read_character(node_get(map, "array-delimiter"), &spec->array_delimiter, &job->arena, err) <
            0)
        return -1;
    spec->binary = binary_format_names[binary];
    request.path = node_path(path, &job->arena);
    request.maps_namespaces |= request.table && strchr(request.table, ':');
    spec->layout = job->schema_text
                       ? phoenix_parse_layout(&request, job->schema_text, &job->arena, err)
                       : phoenix_read_layout(&request, &job->arena, err);
    return spec->layout ? 0 : -1;
}

int job_read_schemas(struct job *job, const struct node *root, struct error *err)
{
    const struct node *entries = node_get(root, "tables");
    job->schema_count = node_item_count(entries);
    job->schemas = ARENA_ARRAY(&job->arena, struct phoenix_spec, job->schema_count);
    for (size_t i = 0; i < job->schema_count; i++)
        if (node_item(entries, i)->kind == NODE_MAP &&
            read_phoenix_entry(job, node_item(entries, i), &job->schemas[i], err) < 0)
            return -1;
    return 0;
}

const struct sql_type *job_column_type(const struct job *job, const char *field)
{
    for (size_t i = 0; i < job->schema_count; i++) {
        const struct table_layout *layout = job->schemas[i].layout;
        for (size_t at = 0; layout && at < layout->keys->field_count; at++)
            if (!strcasecmp(layout->keys->fields[at].name, field))
                return &layout->keys->parts[at].sql.type;
        const char *dot = strchr(field, '.');
        for (size_t at = 0; layout && at < layout->column_count; at++)
            if (!strcasecmp(layout->columns[at].field, field) ||
                (dot && !strcasecmp(layout->columns[at].field, dot + 1)))
                return &layout->columns[at].sql.type;
    }
    return NULL;
}
