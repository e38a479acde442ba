#include "loader/cluster/bridge.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "loader/cluster/hbase_command.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct bridge {
    struct hbase_process process;
    pthread_mutex_t turn;
    /* After an answer was lost, the next would be taken for it. */
    bool broken;
    struct error failure;
};

struct buffer *exchange_begin(struct exchange *exchange, const char *operation, const char *word)
{
    exchange->words.len = 0;
    words_add_text(&exchange->words, operation);
    if (word)
        words_add_text(&exchange->words, word);
    return &exchange->words;
}

struct bridge *bridge_start(const char *const *arguments, size_t count, struct error *err)
{
    struct bridge *bridge = NEW(struct bridge);
    pthread_mutex_init(&bridge->turn, NULL);
    if (hbase_start_bridge(&bridge->process, arguments, count, err) == 0)
        return bridge;
    bridge_stop(bridge);
    return NULL;
}

void bridge_stop(struct bridge *bridge)
{
    if (!bridge)
        return;
    struct error unimportant;
    hbase_finish(&bridge->process, &unimportant);
    pthread_mutex_destroy(&bridge->turn);
    free(bridge);
}

/* A write fails only if the bridge has ended, and the read that follows says why. */
static void write_all(const struct bridge *bridge, struct bytes data)
{
    while (data.len && !bridge->broken) {
        ssize_t written = write(bridge->process.input.fd, data.data, data.len);
        if (written < 0 && errno != EINTR)
            return;
        data = bytes_after(data, written < 0 ? 0 : (size_t)written);
    }
}

void bridge_send(struct bridge *bridge, struct exchange *exchange)
{
    uint8_t len[sizeof(uint32_t)];
    store_be32(len, (uint32_t)exchange->words.len);
    write_all(bridge, bytes_of(len, sizeof len));
    write_all(bridge, buffer_bytes(&exchange->words));
}

static int read_all(struct bridge *bridge, void *out, size_t len, struct error *err)
{
    struct hbase_process *process = &bridge->process;
    if (interrupt_wait_readable(process->answers.fd, err) < 0)
        return -1;
    ssize_t got = file_read(&process->answers, out, len, err);
    if (got < 0 || (size_t)got == len)
        return got < 0 ? -1 : 0;
    if (hbase_finish(process, err) == 0)
        error_record(err, ERROR_FAILED, "the hbase command ended without a word");
    return error_wrap(err, "the bridge is gone");
}

int bridge_receive(struct bridge *bridge, struct exchange *exchange, struct error *err)
{
    uint8_t len[sizeof(uint32_t)];
    exchange->words.len = 0;
    bridge->broken = bridge->broken || read_all(bridge, len, sizeof len, &bridge->failure) < 0 ||
                     read_all(bridge, buffer_extend(&exchange->words, load_be32(len)),
                              load_be32(len), &bridge->failure) < 0;
    if (bridge->broken) {
        *err = bridge->failure;
        return -1;
    }
    exchange->answer = buffer_bytes(&exchange->words);
    struct bytes outcome = words_take(&exchange->answer);
    if (bytes_equal(outcome, bytes_of_string("ok")))
        return 0;
    struct bytes reason = words_take(&exchange->answer);
    return error_set(err,
                     bytes_equal(outcome, bytes_of_string("refused")) ? ERROR_USAGE : ERROR_FAILED,
                     "%.*s", (int)reason.len, (const char *)reason.data);
}

int bridge_ask(struct bridge *bridge, struct exchange *exchange, struct error *err)
{
    pthread_mutex_lock(&bridge->turn);
    bridge_send(bridge, exchange);
    int rc = bridge_receive(bridge, exchange, err);
    pthread_mutex_unlock(&bridge->turn);
    return rc;
}
