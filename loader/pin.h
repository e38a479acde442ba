/* How readers keep their files without writing anything. A reader of the state after change N holds
 * a shared lock on byte N of one empty file, and writers free nothing that such a state needs. */
#pragma once

#include "base/file.h"

/* Makes the file, for a new store. */
int pins_prepare(const char *store_dir, struct error *err);

/* The pin holds until its file is closed, or the process dies. */
int pin_take(struct file *pin, const char *store_dir, int64_t change, struct error *err);

/* Lowers `change` to the oldest one that is pinned, if that is below it. */
int pins_find_oldest(const char *store_dir, int64_t *change, struct error *err);
