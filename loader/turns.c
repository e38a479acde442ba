#include "loader/turns.h"

#include "base/memory.h"

#include <stdlib.h>

struct name_set {
    const char **names;
    size_t count;
};

static bool has_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(names[i], name))
            return true;
    return false;
}

static void add_name(struct name_set *set, const char *name, struct arena *arena)
{
    if (!has_name(set->names, set->count, name))
        *ARENA_PUSH(arena, set->names, set->count) = arena_string(arena, name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int find_relatives(struct database *catalog, const char *const *names, size_t count,
                          struct arena *arena, struct name_set *set, struct error *err)
{
    *set = (struct name_set){0};
    for (size_t i = 0; i < count; i++)
        add_name(set, names[i], arena);
    database_begin_read(catalog);
    for (size_t i = 0; i < set->count; i++) {
        const struct table_layout *layout = catalog_layout(catalog, set->names[i], arena);
        if (layout && layout->index_of)
            add_name(set, layout->index_of, arena);
        for (size_t index = 0; layout && index < layout->index_count; index++)
            add_name(set, layout->indexes[index].table->name.full, arena);
    }
    if (set->count)
        qsort(set->names, set->count, sizeof *set->names, compare_names);
    return database_end_read(catalog, err);
}

static bool covers_all(const struct turns *turns, const struct name_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (!turns_cover(turns, set->names[i]))
            return false;
    return true;
}

static void release_locks(struct turns *turns)
{
    for (; turns->count; turns->count--)
        lock_release(&turns->locks[turns->count - 1]);
}

static int take_locks(struct turns *turns, const struct name_set *set, const char *lock_dir,
                      const struct writer_options *writer, struct error *err)
{
    turns->names = set->names;
    turns->locks = ARENA_ARRAY(&turns->arena, struct lock, set->count);
    for (; turns->count < set->count; turns->count++) {
        const char *name = set->names[turns->count];
        /* A full name can be too long for a file. */
        const char *path = arena_format(&turns->arena, "%s/table-%s", lock_dir,
                                        digest_hex(digest_of(bytes_of_string(name))).text);
        const char *what = arena_format(&turns->arena, "the table %s", name);
        if (lock_take(&turns->locks[turns->count], path, what, writer, err) < 0)
            return -1;
    }
    return 0;
}

int turns_take(struct turns *turns, const char *const *names, size_t count, const char *lock_dir,
               struct database *catalog, const struct writer_options *writer, struct error *err)
{
    release_locks(turns);
    /* A table may gain an index while we wait for it, so look again once it is ours. */
    for (;;) {
        struct name_set wanted;
        if (find_relatives(catalog, names, count, &turns->arena, &wanted, err) < 0)
            return -1;
        if (covers_all(turns, &wanted))
            return 0;
        release_locks(turns);
        if (take_locks(turns, &wanted, lock_dir, writer, err) < 0)
            return -1;
    }
}

void turns_release(struct turns *turns)
{
    release_locks(turns);
    arena_release(&turns->arena);
    *turns = (struct turns){0};
}

bool turns_cover(const struct turns *turns, const char *name)
{
    return has_name(turns->names, turns->count, name);
}
