#include "cli/meter.h"

#include "base/memory.h"
#include "cli/output.h"
#include "cli/phrases.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define TICK_NANOSECONDS 100000000
#define NANOSECONDS 1000000000
#define BAR_WIDTH 24
#define TEXT_WIDTH 56 /* all but the bar, at its widest */

struct meter {
    const struct progress *progress;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop_requested;
    bool stopping;

    /* The first sight of the present phase, from which its rate is measured. */
    const char *phase;
    double since;
    uint64_t done_then;
};

double meter_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS;
}

static size_t terminal_columns(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : 80;
}

static void append_bar(struct buffer *line, double share, size_t width)
{
    for (size_t i = 0; i < width; i++)
        buffer_append_string(line, (double)i + 0.5 < share * (double)width ? "█" : "░");
    buffer_append_byte(line, ' ');
}

static void describe(const struct meter *meter, uint64_t done, size_t columns, struct buffer *line)
{
    uint64_t total = meter->progress->total;
    double elapsed = meter_clock() - meter->since;
    double rate = (double)(done - meter->done_then) / elapsed;
    buffer_printf(line, "%-9s ", meter->phase);
    if (total) {
        double share = done < total ? (double)done / (double)total : 1;
        if (columns > TEXT_WIDTH)
            append_bar(line, share, size_min(BAR_WIDTH, columns - TEXT_WIDTH));
        buffer_printf(line, "%3d%%  ", (int)(100 * share));
    }
    if (done)
        buffer_printf(line, "%s", text_size(done).text);
    if (rate > 0)
        buffer_printf(line, "  %s/s", text_size((uint64_t)rate).text);
    if (rate > 0 && done < total)
        buffer_printf(line, "  %s left", phrase_clock((double)(total - done) / rate).text);
    if (columns <= TEXT_WIDTH) /* a line that wraps cannot be taken back */
        line->len = size_min(line->len, columns - 1);
}

static void draw(struct meter *meter)
{
    const char *phase = meter->progress->phase;
    uint64_t done = meter->progress->done;
    if (phase != meter->phase || done < meter->done_then) {
        meter->phase = phase;
        meter->since = meter_clock();
        meter->done_then = done;
    }
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (!phase || (foreground > 0 && foreground != getpgrp()))
        return;
    struct buffer line = {0};
    describe(meter, done, terminal_columns(), &line);
    print_transient(buffer_string(&line));
    buffer_release(&line);
}

static void *keep_drawing(void *context)
{
    struct meter *meter = context;
    pthread_mutex_lock(&meter->lock);
    while (!meter->stopping) {
        struct timespec next;
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_sec += (next.tv_nsec + TICK_NANOSECONDS) / NANOSECONDS;
        next.tv_nsec = (next.tv_nsec + TICK_NANOSECONDS) % NANOSECONDS;
        if (pthread_cond_clockwait(&meter->stop_requested, &meter->lock, CLOCK_MONOTONIC, &next))
            draw(meter);
    }
    pthread_mutex_unlock(&meter->lock);
    return NULL;
}

struct meter *meter_start(const struct progress *progress)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && !strcmp(terminal, "dumb")))
        return NULL;
    struct meter *meter = NEW(struct meter);
    *meter = (struct meter){
        .progress = progress,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .stop_requested = PTHREAD_COND_INITIALIZER,
    };
    /* Signals must reach the threads that work, to end their waits. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failed = pthread_create(&meter->thread, NULL, keep_drawing, meter);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failed)
        return meter;
    free(meter);
    return NULL;
}

void meter_stop(struct meter *meter)
{
    if (!meter)
        return;
    pthread_mutex_lock(&meter->lock);
    meter->stopping = true;
    pthread_cond_signal(&meter->stop_requested);
    pthread_mutex_unlock(&meter->lock);
    pthread_join(meter->thread, NULL);
    print_transient("");
    free(meter);
}
