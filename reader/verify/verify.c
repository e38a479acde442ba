/* All files are one series of tasks, each a slice of about a megabyte, so one large file keeps the
 * workers as busy as many small ones do.
 *
 * Claiming a task walks the file's index a little further, which tells where the slice ends and
 * what data blocks it should hold. The worker reads and checks the slice. In its turn it adds the
 * bytes to the file's digest and its tally to the file's; the last slice then checks the file's
 * claims.
 *
 * Since turns come in order, the problem reported is the same with any number of threads. */
#include "reader/verify.h"

#include "base/interrupt.h"
#include "reader/verify/claims.h"
#include "reader/verify/slice.h"

#include <stdlib.h>
#include <sys/stat.h>

#define SLICE_SIZE MIB
#define SLICE_MAX_BLOCKS 1024

struct file_check {
    size_t number;
    struct hfile hfile;

    /* Used while claiming. */
    struct index_cursor index; /* at the first data block that no slice has taken */
    uint64_t claimed;          /* where the next slice starts */
    int64_t blocks_claimed;
    int64_t middle_block;

    /* Used in turns. */
    struct hasher *hasher;
    struct tally tally;
    struct fault fault;
    _Atomic bool failed;
};

struct worker {
    struct file_check *file;
    struct slice slice;
    bool is_last;
    bool claim_failed; /* with `fault`; the slice then has nothing to check */
    struct fault fault;
};

struct verification {
    const struct verify_file *files;
    size_t count;
    struct verify_result *results;
    struct arena *arena;
    struct progress *progress;
    struct file_check **checks; /* NULL before a file is begun and after it is done */
    size_t current;             /* the file that the next claim is from */
    struct worker *workers;
};

static void free_check(struct file_check *file)
{
    if (!file)
        return;
    index_cursor_release(&file->index);
    hfile_close(&file->hfile);
    hasher_free(file->hasher);
    tally_release(&file->tally);
    free(file);
}

static int begin_file(struct verification *v, struct fault *fault)
{
    const struct verify_file *expected = &v->files[v->current];
    struct file_check *file = v->checks[v->current] = NEW(struct file_check);
    file->number = v->current;
    file->middle_block = -1;
    file->hasher = hasher_new();
    tally_clear(&file->tally);

    int opened = hfile_open(&file->hfile, expected->path, fault);
    if (claims_check_size(&file->hfile, expected->record, fault) < 0 || opened < 0)
        return -1;
    if (hfile_is_empty(&file->hfile))
        return 0;
    index_cursor_init(&file->index, &file->hfile);
    return index_cursor_first(&file->index, fault);
}

static bool is_at_mid_key(const struct file_check *file)
{
    const struct mid_key *mid = &file->hfile.mid_key;
    const struct index_level *leaf = file->index.leaf;
    return file->hfile.has_mid_key && mid->leaf_offset == leaf->block.offset &&
           mid->leaf_size == leaf->block.header.size && mid->position == leaf->position;
}

/* Takes index entries until the slice is full, and then ends it at the next, or else until there
 * are no more. */
static int take_blocks(struct file_check *file, struct slice *slice, struct fault *fault)
{
    size_t key_bytes = 0;
    int moved = 1;
    for (; moved > 0; moved = index_cursor_next(&file->index, fault)) {
        struct index_entry *entry = ARENA_PUSH(&slice->arena, slice->entries, slice->entry_count);
        *entry = *index_cursor_entry(&file->index);
        entry->key = arena_bytes(&slice->arena, entry->key);
        key_bytes += entry->key.len;
        if (slice->entry_count > 1 && (entry->offset - slice->start + key_bytes >= SLICE_SIZE ||
                                       slice->entry_count > SLICE_MAX_BLOCKS)) {
            slice->end = entry->offset;
            return 0;
        }
        if (is_at_mid_key(file))
            file->middle_block = file->blocks_claimed;
        file->blocks_claimed++;
    }
    return moved;
}

static int claim_slice(void *context, struct task *task, struct error *err)
{
    (void)err;
    struct verification *v = context;
    if (v->current == v->count)
        return 0;
    struct worker *worker = &v->workers[task->worker];
    int rc = v->checks[v->current] ? 0 : begin_file(v, &worker->fault);
    struct file_check *file = worker->file = v->checks[v->current];

    struct slice *slice = &worker->slice;
    arena_release(&slice->arena);
    slice->entries = NULL;
    slice->entry_count = 0;
    slice->hfile = &file->hfile;
    slice->hasher = file->hasher;
    slice->region = v->files[v->current].region;
    slice->start = file->claimed;
    slice->end = file->hfile.size;
    if (rc == 0 && !file->failed && !hfile_is_empty(&file->hfile))
        rc = take_blocks(file, slice, &worker->fault);

    file->claimed = slice->end;
    worker->claim_failed = rc < 0;
    worker->is_last = slice->end == file->hfile.size;
    v->current += worker->is_last;
    return 1;
}

static struct file_record measure(const struct file_check *file, const char *path,
                                  struct arena *arena)
{
    return (struct file_record){
        .path = path,
        .family = (const char *)arena_bytes(arena, file->hfile.first_key.family).data,
        .size = file->hfile.size,
        .digest = hasher_digest(file->hasher),
        .cells = file->tally.cells.count,
        .rows = file->tally.cells.rows,
        .first_row = arena_bytes(arena, file->hfile.first_key.row),
        .last_row = arena_bytes(arena, file->hfile.last_key.row),
    };
}

static void finish_file(struct verification *v, struct file_check *file)
{
    const struct verify_file *expected = &v->files[file->number];
    struct fault *fault = &file->fault;
    struct file_record found = measure(file, expected->path, v->arena);
    if (file->failed ||
        claims_check(&file->hfile, &file->tally, &file->index, file->middle_block, fault) < 0 ||
        claims_check_expected(expected, &found, fault) < 0)
        v->results[file->number] = (struct verify_result){
            .problem = arena_string(v->arena, fault->cause.text), .offset = fault->offset};
    else
        v->results[file->number] = (struct verify_result){.found = found};
    v->checks[file->number] = NULL;
    free_check(file);
}

static int run_slice(void *context, struct task *task, struct error *err)
{
    struct verification *v = context;
    struct worker *worker = &v->workers[task->worker];
    struct file_check *file = worker->file;
    struct slice *slice = &worker->slice;
    bool sound =
        !worker->claim_failed && !file->failed && slice_check(slice, task, &worker->fault) == 0;
    progress_add(v->progress, slice->end - slice->start);
    if (interrupt_check(err) < 0 || task_begin_turn(task, err) < 0)
        return -1;

    if (!file->failed && (!sound || tally_join(&file->tally, &slice->tally, &worker->fault) < 0)) {
        file->fault = worker->fault;
        file->failed = true;
    }
    if (worker->is_last)
        finish_file(v, file);
    return 0;
}

static uint64_t total_size(const struct verify_file *files, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(files[i].path, &status) == 0)
            total += (uint64_t)status.st_size;
    }
    return total;
}

int verify_files(const struct verify_file *files, size_t count, const struct resources *resources,
                 struct arena *arena, struct verify_result *results, struct error *err)
{
    size_t threads = (size_t)resources->threads;
    struct verification v = {
        .files = files,
        .count = count,
        .results = results,
        .arena = arena,
        .progress = resources->progress,
        .checks = NEW_ARRAY(struct file_check *, count),
        .workers = NEW_ARRAY(struct worker, threads),
    };
    for (size_t i = 0; i < threads; i++)
        v.workers[i].slice.memory = resources->memory / 2 / threads;
    if (v.progress)
        progress_begin(v.progress, "verifying", total_size(files, count));

    struct parallel_work work = {resources->threads, &v, .claim = claim_slice, .run = run_slice};
    int rc = parallel_run(&work, err);

    for (size_t i = 0; i < threads; i++)
        slice_release(&v.workers[i].slice);
    for (size_t i = 0; i < count; i++)
        free_check(v.checks[i]);
    free(v.workers);
    free(v.checks);
    return rc;
}
