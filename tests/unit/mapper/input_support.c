#include "tests/unit/mapper/input_support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_THREADS 8

struct noted {
    uint64_t origin;
    const char *fields, *columns;
};

struct listener {
    const struct source *source;
    const char *columns;
    struct noted *records;
    size_t count;
    struct arena arena;
};

static struct arena kept;

static int bind_source(void *context, int worker, const struct source *source, struct error *err)
{
    (void)err;
    struct listener *listener = (struct listener *)context + worker;
    struct buffer names = {0};
    for (size_t i = 0; i < source->column_count; i++)
        buffer_printf(&names, "%s%s", i ? "|" : "", source->columns[i]);
    listener->source = source;
    listener->columns = arena_string(&listener->arena, buffer_string(&names));
    buffer_release(&names);
    return 0;
}

static int take_record(void *context, int worker, const struct record *record,
                       struct rejection *why, struct error *err)
{
    (void)err;
    struct listener *listener = (struct listener *)context + worker;
    size_t count = listener->source->column_count;
    if (count && bytes_equal(field_bytes(record->fields[0]), bytes_of_string("bad"))) {
        *why = (struct rejection){listener->source->columns[0], "it is bad"};
        return RECORD_REJECTED;
    }
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        struct raw_field field = record->fields[i];
        buffer_append_string(&text, i ? "|" : "");
        buffer_append_string(&text, (const char *[]){"", "<", "~"}[field.form]);
        buffer_append(&text, field_bytes(field));
        buffer_append_string(&text, field.form == FIELD_QUOTED ? ">" : "");
    }
    *ARENA_PUSH(&listener->arena, listener->records, listener->count) = (struct noted){
        record->origin, arena_string(&listener->arena, buffer_string(&text)), listener->columns};
    buffer_release(&text);
    return RECORD_LOADED;
}

static int compare_noted(const void *a, const void *b)
{
    uint64_t first = ((const struct noted *)a)->origin, second = ((const struct noted *)b)->origin;
    return (first > second) - (first < second);
}

static void write_records(struct transcript *t, struct listener *listeners,
                          const struct intake *intake, const char *path)
{
    struct noted *all = NULL;
    size_t count = 0;
    for (size_t i = 0; i < MAX_THREADS; i++)
        for (size_t k = 0; k < listeners[i].count; k++)
            *ARENA_PUSH(&kept, all, count) = listeners[i].records[k];
    if (count)
        qsort(all, count, sizeof *all, compare_noted);

    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        cr_assert(i == 0 || all[i - 1].origin < all[i].origin);
        struct phrase origin = intake_describe_origin(intake, all[i].origin);
        const char *place = origin.text + strlen(path);
        place += strspn(place, ":/ ");
        place += strncmp(place, "line ", 5) ? 0 : 5;
        buffer_printf(&text, "%s: %s\n", place, all[i].fields);
    }
    t->records = arena_string(&kept, buffer_string(&text));
    t->columns = arena_string(&kept, count ? all[count - 1].columns : "");
    buffer_release(&text);
}

static void keep_result(struct intake_result *result)
{
    const char **rejects = ARENA_ARRAY(&kept, const char *, result->reject_count);
    for (size_t i = 0; i < result->reject_count; i++)
        rejects[i] = arena_string(&kept, result->rejects[i]);
    result->rejects = rejects;
    if (result->rejects_dir)
        result->rejects_dir = arena_string(&kept, result->rejects_dir);
}

struct transcript read_path(const char *path, struct trial trial)
{
    struct error err;
    struct input_list list = {0};
    struct listener listeners[MAX_THREADS] = {0};
    arena_release(&kept);
    assert_ok(paths_add(&list, path, &trial.spec, NULL, &err));
    struct intake_options options = {
        .lanes = {.spec = &trial.spec,
                  .inputs = list.inputs,
                  .input_count = list.count,
                  .resources = {trial.threads ? trial.threads : 1, 256 * MIB, scratch_dir(), NULL},
                  .chunk_size = trial.chunk_size ? trial.chunk_size : 64 * KIB,
                  .record_limit = trial.record_limit ? trial.record_limit : 4 * MIB},
        .sink = {listeners, bind_source, take_record},
        .max_rejects = trial.max_rejects,
        .rejects_dir = trial.rejects_dir,
        .refused_dir = trial.rejects_dir,
    };
    struct intake *intake = intake_new(&options, &err);
    cr_assert(intake, "%s", err.text);

    struct transcript t = {0};
    t.rc = intake_run(intake, &t.result, &t.err);
    t.digest = list.count ? list.inputs[0].record.digest : t.digest;
    write_records(&t, listeners, intake, path);
    keep_result(&t.result);
    intake_free(intake);
    paths_release(&list);
    for (size_t i = 0; i < MAX_THREADS; i++)
        arena_release(&listeners[i].arena);
    return t;
}

const char *put_file(const char *name, struct bytes content)
{
    struct error err;
    struct file file = {0};
    const char *path = scratch_path(name);
    char *parent = path_parent(path);
    unlink(path);
    assert_ok(path_make_dirs(parent, &err));
    assert_ok(file_create(&file, path, &err));
    assert_ok(file_write_at(&file, 0, content, &err));
    file_close(&file);
    free(parent);
    return path;
}

struct transcript read_bytes(struct bytes content, struct trial trial)
{
    return read_path(put_file("input", content), trial);
}

struct transcript read_text(const char *text, struct trial trial)
{
    return read_bytes(bytes_of_string(text), trial);
}

static const size_t chunk_sizes[] = {0, 1, 7};

void expect_records(const char *text, struct trial trial, const char *records)
{
    for (size_t i = 0; i < COUNT_OF(chunk_sizes); i++) {
        trial.chunk_size = chunk_sizes[i];
        struct transcript t = read_text(text, trial);
        cr_assert_eq(t.rc, 0, "%s\nfailed: %s", text, t.err.text);
        cr_assert_str_eq(t.records, records, "%s\ngave\n%s", text, t.records);
    }
}

void expect_failure(const char *text, struct trial trial, const char *words)
{
    for (size_t i = 0; i < COUNT_OF(chunk_sizes); i++) {
        trial.chunk_size = chunk_sizes[i];
        struct transcript t = read_text(text, trial);
        struct error err = t.err;
        assert_fails(t.rc, words);
    }
}
