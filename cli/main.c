/* Runs one command, and turns how it went into a message, a JSON object and an exit code. */
#include "base/interrupt.h"
#include "base/memory.h"
#include "cli/arguments.h"
#include "cli/hadoop_tool.h"
#include "cli/help.h"
#include "cli/json_text.h"
#include "cli/meter.h"
#include "cli/metrics.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum exit_code {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_REFUSED = 3,
    EXIT_REJECTS = 4,
    EXIT_IN_DOUBT = 5,
};

static const struct {
    const char *status;
    enum exit_code code;
} failures[] = {
    [ERROR_FAILED] = {"failed", EXIT_FAILED},
    [ERROR_USAGE] = {"usage", EXIT_USAGE},
    [ERROR_REFUSED] = {"refused", EXIT_REFUSED},
    [ERROR_IN_DOUBT] = {"unknown", EXIT_IN_DOUBT},
    [ERROR_INTERRUPTED] = {"interrupted", EXIT_FAILED},
};

/* Static for the sake of end_without_memory. */
static struct call call;

/* It may be called on any thread, on either side of a commit, and cannot allocate. */
static void end_without_memory(void)
{
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending))
        pause();
    bool in_doubt = call.command && !call.command->read_only;
    enum error_code failure = in_doubt ? ERROR_IN_DOUBT : ERROR_FAILED;
    const char *text = "out of memory; run the command again with a lower --memory or --threads";
    print_transient("");
    fprintf(stderr, "hbulk: %s\n", text);
    if (call.json && !call.json_begun) {
        printf("{\"status\": \"%s\", \"error\": \"%s\"}\n", failures[failure].status, text);
        fflush(stdout);
    }
    _exit(failures[failure].code);
}

/* If we were started with a standard stream closed, one of our files would get its number, and
 * messages would be written into that. Each is opened the wrong way round, so using it fails. */
static void occupy_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* A scan holds a descriptor for each file that overlaps its row. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static int run(char **words, size_t count, struct error *err)
{
    if (arguments_parse(&call, words, count, err) < 0 || call_find_resources(&call, err) < 0)
        return -1;
    call.quiet = call_has(&call, "quiet");
    if (!call.command->read_only)
        signals_defer();
    int rc = call.command->run(&call, err);
    call_hide_progress(&call);
    cluster_close(&call.cluster);
    return rc;
}

/* `failure` is NULL after a success. */
static int write_json(struct buffer *object, const struct error *failure, struct error *err)
{
    const char *success = call.status ? call.status : "ok";
    json_put_string(call.json, "status", failure ? failures[failure->code].status : success);
    if (failure)
        json_put_string(call.json, "error", failure->text);
    json_put_double(call.json, "seconds", (double)(int64_t)(call_seconds(&call) * 1e3) / 1e3);
    json_end_object(call.json);
    struct buffer safe = {0};
    json_text_make_safe(&safe, bytes_after(buffer_bytes(object), call.json_begun));
    int rc = output_write(buffer_bytes(&safe), err);
    buffer_release(&safe);
    return rc;
}

static int run_and_report(char **words, size_t count, struct error *err)
{
    struct buffer object = {0};
    if (arguments_include(words, count, "--json")) {
        call.json = json_writer_new(&object, true);
        json_begin_object(call.json, NULL);
    }
    int rc = run(words, count, err);

    struct error unwritten;
    int written =
        call.json ? write_json(&object, rc < 0 ? err : NULL, &unwritten) : output_flush(&unwritten);
    if (written < 0 && rc == 0) {
        *err = unwritten;
        rc = -1;
    }
    if (rc < 0 && call.changed) {
        err->code = ERROR_IN_DOUBT;
        error_prefix(err, "the work is done, but it could not be reported");
    }
    json_writer_free(call.json);
    buffer_release(&object);
    return rc;
}

static int dispatch(char **words, size_t count, struct error *err)
{
    bool help_first = count && !strcmp(words[0], "help");
    if (!count) {
        if (help_print(words, 0, err) < 0 || output_flush(err) < 0)
            return -1;
        return error_set(err, ERROR_USAGE, "give one of these commands");
    }
    if (!strcmp(words[0], "--version"))
        print_line("hbulk %s", HBULK_VERSION);
    else if (!help_first && !arguments_include(words, count, "--help") &&
             !arguments_include(words, count, "-h"))
        return run_and_report(words, count, err);
    else if (help_print(words + help_first, count - help_first, err) < 0)
        return -1;
    return output_flush(err);
}

/* The load's own outcome decides the exit code, so a failure here is only a warning. */
static void write_metrics(int exit_code, bool succeeded)
{
    const char *path = call_option(&call, "metrics");
    struct error err;
    if (path && metrics_write(&call, path, exit_code, succeeded, &err) < 0)
        print_notice("warning: --metrics: %s", err.text);
}

static void print_failure(const struct error *err, int stopped_by)
{
    if (stopped_by == SIGPIPE)
        return;
    if (stopped_by && err->code != ERROR_IN_DOUBT)
        print_notice("interrupted; nothing was changed");
    else
        print_error(err->text);
}

int main(int argc, char **argv)
{
    call.started = meter_clock();
    setenv("TZ", "UTC0", 1); /* libarchive reads the times in a zip file as local */
    occupy_standard_streams();
    allow_many_files();
    memory_on_exhaustion(end_without_memory);
    memory_keep_little();
    signals_start();

    struct error err;
    bool failed = dispatch(argv + 1, argc > 1 ? (size_t)argc - 1 : 0, &err) < 0;
    /* A signal that came too late to stop the work does not hide that it was done. */
    int stopped_by = failed ? interrupt_signal() : 0;
    int code = failed ? (int)failures[err.code].code : call.has_rejects ? EXIT_REJECTS : EXIT_DONE;
    if (call.command && call.command->as_tool)
        code = !failed ? EXIT_DONE : call.exit_code ? call.exit_code : EXIT_TOOL_MINUS_ONE;
    if (failed)
        print_failure(&err, stopped_by);
    write_metrics(stopped_by ? 128 + stopped_by : code, !failed);
    arena_release(&call.arena);
    if (stopped_by)
        signals_end_by(stopped_by);
    return code;
}
