/* From what the user named to a list of files, and what the name of a file says about it. */
#pragma once

#include "base/arena.h"
#include "base/counts.h"
#include "mapper/input/spec.h"

#include <stdatomic.h>

/* The list that lies beside saved rejects. A folder of them can be loaded again as it is. */
#define REJECTS_LIST_NAME "_rejects.csv"

struct input {
    struct input_record record; /* the name is the path; the rest is final once it has been read */
    bool is_pipe;
    bool in_folder;
    _Atomic uint64_t members_claimed; /* by the workers that share an archive */
};

struct input_list {
    struct input *inputs;
    size_t count;
    struct arena arena; /* holds the names */
};

/* Appends what an argument stands for: "-", a file, all files under a folder in bytewise order of
 * their paths, or the matches of a shell pattern. A folder `ignored` (or NULL) is not entered. */
int paths_add(struct input_list *list, const char *argument, const struct input_spec *spec,
              const char *ignored, struct error *err);
void paths_release(struct input_list *list);

/* Whether to look into a file in a folder or an archive: it is no system's litter, and `members`
 * chooses it or it is named as an archive that will be opened. */
bool path_is_chosen(const char *path, bool in_archive, const struct input_spec *spec);

/* Whether the spec lets an archive be opened, where it lies. */
bool may_open_archive(const struct input_spec *spec, bool in_archive);

const char *path_base_name(const char *path);

/* The length of a name without an ending such as ".gz". */
size_t path_unpacked_length(const char *path);

/* Whether its ending promises an archive; and whether it promises that or compression. */
bool path_is_archive(const char *path);
bool path_is_packed(const char *path);
