/* One worker's part in settling, shared by the files that do it for each shape of entry. */
#pragma once

#include "pipeline/flow/settle.h"

/* The same for all workers. */
struct settling {
    const struct settle_options *options;
    struct sink_table table;
    const uint32_t *places; /* of each packed slot among the ordered ones */
    const struct bytes *family_names;
};

struct settler {
    const struct settling *settling;
    int worker;
    struct indexer *indexer; /* may be NULL */
    struct cell_counts counts;
    uint64_t rows;

    struct merge *merge;
    const struct entry *entry; /* NULL at the end of the slice */
    const struct entry *next;  /* the one after it, or NULL */
    struct tally taken;
    uint64_t taken_bytes;
};

/* Moves on by one entry; the one that was current is no longer valid. */
static inline int settler_advance(struct settler *s, struct error *err)
{
    tally_entry(&s->taken, s->entry);
    s->taken_bytes += entry_size(s->entry);
    s->entry = s->next;
    return merge_next(s->merge, &s->next, err);
}

int settler_end_row(struct settler *s, struct error *err);

/* Fails with a message that shows both cells; one of type CELL_NONE stands for no value. */
int settler_refuse(const struct settler *s, const struct settled_cell *a,
                   const struct settled_cell *b, const char *advice, struct error *err);
#define ADVICE_CHOOSE "use --duplicates first or last to keep one, or add a field to the key"

/* Each takes all entries of the slice. */
int settle_rows(struct settler *s, struct error *err);
int settle_cells(struct settler *s, struct error *err);
