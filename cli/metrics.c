#include "cli/metrics.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAST_SUCCESS "last_success_timestamp_seconds"
#define METRICS_MAX_SIZE MIB

struct metrics {
    struct buffer text;
    struct buffer label;
};

/* The collector refuses a series that two files have, so each is labelled with its file's name. */
static void make_label(struct buffer *label, const char *path)
{
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    struct buffer printable = {0};
    text_printable(&printable, bytes_of(name, dot ? (size_t)(dot - name) : strlen(name)));
    buffer_append_string(label, "name=\"");
    for (size_t i = 0; i < printable.len; i++) {
        if (printable.data[i] == '"' || printable.data[i] == '\\')
            buffer_append_byte(label, '\\');
        buffer_append_byte(label, printable.data[i]);
    }
    buffer_append_byte(label, '"');
    buffer_release(&printable);
}

static void begin_gauge(struct metrics *m, const char *name, const char *help)
{
    buffer_printf(&m->text, "# HELP hbulk_%s %s\n# TYPE hbulk_%s gauge\n", name, help, name);
}

static void put_gauge(struct metrics *m, const char *name, const char *help, double value)
{
    begin_gauge(m, name, help);
    buffer_printf(&m->text, "hbulk_%s{%s} %.15g\n", name, buffer_string(&m->label), value);
}

static void put_state(struct metrics *m, const char *name, const char *state, uint64_t count)
{
    buffer_printf(&m->text, "hbulk_%s{%s,state=\"%s\"} %" PRIu64 "\n", name,
                  buffer_string(&m->label), state, count);
}

static void put_counts(struct metrics *m, const struct load_totals *totals)
{
    begin_gauge(m, "records", "Records of the last run.");
    put_state(m, "records", "read", totals->records.read);
    put_state(m, "records", "loaded", totals->records.loaded);
    put_state(m, "records", "rejected", totals->records.rejected);
    put_state(m, "records", "skipped", totals->records.skipped);
    begin_gauge(m, "cells", "Cells of the last run.");
    put_state(m, "cells", "written", totals->cells.written);
    put_state(m, "cells", "duplicates", totals->cells.duplicates);
    begin_gauge(m, "inputs", "Input files of the last run.");
    put_state(m, "inputs", "read", totals->inputs_read);
    put_state(m, "inputs", "passed_over", totals->inputs_passed_over);
    put_state(m, "inputs", "changed", totals->inputs_changed);
}

/* From the file as the run before left it; 0 if there has been none. */
static double read_last_success(const char *path)
{
    struct buffer old = {0};
    struct error absent;
    double seconds = 0;
    if (path_read(path, METRICS_MAX_SIZE, &old, &absent) == 0) {
        const char *line = strstr(buffer_string(&old), "\nhbulk_" LAST_SUCCESS "{");
        const char *end = line ? strchrnul(line + 1, '\n') : NULL;
        const char *value = line ? memrchr(line, ' ', (size_t)(end - line)) : NULL;
        seconds = value ? strtod(value, NULL) : 0;
    }
    buffer_release(&old);
    return seconds;
}

static int replace_file(const char *path, struct bytes content, struct error *err)
{
    /* The collector reads only names that end in .prom. */
    char *next = memory_format("%s.%d.tmp", path, (int)getpid());
    unlink(next);
    int rc = path_write(next, content, err) < 0 ? -1 : path_rename(next, path, err);
    if (rc < 0)
        unlink(next);
    free(next);
    return rc;
}

int metrics_write(const struct call *call, const char *path, int exit_code, bool succeeded,
                  struct error *err)
{
    /* It would pass for the night's load. */
    if (call_has(call, "dry-run"))
        return 0;
    /* A rename would take the place of a device, a pipe or a link to one. */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, ERROR_FAILED, "%s is not a plain file", path);

    struct metrics m = {0};
    make_label(&m.label, path);
    double now = (double)clock_millis() / 1e3;
    put_gauge(&m, "success", "Whether the last run succeeded.", succeeded);
    put_gauge(&m, "exit_code", "The exit code of the last run.", exit_code);
    put_gauge(&m, "changed", "Whether the last run changed its target.", call->changed);
    put_gauge(&m, "last_run_timestamp_seconds", "When the last run ended.", now);
    put_gauge(&m, LAST_SUCCESS, "When a run last succeeded; 0 for never.",
              succeeded ? now : read_last_success(path));
    put_gauge(&m, "duration_seconds", "How long the last run took.", call_seconds(call));
    put_counts(&m, &call->totals);

    int rc = replace_file(path, buffer_bytes(&m.text), err);
    buffer_release(&m.text);
    buffer_release(&m.label);
    return rc;
}
