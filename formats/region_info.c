#include "formats/region_info.h"

#include "formats/hfile.pb-c.h"
#include "formats/message.h"

#define MAGIC "PBUF"
#define MAGIC_SIZE 4

bool region_info_decode(struct bytes content, struct arena *arena, struct bytes *start,
                        struct bytes *stop)
{
    if (content.len < MAGIC_SIZE || memcmp(content.data, MAGIC, MAGIC_SIZE) != 0)
        return false;
    content = bytes_after(content, MAGIC_SIZE);
    Hfile__RegionInfo *message = message_take(&hfile__region_info__descriptor, &content);
    if (!message)
        return false;
    *start = arena_bytes(arena, bytes_of(message->start_key.data, message->start_key.len));
    *stop = arena_bytes(arena, bytes_of(message->end_key.data, message->end_key.len));
    message_free(message);
    return true;
}
