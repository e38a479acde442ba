#include "reader/table_files.h"

#include <stdlib.h>

static int compare_families(const void *a, const void *b)
{
    return bytes_compare(((const struct table_family *)a)->name,
                         ((const struct table_family *)b)->name);
}

static int compare_first_rows(const void *a, const void *b)
{
    return bytes_compare(((const struct table_member *)a)->file->first_row,
                         ((const struct table_member *)b)->file->first_row);
}

static struct table_family *find_family(const struct table_reader *table, const char *name)
{
    struct table_family wanted = {.name = bytes_of_string(name)};
    return bsearch(&wanted, table->families, table->family_count, sizeof wanted, compare_families);
}

static void list_families(struct table_reader *table, const struct table_source *source)
{
    struct table_family *families = NEW_ARRAY(struct table_family, source->file_count);
    for (size_t i = 0; i < source->file_count; i++)
        families[i].name = bytes_of_string(source->files[i].family);
    qsort(families, source->file_count, sizeof *families, compare_families);
    for (size_t i = 0; i < source->file_count; i++)
        if (!i || compare_families(&families[table->family_count - 1], &families[i]))
            families[table->family_count++] = families[i];
    table->families = families;

    for (size_t i = 0; i < source->family_count; i++) {
        struct table_family *family = find_family(table, source->families[i].name);
        if (family)
            family->layout = &source->families[i];
    }
}

struct table_reader *table_reader_new(const struct table_source *source)
{
    struct table_reader *table = NEW(struct table_reader);
    pthread_mutex_init(&table->lock, NULL);
    table->now = source->now;
    table->scan_elsewhere = source->scan_elsewhere;
    table->context = source->context;
    list_families(table, source);
    table->members = NEW_ARRAY(struct table_member, source->file_count);
    table->member_count = source->file_count;
    for (size_t i = 0; i < source->file_count; i++) {
        const struct table_file *file = &source->files[i];
        table->members[i].file = file;
        table->members[i].family = (size_t)(find_family(table, file->family) - table->families);
    }
    qsort(table->members, table->member_count, sizeof *table->members, compare_first_rows);
    return table;
}

static void free_hfile(struct hfile *hfile)
{
    if (hfile)
        hfile_close(hfile);
    free(hfile);
}

void table_reader_free(struct table_reader *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->member_count; i++)
        free_hfile(table->members[i].open);
    pthread_mutex_destroy(&table->lock);
    free(table->members);
    free(table->families);
    free(table);
}

/* Scans pass over files by the rows that are stated for them, so a wrong statement hides cells. */
static int check_statement(const struct hfile *hfile, const struct table_file *file,
                           struct fault *fault)
{
    if (!hfile_is_empty(hfile) && bytes_equal(hfile->first_key.row, file->first_row) &&
        bytes_equal(hfile->last_key.row, file->last_row) &&
        bytes_equal(hfile->first_key.family, bytes_of_string(file->family)))
        return 0;
    return fault_set(fault, 0, "the file's rows or family are not those recorded for it");
}

static struct hfile *open_hfile(const struct table_file *file, struct error *err)
{
    struct hfile *hfile = NEW(struct hfile);
    struct fault fault;
    if (hfile_open(hfile, file->path, &fault) == 0 && check_statement(hfile, file, &fault) == 0)
        return hfile;
    fault_report(&fault, file->path, err);
    free_hfile(hfile);
    return NULL;
}

/* Opening happens outside the lock. Of two threads that open one file, the second closes its own.
 */
const struct hfile *table_borrow(struct table_reader *table, struct table_member *member,
                                 struct error *err)
{
    pthread_mutex_lock(&table->lock);
    member->users++;
    struct hfile *shared = member->open;
    pthread_mutex_unlock(&table->lock);
    if (shared)
        return shared;

    struct hfile *own = open_hfile(member->file, err);
    if (!own) {
        table_return(table, member);
        return NULL;
    }
    pthread_mutex_lock(&table->lock);
    if (!member->open)
        member->open = own;
    shared = member->open;
    pthread_mutex_unlock(&table->lock);
    if (shared != own)
        free_hfile(own);
    return shared;
}

/* Puts the member in the ring, and gives the file that this pushes out of use, if any. */
static struct hfile *linger(struct table_reader *table, struct table_member *member)
{
    struct table_member **slot = &table->recent[table->next_recent++ % TABLE_IDLE_FILES];
    struct table_member *oldest = *slot;
    *slot = member;
    member->lingers = true;
    if (!oldest)
        return NULL;
    oldest->lingers = false;
    if (oldest->users)
        return NULL;
    struct hfile *unused = oldest->open;
    oldest->open = NULL;
    return unused;
}

void table_return(struct table_reader *table, struct table_member *member)
{
    pthread_mutex_lock(&table->lock);
    struct hfile *unused = --member->users || member->lingers ? NULL : linger(table, member);
    pthread_mutex_unlock(&table->lock);
    free_hfile(unused);
}

int table_earliest_put(struct table_reader *table, size_t family, int64_t *timestamp,
                       struct error *err)
{
    pthread_mutex_lock(&table->lock);
    struct stated known = table->families[family].earliest_put;
    pthread_mutex_unlock(&table->lock);
    *timestamp = known.present ? known.value : INT64_MAX;
    if (known.present)
        return 0;

    for (size_t i = 0; i < table->member_count; i++) {
        struct table_member *member = &table->members[i];
        if (member->family != family)
            continue;
        const struct hfile *hfile = table_borrow(table, member, err);
        if (!hfile)
            return -1;
        int64_t own = hfile->info.earliest_put.present ? hfile->info.earliest_put.value : INT64_MIN;
        *timestamp = own < *timestamp ? own : *timestamp;
        table_return(table, member);
    }
    pthread_mutex_lock(&table->lock);
    table->families[family].earliest_put = stated(*timestamp);
    pthread_mutex_unlock(&table->lock);
    return 0;
}

int table_reader_has_tags(struct table_reader *table, bool *has_tags, struct error *err)
{
    *has_tags = false;
    for (size_t i = 0; i < table->member_count && !*has_tags; i++) {
        const struct hfile *hfile = table_borrow(table, &table->members[i], err);
        if (!hfile)
            return -1;
        *has_tags = hfile->info.max_tags_size.value > 0;
        table_return(table, &table->members[i]);
    }
    return 0;
}
