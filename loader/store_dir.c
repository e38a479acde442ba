#include "loader/store_dir.h"

#include "base/file.h"
#include "base/memory.h"
#include "loader/pin.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Only a clear "no" counts as absent, so that whoever opens it reports any other trouble. */
static bool may_have(const char *dir, const char *name)
{
    char *path = memory_format("%s/%s", dir, name);
    struct stat status;
    bool absent = stat(path, &status) < 0 && (errno == ENOENT || errno == ENOTDIR);
    free(path);
    return !absent;
}

bool store_exists(const char *dir)
{
    return may_have(dir, CATALOG_NAME) || (may_have(dir, STORE_DATA) && may_have(dir, STORE_LOCKS));
}

static int open_if_filled(struct database *catalog, const char *dir, bool create, bool *is_blank,
                          struct error *err)
{
    /* In this order, because a writer makes the catalog first and the data later. */
    bool has_data = may_have(dir, STORE_DATA);
    *is_blank = !may_have(dir, CATALOG_NAME);
    if (!*is_blank || (create && !has_data)) {
        char *path = memory_format("%s/" CATALOG_NAME, dir);
        int rc = catalog_open(catalog, path, *is_blank, is_blank, err);
        free(path);
        if (rc < 0)
            return -1;
    }
    if (*is_blank && has_data)
        return error_set(err, ERROR_FAILED,
                         "%s has a folder " STORE_DATA ", but its " CATALOG_NAME
                         " is missing or empty; if it was a store, restore the catalog from a "
                         "backup, and otherwise choose another folder",
                         dir);
    return 0;
}

int store_open_catalog(struct database *catalog, const char *dir, bool create, struct error *err)
{
    bool is_blank;
    if ((create && path_make_dirs(dir, err) < 0) ||
        open_if_filled(catalog, dir, create, &is_blank, err) < 0)
        return -1;
    if (!is_blank)
        return 0;
    if (!create)
        return error_set(err, ERROR_USAGE, "there is no store at %s; `hbulk import` makes one",
                         dir);
    return pins_prepare(dir, err) < 0 ? -1 : catalog_format(catalog, err);
}
