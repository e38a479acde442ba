/* The HFiles under a store's data folder: putting them there, and taking them away.
 *
 * A file's name starts with the id of the writer that put it there. So what a dead writer left can
 * be told from a live one's work, and from files that hbulk does not know, which it leaves alone.
 * Folders are made and pruned on the way, so only one process at a time may be in these calls. */
#pragma once

#include "loader/change.h"

#define WRITER_ID_LEN 16

/* For one writer; `placed` starts at 0. */
struct file_namer {
    char writer_id[WRITER_ID_LEN + 1];
    uint32_t placed;
};

/* Moves the synced files that the change has in the staging folder to their places, syncs the
 * folders, and corrects the records. */
int data_files_place(const char *store_dir, struct change *change, struct file_namer *namer,
                     struct arena *arena, struct error *err);

/* Removes that writer's files which the catalog does not name. It walks the whole data folder. */
int data_files_remove_strays(const char *store_dir, const char *writer_id, struct database *catalog,
                             struct error *err);

/* A file that is gone already is no error. */
int data_file_remove(const char *store_dir, const char *path, struct error *err);
