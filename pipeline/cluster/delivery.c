#include "pipeline/cluster/delivery.h"

#include "base/memory.h"
#include "loader/placement.h"
#include "pipeline/cluster/phoenix.h"
#include "pipeline/cluster/rows.h"
#include "pipeline/cluster/upload.h"
#include "pipeline/rewrite.h"

#include <unistd.h>

/* HBase's loader lists all of a table's regions for each parcel, so beyond this they share. */
#define MAX_PARCELS 256
/* Each further attempt takes a region that splits, or a server that dies, in just that moment. */
#define MAX_ATTEMPTS 4

/* In the order of loading. Rows come before their index, so that no entry refers to nothing. Before
 * both, Phoenix is told to doubt the entries that are about to change, as in its own writes. */
enum step_kind {
    STEP_DOUBTS,
    STEP_ROWS,
    STEP_INDEX,
    STEP_KIND_COUNT,
};

struct parcel {
    const char *receipt;
    struct bytes files; /* words: the family and the uploaded name of each */
};

struct step {
    enum step_kind kind;
    const struct manifest_table *table;
    struct parcel *parcels;
    size_t parcel_count;
};

static const struct manifest_table *indexed_table(const struct delivery *d,
                                                  const struct table_layout *index)
{
    const struct manifest_table *table = d->load->tables;
    while (strcmp(table->layout->name.full, index->index_of) != 0)
        table++;
    return table;
}

/* Phoenix looks for a doubted entry's row in as many buckets as the index has, not the table. */
static bool can_doubt(const struct delivery *d, const struct table_layout *index)
{
    uint32_t salt = index->phoenix ? indexed_table(d, index)->layout->keys->salt : 0;
    return index->phoenix && (!salt || salt == index->keys->salt);
}

static bool has_step(const struct delivery *d, const struct table_layout *layout,
                     enum step_kind kind)
{
    return (kind == STEP_ROWS) == !layout->index_of &&
           (kind != STEP_DOUBTS || can_doubt(d, layout));
}

static const char *receipt_path(struct delivery *d, const char *receipt)
{
    return arena_format(store_arena(d->store), "%s/%s", d->dir, receipt);
}

static bool all_fit(const struct manifest_table *files, const struct splits *splits)
{
    for (size_t i = 0; i < files->file_count; i++)
        if (!file_fits_one_region(&files->files[i], splits))
            return false;
    return true;
}

static int pack(struct delivery *d, enum step_kind kind, struct manifest_table files,
                const struct splits *splits, struct parcel *parcel, struct upload *upload,
                struct error *err)
{
    struct arena *arena = store_arena(d->store);
    const char *root = d->dir;
    if (kind == STEP_DOUBTS || !all_fit(&files, splits)) {
        struct rewrite rewrite = {
            .from_root = d->dir,
            .files = files.files,
            .file_count = files.file_count,
            .view = VIEW_STORED,
            .substitute = kind == STEP_DOUBTS ? phoenix_doubts : NULL,
            .context = files.layout,
            .layout = files.layout,
            .splits = splits,
            .to_root = root = store_options(d->store)->dir,
            .dir = store_name_staging(d->store),
        };
        files = (struct manifest_table){0};
        if (rewrite_files(&rewrite, d->resources, arena, &files, err) < 0)
            return -1;
    }
    struct buffer words = {0};
    for (size_t i = 0; i < files.file_count; i++) {
        const char *name = arena_format(arena, "%08zx", d->uploads++);
        upload_add(upload, root, &files.files[i], name, arena);
        words_add_text(&words, files.files[i].family);
        words_add_text(&words, name);
    }
    parcel->files = arena_bytes(arena, buffer_bytes(&words));
    buffer_release(&words);
    return 0;
}

static int pack_step(struct delivery *d, struct step *step, struct upload *upload,
                     struct error *err)
{
    struct arena *arena = store_arena(d->store);
    const struct manifest_table *table = step->table;
    const char *name = table->layout->name.full;
    struct existing_table live;
    if (cluster_describe(d->cluster, name, &live, err) < 0)
        return -1;
    const struct splits *splits = live.layout ? &live.splits : &table->splits;
    size_t width = divide_up(table->splits.count + 1, MAX_PARCELS);
    for (size_t first = 0, end = 0; first < table->file_count; first = end) {
        size_t number = table->files[first].region / width;
        while (end < table->file_count && table->files[end].region / width == number)
            end++;
        struct parcel parcel = {.receipt =
                                    arena_format(arena, "loaded-%s-%d-%zu",
                                                 digest_hex(digest_of(bytes_of_string(name))).text,
                                                 step->kind, number)};
        if (access(receipt_path(d, parcel.receipt), F_OK) == 0)
            continue;
        struct manifest_table files = {table->layout, .files = table->files + first,
                                       .file_count = end - first};
        if (pack(d, step->kind, files, splits, &parcel, upload, err) < 0)
            return -1;
        *ARENA_PUSH(arena, step->parcels, step->parcel_count) = parcel;
    }
    return 0;
}

int delivery_stage(struct delivery *d, struct error *err)
{
    struct upload upload = {0};
    d->steps = NULL;
    d->step_count = 0;
    for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++) {
        for (size_t i = 0; i < d->load->table_count; i++) {
            if (!has_step(d, d->load->tables[i].layout, kind))
                continue;
            struct step *step = ARENA_PUSH(store_arena(d->store), d->steps, d->step_count);
            *step = (struct step){.kind = kind, .table = &d->load->tables[i]};
            if (pack_step(d, step, &upload, err) < 0)
                return -1;
        }
    }
    return upload_run(&upload, d->cluster, d->resources, err);
}

/* Gives 1 if others have written to rows of the load since its timestamp. */
static int was_overtaken(struct delivery *d, const struct manifest_table *table, struct error *err)
{
    struct live_table live = {d->cluster->bridge, table->layout->name.full, d->load->timestamp + 1};
    int found = live_has_cells(&live, err);
    if (found <= 0)
        return found;
    struct table_reader *reader = read_recorded_files(d->dir, table->files, table->file_count,
                                                      table->layout, 0, store_arena(d->store));
    struct scan scan = {.view = VIEW_STORED};
    struct cursor *newer = live_rows_of(&live, table_reader_scan(reader, &scan));
    found = newer->next(newer, &(struct cell){0}, err);
    newer->close(newer);
    table_reader_free(reader);
    return found;
}

/* Phoenix trusts a finished entry for good, and ours know nothing of a write that overtook them.
 * Those that stay in doubt it checks against the table as queries meet them. Gives 1 if they
 * should. */
static int stays_in_doubt(struct delivery *d, const struct table_layout *index, struct error *err)
{
    int overtaken = was_overtaken(d, indexed_table(d, index), err);
    if (overtaken <= 0)
        return overtaken;
    writer_notify(store_options(d->store), NOTICE_WARNING,
                  can_doubt(d, index)
                      ? "rows of this load have later writes, so its entries in %s are left for "
                        "Phoenix to verify; queries are right, but slower until it has"
                      : "rows of this load have later writes, and Phoenix cannot verify an index "
                        "that is salted unlike its table; drop %s and create it again",
                  index->name.full);
    return can_doubt(d, index);
}

/* Gives 1 if HBase took every parcel whole. */
static int load_step(struct delivery *d, const struct step *step, struct error *err)
{
    const struct table_layout *layout = step->table->layout;
    const char *name = layout->name.full;
    bool would_verify = step->kind == STEP_INDEX && layout->phoenix && step->parcel_count;
    int left_out = would_verify ? stays_in_doubt(d, layout, err) : 0;
    if (left_out)
        return left_out;
    struct buffer *request = cluster_request(d->cluster, "load", name);
    for (size_t i = 0; i < step->parcel_count; i++) {
        words_add_text(request, receipt_path(d, step->parcels[i].receipt));
        words_add(request, step->parcels[i].files);
    }
    return cluster_ask(d->cluster, err) < 0 ? error_wrap(err, "table %s", name)
                                            : (int)words_take_number(&d->cluster->exchange.answer);
}

int delivery_load(struct delivery *d, struct error *err)
{
    for (int attempt = 1;; attempt++) {
        progress_begin(d->resources->progress, "loading", 0);
        int taken = 1;
        for (size_t i = 0; i < d->step_count && taken > 0; i++)
            taken = load_step(d, &d->steps[i], err);
        if (taken)
            return taken < 0 ? -1 : 0;
        if (attempt == MAX_ATTEMPTS)
            return error_set(err, ERROR_FAILED,
                             "HBase passed over some files %d times; the region servers' logs say "
                             "why",
                             attempt);
        if (delivery_stage(d, err) < 0)
            return -1;
    }
}
