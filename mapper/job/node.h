/* A job before it is understood: a tree of texts, lists and maps. The file gives one and flags
 * change it, so both are read by the same code, and every node can say where it was written. */
#pragma once

#include "base/arena.h"

enum node_kind {
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
};

struct member {
    struct node *key; /* a text; NULL in a list */
    struct node *value;
};

struct node {
    enum node_kind kind;
    const char *text; /* "" unless it is a text */
    bool blank;       /* a text where nothing at all was written */
    struct member *members;
    size_t count;

    const char *file; /* the job file, or the flag with its dashes */
    size_t line;      /* 0 for a flag */
};

/* Reads one YAML document; `file` names it in messages. An empty one is an empty map. */
struct node *node_parse_yaml(struct bytes yaml, const char *file, struct arena *arena,
                             struct error *err);

/* New nodes that count as written where `at` was. */
struct node *node_new(struct arena *arena, enum node_kind kind, const struct node *at);
struct node *node_new_text(struct arena *arena, struct bytes text, const struct node *at);
void node_append(struct arena *arena, struct node *parent, struct node *key, struct node *value);

/* Whether two of the language's words are the same: letter case, "-" and "_" do not matter. */
bool word_equal(const char *a, const char *b);

/* The value of the setting `word`, or NULL if it is absent or blank. `map` may be NULL. */
struct node *node_get(const struct node *map, const char *word);

/* A list's elements; anything else but NULL counts as a list of one. */
size_t node_item_count(const struct node *node);
const struct node *node_item(const struct node *node, size_t index);

/* The text with its \xHH escapes undone. */
struct bytes node_unescaped(const struct node *node, struct arena *arena);
/* The text as a path: one in a job file is relative to that file. */
const char *node_path(const struct node *node, struct arena *arena);

/* An ERROR_USAGE that says where the node was written, and the same for an error that is there.
 * Both give -1. */
#define node_error(node, err, ...) \
    (error_record(err, ERROR_USAGE, __VA_ARGS__), node_blame(node, err))
#define node_blame(node, err) (node_record_place(node, err), error_result())
void node_record_place(const struct node *node, struct error *err);

/* Fails unless `node` is a map whose keys are all among `words`, which ends with NULL. */
int node_check_map(const struct node *node, const char *what, const char *const *words,
                   struct error *err);
int node_check_text(const struct node *node, struct error *err);

/* Each of these leaves `out` as it is if `node` is NULL. */
int node_read_text(const struct node *node, const char **out, struct error *err);
int node_read_bool(const struct node *node, bool *out, struct error *err);
int node_read_int(const struct node *node, int64_t low, int64_t high, int64_t *out,
                  struct error *err);
/* The place of the node's text among `words`. */
int node_read_choice(const struct node *node, const char *const *words, size_t count, int *out,
                     struct error *err);
/* "90d", "12h", "30m", "45s", "2w", "10y" or bare seconds. */
int node_read_seconds(const struct node *node, int64_t *out, struct error *err);

struct texts {
    const struct node **items;
    size_t count;
};

/* Adds the texts of a list, or one text. */
int node_read_texts(const struct node *node, struct arena *arena, struct texts *out,
                    struct error *err);
/* The same, but one text is cut at its commas. */
int node_read_names(const struct node *node, struct arena *arena, struct texts *out,
                    struct error *err);
const char **texts_strings(struct texts texts, struct arena *arena);
