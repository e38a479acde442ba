#include "pipeline/flow/sorting.h"

int sorting_add(void *sorting, int worker, const struct batch *batch, struct error *err)
{
    struct sorting *self = sorting;
    struct tally tally = {0};
    for (size_t at = 0; at < batch->entries.len;) {
        const struct entry *entry = (const struct entry *)(batch->entries.data + at);
        tally_entry(&tally, entry);
        at += entry_size(entry);
    }
    self->entries += tally.entries;
    self->hash_sum += tally.hash_sum;
    return sorter_add(self->sorter, worker, batch, err);
}

void sorting_taken(struct sorting *sorting, struct tally tally)
{
    sorting->entries -= tally.entries;
    sorting->hash_sum -= tally.hash_sum;
}

int sorting_check(const struct sorting *sorting, struct error *err)
{
    if (!sorting->entries && !sorting->hash_sum)
        return 0;
    return accounts_differ("the rows that left the sort are not those that entered it", err);
}

int accounts_differ(const char *what, struct error *err)
{
    return error_set(err, ERROR_FAILED,
                     "%s, which points to faulty memory or a bug in hbulk; nothing was loaded",
                     what);
}
