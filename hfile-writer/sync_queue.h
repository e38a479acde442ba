/* Complete files that are still to be synced. A sync costs least once the disk has had time to take
 * the data in by itself, so a file waits here until newer ones push it out. It stays open, since a
 * failed write is sure to be reported only through a descriptor that was open at the time. */
#pragma once

#include "base/file.h"

#include <pthread.h>

#define SYNC_QUEUE_SIZE 32

struct sync_queue {
    pthread_mutex_t lock;
    struct file files[SYNC_QUEUE_SIZE];
    size_t next;
};

#define SYNC_QUEUE_EMPTY ((struct sync_queue){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Takes the file over, and may sync and close the oldest. Safe on several threads. */
int sync_queue_add(struct sync_queue *queue, struct file file, struct error *err);

/* Syncs and closes all. */
int sync_queue_drain(struct sync_queue *queue, struct error *err);

/* Closes whatever is left. */
void sync_queue_release(struct sync_queue *queue);
