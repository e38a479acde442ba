/* Protobuf messages as HFiles hold them: preceded by their length. */
#pragma once

#include "base/buffer.h"

#include <protobuf-c/protobuf-c.h>

void message_encode(struct buffer *out, const ProtobufCMessage *message);

/* The message that `in` begins with, or NULL if it is malformed. Release it with message_free. */
void *message_decode(const ProtobufCMessageDescriptor *type, struct bytes in);
void message_free(void *message);
