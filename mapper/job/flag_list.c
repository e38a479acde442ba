#include "base/memory.h"
#include "mapper/job.h"

#define INPUT "Input"
#define FIELDS "Fields"
#define TABLE "Table"
#define PHOENIX "Phoenix"
#define FAMILIES "Families of a new table"
#define REGIONS "Regions of a new table"

const struct job_flag_info job_flags[] = {
    {INPUT, "format", "NAME", "csv (default), whitespace, fixed, jsonl or blob"},
    {INPUT, "names", "A,B,...", "names of the columns, for input with no header"},
    {INPUT, "delimiter", "CHAR", "what separates columns (default: what the header shows)"},
    {INPUT, "quote", "CHAR", "what quotes a value, or none (default: \")"},
    {INPUT, "skip", "N", "pass over the first N lines of each file"},
    {INPUT, "encoding", "NAME", "character set of the input, such as latin1 (default: UTF-8)"},
    {INPUT, "missing", "A,B,...", "values that stand for no value, in every field"},
    {INPUT, "members", "GLOB", "read only these members of archives"},
    {INPUT, "unpack", "WHAT", "for blobs: all (default), archives but not their members, or none"},
    {INPUT, "decimal", "MARK", "point or comma, for numbers such as 1,234"},
    {INPUT, "date-format", "FORMAT", "how timestamps are written, such as %d/%m/%Y"},
    {INPUT, "zone", "ZONE", "zone of times that state none, such as Europe/Paris (default: UTC)"},
    {INPUT, "ambiguous", "WHICH",
     "earlier or later, for times that the zone's clocks showed twice"},
    {INPUT, "truncate", "BOOL", "drop what is finer than a millisecond from times"},
    {INPUT, "trim", "BOOL", "take the padding off every text column"},

    {FIELDS, "type", "FIELD=TYPE,...",
     "text, bytes, bool, short, int, long, float, double, decimal or timestamp"},
    {FIELDS, "cells", "A,F:Q=B,...", "what to store (default: every field outside the key)"},
    {FIELDS, "omit", "A,B,...", "fields that become no cell"},
    {FIELDS, "empty", "RULE",
     "an empty or missing value: skip (default), keep, delete, or quoted (keep only \"\")"},
    {FIELDS, "duplicates", "RULE", "two values for one cell: error (default), first or last"},

    {TABLE, "table", "NAME", "the table, as NAME or NAMESPACE:NAME"},
    {TABLE, "key", "KEY", "the row key: fields as A,B,... or a template as '{a}_{b}'"},
    {TABLE, "family", "NAME", "the family of the cells (default: d)"},
    {TABLE, "timestamp", "MS|FIELD", "timestamp of the cells (default: the time of the load)"},
    {TABLE, "cell-ttl", "TIME|FIELD", "how long each cell lives, as 7d or a field of seconds"},
    {TABLE, "delete", "WHAT",
     "load delete markers: column, version, family, family-version or row"},

    {PHOENIX, "phoenix", "FILE", "load the table that this SQL or catalog export defines"},
    {PHOENIX, "namespace-mapping", "BOOL", "schemas are HBase namespaces (default: false)"},
    {PHOENIX, "array-delimiter", "CHAR", "what separates the elements of an array (default: :)"},
    {PHOENIX, "binary", "FORMAT", "binary values are base64 (default), hex, escaped or raw"},

    {FAMILIES, "compression", "CODEC", "none, gz, snappy (default), lz4, zstd or zstd-framed"},
    {FAMILIES, "compression-level", "N", "level of gz, lz4 or zstd"},
    {FAMILIES, "block-encoding", "NAME", "none, prefix, diff, fast_diff (default) or row_index_v1"},
    {FAMILIES, "bloom", "TYPE", "none, row (default), rowcol or rowprefix_fixed_length"},
    {FAMILIES, "bloom-prefix", "N", "bytes of the row that rowprefix_fixed_length hashes"},
    {FAMILIES, "bloom-error-rate", "RATE", "false positives of the bloom (default: 0.01)"},
    {FAMILIES, "block-size", "SIZE", "size of a data block (default: 64K)"},
    {FAMILIES, "index-block-size", "SIZE", "size of an index block (default: 128K)"},
    {FAMILIES, "versions", "N", "versions kept of each cell (default: 1)"},
    {FAMILIES, "min-versions", "N", "versions kept past the TTL (default: 0)"},
    {FAMILIES, "ttl", "TIME", "how long cells live: seconds, or as 12h or 90d (default: forever)"},
    {FAMILIES, "keep-deleted", "BOOL", "let reads of earlier times see deleted cells"},

    {REGIONS, "regions", "N", "how many regions (default: from the size of the data)"},
    {REGIONS, "splits", "KEY,...", "first row of each region but the first, with \\xHH escapes"},
    {REGIONS, "splits-file", "FILE", "the same from a file, one key a line"},
    {REGIONS, "split-algorithm", "NAME", "hex, decimal or uniform: HBase's splits for --regions"},
    {REGIONS, "salt", "N", "put one of N bucket bytes before each key, with a region for each"},
};

const size_t job_flag_count = COUNT_OF(job_flags);
