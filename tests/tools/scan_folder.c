/* Reads a folder of HFiles of the family "d" under family settings that the caller chooses, and in
 * any view, neither of which the command line offers for a folder. Prints what `--format cells`
 * does.
 *
 *   scan_folder FOLDER [NAME=VALUE]...
 */
#include "base/text.h"
#include "reader/folder.h"

#include <stdio.h>
#include <stdlib.h>

struct request {
    struct family_layout family;
    struct table_source source;
    struct scan scan;
    struct arena arena;
};

static void set(struct request *r, const char *name, const char *value)
{
    int64_t number = strtoll(value, NULL, 10);
    if (!strcmp(name, "VERSIONS")) {
        r->family.versions = (int32_t)number;
    } else if (!strcmp(name, "MIN_VERSIONS")) {
        r->family.min_versions = (int32_t)number;
    } else if (!strcmp(name, "TTL")) {
        r->family.ttl = (int32_t)number;
    } else if (!strcmp(name, "KEEP_DELETED_CELLS")) {
        r->family.keep_deleted = !strcmp(value, "TRUE");
    } else if (!strcmp(name, "now")) {
        r->source.now = number;
    } else if (!strcmp(name, "versions")) {
        r->scan.versions = (int32_t)number;
    } else if (!strcmp(name, "from")) {
        r->scan.time = (struct time_range){true, number, INT64_MAX};
    } else if (!strcmp(name, "until")) {
        r->scan.time.until = number;
    } else if (!strcmp(name, "reverse")) {
        r->scan.reverse = true;
    } else if (!strcmp(name, "view")) {
        r->scan.view = !strcmp(value, "raw")     ? VIEW_RAW
                       : !strcmp(value, "major") ? VIEW_MAJOR_COMPACTION
                                                 : VIEW_STORED;
    } else if (!strcmp(name, "column")) {
        struct scan_column *columns = (struct scan_column *)r->scan.columns;
        *ARENA_PUSH(&r->arena, columns, r->scan.column_count) =
            (struct scan_column){bytes_of_string("d"), bytes_of_string(value), false};
        r->scan.columns = columns;
    } else {
        abort();
    }
}

static int print_cells(struct cursor *cursor, struct error *err)
{
    struct buffer line = {0};
    struct cell cell;
    int found;
    for (; (found = cursor->next(cursor, &cell, err)) > 0; line.len = 0) {
        text_escape(&line, cell.row);
        buffer_append_string(&line, "\td:");
        text_escape(&line, cell.qualifier);
        buffer_printf(&line, "\t%lld\t%s\t", (long long)cell.timestamp, cell_type_name(cell.type));
        text_escape(&line, cell.value);
        puts(buffer_string(&line));
    }
    buffer_release(&line);
    cursor->close(cursor);
    return found;
}

int main(int argc, char **argv)
{
    struct request r = {.family = {.name = "d", .versions = 1, .ttl = TTL_FOREVER}};
    r.source = (struct table_source){.families = &r.family, .family_count = 1};
    for (int i = 2; i < argc; i++) {
        char *value = argv[i];
        const char *name = strsep(&value, "=");
        set(&r, name, value ? value : "");
    }

    struct error err;
    struct folder_listing listing;
    struct table_reader *table = NULL;
    if (folder_list(argv[1], &r.arena, &listing, &err) == 0 &&
        folder_describe(&listing, &r.arena, &r.source, &err) == 0)
        table = table_reader_new(&r.source);
    bool done = table && print_cells(table_reader_scan(table, &r.scan), &err) == 0;
    if (!done)
        fprintf(stderr, "%s\n", err.text);
    table_reader_free(table);
    arena_release(&r.arena);
    return !done;
}
