/* The Java process through which hbulk reaches a cluster. The site's own `hbase` command runs it,
 * so it has the site's version, configuration and credentials. hbulk/Bridge.java lists what it
 * does. */
#pragma once

#include "loader/cluster/words.h"

/* One request and its answer. All zeros is a new one, and it can be used again and again. */
struct exchange {
    struct buffer words; /* the request; later, what holds the answer */
    struct bytes answer; /* followed by BYTES_SLACK readable bytes */
};

/* Starts a request, to which the caller adds any other words. `word` may be NULL. */
struct buffer *exchange_begin(struct exchange *exchange, const char *operation, const char *word);

struct bridge;

/* `arguments` are Hadoop's generic options. Compiles the bridge first if this site has yet to. */
struct bridge *bridge_start(const char *const *arguments, size_t count, struct error *err);
/* Whatever the bridge is doing, it clears away its temporary files and ends. Accepts NULL. */
void bridge_stop(struct bridge *bridge);

/* Any thread may ask. What the bridge refuses is ERROR_USAGE. */
int bridge_ask(struct bridge *bridge, struct exchange *exchange, struct error *err);

/* The same in two halves, for a lone thread that has other work in between. */
void bridge_send(struct bridge *bridge, struct exchange *exchange);
int bridge_receive(struct bridge *bridge, struct exchange *exchange, struct error *err);
