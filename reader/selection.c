#include "reader/selection.h"

#include "reader/bloom_reader.h"

#include <stdlib.h>

static int compare_qualifiers(const void *a, const void *b)
{
    return bytes_compare(*(const struct bytes *)a, *(const struct bytes *)b);
}

static struct selection select_family(struct bytes family, const struct scan *scan,
                                      struct arena *arena)
{
    struct selection selection = {.whole = scan->column_count == 0};
    for (size_t i = 0; i < scan->column_count; i++) {
        const struct scan_column *column = &scan->columns[i];
        if (!bytes_equal(column->family, family))
            continue;
        if (column->whole_family)
            return (struct selection){.whole = true};
        *ARENA_PUSH(arena, selection.qualifiers, selection.count) = column->qualifier;
    }
    if (selection.count)
        qsort(selection.qualifiers, selection.count, sizeof(struct bytes), compare_qualifiers);
    return selection;
}

struct selection *selections_of_scan(const struct table_reader *table, const struct scan *scan,
                                     struct arena *arena)
{
    struct selection *selections = ARENA_ARRAY(arena, struct selection, table->family_count);
    for (size_t i = 0; i < table->family_count; i++)
        selections[i] = select_family(table->families[i].name, scan, arena);
    return selections;
}

int selection_may_be_in(const struct selection *selection, struct bytes row,
                        const struct hfile *hfile, struct fault *fault)
{
    bool by_column = hfile->bloom.type == BLOOM_ROWCOL;
    if (hfile->bloom.type == BLOOM_NONE || (by_column && selection->whole))
        return 1;

    /* A ROWCOL bloom has a family's delete markers under the empty qualifier, so that goes first.
     */
    struct bloom_reader bloom = {.hfile = hfile, .bloom = &hfile->bloom};
    struct cell key = {.row = row};
    int admitted = bloom_reader_admits(&bloom, &key, fault);
    for (size_t i = 0; by_column && admitted == 0 && i < selection->count; i++) {
        key.qualifier = selection->qualifiers[i];
        admitted = bloom_reader_admits(&bloom, &key, fault);
    }
    bloom_reader_release(&bloom);
    return admitted;
}
