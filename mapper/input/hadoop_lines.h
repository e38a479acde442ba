/* Records as HBase's ImportTsv and Phoenix's CsvBulkLoadTool find them, for sites that put hbulk in
 * their place. A record is a line, whatever quotes it has. Nothing is trimmed or taken for a
 * header. */
#pragma once

#include "mapper/input/records.h"

/* Gives a source its columns, and returns how many fields a line must have. */
size_t hadoop_describe(struct source *source, const struct input_spec *spec, struct arena *arena);

/* As records_next. */
enum split hadoop_next_record(struct records *records, const struct raw_field **fields,
                              struct rejection *why, struct error *err);
