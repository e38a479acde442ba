/* The commands table create, truncate, drop, split, merge and compact. */
#include "cli/call.h"
#include "cli/output.h"
#include "pipeline/table_admin.h"
#include "schema/splits.h"

#include <inttypes.h>

struct table_command {
    const char *done;      /* as in "Truncated" */
    const char *unchanged; /* as in "is empty already" */
    bool makes_store;
    int (*act)(struct call *call, struct store *store, const void *argument, int64_t *id,
               struct error *err);
    const void *argument;
};

static void report(struct call *call, const struct table_command *command, const char *name,
                   int64_t id)
{
    call->changed = id != 0;
    call->status = id ? NULL : "unchanged";
    if (call->json && id)
        json_put_int(call->json, "change", id);
    if (!call_wants_summary(call))
        return;
    if (id)
        print_line("%s %s, as change %" PRId64, command->done, name, id);
    else
        print_line("Nothing changed: %s %s", name, command->unchanged);
}

static int run_table_command(struct call *call, const struct table_command *command,
                             const char *name, struct error *err)
{
    struct writer_options options;
    if (call_writer_options(call, &options, err) < 0)
        return -1;
    call_show_progress(call);
    struct store *store = store_open(&options, command->makes_store, err);
    int64_t id = 0;
    int rc = store ? command->act(call, store, command->argument, &id, err) : -1;
    store_close(store);
    if (rc == 0)
        report(call, command, name, id);
    return rc;
}

struct declaration {
    struct existing_table *tables;
    size_t count;
};

static int create(struct call *call, struct store *store, const void *argument, int64_t *id,
                  struct error *err)
{
    (void)call;
    const struct declaration *declared = argument;
    return table_create(store, declared->tables, declared->count, id, err);
}

static int create_from_job(struct call *call, const struct build_request *request,
                           struct error *err)
{
    struct declaration declared;
    if (job_declared_tables(request->job, &call->arena, &declared.tables, &declared.count, err) < 0)
        return -1;
    const char *names = declared.tables[0].layout->name.full;
    for (size_t i = 1; i < declared.count; i++)
        names = arena_format(&call->arena, "%s, %s", names, declared.tables[i].layout->name.full);
    struct table_command command = {"Created", "is there already", true, create, &declared};
    return run_table_command(call, &command, names, err);
}

int run_table_create(struct call *call, struct error *err)
{
    /* The operand is another way to write the job's flag. */
    static const struct option_info table = {.name = "table", .of_job = true};
    if (call->operand_count)
        *ARENA_PUSH(&call->arena, call->options, call->option_count) =
            (struct given_option){&table, call->operands[0]};
    return call_with_job(call, create_from_job, err);
}

static int truncate_table(struct call *call, struct store *store, const void *argument, int64_t *id,
                          struct error *err)
{
    (void)argument;
    return table_truncate(store, call->operands[0], id, err);
}

int run_table_truncate(struct call *call, struct error *err)
{
    struct table_command command = {"Truncated", "is empty already", .act = truncate_table};
    return run_table_command(call, &command, call->operands[0], err);
}

static int drop(struct call *call, struct store *store, const void *argument, int64_t *id,
                struct error *err)
{
    (void)argument;
    return table_drop(store, call->operands[0], id, err);
}

int run_table_drop(struct call *call, struct error *err)
{
    struct table_command command = {"Dropped", "was dropped already", .act = drop};
    return run_table_command(call, &command, call->operands[0], err);
}

static int read_keys(struct call *call, struct splits *keys, struct error *err)
{
    return splits_from_list(call->operands + 1, call->operand_count - 1, &call->arena, keys, err);
}

static int split(struct call *call, struct store *store, const void *keys, int64_t *id,
                 struct error *err)
{
    return table_split(store, call->operands[0], keys, &call->resources, id, err);
}

int run_table_split(struct call *call, struct error *err)
{
    struct splits keys;
    if (read_keys(call, &keys, err) < 0)
        return -1;
    struct table_command command = {
        "Split", keys.count ? "is split there already" : "has no region large enough to halve",
        .act = split, .argument = &keys};
    return run_table_command(call, &command, call->operands[0], err);
}

static int merge(struct call *call, struct store *store, const void *keys, int64_t *id,
                 struct error *err)
{
    return table_merge(store, call->operands[0], keys, &call->resources, id, err);
}

int run_table_merge(struct call *call, struct error *err)
{
    struct splits keys;
    if (read_keys(call, &keys, err) < 0)
        return -1;
    if (call_has(call, "all") == (keys.count > 0))
        return error_set(err, ERROR_USAGE,
                         "give either the first row of each region that is to join the one before "
                         "it, or --all");
    struct table_command command = {"Merged regions of", "has only one region", .act = merge,
                                    .argument = &keys};
    return run_table_command(call, &command, call->operands[0], err);
}

static int compact(struct call *call, struct store *store, const void *argument, int64_t *id,
                   struct error *err)
{
    (void)argument;
    return table_compact(store, call->operands[0], &call->resources, id, err);
}

int run_table_compact(struct call *call, struct error *err)
{
    struct table_command command = {"Compacted", "has no files", .act = compact};
    return run_table_command(call, &command, call->operands[0], err);
}
