#include "cli/commands.h"

#include "base/memory.h"
#include "mapper/job.h"

#define GROUP(title, ...)                   \
    {                                       \
        title, (const struct option_info[]) \
        {                                   \
            __VA_ARGS__,                    \
            {                               \
                0                           \
            }                               \
        }                                   \
    }
#define OPTION(long_name, value, text)                             \
    {                                                              \
        .name = (long_name), .value_name = (value), .help = (text) \
    }
#define SWITCH(long_name, text) OPTION(long_name, NULL, text)

/* clang-format off */

static const struct option_group common = GROUP("Common options",
    OPTION("store", "DIR", "the store (default: $HBULK_STORE)"),
    OPTION("threads", "N", "how many workers (default: one for each core that we may use)"),
    OPTION("memory", "SIZE", "limit for the whole process, such as 512M (default: a quarter of "
                             "what the machine or its cgroup allows, at most 2G)"),
    OPTION("tmp", "DIR", "where to sort what does not fit in memory (default: beside the output)"),
    SWITCH("json", "print one JSON object, after a failure too"),
    SWITCH("quiet", "print no progress and no summary"),
    SWITCH("help", "show this page"));

static const struct option_group job = GROUP("Job",
    OPTION("job", "FILE", "a job file; a flag overrides what it says"),
    OPTION("max-rejects", "N|N%", "how many bad records to allow (default: 0)"));

static const struct option_group mapping = GROUP("Job",
    OPTION("rejects", "DIR", "where to save bad records, with the reason for each (default: "
                             "hbulk-rejects, made only if some are let through)"),
    SWITCH("dry-run", "show the first cells, the rejects and the regions; write nothing"));

static const struct option_group building = GROUP("Output",
    OPTION("out", "DIR", "where to write the build; it must be new or empty"),
    OPTION("from-store", "TABLE", "write out a table of the store, in place of any INPUT"));

static const struct option_group monitoring = GROUP("Monitoring",
    OPTION("metrics", "FILE", "write how it went in Prometheus's text format, after a failure too"));

static const struct option_group live = GROUP("A live cluster",
    SWITCH("hbase", "the cluster that the hbase command on PATH is set up for, and not a store"));

static const struct option_group cataloguing = GROUP("A live cluster",
    OPTION("phoenix-table", "S.T", "take the layout from Phoenix's live catalog"));

static const struct option_group remembering = GROUP("A live cluster",
    OPTION("state", "DIR", "where its history and unfinished loads are kept (default: "
                           "~/.local/state/hbulk)"));

static const struct option_group staging = GROUP("A live cluster",
    OPTION("staging", "URI", "where to put files for the servers (default: hbase.fs.tmp.dir)"));

static const struct option_group rejecting = GROUP("Job",
    OPTION("rejects", "DIR", "where to save bad lines that are skipped (default: hbulk-rejects)"));

static const struct option_group loading = GROUP("Loading",
    SWITCH("replace", "take the place of all that the table holds"));

static const struct option_group importing = GROUP("Loading",
    SWITCH("skip-loaded", "pass over inputs whose content the table has already"));

static const struct option_group adopting = GROUP("Loading",
    OPTION("table", "NAME", "the table, for a folder that another tool wrote"));

static const struct option_group row_ranges = GROUP("Rows",
    OPTION("prefix", "KEY", "rows whose key begins so. A KEY is the values of the key's first "
                            "fields, as A,B; or for a template its text, with \\xHH escapes"),
    OPTION("start", "KEY", "from this row on"),
    OPTION("stop", "KEY", "up to this row, but without it"),
    SWITCH("reverse", "from the last row to the first; --start is then the upper bound"));

static const struct option_group rows = GROUP("Rows",
    OPTION("limit", "N", "at most N rows"),
    OPTION("index", "NAME", "look up through an index: keys are the index's, and so is the order"),
    SWITCH("bytes", "keys are given as their stored bytes, with \\xHH escapes"));

static const struct option_group cells = GROUP("Cells",
    OPTION("columns", "A,B,...", "only these: names, FAMILY:QUALIFIER, or whole families"),
    OPTION("versions", "N|all", "versions of each column, newest first (default: 1)"),
    OPTION("time-range", "FROM,UNTIL", "timestamps from FROM, and before UNTIL; each is "
                                       "milliseconds, a date, or empty"),
    OPTION("filter", "FILTER", "a filter as the HBase shell takes it, such as "
                               "\"ValueFilter(=, 'substring:rain')\""),
    SWITCH("raw", "delete markers too, and the cells that they hide"),
    OPTION("type", "COLUMN=TYPE,...", "read stored values as that type, such as d:hits=long"));

static const struct option_group printing = GROUP("Output",
    OPTION("format", "NAME", "table (default), csv, jsonl, cells (the stored bytes, escaped), "
                             "or value (the bytes of one cell, as they are)"),
    SWITCH("per-cell", "a line for each cell, with its timestamp, and not for each row"));

static const struct option_group counting = GROUP("Output",
    OPTION("sum", "A,B,...", "print the sum of each of these columns instead"));

static const struct option_group comparing = GROUP("Job",
    {.name = "against", .value_name = "INPUT...", .takes_operands = true,
     .help = "also prove that every cell that these inputs call for is there"});

static const struct option_group inspecting = GROUP("Output",
    SWITCH("blocks", "list the entries of the root index too"));

static const struct option_group declaring = GROUP("Job",
    OPTION("job", "FILE", "make the tables of a job file"));

static const struct option_group merging = GROUP("Regions",
    SWITCH("all", "make one region of them all"));

static const struct option_group recalling = GROUP("Changes",
    OPTION("limit", "N", "only the latest N"),
    SWITCH("all", "automatic compactions and splits too"));

static const struct option_group undoing = GROUP("Changes",
    SWITCH("dry-run", "show what would be undone, and change nothing"));

static const struct option_group keeping = GROUP("Settings",
    OPTION("retention", "TIME", "how long a change can be rolled back, as 12h or 30d; the files "
                                "that it retired take space until then (at first: 7d)"),
    OPTION("region-size", "SIZE", "split a region that has grown past this (at first: 10G)"),
    OPTION("compact-after", "N", "merge a region's files once N are of like size; 0 for never "
                                 "(at first: 6)"));

#define LOAD "Load"
#define READ "Read"
#define CHECK "Check"
#define KEEP "Look after a store"

const struct command commands[] = {
    {
        .name = "import", .section = LOAD, .run = run_import,
        .summary = "turn files into sorted cells, and load them into a store or a cluster",
        .description = "An input is a file, a folder, an archive, or - for standard input. The "
            "load lands in a store whole or not at all; in a cluster, one that stops half way is "
            "finished by the next. With only --table and --key, every field outside the "
            "key becomes a text cell in family d.",
        .operands = "INPUT...", .min_operands = 1, .max_operands = ANY_NUMBER,
        .groups = {&loading, &importing, &live, &cataloguing, &remembering, &staging, &job, &mapping,
                   &monitoring},
        .takes_job = true,
        .examples = {
            {"Load CSV files that have a header",
             "import obs/*.csv.gz --store s --table weather --key station,observed"},
            {"Type two fields, and see what would be loaded",
             "import obs.csv --table weather --key station,observed \\\n"
             "      --type temp=double,observed=timestamp --dry-run"},
            {"Load what is new in a folder, from cron",
             "import incoming/ --job weather.yaml --store s --skip-loaded --quiet"},
            {"Load a Phoenix table and its indexes on a live cluster",
             "import obs.csv --hbase --phoenix-table WEATHER.OBS"},
        },
    },
    {
        .name = "build", .section = LOAD, .run = run_build,
        .summary = "turn files into a folder of HFiles, to be loaded later",
        .description = "The first half of import. It writes "
            "DIR/<namespace>/<table>/<family>/<file>, which \"hbulk load\" and HBase's "
            "completebulkload both take. The folder appears whole or not at all.",
        .operands = "INPUT...", .max_operands = ANY_NUMBER,
        .groups = {&building, &cataloguing, &job, &mapping, &monitoring}, .takes_job = true,
        .examples = {
            {"Build files for 16 even regions",
             "build obs.csv --table weather --key station,observed --regions 16 --out out"},
            {"Write a store's table out for completebulkload",
             "build --from-store weather --store s --out out"},
        },
    },
    {
        .name = "load", .section = LOAD, .run = run_load,
        .summary = "load a build, or another tool's HFiles, into a store or a cluster",
        .description = "The second half of import. The folder is left as it was.",
        .operands = "FOLDER", .min_operands = 1, .max_operands = 1,
        .groups = {&loading, &adopting, &live, &remembering, &staging, &monitoring},
        .examples = {
            {"Load a build", "load out --store s"},
            {"Load the <family>/<file> folder of ImportTsv or Spark",
             "load hfiles --table weather --store s"},
        },
    },
    {
        .name = "suggest", .section = LOAD, .run = run_suggest, .read_only = true,
        .summary = "look at an input, and print a job file to start from",
        .description = "It guesses the format, the types, markers for missing values and a key "
            "from the start of the input. No other command guesses. A flag settles what it names.",
        .operands = "INPUT", .min_operands = 1, .max_operands = 1,
        .some_job_flags = " table format names delimiter skip encoding members ",
        .examples = {
            {"Write a job, to be read over and then tried with --dry-run",
             "suggest obs.csv.gz --table weather > weather.yaml"},
        },
    },
    {
        .name = "importtsv", .section = LOAD, .run = run_importtsv, .as_tool = true,
        .summary = "stand in for HBase's ImportTsv",
        .description = "It takes that tool's command line, splits lines by its rules, and exits as "
            "it does: 0, 1 for a failure, or 255 for a wrong command line. Paths are on Hadoop's "
            "default file system.",
        .operands = "-Dimporttsv.columns=A,B,... TABLE INPUT", .max_operands = ANY_NUMBER,
        .groups = {&remembering, &staging, &rejecting, &monitoring},
        .examples = {
            {"Load a table", "importtsv -Dimporttsv.columns=HBASE_ROW_KEY,d:temp obs /in/obs"},
            {"Write files for completebulkload",
             "importtsv -Dimporttsv.columns=HBASE_ROW_KEY,d:temp \\\n"
             "      -Dimporttsv.separator=, -Dimporttsv.bulk.output=/out/obs obs /in/obs"},
        },
    },
    {
        .name = "csvbulkload", .section = LOAD, .run = run_csvbulkload, .as_tool = true,
        .summary = "stand in for Phoenix's CsvBulkLoadTool",
        .description = "It takes that tool's command line (-t -i -s -c -d -q -e -a -b -g -k -z -o), "
            "splits lines by its rules, and exits as it does. Paths are on Hadoop's default file "
            "system. All the table's indexes are kept true.",
        .operands = "-t TABLE -i INPUT", .max_operands = ANY_NUMBER,
        .groups = {&remembering, &staging, &rejecting, &monitoring},
        .examples = {
            {"Load files that have a header", "csvbulkload -s WEATHER -t OBS -i /in/obs -k"},
        },
    },
    {
        .name = "get", .section = READ, .run = run_scan, .read_only = true,
        .summary = "print one row",
        .description = "The key is the value of each of its fields; for a template it may also be "
            "the whole text, with \\xHH escapes. A PATH is an HFile, a build, or a folder of HFiles.",
        .operands = "TABLE|PATH KEY...", .min_operands = 2, .max_operands = ANY_NUMBER,
        .groups = {&rows, &cells, &printing},
        .examples = {
            {"Look a row up by the two fields of its key",
             "get weather USW00014920 2024-01-31 --store s"},
            {"Show the history of one column",
             "get weather USW00014920 2024-01-31 --store s --columns temp --versions all"},
        },
    },
    {
        .name = "scan", .section = READ, .run = run_scan, .read_only = true,
        .summary = "print rows in the order of their keys",
        .description = "Keys and values are decoded by the table's layout. A PATH is an HFile, a "
            "build, or a folder of HFiles.",
        .operands = "TABLE|PATH", .min_operands = 1, .max_operands = 1,
        .groups = {&row_ranges, &rows, &cells, &printing},
        .examples = {
            {"Show a station's ten latest rows",
             "scan weather --store s --prefix USW00014920, --reverse --limit 10"},
            {"Export a table", "scan weather --store s --format csv > weather.csv"},
            {"Show the cells of a file that HBase wrote", "scan region/d/4f1c9a --format cells"},
        },
    },
    {
        .name = "count", .section = READ, .run = run_count, .read_only = true,
        .summary = "count rows, or add up a column",
        .description = "It prints the bare number. With --json it counts the cells too.",
        .operands = "TABLE|PATH", .min_operands = 1, .max_operands = 1,
        .groups = {&row_ranges, &rows, &cells, &counting},
        .examples = {
            {"Count all rows", "count weather --store s"},
            {"Add up a station's rain", "count weather --store s --prefix USW00014920, --sum rain"},
        },
    },
    {
        .name = "verify", .section = CHECK, .run = run_verify, .read_only = true,
        .summary = "check every byte of a store, a build, or any HFiles",
        .description = "It checks checksums, order, indexes, blooms, file info and region bounds, "
            "and that each file of a store or a build is the one that was recorded. Every damaged "
            "file is named, with offset and cause. With no PATH it checks the store.",
        .operands = "[PATH]", .max_operands = 1,
        .groups = {&live, &cataloguing, &comparing, &job}, .takes_job = true,
        .examples = {
            {"Check a store", "verify s"},
            {"Prove that a build holds just what its input calls for",
             "verify out --against obs.csv --table weather --key station,observed"},
            {"Prove that a live table has its input",
             "verify --hbase --against obs.csv --table weather --key station,observed"},
        },
    },
    {
        .name = "inspect", .section = CHECK, .run = run_inspect, .read_only = true,
        .summary = "show the insides of one HFile",
        .description = "It shows the trailer, file info, keys, index, blooms and histograms of "
            "sizes. Of a large file it reads only a sample of the data.",
        .operands = "FILE", .min_operands = 1, .max_operands = 1,
        .groups = {&inspecting},
        .examples = {
            {"Look into a file of a build", "inspect out/default/weather/d/4f1c9a"},
        },
    },
    {
        .name = "table list", .section = KEEP, .run = run_table_list, .read_only = true,
        .summary = "list the tables and their sizes",
        .description = "Cells are counted as stored, so with old versions and delete markers that "
            "have yet to be compacted away.",
        .operands = "[NAMESPACE]", .max_operands = 1,
        .examples = {{"List all tables", "table list --store s"}},
    },
    {
        .name = "table describe", .section = KEEP, .run = run_table_describe, .read_only = true,
        .summary = "show a table's key, families, columns and regions",
        .description = "The regions come as a bar chart of their sizes.",
        .operands = "TABLE", .min_operands = 1, .max_operands = 1,
        .examples = {{"See whether the regions are even", "table describe weather --store s"}},
    },
    {
        .name = "table create", .section = KEEP, .run = run_table_create,
        .summary = "make an empty table with chosen families and regions",
        .description = "A load makes its tables by itself, so this is for choosing their settings "
            "ahead of it. The key, columns and indexes come with the first load.",
        .operands = "[TABLE]", .max_operands = 1,
        .groups = {&declaring}, .takes_job = true,
        .examples = {
            {"Keep three versions, in four regions",
             "table create ops:events --store s --versions 3 --splits g,n,t"},
            {"Make the tables of a job", "table create --job weather.yaml --store s"},
        },
    },
    {
        .name = "table truncate", .section = KEEP, .run = run_table_truncate,
        .summary = "remove all rows of a table",
        .description = "Its indexes are emptied with it. Its layout and regions stay, and no input "
            "counts as loaded any more. \"hbulk rollback\" undoes it.",
        .operands = "TABLE", .min_operands = 1, .max_operands = 1,
        .examples = {{"Start a table afresh", "table truncate weather --store s"}},
    },
    {
        .name = "table drop", .section = KEEP, .run = run_table_drop,
        .summary = "remove a table with its indexes, or one index",
        .description = "\"hbulk rollback\" undoes it, so the space is freed only after the "
            "retention.",
        .operands = "TABLE", .min_operands = 1, .max_operands = 1,
        .examples = {{"Remove a table", "table drop weather --store s"}},
    },
    {
        .name = "table split", .section = KEEP, .run = run_table_split,
        .summary = "split regions",
        .description = "A new region starts at each KEY, given as its stored bytes with \\xHH "
            "escapes. With no KEY, every region is halved.",
        .operands = "TABLE [KEY...]", .min_operands = 1, .max_operands = ANY_NUMBER,
        .groups = {&monitoring},
        .examples = {{"Start regions at two keys", "table split weather USC USW --store s"}},
    },
    {
        .name = "table merge", .section = KEEP, .run = run_table_merge,
        .summary = "join neighbouring regions",
        .description = "Each KEY is the first row of a region, as \"hbulk table describe\" shows "
            "it. That region joins the one before it.",
        .operands = "TABLE [KEY...]", .min_operands = 1, .max_operands = ANY_NUMBER,
        .groups = {&merging, &monitoring},
        .examples = {{"Take one boundary away", "table merge weather USW --store s"}},
    },
    {
        .name = "table compact", .section = KEEP, .run = run_table_compact,
        .summary = "rewrite a table as one file for each region and family",
        .description = "It is HBase's major compaction, of the table and its indexes: surplus "
            "versions, expired and deleted cells and delete markers go. Loads compact by "
            "themselves, so this is seldom needed.",
        .operands = "TABLE", .min_operands = 1, .max_operands = 1,
        .groups = {&monitoring},
        .examples = {{"Compact a table", "table compact weather --store s"}},
    },
    {
        .name = "history", .section = KEEP, .run = run_history, .read_only = true,
        .summary = "list the loads and other changes",
        .description = "The oldest comes first. With --json each has its command line, and every "
            "input with its size and digest.",
        .operands = "[TABLE]", .max_operands = 1,
        .groups = {&recalling, &live, &remembering},
        .examples = {{"Show a table's last week", "history weather --store s --limit 7"}},
    },
    {
        .name = "rollback", .section = KEEP, .run = run_rollback,
        .summary = "put tables back as they were before a change",
        .description = "Later changes to those tables go with it, and are listed first. It is safe "
            "to repeat, and can itself be rolled back. It works within the store's retention: 7 "
            "days, unless \"hbulk settings\" says otherwise.",
        .operands = "ID", .min_operands = 1, .max_operands = 1,
        .groups = {&undoing, &monitoring},
        .examples = {
            {"See what would go with change 12", "rollback 12 --store s --dry-run"},
            {"Undo it", "rollback 12 --store s"},
        },
    },
    {
        .name = "settings", .section = KEEP, .run = run_settings,
        .summary = "show or set a store's retention, region size and compaction",
        .description = "They are kept in the store, and hold for all its tables.",
        .operands = "",
        .groups = {&keeping},
        .examples = {{"Allow rollbacks for a month", "settings --store s --retention 30d"}},
    },
};

/* clang-format on */

const size_t command_count = COUNT_OF(commands);

static void add_group(const struct option_group *group, struct arena *arena,
                      struct option_info **options, size_t *count)
{
    for (const struct option_info *row = group->options; row->name; row++) {
        struct option_info *added = ARENA_PUSH(arena, *options, *count);
        *added = *row;
        added->section = group->section;
    }
}

static bool takes_job_flag(const struct command *command, const char *name, struct arena *arena)
{
    return command->takes_job ||
           (command->some_job_flags &&
            strstr(command->some_job_flags, arena_format(arena, " %s ", name)));
}

const struct option_info *command_options(const struct command *command, struct arena *arena,
                                          size_t *count)
{
    struct option_info *options = NULL;
    *count = 0;
    for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++)
        add_group(command->groups[i], arena, &options, count);
    for (size_t i = 0; i < job_flag_count; i++) {
        if (!takes_job_flag(command, job_flags[i].name, arena))
            continue;
        *ARENA_PUSH(arena, options, *count) = (struct option_info){
            .name = job_flags[i].name,
            .value_name = job_flags[i].value_name,
            .help = job_flags[i].help,
            .section = job_flags[i].section,
            .of_job = true,
        };
    }
    add_group(&common, arena, &options, count);
    return options;
}
