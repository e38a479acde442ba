/* The way to the disk. Every call retries short transfers and interrupted calls, and names the
 * path and the cause when it fails. Nothing is durable until it has been synced. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <sys/types.h>

/* All zeros is a closed file, which file_close accepts. Calls that take an offset may run on
 * several threads at once. */
struct file {
    int fd;
    char *path;
};

int file_open(struct file *file, const char *path, struct error *err);
/* A new file, for reading and writing; it is an error if one is there. */
int file_create(struct file *file, const char *path, struct error *err);
/* A scratch file in `dir` that has no name, so that even a killed process leaves nothing. */
int file_create_unnamed(struct file *file, const char *dir, struct error *err);
void file_close(struct file *file);

int file_size(const struct file *file, uint64_t *size, struct error *err);
/* Reads from the current position, and gives less than `len` only at the end. Works on pipes. */
ssize_t file_read(const struct file *file, void *out, size_t len, struct error *err);
/* Reads exactly `len` bytes; reaching the end first is an error. */
int file_read_at(const struct file *file, uint64_t offset, void *out, size_t len,
                 struct error *err);
int file_write_at(const struct file *file, uint64_t offset, struct bytes data, struct error *err);
/* Starts writing a range to the disk without waiting, so that the sync has little left to do. */
void file_start_writeback(const struct file *file, uint64_t offset, uint64_t len);
/* Gives the disk space of a range back, where the file system can. */
void file_discard(const struct file *file, uint64_t offset, uint64_t len);
int file_sync(const struct file *file, struct error *err);

/* Appends a whole file or pipe to `out`; one of more than `limit` bytes is an error. */
int path_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* Creates a file with that content, and syncs it (but not its directory). */
int path_write(const char *path, struct bytes content, struct error *err);

/* As mkdir -p. Each directory that it makes is synced into its parent. */
int path_make_dirs(const char *path, struct error *err);
/* The same with no sync, for directories whose files are moved out or published later. */
int path_make_work_dirs(const char *path, struct error *err);
/* Makes the names in a directory durable. */
int path_sync_dir(const char *path, struct error *err);
/* The same for every directory below it too. */
int path_sync_dirs(const char *path, struct error *err);
int path_rename(const char *from, const char *to, struct error *err);
/* As rm -rf: follows no link, and a path that is not there is no error. */
int path_remove_tree(const char *path, struct error *err);
/* The names in a directory but "." and "..", in bytewise order, held by the arena. */
int path_list(const char *dir, struct arena *arena, char ***names, size_t *count,
              struct error *err);

/* The directory that holds `path`, to be freed. */
char *path_parent(const char *path);
/* As the user knows it. The local copy of a cluster's file has a path that ends in the original's
 * URI, and this gives that end; any other path it gives as it is. */
const char *path_as_named(const char *path);
/* $TMPDIR, or else /tmp. */
const char *path_temp_dir(void);
