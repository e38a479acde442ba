#include "reader/folder.h"

#include "base/interrupt.h"
#include "reader/file_name.h"
#include "reader/hfile.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Listing */

static bool is_private(const FTSENT *entry)
{
    const char *name = entry->fts_name;
    if (entry->fts_level == FTS_ROOTLEVEL)
        return false;
    if (entry->fts_info != FTS_D)
        return name[0] == '.' || name[0] == '_';
    /* Tables and families may begin with an underscore. */
    return name[0] == '.' || !strcmp(name, "_temporary") || !strcmp(name, "recovered.edits");
}

/* Either end will do, since the other may be damaged. So will a file that cannot be read: whoever
 * opens it then says why. */
static bool looks_like_hfile(const char *path, uint64_t size)
{
    uint8_t head[BLOCK_HEADER_SIZE];
    uint8_t tail[TRAILER_SIZE];
    size_t head_len = size_min(sizeof head, size);
    size_t tail_len = size_min(sizeof tail, size);
    struct file file = {0};
    struct block_header header;
    struct error ignored;
    bool likely = file_open(&file, path, &ignored) < 0 ||
                  file_read_at(&file, 0, head, head_len, &ignored) < 0 ||
                  file_read_at(&file, size - tail_len, tail, tail_len, &ignored) < 0 ||
                  block_header_parse(bytes_of(head, head_len), false, &header, &ignored) == 0 ||
                  trailer_is_in(bytes_of(tail, tail_len));
    file_close(&file);
    return likely;
}

static bool is_hfile(const FTSENT *entry)
{
    const char *extension = strrchr(entry->fts_name, '.');
    return entry->fts_level == FTS_ROOTLEVEL || file_name_kind(entry->fts_name) != NAME_OTHER ||
           (extension && !strcmp(extension, ".hfile")) ||
           (entry->fts_info == FTS_F &&
            looks_like_hfile(entry->fts_path, (uint64_t)entry->fts_statp->st_size));
}

static int visit(FTS *walk, FTSENT *entry, struct arena *arena, struct folder_listing *listing,
                 struct error *err)
{
    if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC)
        return 0;
    if (is_private(entry))
        return fts_set(walk, entry, FTS_SKIP);
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        errno = entry->fts_errno;
        return error_system(err, "cannot read %s", entry->fts_path);
    }
    if (entry->fts_info == FTS_D)
        return interrupt_check(err);

    const char *path = arena_string(arena, entry->fts_path);
    if (is_hfile(entry))
        *ARENA_PUSH(arena, listing->files, listing->file_count) = path;
    else
        *ARENA_PUSH(arena, listing->ignored, listing->ignored_count) = path;
    return 0;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

int folder_list(const char *path, struct arena *arena, struct folder_listing *listing,
                struct error *err)
{
    *listing = (struct folder_listing){0};
    char *roots[] = {arena_string(arena, path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!walk)
        return error_system(err, "cannot read %s", path);
    int rc = 0;
    for (FTSENT *entry; rc == 0 && (errno = 0, entry = fts_read(walk));)
        rc = visit(walk, entry, arena, listing, err);
    if (rc == 0 && errno)
        rc = error_system(err, "cannot read %s", path);
    fts_close(walk);
    return rc;
}

/* Describing */

struct ranked_file {
    struct table_file file;
    uint64_t size;
    int64_t bulk_loaded;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* HBase's order of a family's files, the winner last. */
static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_file *a = left;
    const struct ranked_file *b = right;
    if (a->file.sequence != b->file.sequence)
        return COMPARE(a->file.sequence, b->file.sequence);
    if (a->size != b->size)
        return COMPARE(b->size, a->size);
    if (a->bulk_loaded != b->bulk_loaded)
        return COMPARE(a->bulk_loaded, b->bulk_loaded);
    return strcmp(basename(a->file.path), basename(b->file.path));
}

static struct ranked_file rank(const struct hfile *hfile, const char *path, struct arena *arena)
{
    const struct file_info *info = &hfile->info;
    int64_t sequence = info->file_sequence.present ? info->file_sequence.value : -1;
    bool loaded = file_name_sequence(path, &sequence) || info->bulk_loaded.present;
    return (struct ranked_file){
        .file =
            {
                .path = path,
                .family = (const char *)arena_bytes(arena, hfile->first_key.family).data,
                .first_row = arena_bytes(arena, hfile->first_key.row),
                .last_row = arena_bytes(arena, hfile->last_key.row),
                .sequence = sequence,
                .cell_sequences = !loaded,
            },
        .size = hfile->size,
        .bulk_loaded = info->bulk_loaded.present ? info->bulk_loaded.value : INT64_MAX,
    };
}

int folder_describe(const struct folder_listing *listing, struct arena *arena,
                    struct table_source *source, struct error *err)
{
    struct ranked_file *ranked = ARENA_ARRAY(arena, struct ranked_file, listing->file_count);
    size_t count = 0;
    for (size_t i = 0; i < listing->file_count; i++) {
        struct hfile hfile = {0};
        struct fault fault;
        int rc = hfile_open(&hfile, listing->files[i], &fault);
        if (rc == 0 && !hfile_is_empty(&hfile))
            ranked[count++] = rank(&hfile, listing->files[i], arena);
        hfile_close(&hfile);
        if (rc < 0)
            return fault_report(&fault, listing->files[i], err);
    }
    qsort(ranked, count, sizeof *ranked, compare_ranks);

    struct table_file *files = ARENA_ARRAY(arena, struct table_file, count);
    for (size_t i = 0; i < count; i++)
        files[i] = ranked[i].file;
    source->files = files;
    source->file_count = count;
    return 0;
}
