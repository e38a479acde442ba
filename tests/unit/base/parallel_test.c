#include "base/parallel.h"

#include "base/interrupt.h"
#include "tests/unit/support.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define TASKS 300

struct record {
    uint64_t order[TASKS];
    size_t count;
    uint64_t fails_from;
    atomic_int started;
};

/* Every third task takes no turn. */
static int run_task(void *context, struct task *task, struct error *err)
{
    struct record *record = context;
    uint64_t seed = task->index;
    record->started++;
    usleep((useconds_t)random_below(&seed, 200));
    if (task->index >= record->fails_from)
        return error_set(err, ERROR_REFUSED, "task %" PRIu64 ".", task->index);
    if (task->index % 3 == 2)
        return 0;
    if (task_begin_turn(task, err) < 0)
        return -1;
    record->order[record->count++] = task->index;
    task_end_turn(task);
    return 0;
}

static int run_all(struct record *record, int threads, struct error *err)
{
    struct parallel_work work = {
        .threads = threads, .context = record, .count = TASKS, .run = run_task};
    return parallel_run(&work, err);
}

Test(parallel, turns_come_in_order)
{
    for (int threads = 1; threads <= 9; threads += 4) {
        struct error err;
        struct record record = {.fails_from = TASKS};
        assert_ok(run_all(&record, threads, &err));
        cr_assert_eq(record.count, TASKS / 3 * 2);
        for (size_t i = 0; i < record.count; i++)
            cr_assert_eq(record.order[i], i / 2 * 3 + i % 2);
    }
}

Test(parallel, reports_the_first_failure_and_stops)
{
    struct error err;
    struct record record = {.fails_from = 30};
    assert_fails(run_all(&record, 8, &err), "task 30.");
    cr_assert_eq(err.code, ERROR_REFUSED);
    cr_assert_eq(record.count, 20);
    cr_assert_leq(record.started, 30 + 8);
}

Test(parallel, heeds_an_interrupt)
{
    struct error err;
    struct record record = {.fails_from = TASKS};
    interrupt_request(SIGINT);
    assert_fails(run_all(&record, 2, &err), "interrupted");
    cr_assert_eq(record.started, 0);
}
