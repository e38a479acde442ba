/* A sorter that keeps accounts, to prove that what came out is what went in. */
#pragma once

#include "base/hash.h"
#include "sorter/sorter.h"

/* Of a set of entries, in any order. */
struct tally {
    uint64_t entries;
    uint64_t hash_sum;
};

static inline void tally_entry(struct tally *tally, const struct entry *entry)
{
    tally->entries++;
    tally->hash_sum += hash_bytes(bytes_of(entry, entry_size(entry)), 0);
}

struct sorting {
    struct sorter *sorter;
    /* What was added, less what was taken. */
    _Atomic uint64_t entries;
    _Atomic uint64_t hash_sum;
};

/* As sorter_add; `sorting` is a struct sorting, so that this can be a mapper's `emit`. */
int sorting_add(void *sorting, int worker, const struct batch *batch, struct error *err);

/* Reports entries that were written, or dropped as duplicates. */
void sorting_taken(struct sorting *sorting, struct tally tally);

/* Fails unless exactly what was added has been taken. */
int sorting_check(const struct sorting *sorting, struct error *err);

/* The failure of any check that a load makes of itself. */
int accounts_differ(const char *what, struct error *err);
