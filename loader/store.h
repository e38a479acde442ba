/* A store, for one command that changes it. For one thread at a time.
 *
 * The order is: open, take turns, read the tables, write and sync new files in staging folders,
 * commit (more than once, if need be), close. Nothing shows until a commit, and whatever has not
 * been committed is removed on closing or, after a crash, by the next writer. */
#pragma once

#include "loader/change.h"
#include "loader/turns.h"

struct store;

/* Sweeps up after dead writers. With `create`, makes the store if it is not there. The options must
 * outlive the store. */
struct store *store_open(const struct writer_options *options, bool create, struct error *err);
/* Accepts NULL. What it cannot clear away is a warning, and left for the next writer. */
void store_close(struct store *store);

const struct writer_options *store_options(const struct store *store);
struct database *store_catalog(struct store *store);
/* For what should live as long as the store, as all results below do. */
struct arena *store_arena(struct store *store);

/* As turns_take. They are held until the store is closed. */
int store_take_turns(struct store *store, const char *const *names, size_t count,
                     struct error *err);
const struct turns *store_turns(const struct store *store);

/* A table whose turn is held, by its full name; `*table` is NULL if there is none. */
int store_find_table(struct store *store, const char *name, const struct stored_table **table,
                     struct error *err);

/* The path of a staging folder that is not in use, relative to the store. The caller makes it. */
const char *store_name_staging(struct store *store);
/* A path that is relative to the store, with the store's own before it. */
const char *store_path(struct store *store, const char *path);

/* Makes the change, whole or not at all, and gives its number. The new files of its tables are
 * those in staging folders; each must lie within one region. After ERROR_IN_DOUBT only store_close
 * is legal, and it deletes nothing. */
int store_commit(struct store *store, struct change *change, int64_t *id, struct error *err);

/* For a change that is no more than statements in the catalog: commits its open transaction. */
int store_commit_catalog(struct store *store, struct error *err);

/* Frees the space of what is past the retention. A failure is only a warning. */
void store_free_expired(struct store *store);
