/* A folder that appears whole, by one rename. It is filled under a hidden name beside its place.
 * That name is always the same, so the next attempt clears away what a killed one left. */
#pragma once

#include "loader/lock.h"

/* All zeros is closed. */
struct output_folder {
    const char *work; /* where to write */
    const char *place;
    struct lock lock;
    struct arena arena;
};

/* ERROR_USAGE unless `path` is new or an empty folder. Close the folder after a failure too. */
int output_folder_open(struct output_folder *folder, const char *path, struct error *err);

/* Every file below the work folder must have been synced; this syncs the folders. */
int output_folder_publish(struct output_folder *folder, struct error *err);

/* Removes what was not published. */
void output_folder_close(struct output_folder *folder);
