/* Flags become nodes of the job's tree, in place of what the file has there. A node of the file may
 * be shared through an alias, so it is copied before it is changed. */
#include "base/text.h"
#include "mapper/job/spec.h"

struct overlay {
    struct arena *arena;
    struct node *root;
    const char *name;
    struct node *value;
    struct error *err;
};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static struct node *copy_of(struct overlay *o, const struct node *node)
{
    struct node *copy = node_new(o->arena, node->kind, node);
    copy->text = node->text;
    for (size_t i = 0; i < node->count; i++)
        node_append(o->arena, copy, node->members[i].key, node->members[i].value);
    return copy;
}

static struct node *word_node(struct overlay *o, const char *word)
{
    return node_new_text(o->arena, bytes_of_string(word), o->value);
}

static void put(struct overlay *o, struct node *map, const char *word, struct node *value)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++) {
        if (word_equal(map->members[i].key->text, word)) {
            map->members[i].value = value;
            return;
        }
    }
    if (map->kind == NODE_MAP)
        node_append(o->arena, map, word_node(o, word), value);
}

/* Takes a setting of the file away; one from another flag stays. */
static void drop(struct overlay *o, struct node *map, const char *word)
{
    const struct node *stated = node_get(map, word);
    if (!stated || !stated->line)
        return;
    struct node *blank = word_node(o, "");
    blank->blank = true;
    put(o, map, word, blank);
}

/* The value of a setting, to be changed; a new one if there is none. */
static struct node *open_setting(struct overlay *o, struct node *map, const char *word,
                                 enum node_kind kind)
{
    const struct node *stated = node_get(map, word);
    struct node *own = stated ? copy_of(o, stated) : node_new(o->arena, kind, o->value);
    put(o, map, word, own);
    return own;
}

static struct texts items_of_flag(struct overlay *o)
{
    struct texts items = {0};
    if (!strcmp(o->name, "members"))
        node_read_texts(o->value, o->arena, &items, o->err);
    else
        node_read_names(o->value, o->arena, &items, o->err);
    return items;
}

/* The list that this flag adds to: that of an earlier use of it, never that of the file. */
static struct node *open_list(struct overlay *o, struct node *map, enum node_kind kind)
{
    drop(o, map, o->name);
    return open_setting(o, map, o->name, kind);
}

static void add_items(struct overlay *o, struct node *map)
{
    struct node *list = open_list(o, map, NODE_LIST);
    struct texts items = items_of_flag(o);
    for (size_t i = 0; i < items.count; i++)
        node_append(o->arena, list, NULL, copy_of(o, items.items[i]));
}

/* Cuts "NAME=VALUE" at its last equals sign. */
static bool split_pair(struct overlay *o, const char *pair, struct member *out)
{
    const char *equals = strrchr(pair, '=');
    if (!equals)
        return false;
    out->key = node_new_text(o->arena, bytes_of(pair, (size_t)(equals - pair)), o->value);
    out->value = word_node(o, equals + 1);
    return true;
}

static void add_cells(struct overlay *o, struct node *entry)
{
    struct node *list = open_list(o, entry, NODE_LIST);
    struct texts items = items_of_flag(o);
    for (size_t i = 0; i < items.count; i++) {
        struct node *cell = copy_of(o, items.items[i]);
        struct member pair;
        if (split_pair(o, cell->text, &pair)) {
            cell = node_new(o->arena, NODE_MAP, o->value);
            node_append(o->arena, cell, pair.key, pair.value);
        }
        node_append(o->arena, list, NULL, cell);
    }
}

static struct member *find_field(const struct node *fields, const char *name)
{
    for (size_t i = 0; fields && fields->kind == NODE_MAP && i < fields->count; i++)
        if (!strcmp(fields->members[i].key->text, name))
            return &fields->members[i];
    return NULL;
}

static void set_type(struct overlay *o, struct member typed)
{
    struct node *owner = o->root;
    if (find_field(node_get(node_get(o->root, "repeat"), "fields"), typed.key->text))
        owner = open_setting(o, o->root, "repeat", NODE_MAP);
    struct node *fields = open_setting(o, owner, "fields", NODE_MAP);
    struct member *field = find_field(fields, typed.key->text);
    if (!field) {
        node_append(o->arena, fields, typed.key, typed.value);
    } else if (field->value->kind == NODE_MAP) {
        field->value = copy_of(o, field->value);
        put(o, field->value, "type", typed.value);
    } else {
        field->value = typed.value;
    }
}

static int set_types(struct overlay *o)
{
    struct texts items = items_of_flag(o);
    for (size_t i = 0; i < items.count; i++) {
        struct member typed;
        if (!split_pair(o, items.items[i]->text, &typed))
            return node_error(o->value, o->err, "%s is not FIELD=TYPE, such as temp=double",
                              text_quote(bytes_of_string(items.items[i]->text)).text);
        set_type(o, typed);
    }
    return 0;
}

/* Takes away whatever else in the entry would contradict the flag. */
static void make_way(struct overlay *o, struct node *entry)
{
    static const char *const family_words[] = {FAMILY_WORDS, NULL};
    static const char *const region_words[] = {REGION_WORDS, NULL};
    if (is_among(o->name, family_words) && node_get(entry, "families")) {
        struct node *families = open_setting(o, entry, "families", NODE_MAP);
        for (size_t i = 0; i < families->count; i++) {
            families->members[i].value = copy_of(o, families->members[i].value);
            drop(o, families->members[i].value, o->name);
        }
    }
    if (is_among(o->name, region_words)) {
        drop(o, entry, "splits");
        drop(o, entry, "splits-file");
    }
    if (!strcmp(o->name, "splits") || !strcmp(o->name, "splits-file")) {
        drop(o, entry, "regions");
        drop(o, entry, "split-algorithm");
    }
}

static void set_in_entry(struct overlay *o, struct node *entry)
{
    make_way(o, entry);
    if (!strcmp(o->name, "omit"))
        add_items(o, entry);
    else if (!strcmp(o->name, "cells"))
        add_cells(o, entry);
    else if (!strcmp(o->name, "timestamp"))
        drop(o, entry, o->name);
    else
        put(o, entry, strcmp(o->name, "table") ? o->name : "name", o->value);
}

static bool names_one_table(const struct node *entries)
{
    const struct node *first = node_get(entries->members[0].value, "name");
    for (size_t i = 1; first && i < entries->count; i++) {
        const struct node *name = node_get(entries->members[i].value, "name");
        if (name && strcmp(name->text, first->text) != 0)
            return false;
    }
    return true;
}

static int set_in_entries(struct overlay *o)
{
    struct node *entries = open_setting(o, o->root, "tables", NODE_LIST);
    if (entries->kind != NODE_LIST) {
        struct node *only = entries;
        entries = node_new(o->arena, NODE_LIST, only);
        node_append(o->arena, entries, NULL, only);
        put(o, o->root, "tables", entries);
    }
    if (!entries->count)
        node_append(o->arena, entries, NULL, node_new(o->arena, NODE_MAP, o->value));
    bool is_for_one = !strcmp(o->name, "key") || !strcmp(o->name, "cells");
    if ((is_for_one && entries->count > 1) ||
        (!strcmp(o->name, "table") && !names_one_table(entries)))
        return node_error(o->value, o->err,
                          "the job has %zu entries under tables, and the flag "
                          "cannot say which is meant; change the job file",
                          entries->count);
    for (size_t i = 0; i < entries->count; i++) {
        entries->members[i].value = copy_of(o, entries->members[i].value);
        set_in_entry(o, entries->members[i].value);
    }
    return 0;
}

static int apply_flag(struct overlay *o, const struct job_flag_info *info)
{
    if (!strcmp(info->section, job_flags[0].section)) {
        struct node *input = open_setting(o, o->root, "input", NODE_MAP);
        if (!strcmp(o->name, "missing") || !strcmp(o->name, "members"))
            add_items(o, input);
        else
            put(o, input, o->name, o->value);
        return 0;
    }
    if (!strcmp(o->name, "type"))
        return set_types(o);
    if (!strcmp(o->name, "duplicates") || !strcmp(o->name, "timestamp"))
        put(o, o->root, o->name, o->value);
    return strcmp(o->name, "duplicates") ? set_in_entries(o) : 0;
}

int job_apply_flags(struct node *root, const struct job_flag *flags, size_t count,
                    struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        size_t known = 0;
        while (known < job_flag_count && strcmp(job_flags[known].name, flags[i].name) != 0)
            known++;
        if (known == job_flag_count)
            return error_set(err, ERROR_USAGE, "--%s is no flag of a job", flags[i].name);
        struct node place = {.file = arena_format(arena, "--%s", flags[i].name)};
        struct overlay overlay = {
            .arena = arena,
            .root = root,
            .name = flags[i].name,
            .value = node_new_text(arena, bytes_of_string(flags[i].value), &place),
            .err = err,
        };
        if (apply_flag(&overlay, &job_flags[known]) < 0)
            return -1;
    }
    return 0;
}
