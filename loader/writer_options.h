/* What every command that changes a store says of itself. */
#pragma once

#include "base/error.h"

enum notice_kind {
    NOTICE_INFO,    /* such as whom the writer is waiting for */
    NOTICE_WARNING, /* the command succeeds, but something needs a look */
};

struct writer_options {
    const char *dir;
    /* The command line, for the history and for writers that have to wait for this one. */
    const char *command;
    /* Takes one line for the user, which may quote users' bytes as they are. May be NULL. */
    void (*notify)(void *context, enum notice_kind kind, const char *text);
    void *context;
};

void writer_notify(const struct writer_options *options, enum notice_kind kind, const char *format,
                   ...) PRINTF_LIKE(3);
