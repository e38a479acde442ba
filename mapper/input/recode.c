#include "mapper/input/recode.h"

#include "base/memory.h"
#include "base/text.h"

#include <iconv.h>
#include <stdlib.h>

#define INPUT_STEP (64 * KIB)
/* No character grows by more than this, either way. */
#define MAX_GROWTH 16

struct encoder {
    iconv_t converter;
    struct buffer converted; /* only for a stream, whose reader may ask for half a character */
    size_t given;
};

static struct encoder *open_converter(const char *to, const char *from, const char *encoding,
                                      struct error *err)
{
    /* A suffix such as //IGNORE would drop bytes silently, and "" means the locale's. */
    iconv_t converter = *encoding && !strchr(encoding, '/') ? iconv_open(to, from) : NULL;
    if (!converter || (intptr_t)converter == -1) {
        error_record(err, ERROR_USAGE, "%s is not an encoding; `iconv -l` lists them",
                     text_quote(bytes_of_string(encoding)).text);
        return NULL;
    }
    struct encoder *encoder = NEW(struct encoder);
    encoder->converter = converter;
    return encoder;
}

static void free_converter(void *state)
{
    struct encoder *encoder = state;
    if (!encoder)
        return;
    iconv_close(encoder->converter);
    buffer_release(&encoder->converted);
    free(encoder);
}

/* Converts as much as it can, and gives how many bytes that took. Empty text flushes a letter that
 * the converter held back in case an accent followed. */
static size_t convert(iconv_t converter, struct buffer *out, struct bytes text)
{
    char *in = (char *)text.data;
    size_t left = text.len;
    size_t room = (text.len + 1) * MAX_GROWTH;
    char *at = (char *)buffer_reserve(out, room);
    iconv(converter, text.len ? &in : NULL, &left, &at, &room);
    buffer_commit(out, (uint8_t *)at);
    return text.len - left;
}

static ssize_t recode_fill(struct stream *self, uint8_t *out, size_t len, struct error *err)
{
    struct encoder *e = self->state;
    while (e->given == e->converted.len) {
        struct bytes in;
        if (stream_peek(self->below, INPUT_STEP, &in, err) < 0)
            return -1;
        e->given = e->converted.len = 0;
        size_t used =
            convert(e->converter, &e->converted, bytes_of(in.data, size_min(in.len, INPUT_STEP)));
        if (!in.len && !e->converted.len)
            return 0;
        if (in.len && !used) {
            buffer_append_byte(&e->converted, 0xFF);
            used = 1;
        }
        stream_skip(self->below, used);
    }
    len = size_min(len, e->converted.len - e->given);
    memcpy(out, e->converted.data + e->given, len);
    e->given += len;
    return (ssize_t)len;
}

int recode_check(const char *encoding, struct error *err)
{
    struct encoder *decoder = open_converter("UTF-8", encoding, encoding, err);
    int rc = decoder ? 0 : -1;
    free_converter(decoder);
    return rc;
}

int recode_open(struct stream *stream, struct stream *below, const char *encoding,
                struct error *err)
{
    stream->fill = recode_fill;
    stream->free_state = free_converter;
    stream->below = below;
    stream->state = open_converter("UTF-8", encoding, encoding, err);
    return stream->state ? 0 : -1;
}

struct encoder *encoder_open(const char *encoding, struct error *err)
{
    return open_converter(encoding, "UTF-8", encoding, err);
}

int encoder_append(struct encoder *encoder, struct buffer *out, struct bytes text,
                   struct error *err)
{
    if (text.len && convert(encoder->converter, out, text) < text.len)
        return error_set(err, ERROR_FAILED, "cannot turn %s back into its encoding",
                         text_quote(text).text);
    return 0;
}

void encoder_free(struct encoder *encoder)
{
    free_converter(encoder);
}
