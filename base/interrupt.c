#include "base/interrupt.h"

#include <poll.h>
#include <stdatomic.h>

static atomic_int requested;

void interrupt_request(int signal_number)
{
    requested = signal_number;
}

int interrupt_signal(void)
{
    return requested;
}

int interrupt_check(struct error *err)
{
    return requested ? error_set(err, ERROR_INTERRUPTED, "interrupted") : 0;
}

int interrupt_wait_readable(int fd, struct error *err)
{
    /* The signal may go to another thread, so look up now and then. */
    const int patience_ms = 100;
    struct pollfd wanted = {.fd = fd, .events = POLLIN};
    while (interrupt_check(err) == 0)
        if (poll(&wanted, 1, patience_ms) > 0)
            return 0;
    return -1;
}
