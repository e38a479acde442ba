#include "cli/hadoop_tool.h"

#include "base/memory.h"
#include "cli/output.h"

#include <strings.h>

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

static void pass_on(struct call *call, const char *word)
{
    struct cluster_options *options = &call->cluster_options;
    *ARENA_PUSH(&call->arena, options->hadoop, options->hadoop_count) = word;
}

void tool_set(struct hadoop_tool *tool, const char *name, const char *value)
{
    struct arena *arena = &tool->call->arena;
    *ARENA_PUSH(arena, tool->settings, tool->setting_count) = (struct hadoop_setting){name, value};
    pass_on(tool->call, "-D");
    pass_on(tool->call, arena_format(arena, "%s=%s", name, value));
}

void tool_ignore(const struct hadoop_tool *tool, const char *option)
{
    if (!tool->call->quiet)
        print_notice("%s is ignored: hbulk runs no MapReduce job", option);
}

static int take_setting(struct hadoop_tool *tool, const char *pair, struct error *err)
{
    static const char *const changing_data[] = {"textinputformat.",
                                                "mapreduce.input.pathFilter",
                                                "mapred.input.pathFilter",
                                                "mapreduce.input.linerecordreader.",
                                                "hbase.mapreduce.use.multi.table",
                                                NULL};
    static const char *const with_meaning[] = {
        "importtsv.", "create.table", "no.strict", "phoenix.", "hbase.", "zookeeper.",
        "hadoop.",    "fs.",          "dfs.",      "ipc.",     NULL};
    const char *equals = strchr(pair, '=');
    if (!equals)
        return error_set(err, ERROR_USAGE, "-D%s needs a value: -DNAME=VALUE", pair);
    const char *name = arena_format(&tool->call->arena, "%.*s", (int)(equals - pair), pair);
    if (starts_with_any(name, changing_data))
        return error_set(err, ERROR_USAGE, "%s would change what is loaded, and hbulk lacks it",
                         name);
    if (!starts_with_any(name, with_meaning) || !strncmp(name, "hbase.mapreduce.", 16))
        tool_ignore(tool, name);
    tool_set(tool, name, equals + 1);
    return 0;
}

/* Gives how many words the option has, or 0 if it is no generic one. `value` is the next word. */
static int take_generic(struct hadoop_tool *tool, const char *word, const char *value,
                        struct error *err)
{
    static const char *const options[] = {"D",       "conf",  "fs",       "tokenCacheFile",
                                          "libjars", "files", "archives", "jt"};
    enum {
        DEFINE,
        CONF,
        FIRST_IGNORED = 4
    };
    if (!strncmp(word, "-D", 2) && word[2])
        return take_setting(tool, word + 2, err) < 0 ? -1 : 1;
    size_t which = 0;
    while (which < COUNT_OF(options) &&
           (*word != '-' || strcmp(word + strspn(word, "-"), options[which]) != 0))
        which++;
    if (which == COUNT_OF(options))
        return 0;
    if (!value)
        return error_set(err, ERROR_USAGE, "%s needs a value", word);
    if (which == DEFINE)
        return take_setting(tool, value, err) < 0 ? -1 : 2;
    if (which >= FIRST_IGNORED) {
        tool_ignore(tool, word);
        return 2;
    }
    tool->has_settings_file |= which == CONF;
    pass_on(tool->call, word);
    pass_on(tool->call, value);
    return 2;
}

int tool_open(struct hadoop_tool *tool, struct call *call, struct error *err)
{
    *tool = (struct hadoop_tool){call, .words = call->operands, .word_count = call->operand_count};
    call->cluster_options.as_hadoop_job = true;
    int used = 1;
    while (tool->word_count && used > 0) {
        used =
            take_generic(tool, tool->words[0], tool->word_count > 1 ? tool->words[1] : NULL, err);
        tool->words += used > 0 ? used : 0;
        tool->word_count -= used > 0 ? (size_t)used : 0;
    }
    return used < 0 ? -1 : 0;
}

int tool_connect(struct hadoop_tool *tool, const char *names, struct error *err)
{
    struct arena *arena = &tool->call->arena;
    call_show_progress(tool->call);
    struct cluster *cluster = call_cluster(tool->call, err);
    if (!cluster)
        return -1;
    cluster_request(cluster, "settings", names);
    if (cluster_ask(cluster, err) < 0)
        return -1;
    for (struct bytes *words = &cluster->exchange.answer; words->len;) {
        const char *name = words_take_text(words, arena);
        *ARENA_PUSH(arena, tool->settings, tool->setting_count) =
            (struct hadoop_setting){name, words_take_text(words, arena)};
    }
    return 0;
}

const char *tool_setting(const struct hadoop_tool *tool, const char *name, const char *otherwise)
{
    for (size_t i = tool->setting_count; i-- > 0;)
        if (!strcmp(tool->settings[i].name, name))
            return tool->settings[i].value;
    return otherwise;
}

bool tool_flag(const struct hadoop_tool *tool, const char *name, bool otherwise)
{
    /* As in Hadoop, any other word leaves the default. */
    return otherwise != !strcasecmp(tool_setting(tool, name, ""), otherwise ? "false" : "true");
}

struct build_request *tool_request(struct hadoop_tool *tool, struct bytes json,
                                   const struct job_flag *flag, bool skips_bad_lines,
                                   struct error *err)
{
    struct call *call = tool->call;
    struct build_request *request = ARENA_NEW(&call->arena, struct build_request);
    *request = (struct build_request){
        .job = job_parse(json, call->command->name, flag, flag != NULL, err),
        .max_rejects = skips_bad_lines ? "100%" : NULL,
        .rejects_dir = call_option(call, "rejects"),
        .resources = call->resources,
    };
    return request->job ? request : NULL;
}
