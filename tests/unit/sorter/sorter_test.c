/* The sorter against qsort, on seeded keys of awkward shapes, at budgets from ample to tiny. */
#include "sorter/sorter.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "tests/unit/support.h"

#include <stdio.h>
#include <unistd.h>

enum shape {
    RANDOM,
    FEW_BYTES,
    ONE_KEY,
    LONG_PREFIX,
    SERIES,
    STAIRS,
    LARGE_VALUES,
    SHAPE_COUNT
};

struct fixture {
    struct batch *batches;
    size_t batch_count;
    const struct entry **expected;
    size_t count;
    struct sorter *sorter;
};

static size_t make_key(enum shape shape, uint64_t *seed, size_t number, uint8_t *key)
{
    size_t len = random_below(seed, 20);
    switch (shape) {
    case FEW_BYTES: /* zeros, repeats, and keys that are prefixes of others */
        for (size_t i = 0; i < len; i++)
            key[i] = random_below(seed, 8) ? 0 : 0xFF;
        return len;
    case ONE_KEY:
        memset(key, 'k', 14);
        return 14;
    case LONG_PREFIX:
        memset(key, 'p', 60);
        random_fill(seed, key + 60, len % 3);
        return 60 + len % 3;
    case SERIES:
        return (size_t)sprintf((char *)key, "USW%08zu|%06zu", number % 97 * 7919, number / 97);
    case STAIRS:
        len = random_below(seed, 400);
        memset(key, 'a', len);
        return len;
    default:
        random_fill(seed, key, len);
        return len;
    }
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = *(const struct entry *const *)left;
    const struct entry *b = *(const struct entry *const *)right;
    int order = bytes_compare(entry_key(a), entry_key(b));
    return order ? order : (a->origin > b->origin) - (a->origin < b->origin);
}

static int add_batch(void *context, struct task *task, struct error *err)
{
    struct fixture *f = context;
    return sorter_add(f->sorter, task->worker, &f->batches[task->index], err);
}

static void fill_batches(struct fixture *f, enum shape shape, size_t count)
{
    uint64_t seed = shape;
    while (f->count < count) {
        struct batch *batch = ARRAY_PUSH(f->batches, f->batch_count);
        for (size_t n = random_below(&seed, 900); n && f->count < count; n--, f->count++) {
            bool large = shape == LARGE_VALUES && !random_below(&seed, 500);
            size_t value_len = random_below(&seed, large ? 600000 : 30);
            uint8_t *key = batch_begin_entry(batch, 400 + value_len);
            uint8_t *value = key + make_key(shape, &seed, f->count, key);
            random_fill(&seed, value, value_len);
            batch_end_entry(batch, random_next(&seed), value, value + value_len);
        }
    }
    f->expected = NEW_ARRAY(const struct entry *, count);
    size_t listed = 0;
    for (size_t i = 0; i < f->batch_count; i++) {
        struct bytes rest = buffer_bytes(&f->batches[i].entries);
        for (; rest.len; rest = bytes_after(rest, entry_size(f->expected[listed++])))
            f->expected[listed] = (const struct entry *)rest.data;
    }
    qsort(f->expected, count, sizeof(const struct entry *), compare_entries);
}

static struct fixture sorted(enum shape shape, size_t count, int threads, size_t memory)
{
    struct error err;
    struct fixture f = {0};
    fill_batches(&f, shape, count);
    f.sorter = sorter_new(&(struct sorter_options){threads, memory, scratch_dir()});
    struct parallel_work work = {
        .threads = threads, .context = &f, .count = f.batch_count, .run = add_batch};
    assert_ok(parallel_run(&work, &err));
    struct merge_budget budget = {.threads = threads, .kept = memory / 2, .merges = memory / 4};
    assert_ok(sorter_finish(f.sorter, &budget, &err));
    return f;
}

static void release(struct fixture *f)
{
    sorter_free(f->sorter);
    for (size_t i = 0; i < f->batch_count; i++)
        buffer_release(&f->batches[i].entries);
    free(f->batches);
    free(f->expected);
}

static bool same_entry(const struct entry *a, const struct entry *b)
{
    return bytes_equal(bytes_of(a, entry_size(a)), bytes_of(b, entry_size(b)));
}

/* Reads the whole in `parts` ranges, and returns the bytes of the largest. */
static size_t check_in_parts(const struct fixture *f, size_t parts)
{
    struct error err;
    struct arena arena = {0};
    struct bytes *cuts;
    size_t cut_count;
    assert_ok(
        sorter_quantiles(f->sorter, (struct key_range){0}, parts, &arena, &cuts, &cut_count, &err));
    cr_assert_lt(cut_count, parts);

    struct merge *merge = sorter_merge(f->sorter);
    size_t seen = 0;
    size_t largest = 0;
    struct key_range range = {0};
    for (size_t i = 0; i <= cut_count; i++, range.start = range.end) {
        range.end = i < cut_count ? cuts[i] : (struct bytes){0};
        if (i < cut_count && !range.end.len)
            continue;
        assert_ok(merge_seek(merge, range, &err));
        size_t size = 0;
        bool right = true;
        const struct entry *entry = NULL;
        const struct entry *previous = NULL;
        for (; right && merge_next(merge, &entry, &err) == 0 && entry; previous = entry, seen++) {
            right = seen < f->count && same_entry(entry, f->expected[seen]) &&
                    (!previous || same_entry(previous, f->expected[seen - 1]));
            size += entry_size(entry);
        }
        cr_assert(right, "entry %zu is wrong", seen);
        cr_assert_geq(sorter_estimate(f->sorter, range), size);
        largest = size_max(largest, size);
    }
    cr_assert_eq(seen, f->count);
    merge_free(merge);
    arena_release(&arena);
    return largest;
}

Test(sorter, agrees_with_qsort_at_any_budget)
{
    const size_t budgets[] = {64 * MIB, 512 * KIB, 32 * KIB};
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
        for (size_t i = 0; i < COUNT_OF(budgets); i++) {
            struct fixture f = sorted(shape, 20000, 1 + (int)(shape + i) % 3, budgets[i]);
            cr_assert_eq(sorter_spilled(f.sorter) > 0, i > 0);
            check_in_parts(&f, 1);
            check_in_parts(&f, 13);
            release(&f);
        }
    }
}

Test(sorter, sorts_nothing_and_one)
{
    for (size_t count = 0; count < 2; count++) {
        struct fixture f = sorted(RANDOM, count, 2, MIB);
        check_in_parts(&f, 4);
        release(&f);
    }
}

Test(sorter, quantiles_are_even)
{
    for (size_t memory = 2 * MIB; memory <= 64 * MIB; memory *= 32) {
        struct fixture f = sorted(SERIES, 200000, 2, memory);
        size_t total = check_in_parts(&f, 1);
        cr_assert_lt(check_in_parts(&f, 4), total / 4 * 110 / 100);
        cr_assert_leq(sorter_held(f.sorter), memory / 2 + memory / 16);
        release(&f);
    }
}

/* Spill files have no name, so they are reached through the process's own descriptors. */
static void damage_spill_file(void)
{
    for (int fd = 3; fd < 256; fd++) {
        char link[64];
        char target[4096] = "";
        sprintf(link, "/proc/self/fd/%d", fd);
        if (readlink(link, target, sizeof target - 1) < 0 || !strstr(target, scratch_dir()))
            continue;
        off_t near_end = lseek(fd, 0, SEEK_END) - 20;
        uint8_t byte;
        cr_assert_eq(pread(fd, &byte, 1, near_end), 1);
        byte ^= 4;
        cr_assert_eq(pwrite(fd, &byte, 1, near_end), 1);
    }
}

Test(sorter, notices_a_damaged_run)
{
    struct error err;
    struct fixture f = sorted(RANDOM, 20000, 1, 256 * KIB);
    damage_spill_file();
    struct merge *merge = sorter_merge(f.sorter);
    const struct entry *entry = NULL;
    int rc = merge_seek(merge, (struct key_range){0}, &err);
    while (rc == 0 && (rc = merge_next(merge, &entry, &err)) == 0 && entry)
        continue;
    assert_fails(rc, "is damaged at byte");
    merge_free(merge);
    release(&f);
}

Test(sorter, names_a_folder_that_it_cannot_spill_to)
{
    struct error err;
    struct fixture f = {0};
    fill_batches(&f, RANDOM, 20000);
    f.sorter = sorter_new(&(struct sorter_options){2, 64 * KIB, scratch_path("absent")});
    struct parallel_work work = {
        .threads = 2, .context = &f, .count = f.batch_count, .run = add_batch};
    assert_fails(parallel_run(&work, &err), "absent: No such file");
    release(&f);
}
