/* Ordered parallel work on OpenMP threads.
 *
 * Work is a numbered series of tasks. A worker claims the next one and carries it to its end, so
 * no more tasks are in flight than there are workers, and memory is bounded by what each worker
 * holds. The part of a task that must happen in order goes inside its turn:
 *
 *     compress(block);                   // at any time
 *     if (task_begin_turn(task, err) < 0)
 *         return -1;
 *     offset = take_file_space(block);   // after the turns of all earlier tasks
 *     task_end_turn(task);
 *     write(block, offset);              // at any time
 *
 * After a failure no more tasks are claimed, those in flight run out, and the error of the
 * lowest-numbered task is the one reported: the same one that a single thread would meet. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct task {
    uint64_t index; /* from 0, in the order claimed */
    int worker;     /* below `threads`; a worker has one task at a time */
    struct parallel_run *run;
};

struct parallel_work {
    int threads;
    void *context;
    /* How many tasks there are, if `claim` is NULL. */
    uint64_t count;
    /* For work of unknown length. Called under a lock, in task order: returns 1 after setting the
     * task up, or 0 when there are no more. */
    int (*claim)(void *context, struct task *task, struct error *err);
    int (*run)(void *context, struct task *task, struct error *err);
};

/* Returns when all workers have ended. Checks for an interrupt before each task. */
int parallel_run(const struct parallel_work *work, struct error *err);

/* Waits until every earlier task has had its turn or ended, and fails if one of them failed.
 * Calling it again during the turn does nothing. A task has at most one turn, which ends with the
 * task at the latest. A task that takes none never waits. */
int task_begin_turn(struct task *task, struct error *err);
void task_end_turn(struct task *task);
