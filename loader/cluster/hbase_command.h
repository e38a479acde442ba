/* Runs Java classes through the site's `hbase` command, never through a shell. */
#pragma once

#include "base/file.h"

/* All zeros is not running. */
struct hbase_process {
    pid_t pid;
    struct file input;   /* its standard input */
    struct file answers; /* its descriptor 3 */
    struct file log;     /* all that it prints */
};

/* Runs the bridge's main class. The bridge is kept as source inside hbulk, so that building hbulk
 * takes no Java and no HBase. The site's JDK compiles it on first use, into the user's cache. */
int hbase_start_bridge(struct hbase_process *process, const char *const *arguments, size_t count,
                       struct error *err);

/* Ends its input and waits for it. Fails, with the end of its log, unless it exited with 0. */
int hbase_finish(struct hbase_process *process, struct error *err);

/* $VARIABLE/hbulk, or else ~/FALLBACK/hbulk, as the XDG rules have it. */
const char *user_folder(const char *variable, const char *fallback, struct arena *arena,
                        struct error *err);
