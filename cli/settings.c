/* The command settings, which shows and sets what holds for a whole store. */
#include "base/memory.h"
#include "cli/call.h"
#include "cli/output.h"
#include "cli/phrases.h"
#include "loader/snapshot.h"
#include "loader/store.h"

#include <inttypes.h>

#define MIN_REGION_SIZE (64 * KIB)

static void show(struct call *call, const struct catalog_settings *settings)
{
    if (call->json) {
        json_put_int(call->json, "retention_seconds", settings->retention);
        json_put_int(call->json, "region_size", settings->region_size);
        json_put_int(call->json, "compact_after", settings->compact_after);
        return;
    }
    print_line("retention      %s", phrase_period(settings->retention).text);
    print_line("region-size    %s", text_size((uint64_t)settings->region_size).text);
    print_line("compact-after  %" PRId64, settings->compact_after);
}

static int show_stored(struct call *call, struct snapshot *snapshot, struct error *err)
{
    struct catalog_settings settings;
    if (snapshot_settings(snapshot, &settings, err) < 0)
        return -1;
    show(call, &settings);
    return 0;
}

/* Leaves alone those that are not given. */
static int read_options(const struct call *call, struct catalog_settings *settings,
                        struct error *err)
{
    const char *retention = call_option(call, "retention");
    if (retention && !text_parse_seconds(retention, &settings->retention))
        return error_set(err, ERROR_USAGE, "--retention: %s is not a time, such as 12h or 30d",
                         text_quote(bytes_of_string(retention)).text);
    uint64_t size = (uint64_t)settings->region_size;
    if (call_size(call, "region-size", &size, err) < 0 ||
        call_number(call, "compact-after", 0, INT32_MAX, &settings->compact_after, err) < 0)
        return -1;
    if (size < MIN_REGION_SIZE)
        return error_set(err, ERROR_USAGE, "--region-size: %s is too small; give at least %zuK",
                         text_size(size).text, MIN_REGION_SIZE / KIB);
    if (settings->compact_after == 1)
        return error_set(err, ERROR_USAGE,
                         "--compact-after: it takes 2 files to merge; 0 is never");
    settings->region_size = (int64_t)size_min(size, INT64_MAX);
    return 0;
}

static int change(struct call *call, struct store *store, struct error *err)
{
    struct database *catalog = store_catalog(store);
    database_begin_write(catalog);
    struct catalog_settings settings = catalog_settings(catalog);
    if (database_check(catalog, err) < 0 || read_options(call, &settings, err) < 0)
        return -1;
    catalog_put_settings(catalog, &settings);
    if (store_commit_catalog(store, err) < 0)
        return -1;
    call->changed = true;
    store_free_expired(store);
    if (call->json || !call->quiet)
        show(call, &settings);
    return 0;
}

int run_settings(struct call *call, struct error *err)
{
    if (!call_has(call, "retention") && !call_has(call, "region-size") &&
        !call_has(call, "compact-after"))
        return call_with_snapshot(call, show_stored, err);

    /* A mistake should not leave a new store behind. */
    struct catalog_settings trial = {.region_size = MIN_REGION_SIZE};
    struct writer_options options;
    if (read_options(call, &trial, err) < 0 || call_writer_options(call, &options, err) < 0)
        return -1;
    struct store *store = store_open(&options, true, err);
    int rc = store ? change(call, store, err) : -1;
    store_close(store);
    return rc;
}
