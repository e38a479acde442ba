#include "base/file.h"
#include "base/memory.h"
#include "mapper/job/spec.h"
#include "schema/index.h"

#include <stdlib.h>

#define JOB_MAX_SIZE MIB

static int read_root(struct job *job, const struct node *root, struct error *err)
{
    static const char *const rules[] = {"error", "first", "last"};
    int rule = DUPLICATES_ERROR;
    if (node_read_choice(node_get(root, "duplicates"), rules, COUNT_OF(rules), &rule, err) < 0)
        return -1;
    job->duplicates = rule;
    job->timestamp = node_get(root, "timestamp");
    if (job_read_input(job, node_get(root, "input"), err) < 0 ||
        job_read_schemas(job, root, err) < 0 || job_read_fields(job, root, err) < 0)
        return -1;
    return job_read_tables(job, root, err);
}

struct job *job_parse(struct bytes yaml, const char *file, const struct job_flag *flags,
                      size_t flag_count, struct error *err)
{
    static const char *const words[] = {"tables",     "input", "fields",    "repeat",
                                        "duplicates", "empty", "timestamp", NULL};
    struct job *job = NEW(struct job);
    for (size_t i = 0; i < flag_count; i++)
        if (!strcmp(flags[i].name, "phoenix"))
            job->schema_text = flags[i].content;
    struct node *root = node_parse_yaml(yaml, arena_string(&job->arena, file), &job->arena, err);
    if (!root || node_check_map(root, "a job", words, err) < 0 ||
        job_apply_flags(root, flags, flag_count, &job->arena, err) < 0 ||
        read_root(job, root, err) < 0) {
        job_free(job);
        return NULL;
    }
    return job;
}

struct job *job_load(const char *path, const struct job_flag *flags, size_t flag_count,
                     struct error *err)
{
    struct buffer yaml = {0};
    struct job *job = NULL;
    if (path && path_read(path, JOB_MAX_SIZE, &yaml, err) < 0) {
        err->code = ERROR_USAGE;
    } else {
        buffer_reserve(&yaml, 1);
        job = job_parse(buffer_bytes(&yaml), path ? path : "", flags, flag_count, err);
    }
    buffer_release(&yaml);
    return job;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    arena_release(&job->arena);
    free(job);
}

const char *const *job_table_names(const struct job *job, size_t *count)
{
    *count = job->table_name_count;
    return job->table_names;
}

const char *job_indexed_table(const struct job *job, const char *name)
{
    for (const struct table_spec *table = job->tables; table < job->tables + job->table_count;
         table++) {
        if (table->phoenix && layout_find_index(table->phoenix, name))
            return table->name.full;
        for (size_t i = 0; i < table->index_count; i++)
            if (!strcmp(table->indexes[i].name.full, name))
                return table->name.full;
    }
    return NULL;
}
