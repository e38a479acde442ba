/* Bytes as text for people: HBase's escapes, quotations in messages, sizes, near misses. */
#pragma once

#include "base/buffer.h"

/* Appends as HBase's Bytes.toStringBinary does: printable ASCII but the backslash stays, and any
 * other byte becomes \xHH. */
void text_escape(struct buffer *out, struct bytes raw);

/* The inverse, in either letter case. A backslash that begins no \xHH stands for itself. */
void text_unescape(struct buffer *out, struct bytes escaped);

/* Appends what is safe on a terminal: UTF-8 stays, but control characters, direction overrides and
 * bytes that are not UTF-8 become \xHH. */
void text_printable(struct buffer *out, struct bytes raw);

/* The length of the longest prefix that is valid UTF-8. */
size_t text_utf8_prefix(struct bytes raw);

/* A short string returned by value, for use in place: error_set(..., "%s", text_quote(v).text). */
struct phrase {
    char text[256];
};

/* Printable, in double quotes, and clipped with "..." if long. */
struct phrase text_quote(struct bytes raw);
/* "512 B", "1.5 MiB" */
struct phrase text_size(uint64_t bytes);
/* "1,234,567" */
struct phrase text_count(uint64_t count);

/* Reads "64K", "256M", "1.5G", "2GiB" (powers of 1024) or plain bytes. */
bool text_parse_size(const char *text, uint64_t *bytes);

/* Reads "45s", "30m", "12h", "90d", "2w", "10y" (of 365 days) or plain seconds. The result is
 * small enough to be turned into milliseconds. */
bool text_parse_seconds(const char *text, int64_t *seconds);

/* `; did you mean "NAME"?` for the name closest to `word`, or nothing if none is close. */
struct phrase text_suggest(const char *word, const char *const *names, size_t count);
