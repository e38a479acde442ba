#include "formats/message.h"

#include "formats/vint.h"

void message_encode(struct buffer *out, const ProtobufCMessage *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t *at = store_varint(buffer_reserve(out, VARINT_MAX_SIZE + size), size);
    buffer_commit(out, at + protobuf_c_message_pack(message, at));
}

void *message_take(const ProtobufCMessageDescriptor *type, struct bytes *in)
{
    const uint8_t *end = in->data + in->len;
    uint64_t size;
    const uint8_t *at = load_varint(in->data, end, &size);
    if (!at || size > (size_t)(end - at))
        return NULL;
    *in = bytes_of(at + size, (size_t)(end - at) - size);
    return protobuf_c_message_unpack(type, NULL, size, at);
}

void message_free(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}

bool byte_array_take(struct bytes *in, struct bytes *array)
{
    const uint8_t *end = in->data + in->len;
    int64_t size;
    const uint8_t *at = load_vint(in->data, end, &size);
    if (!at || size < 0 || size > end - at)
        return false;
    *array = bytes_of(at, (size_t)size);
    *in = bytes_of(at + size, (size_t)(end - at - size));
    return true;
}
