#include "mapper/input/paths.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

static size_t length_without(struct bytes name, const char *const *endings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t len = strlen(endings[i]);
        if (name.len > len &&
            !strncasecmp((const char *)name.data + name.len - len, endings[i], len))
            return name.len - len;
    }
    return name.len;
}

size_t path_unpacked_length(const char *path)
{
    static const char *const endings[] = {".gz", ".zst", ".xz", ".bz2"};
    return length_without(bytes_of_string(path), endings, COUNT_OF(endings));
}

bool path_is_archive(const char *path)
{
    static const char *const endings[] = {".zip", ".tar", ".tgz", ".tzst", ".txz", ".tbz2"};
    struct bytes name = bytes_of(path, path_unpacked_length(path));
    return length_without(name, endings, COUNT_OF(endings)) < name.len;
}

bool path_is_packed(const char *path)
{
    return path[path_unpacked_length(path)] || path_is_archive(path);
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_litter(const char *path)
{
    static const char *const names[] = {"_SUCCESS", "Thumbs.db", "desktop.ini", REJECTS_LIST_NAME};
    const char *name = path_base_name(path);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return name[0] == '.';
}

/* A pattern may match the whole path, or what follows any of its slashes. */
static bool matches(const char *pattern, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/')) {
        tail += *tail == '/';
        if (!fnmatch(pattern, tail, FNM_CASEFOLD | FNM_PATHNAME))
            return true;
    }
    return false;
}

bool may_open_archive(const struct input_spec *spec, bool in_archive)
{
    return spec->unpack == UNPACK_ALL || (spec->unpack == UNPACK_ARCHIVES && !in_archive);
}

bool path_is_chosen(const char *path, bool in_archive, const struct input_spec *spec)
{
    if (is_litter(path))
        return false;
    if (!spec->member_count || (path_is_archive(path) && may_open_archive(spec, in_archive)))
        return true;
    char *unpacked = memory_format("%.*s", (int)path_unpacked_length(path), path);
    bool chosen = false;
    for (size_t i = 0; i < spec->member_count && !chosen; i++)
        chosen = matches(spec->members[i], path) || matches(spec->members[i], unpacked);
    free(unpacked);
    return chosen;
}

static void add_file(struct input_list *list, const char *path, const struct stat *status,
                     bool in_folder)
{
    struct input *input = ARRAY_PUSH(list->inputs, list->count);
    input->record.name = arena_string(&list->arena, path);
    input->is_pipe = !S_ISREG(status->st_mode);
    input->record.size = input->is_pipe ? 0 : (uint64_t)status->st_size;
    input->in_folder = in_folder;
}

/* The folders not to enter: those above, which a link may lead back to, and the ignored one. */
struct barred {
    struct stat status;
    const struct barred *next;
};

static bool is_barred(const struct stat *status, const struct barred *barred)
{
    for (; barred; barred = barred->next)
        if (status->st_dev == barred->status.st_dev && status->st_ino == barred->status.st_ino)
            return true;
    return false;
}

static int add_folder(struct input_list *list, const char *folder, const struct input_spec *spec,
                      const struct barred *barred, struct error *err)
{
    struct arena arena = {0};
    char **names;
    size_t count;
    int rc = interrupt_check(err) < 0 ? -1 : path_list(folder, &arena, &names, &count, err);
    const char *slash = *path_base_name(folder) ? "/" : "";
    for (size_t i = 0; rc == 0 && i < count; i++) {
        if (is_litter(names[i]))
            continue;
        const char *path = arena_format(&arena, "%s%s%s", folder, slash, names[i]);
        struct barred entry = {.next = barred};
        if (stat(path, &entry.status) < 0)
            rc = error_system(err, "cannot open %s", path);
        else if (S_ISDIR(entry.status.st_mode) && !is_barred(&entry.status, barred))
            rc = add_folder(list, path, spec, &entry, err);
        else if (S_ISREG(entry.status.st_mode) && path_is_chosen(path, false, spec))
            add_file(list, path, &entry.status, true);
    }
    arena_release(&arena);
    return rc;
}

/* Gives 0, and no error, if there is no such path. */
static int add_path(struct input_list *list, const char *path, const struct input_spec *spec,
                    const char *ignored, struct error *err)
{
    struct barred other = {0}, self = {0};
    if (stat(path, &self.status) < 0)
        return errno == ENOENT ? 0 : error_system(err, "cannot open %s", path);
    if (!S_ISDIR(self.status.st_mode)) {
        add_file(list, path, &self.status, false);
        return 1;
    }
    if (ignored && stat(ignored, &other.status) == 0)
        self.next = &other;
    return add_folder(list, path, spec, &self, err) < 0 ? -1 : 1;
}

static int add_matches(struct input_list *list, const char *pattern, const struct input_spec *spec,
                       const char *ignored, struct error *err)
{
    glob_t found = {0};
    int rc = 0;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        rc = error_set(err, ERROR_REFUSED, "%s: no such file or folder", pattern);
    for (size_t i = 0; rc >= 0 && i < found.gl_pathc; i++)
        if ((rc = add_path(list, found.gl_pathv[i], spec, ignored, err)) == 0)
            rc = error_system(err, "cannot open %s", found.gl_pathv[i]);
    globfree(&found);
    return rc;
}

static int compare_inputs(const void *a, const void *b)
{
    return strcmp(((const struct input *)a)->record.name, ((const struct input *)b)->record.name);
}

int paths_add(struct input_list *list, const char *argument, const struct input_spec *spec,
              const char *ignored, struct error *err)
{
    if (!strcmp(argument, "-")) {
        for (size_t i = 0; i < list->count; i++)
            if (!strcmp(list->inputs[i].record.name, "-"))
                return error_set(err, ERROR_USAGE, "the standard input is named twice");
        add_file(list, argument, &(struct stat){0}, false);
        return 0;
    }
    size_t first = list->count;
    int rc = add_path(list, argument, spec, ignored, err);
    if (rc == 0)
        rc = add_matches(list, argument, spec, ignored, err);
    if (list->count > first)
        qsort(list->inputs + first, list->count - first, sizeof *list->inputs, compare_inputs);
    return rc < 0 ? -1 : 0;
}

void paths_release(struct input_list *list)
{
    free(list->inputs);
    arena_release(&list->arena);
    *list = (struct input_list){0};
}
