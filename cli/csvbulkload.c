/* The command csvbulkload: CsvBulkLoadTool's command line, turned into a job. */
#include "base/memory.h"
#include "base/text.h"
#include "cli/hadoop_tool.h"
#include "pipeline/cluster/phoenix.h"
#include "schema/phoenix/rows.h"

#include <strings.h>

/* The switches come last. */
enum option {
    TABLE,
    INPUT,
    SCHEMA,
    INDEX_TABLE,
    COLUMNS,
    ZOOKEEPER,
    OUTPUT,
    DELIMITER,
    QUOTE,
    ESCAPE,
    ARRAY_DELIMITER,
    BINARY,
    IGNORE_ERRORS,
    SKIP_HEADER,
    CORRUPT_INDEXES,
    OPTION_COUNT,
};

static const char *const spellings[OPTION_COUNT][2] = {
    [TABLE] = {"t", "table"},
    [INPUT] = {"i", "input"},
    [SCHEMA] = {"s", "schema"},
    [INDEX_TABLE] = {"it", "index-table"},
    [COLUMNS] = {"c", "import-columns"},
    [ZOOKEEPER] = {"z", "zookeeper"},
    [OUTPUT] = {"o", "output"},
    [DELIMITER] = {"d", "delimiter"},
    [QUOTE] = {"q", "quote"},
    [ESCAPE] = {"e", "escape"},
    [ARRAY_DELIMITER] = {"a", "array-delimiter"},
    [BINARY] = {"b", "binaryEncoding"},
    [IGNORE_ERRORS] = {"g", "ignore-errors"},
    [SKIP_HEADER] = {"k", "skip-header"},
    [CORRUPT_INDEXES] = {"corruptindexes", "corruptindexes"},
};

/* As -t NAME, --table NAME, --table=NAME or -tNAME. `*value` is NULL unless the word has one. */
static enum option find_option(const char *word, const char **value)
{
    const char *name = word + strspn(word, "-");
    struct bytes stem = bytes_of(name, strcspn(name, "="));
    *value = name[stem.len] ? name + stem.len + 1 : NULL;
    for (enum option option = 0; name > word && option < OPTION_COUNT; option++)
        if (bytes_equal(stem, bytes_of_string(spellings[option][0])) ||
            bytes_equal(stem, bytes_of_string(spellings[option][1])))
            return option;
    *value = name + 1;
    for (enum option option = 0; name == word + 1 && option < IGNORE_ERRORS; option++)
        if (*name == *spellings[option][0])
            return option;
    return OPTION_COUNT;
}

static int read_options(const struct hadoop_tool *tool, const char **given, struct error *err)
{
    for (size_t i = 0; i < tool->word_count; i++) {
        const char *word = tool->words[i], *value;
        enum option option = find_option(word, &value);
        if (option == OPTION_COUNT)
            return error_set(err, ERROR_USAGE, "csvbulkload has no option %s",
                             text_quote(bytes_of_string(word)).text);
        if (option < IGNORE_ERRORS && !value && ++i == tool->word_count)
            return error_set(err, ERROR_USAGE, "%s needs a value", word);
        if (!given[option])
            given[option] = value ? value : tool->words[i];
    }
    if (!given[TABLE] || !given[INPUT])
        return error_set(err, ERROR_USAGE, "csvbulkload needs -t TABLE and -i INPUT");
    if (given[INDEX_TABLE])
        return error_set(err, ERROR_USAGE,
                         "-it would load an index without its table; hbulk loads them together");
    if (given[BINARY] && strcasecmp(given[BINARY], "base64") != 0 &&
        strcasecmp(given[BINARY], "ascii") != 0)
        return error_set(err, ERROR_USAGE, "-b is BASE64 or ASCII");
    return 0;
}

/* HOSTS[:PORT[:ZNODE]], as in a JDBC URL. */
static void set_quorum(struct hadoop_tool *tool, const char *quorum)
{
    static const char *const names[] = {
        "hbase.zookeeper.quorum", "hbase.zookeeper.property.clientPort", "zookeeper.znode.parent"};
    char *rest = arena_string(&tool->call->arena, quorum);
    char *node = strstr(rest, ":/");
    if (node) {
        *node = 0;
        tool_set(tool, names[2], node + 1);
    }
    char *port = strrchr(rest, ':');
    if (port && port == strchr(rest, ':') && !strchr(port, ',')) {
        *port = 0;
        tool_set(tool, names[1], port + 1);
    }
    tool_set(tool, names[0], rest);
}

static int refuse_date_settings(const struct hadoop_tool *tool, struct error *err)
{
    static const char *const names[] = {"phoenix.query.dateFormat", "phoenix.query.timeFormat",
                                        "phoenix.query.timestampFormat",
                                        "phoenix.query.dateFormatTimeZone"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = tool_setting(tool, names[i], "GMT");
        if (strcmp(value, "GMT") != 0 && strcmp(value, "UTC") != 0)
            return error_set(err, ERROR_USAGE,
                             "%s changes how dates are read, and csvbulkload lacks it; \"hbulk "
                             "import --hbase --phoenix-table\" has --date-format and --zone",
                             names[i]);
    }
    return 0;
}

/* By commas, outside the braces of a pattern. */
static const char **split_list(const char *list, struct arena *arena, size_t *count)
{
    const char **items = NULL;
    *count = 0;
    for (int depth = 0, len = 0;; len++) {
        depth += (list[len] == '{') - (list[len] == '}');
        if (list[len] && (list[len] != ',' || depth))
            continue;
        if (len)
            *ARENA_PUSH(arena, items, *count) = arena_format(arena, "%.*s", len, list);
        if (!list[len])
            return items;
        list += len + 1;
        len = -1;
    }
}

/* Finds a column that -c names as NAME or FAMILY.NAME, and gives the job's name for it. */
static const char *find_column(const struct table_layout *layout, const char *name,
                               const struct sql_type **type, struct arena *arena)
{
    name += strspn(name, " ");
    for (size_t i = 0; i < layout->keys->field_count; i++) {
        *type = &layout->keys->parts[i].sql.type;
        if (!strcmp(layout->keys->fields[i].name, name))
            return name;
    }
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column_layout *c = &layout->columns[i];
        const char *own = phoenix_column_name(layout, c, arena);
        *type = &c->sql.type;
        if (!strcmp(own, name) || !strcmp(arena_format(arena, "%s.%s", c->family, c->field), name))
            return own;
    }
    return NULL;
}

/* Java's parsers take less than ours, and what they refuse is a bad record there. */
static const char *pattern_of(const struct sql_type *type)
{
    switch (type->is_array ? SQL_VARCHAR : type->kind) {
    case SQL_BOOLEAN:
        return "^(?i:true|false|[tf10])$";
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return "^[-+]?\\d+$";
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return "^\\s*([-+]?[\\d.]+(?:[eE][-+]?\\d+)?)[dDfF]?\\s*$";
    case SQL_DECIMAL:
        return "^[-+]?[\\d.]+(?:[eE][-+]?\\d+)?$";
    default:
        return NULL;
    }
}

static int write_columns(struct json_writer *w, const struct phoenix_table *table,
                         struct arena *arena, struct error *err)
{
    json_begin_object(w, "fields");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct sql_type *type;
        const char *name = find_column(table->layout, table->columns[i], &type, arena);
        if (!name)
            return error_set(err, ERROR_USAGE, "-c: the table has no column %s%s",
                             text_quote(bytes_of_string(table->columns[i])).text,
                             phoenix_suggest(table->layout, table->columns[i], arena).text);
        table->columns[i] = name;
        if (!pattern_of(type))
            continue;
        json_begin_object(w, name);
        json_put_bool(w, "trim", false);
        json_put_string(w, "match", pattern_of(type));
        json_end_object(w);
    }
    json_end_object(w);
    return 0;
}

/* The tool reads Java's escapes in these. */
static const char *character_of(const char *given, const char *otherwise, struct arena *arena)
{
    if (given && !strncmp(given, "\\u00", 4))
        return arena_format(arena, "\\x%s", given + 4);
    return !given ? otherwise : !strcmp(given, "\\\\") ? "\\" : given;
}

static int write_job(struct json_writer *w, const char **given, const struct phoenix_table *table,
                     struct arena *arena, struct error *err)
{
    json_begin_object(w, NULL);
    json_put_string(w, "duplicates", "last");
    if (write_columns(w, table, arena, err) < 0)
        return -1;
    const char *quote = character_of(given[QUOTE], "\"", arena);
    const char *escape = character_of(given[ESCAPE], "\\", arena);
    json_begin_object(w, "input");
    json_put_string(w, "manner", "csvbulkload");
    json_put_string(w, "delimiter", character_of(given[DELIMITER], ",", arena));
    json_put_string(w, "quote", *quote ? quote : "none");
    if (*escape)
        json_put_string(w, "escape", escape);
    json_put_int(w, "skip", given[SKIP_HEADER] != NULL);
    json_begin_array(w, "names");
    for (size_t i = 0; i < table->column_count; i++)
        json_put_string(w, NULL, table->columns[i]);
    json_end_array(w);
    json_end_object(w);
    json_begin_object(w, "tables");
    json_put_string(w, "array-delimiter", given[ARRAY_DELIMITER] ? given[ARRAY_DELIMITER] : ":");
    json_put_string(w, "binary",
                    given[BINARY] && !strcasecmp(given[BINARY], "ascii") ? "raw" : "base64");
    json_end_object(w);
    json_end_object(w);
    return 0;
}

static int run(struct hadoop_tool *tool, const char **given, struct error *err)
{
    struct call *call = tool->call;
    struct arena *arena = &call->arena;
    const char *name =
        given[SCHEMA] ? arena_format(arena, "%s.%s", given[SCHEMA], given[TABLE]) : given[TABLE];
    struct phoenix_table table;
    if (tool_connect(tool, "^phoenix\\.query\\.", err) < 0 || refuse_date_settings(tool, err) < 0 ||
        phoenix_find_table(&call->cluster, name, &table, err) < 0)
        return -1;
    if (given[COLUMNS])
        table.columns = split_list(given[COLUMNS], arena, &table.column_count);

    struct buffer job = {0};
    struct json_writer *w = json_writer_new(&job, false);
    struct job_flag schema = {"phoenix", name, table.catalog};
    struct build_request *request =
        write_job(w, given, &table, arena, err) < 0
            ? NULL
            : tool_request(tool, buffer_bytes(&job), &schema, given[IGNORE_ERRORS], err);
    json_writer_free(w);
    buffer_release(&job);
    if (!request)
        return -1;
    request->inputs = split_list(given[INPUT], arena, &request->input_count);
    int rc = import_request(call, request, err);
    if (rc < 0 && err->code == ERROR_REFUSED && call->totals.records.read)
        call->exit_code = EXIT_TOOL_MINUS_ONE; /* as when the tool's job fails */
    job_free((struct job *)request->job);
    return rc;
}

int run_csvbulkload(struct call *call, struct error *err)
{
    struct hadoop_tool tool;
    const char *given[OPTION_COUNT] = {0};
    call->exit_code = EXIT_TOOL_MINUS_ONE;
    if (tool_open(&tool, call, err) < 0 || read_options(&tool, given, err) < 0)
        return -1;
    call->exit_code = EXIT_TOOL_FAILED;
    if (given[ZOOKEEPER])
        set_quorum(&tool, given[ZOOKEEPER]);
    call->cluster_options.staging = given[OUTPUT];
    return run(&tool, given, err);
}
