/* A most-significant-digit radix sort on cached words of the keys.
 *
 * Two things make it quick on real keys. A digit is made only of bits that vary within the group,
 * so shared prefixes cost nothing and a pass takes in three decimal characters, not one. And passes
 * are stable, so a time series is found to be sorted as soon as its station stands alone.
 *
 * Groups wait on a stack of their own, since keys can be long enough to overflow a thread's. */
#include "sorter/batch_sort.h"

#include "base/memory.h"
#include "sorter/order.h"

#include <stdlib.h>

#define INSERTION_LIMIT 20
#define DIGIT_MAX_BITS 11
#define DIGIT_SPANS 3

/* Items whose keys agree up to `depth`, and whose words are those at that depth. */
struct group {
    struct sort_item *items;
    size_t count;
    size_t depth;
};

/* The highest varying bits of a word, which lie in up to three spans. */
struct digit {
    uint64_t mask[DIGIT_SPANS];
    int shift[DIGIT_SPANS];
    int bits;
};

static struct digit choose_digit(uint64_t varying, size_t count)
{
    int wanted = (int)size_min(DIGIT_MAX_BITS, (size_t)(63 - __builtin_clzll(count)));
    struct digit digit = {0};
    for (int span = 0; span < DIGIT_SPANS && varying && digit.bits < wanted; span++) {
        int above = __builtin_clzll(varying);
        int ones = __builtin_clzll(~(varying << above) | 1);
        int width = ones < wanted - digit.bits ? ones : wanted - digit.bits;
        for (int earlier = 0; earlier < span; earlier++)
            digit.shift[earlier] -= width;
        digit.shift[span] = 64 - above - width;
        digit.mask[span] = (((uint64_t)1 << width) - 1) << digit.shift[span];
        digit.bits += width;
        varying &= ~digit.mask[span];
    }
    return digit;
}

static inline size_t digit_of(struct digit digit, uint64_t word)
{
    return (word & digit.mask[0]) >> digit.shift[0] | (word & digit.mask[1]) >> digit.shift[1] |
           (word & digit.mask[2]) >> digit.shift[2];
}

static inline bool item_precedes(struct sort_item a, struct sort_item b, size_t depth)
{
    return a.word != b.word ? a.word < b.word : entry_precedes(a.entry, b.entry, depth);
}

static void insertion_sort(struct group group)
{
    for (size_t i = 1; i < group.count; i++) {
        struct sort_item item = group.items[i];
        size_t at = i;
        for (; at && item_precedes(item, group.items[at - 1], group.depth); at--)
            group.items[at] = group.items[at - 1];
        group.items[at] = item;
    }
}

static bool is_sorted(struct group group)
{
    for (size_t i = 1; i < group.count; i++)
        if (entry_precedes(group.items[i].entry, group.items[i - 1].entry, group.depth))
            return false;
    return true;
}

static uint64_t varying_bits(struct group group)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < group.count; i++)
        varying |= group.items[i].word ^ group.items[0].word;
    return varying;
}

/* Moves a group whose words are all equal on to the next ones; after the key comes the origin.
 * Returns false if the group turns out to be in order. */
static bool deepen(struct group *group)
{
    /* Words that hold origins may look as if they went on, but equal origins are in order. */
    if (is_sorted(*group))
        return false;
    bool keys_go_on = word_goes_on(group->items[0].word);
    group->depth += keys_go_on ? WORD_BYTES : 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct entry *entry = group->items[i].entry;
        group->items[i].word = keys_go_on ? entry_word(entry, group->depth) : entry->origin;
    }
    return true;
}

static void schedule(struct batch_sorter *sorter, struct group group)
{
    if (group.count > INSERTION_LIMIT)
        buffer_append(&sorter->groups, bytes_of(&group, sizeof group));
    else
        insertion_sort(group);
}

static void distribute(struct batch_sorter *sorter, struct group group, struct digit digit)
{
    uint32_t ends[(size_t)1 << DIGIT_MAX_BITS];
    size_t values = (size_t)1 << digit.bits;
    memset(ends, 0, values * sizeof *ends);
    for (size_t i = 0; i < group.count; i++)
        ends[digit_of(digit, group.items[i].word)]++;
    for (uint32_t value = 0, start = 0; value < values; value++) {
        uint32_t count = ends[value];
        ends[value] = start;
        start += count;
    }

    struct sort_item *spare = sorter->items + sorter->capacity;
    for (size_t i = 0; i < group.count; i++)
        spare[ends[digit_of(digit, group.items[i].word)]++] = group.items[i];
    memcpy(group.items, spare, group.count * sizeof *spare);

    for (size_t value = 0, start = 0; value < values; start = ends[value++])
        if (ends[value] - start > 1)
            schedule(sorter, (struct group){group.items + start, ends[value] - start, group.depth});
}

const struct sort_item *batch_sort(struct batch_sorter *sorter, const struct batch *batch)
{
    if (batch->count > sorter->capacity) {
        free(sorter->items);
        sorter->capacity = batch->count + batch->count / 16;
        sorter->items = memory_resize(NULL, 2 * sorter->capacity, sizeof *sorter->items);
    }
    const uint8_t *at = batch->entries.data;
    for (size_t i = 0; i < batch->count; i++) {
        const struct entry *entry = (const struct entry *)at;
        sorter->items[i] = (struct sort_item){entry_word(entry, 0), entry};
        at += entry_size(entry);
    }

    schedule(sorter, (struct group){sorter->items, batch->count, 0});
    while (sorter->groups.len) {
        struct group group;
        sorter->groups.len -= sizeof group;
        memcpy(&group, sorter->groups.data + sorter->groups.len, sizeof group);
        uint64_t varying = varying_bits(group);
        if (varying)
            distribute(sorter, group, choose_digit(varying, group.count));
        else if (deepen(&group))
            schedule(sorter, group);
    }
    return sorter->items;
}

void batch_sorter_release(struct batch_sorter *sorter)
{
    free(sorter->items);
    buffer_release(&sorter->groups);
    *sorter = (struct batch_sorter){0};
}
