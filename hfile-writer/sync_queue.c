#include "hfile-writer/sync_queue.h"

int sync_queue_add(struct sync_queue *queue, struct file file, struct error *err)
{
    pthread_mutex_lock(&queue->lock);
    struct file *place = &queue->files[queue->next++ % SYNC_QUEUE_SIZE];
    struct file oldest = *place;
    *place = file;
    pthread_mutex_unlock(&queue->lock);

    int rc = oldest.path ? file_sync(&oldest, err) : 0;
    file_close(&oldest);
    return rc;
}

int sync_queue_drain(struct sync_queue *queue, struct error *err)
{
    for (size_t i = 0; i < SYNC_QUEUE_SIZE; i++)
        if (sync_queue_add(queue, (struct file){0}, err) < 0)
            return -1;
    return 0;
}

void sync_queue_release(struct sync_queue *queue)
{
    for (size_t i = 0; i < SYNC_QUEUE_SIZE; i++)
        file_close(&queue->files[i]);
}
