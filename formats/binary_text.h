/* The ways that a text file can hold bytes. */
#pragma once

#include "base/buffer.h"

enum binary_format {
    BINARY_ESCAPED,
    BINARY_HEX,
    BINARY_BASE64,
    BINARY_RAW,
    BINARY_FORMAT_COUNT,
};

extern const char *const binary_format_names[BINARY_FORMAT_COUNT];

/* Appends the bytes that the text stands for. False if it is not in that format. */
bool binary_decode(struct buffer *out, enum binary_format format, struct bytes text);

void base64_append(struct buffer *out, struct bytes raw);
