#include "mapper/input/name_table.h"

#include "base/hash.h"
#include "base/memory.h"
#include "mapper/input/rows.h"

struct name_slot {
    struct bytes name;
    size_t number;
};

static struct name_slot *find_slot(const struct name_table *table, struct bytes name)
{
    for (size_t at = hash_bytes(name, 0);; at++) {
        struct name_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->name.len || bytes_equal(slot->name, name))
            return slot;
    }
}

static void grow(struct name_table *table, struct arena *arena)
{
    struct name_table old = *table;
    table->capacity = size_max(32, 2 * old.capacity);
    table->slots = ARENA_ARRAY(arena, struct name_slot, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name.len)
            *find_slot(table, old.slots[i].name) = old.slots[i];
}

void name_table_add(struct name_table *table, struct arena *arena, struct bytes name, size_t number)
{
    if (2 * ++table->count > table->capacity)
        grow(table, arena);
    struct name_slot *slot = find_slot(table, name);
    *slot = (struct name_slot){name, slot->name.len ? NAME_AMBIGUOUS : number};
}

size_t name_table_find(const struct name_table *table, struct bytes name)
{
    const struct name_slot *slot = table->count ? find_slot(table, name) : NULL;
    return slot && slot->name.len ? slot->number : NAME_UNKNOWN;
}

/* For the letters that take two bytes in UTF-8. */
static unsigned lower_case(unsigned code)
{
    if ((code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3AB) ||
        (code >= 0x410 && code <= 0x42F))
        return code + 0x20;
    if (code >= 0x400 && code <= 0x40F)
        return code + 0x50;
    if ((code >= 0x100 && code <= 0x137) || (code >= 0x14A && code <= 0x177))
        return code | 1;
    if ((code >= 0x139 && code <= 0x148) || (code >= 0x179 && code <= 0x17E))
        return code + (code & 1);
    return code;
}

struct bytes name_fold(struct buffer *out, struct bytes name)
{
    buffer_assign(out, trim_blanks(name));
    for (size_t i = 0; i < out->len; i++) {
        uint8_t *at = out->data + i;
        if (*at >= 'A' && *at <= 'Z') {
            *at += 'a' - 'A';
        } else if ((*at & 0xE0) == 0xC0 && i + 1 < out->len && (at[1] & 0xC0) == 0x80) {
            unsigned code = lower_case((at[0] & 0x1FU) << 6 | (at[1] & 0x3FU));
            at[0] = (uint8_t)(0xC0 | code >> 6);
            at[1] = (uint8_t)(0x80 | (code & 0x3F));
        }
    }
    return buffer_bytes(out);
}
