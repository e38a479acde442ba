/* Protobuf messages and Java's byte arrays as HFiles hold them: preceded by their length. */
#pragma once

#include "base/buffer.h"

#include <protobuf-c/protobuf-c.h>

void message_encode(struct buffer *out, const ProtobufCMessage *message);

/* Takes a message off the front of `in`; NULL if it is malformed. Release it with message_free. */
void *message_take(const ProtobufCMessageDescriptor *type, struct bytes *in);
void message_free(void *message);

/* The same for an array, whose length is a Hadoop vint. */
bool byte_array_take(struct bytes *in, struct bytes *array);
