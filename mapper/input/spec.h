/* How to read the inputs, and what a job wants from them. All zeros reads CSV with a header. */
#pragma once

#include "base/bytes.h"

enum input_format {
    INPUT_CSV,
    INPUT_WHITESPACE,
    INPUT_FIXED,
    INPUT_JSONL,
    INPUT_BLOB, /* each file or member is one record, whose only field is its bytes */
};

/* What is taken off blobs. Text is always unpacked. */
enum input_unpack {
    UNPACK_ALL,
    UNPACK_ARCHIVES, /* an archive is opened, compressed or not; its members stay as they are */
    UNPACK_NONE,
};

/* Whose rules split CSV. The tools' need `names` and a `delimiter`; hadoop_lines.h has them. */
enum input_manner {
    MANNER_OWN,
    MANNER_IMPORTTSV,
    MANNER_CSVBULKLOAD,
};

/* In ImportTsv's manner, columns whose names start so are those that every line must have. */
#define IMPORTTSV_SPECIAL "HBASE_"
#define IMPORTTSV_TIMESTAMP "HBASE_TS_KEY"

/* A column that the job names. These names also tell which line is the header and what separates
 * it. They match in any letter case and with any padding, an exact match first. */
struct input_column {
    const char *name; /* for JSON, a path such as "wind.speed" or "tags.0" */
    /* Fixed width only: the characters, counted from 1, both included. `last` 0 is the line's end.
     */
    size_t first, last;
    bool optional; /* a header may lack it; so may a line, if it is among the last of `names` */
};

struct input_spec {
    enum input_format format;
    const char *const *names; /* the columns of a file with no header */
    size_t name_count;
    char delimiter;       /* 0 for whichever of , ; TAB | fits the header or the names */
    char quote;           /* 0 for the double quote */
    bool unquoted;        /* no character quotes anything */
    size_t skip;          /* lines to pass over at the top of each file */
    const char *encoding; /* as iconv names it; NULL for UTF-8 */
    /* Shell patterns that choose among the files in archives and folders; none means all. */
    const char *const *members;
    size_t member_count;
    enum input_unpack unpack;

    const struct input_column *columns;
    size_t column_count;
    bool all_columns; /* the columns that are not named above are wanted too */

    /* Values wanted from the lines above the data, each by the label that starts its line. */
    const char *const *labels;
    size_t label_count;
    bool uses_file_facts; /* a source's name or time goes into cells, and so identifies an input */

    enum input_manner manner;
    char escape; /* in CsvBulkLoadTool's manner; 0 for none */
};
