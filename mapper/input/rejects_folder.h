/* Rejects on disk: for each file that had some, one of the same name and encoding with its head and
 * those records as they came; and a list of them all. Open, add in input order, finish, free. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct reject {
    uint64_t file_origin; /* tells files apart */
    const char *title, *name;
    const char *encoding; /* empty for UTF-8, which `head` and `raw` are in either way */
    struct bytes head;

    uint64_t line;
    const char *column, *reason;
    struct bytes raw;
};

struct rejects_folder;

/* Nothing is overwritten: if `dir` holds anything, a new folder is made in it. */
struct rejects_folder *rejects_folder_open(const char *dir, struct error *err);
int rejects_folder_add(struct rejects_folder *folder, const struct reject *reject,
                       struct error *err);
/* Makes it all durable, and gives the path of the folder, valid until that is freed. */
const char *rejects_folder_finish(struct rejects_folder *folder, struct error *err);
void rejects_folder_free(struct rejects_folder *folder);
