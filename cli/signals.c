#include "cli/signals.h"

#include "base/interrupt.h"

#include <signal.h>
#include <unistd.h>

/* Without SA_RESTART, so that a wait for a lock or for input ends. A signal that we were started
 * to ignore, as by nohup, stays ignored. */
static void handle(int signal_number, void (*handler)(int))
{
    struct sigaction before;
    sigaction(signal_number, NULL, &before);
    if (before.sa_handler != SIG_IGN)
        sigaction(signal_number, &(struct sigaction){.sa_handler = handler}, NULL);
}

/* Unlike SIG_IGN, a handler is not handed down to the programs that we start. */
static void pass(int signal_number)
{
    (void)signal_number;
}

void signals_start(void)
{
    handle(SIGPIPE, pass);
    handle(SIGXFSZ, pass);
}

void signals_defer(void)
{
    handle(SIGINT, interrupt_request);
    handle(SIGTERM, interrupt_request);
    handle(SIGHUP, interrupt_request);
}

void signals_end_by(int signal_number)
{
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    _exit(128 + signal_number); /* it is blocked, or we are a container's first process */
}
