/* Text in another encoding, to UTF-8 and back. */
#pragma once

#include "mapper/input/stream.h"

/* Fails with ERROR_USAGE unless iconv knows the encoding. */
int recode_check(const char *encoding, struct error *err);

/* Gives `below` as UTF-8. A byte that the encoding does not have comes out as 0xFF, which is never
 * valid UTF-8, so that whoever counts the lines can say where it is. */
int recode_open(struct stream *stream, struct stream *below, const char *encoding,
                struct error *err);

/* Turns what such a stream gave back into the encoding, piece by piece. */
struct encoder;
struct encoder *encoder_open(const char *encoding, struct error *err);
int encoder_append(struct encoder *encoder, struct buffer *out, struct bytes text,
                   struct error *err);
void encoder_free(struct encoder *encoder);
