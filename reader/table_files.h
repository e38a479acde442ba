/* The inside of a table_reader: its files in order of their first rows, each open while any thread
 * uses it and for a little longer. */
#pragma once

#include "reader/hfile.h"
#include "reader/table.h"

#include <pthread.h>

/* How many files stay open for the next scan after their last user has gone. */
#define TABLE_IDLE_FILES 64

struct table_family {
    struct bytes name;
    const struct family_layout *layout; /* NULL if the source does not list it */
    struct stated earliest_put;         /* once it has been looked up */
};

struct table_member {
    const struct table_file *file; /* in the source's array, where a later one outranks */
    size_t family;                 /* an index into the reader's families */
    struct hfile *open;
    int users;
    bool lingers; /* it is in the reader's `recent` */
};

struct table_reader {
    struct table_member *members;
    size_t member_count;
    struct table_family *families; /* those that have files, in bytewise order */
    size_t family_count;
    int64_t now;
    struct cursor *(*scan_elsewhere)(const void *context, const struct scan *scan);
    const void *context;

    pthread_mutex_t lock; /* for `recent`, and for what changes in members and families */
    struct table_member *recent[TABLE_IDLE_FILES]; /* a ring */
    size_t next_recent;
};

static inline bool table_member_overlaps(const struct table_member *member, struct row_range rows)
{
    return bytes_compare(member->file->last_row, rows.start) >= 0 &&
           row_range_reaches(rows, member->file->first_row);
}

/* The open file, which stays so until the matching table_return. */
const struct hfile *table_borrow(struct table_reader *table, struct table_member *member,
                                 struct error *err);
void table_return(struct table_reader *table, struct table_member *member);

/* A timestamp that no put in any file of the family is below. */
int table_earliest_put(struct table_reader *table, size_t family, int64_t *timestamp,
                       struct error *err);
