/* A request to stop. A signal handler only raises the flag; work notices it, fails with
 * ERROR_INTERRUPTED and cleans up as after any other failure. */
#pragma once

#include "base/error.h"

/* Safe in a signal handler. */
void interrupt_request(int signal_number);

/* The signal that asked, or 0. */
int interrupt_signal(void);

/* Fails once a stop has been requested. */
int interrupt_check(struct error *err);

/* Waits until a read of `fd` would not block, or a stop is requested. */
int interrupt_wait_readable(int fd, struct error *err);
