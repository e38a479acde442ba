#include "base/parallel.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#define NO_TASK UINT64_MAX

struct parallel_run {
    const struct parallel_work *work;

    pthread_mutex_t claim_lock; /* apart from `lock`, since a claim may wait for input */
    uint64_t next_task;
    bool exhausted;

    pthread_mutex_t lock;
    pthread_cond_t turn_ended;
    uint64_t *turn_due;   /* for each worker, the task whose turn is not over, or NO_TASK */
    uint64_t failed_task; /* the lowest, or NO_TASK */
    struct error error;
};

static bool earlier_turn_due(const struct parallel_run *run, uint64_t index)
{
    for (int worker = 0; worker < run->work->threads; worker++)
        if (run->turn_due[worker] < index)
            return true;
    return false;
}

int task_begin_turn(struct task *task, struct error *err)
{
    struct parallel_run *run = task->run;
    pthread_mutex_lock(&run->lock);
    while (earlier_turn_due(run, task->index))
        pthread_cond_wait(&run->turn_ended, &run->lock);
    bool overtaken = run->failed_task < task->index;
    pthread_mutex_unlock(&run->lock);
    return overtaken ? error_set(err, ERROR_FAILED, "an earlier task failed") : 0;
}

void task_end_turn(struct task *task)
{
    struct parallel_run *run = task->run;
    pthread_mutex_lock(&run->lock);
    run->turn_due[task->worker] = NO_TASK;
    pthread_cond_broadcast(&run->turn_ended);
    pthread_mutex_unlock(&run->lock);
}

static void keep_failure(struct task *task, const struct error *err)
{
    struct parallel_run *run = task->run;
    pthread_mutex_lock(&run->lock);
    if (task->index < run->failed_task) {
        run->failed_task = task->index;
        run->error = *err;
    }
    pthread_mutex_unlock(&run->lock);
}

static int claim_task(struct task *task, struct error *err)
{
    struct parallel_run *run = task->run;
    const struct parallel_work *work = run->work;
    pthread_mutex_lock(&run->claim_lock);
    task->index = run->next_task++;

    pthread_mutex_lock(&run->lock);
    run->turn_due[task->worker] = task->index;
    bool failed = run->failed_task != NO_TASK;
    pthread_mutex_unlock(&run->lock);

    int claimed;
    if (failed || run->exhausted)
        claimed = 0;
    else if (interrupt_check(err) < 0)
        claimed = -1;
    else
        claimed = work->claim ? work->claim(work->context, task, err) : task->index < work->count;
    run->exhausted = claimed <= 0;
    pthread_mutex_unlock(&run->claim_lock);
    return claimed;
}

static void run_tasks(struct parallel_run *run, int worker)
{
    struct task task = {.worker = worker, .run = run};
    struct error err;
    for (int claimed = 1; claimed > 0;) {
        claimed = claim_task(&task, &err);
        if (claimed < 0 || (claimed && run->work->run(run->work->context, &task, &err) < 0))
            keep_failure(&task, &err);
        task_end_turn(&task);
    }
}

int parallel_run(const struct parallel_work *work, struct error *err)
{
    struct parallel_run run = {
        .work = work,
        .claim_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_ended = PTHREAD_COND_INITIALIZER,
        .turn_due = NEW_ARRAY(uint64_t, (size_t)work->threads),
        .failed_task = NO_TASK,
    };
    for (int worker = 0; worker < work->threads; worker++)
        run.turn_due[worker] = NO_TASK;

#pragma omp parallel num_threads(work->threads) if (work->claim || work->count > 1)
    run_tasks(&run, omp_get_thread_num());

    free(run.turn_due);
    if (run.failed_task == NO_TASK)
        return 0;
    *err = run.error;
    return -1;
}
