/* Writes given cells as HFiles, so that tests can put any cell before HBase under any settings.
 *
 *   write_cells FOLDER [NAME=VALUE]... <cells
 *
 * A line is as `--format cells` prints it, with an optional sixth column for tags:
 *   row TAB family:qualifier TAB timestamp TAB type TAB value [TAB tags]
 * Tags are their raw bytes, escaped like the rest, or "ttl=MILLISECONDS". Lines come in HBase's
 * order. Each family gives one file, FOLDER/<family>/<hex>, whose path is printed.
 *
 *   compression, encoding, bloom      names as hbulk's own options take them
 *   level, bloom-prefix, bloom-error-rate, block-size, index-block-size
 *   slice-rows                        rows for each task (1000)
 *   threads, worker-memory            (2, and 1048576 bytes) */
#include "base/memory.h"
#include "base/text.h"
#include "formats/tags.h"
#include "hfile-writer/table_writer.h"

#include <stdio.h>
#include <stdlib.h>

struct line {
    size_t family;
    struct cell cell;
};

struct job {
    struct arena arena;
    struct hfile_settings settings;
    size_t slice_rows;
    struct table_writer_options options;
    struct writer_family *families;
    struct line *lines;
    size_t line_count;
    size_t *slice_starts;
    size_t slice_count;
    struct table_writer *writer;
};

static int find_name(const char *name, const char *const *names, int count, struct error *err)
{
    for (int i = 0; i < count; i++)
        if (!strcmp(name, names[i]))
            return i;
    return error_set(err, ERROR_USAGE, "unknown name %s", name);
}

static int set_option(struct job *job, char *value, struct error *err)
{
    const char *name = strsep(&value, "=");
    if (!value)
        return error_set(err, ERROR_USAGE, "%s is not NAME=VALUE", name);
    struct hfile_settings *s = &job->settings;
    uint32_t number = (uint32_t)strtoul(value, NULL, 10);
    int found = 0;
    if (!strcmp(name, "compression"))
        s->codec = found = find_name(value, codec_names, CODEC_COUNT, err);
    else if (!strcmp(name, "encoding"))
        s->encoding = found = find_name(value, block_encoding_names, ENCODING_COUNT, err);
    else if (!strcmp(name, "bloom"))
        s->bloom = found = find_name(value, bloom_type_names, BLOOM_COUNT, err);
    else if (!strcmp(name, "level"))
        s->level = (int)number;
    else if (!strcmp(name, "bloom-prefix"))
        s->bloom_prefix = number;
    else if (!strcmp(name, "bloom-error-rate"))
        s->bloom_error_rate = strtod(value, NULL);
    else if (!strcmp(name, "block-size"))
        s->block_size = number;
    else if (!strcmp(name, "index-block-size"))
        s->index_block_size = number;
    else if (!strcmp(name, "slice-rows") && number)
        job->slice_rows = number;
    else if (!strcmp(name, "threads") && number)
        job->options.threads = (int)number;
    else if (!strcmp(name, "worker-memory"))
        job->options.worker_memory = number;
    else
        return error_set(err, ERROR_USAGE, "cannot use %s=%s", name, value);
    return found < 0 ? -1 : 0;
}

static struct bytes unescaped(struct job *job, const char *text)
{
    struct buffer raw = {0};
    text_unescape(&raw, bytes_of_string(text));
    struct bytes copy = arena_bytes(&job->arena, buffer_bytes(&raw));
    buffer_release(&raw);
    return copy;
}

static struct bytes parse_tags(struct job *job, const char *text)
{
    if (strncmp(text, "ttl=", 4) != 0)
        return unescaped(job, text);
    uint8_t *tag = arena_alloc(&job->arena, TTL_TAG_SIZE, 1);
    store_ttl_tag(tag, strtoll(text + 4, NULL, 10));
    return bytes_of(tag, TTL_TAG_SIZE);
}

static size_t find_family(struct job *job, struct bytes name)
{
    for (size_t i = 0; i < job->options.family_count; i++)
        if (bytes_equal(name, bytes_of_string(job->families[i].name)))
            return i;
    *ARENA_PUSH(&job->arena, job->families, job->options.family_count) =
        (struct writer_family){(const char *)name.data, job->settings};
    return job->options.family_count - 1;
}

static int parse_line(struct job *job, char *text, struct error *err)
{
    const char *row = strsep(&text, "\t"), *family = strsep(&text, ":");
    const char *qualifier = strsep(&text, "\t"), *timestamp = strsep(&text, "\t");
    const char *type = strsep(&text, "\t"), *value = strsep(&text, "\t");
    struct cell cell = {0};
    if (!value || !cell_type_parse(bytes_of_string(type), &cell.type))
        return error_set(err, ERROR_REFUSED, "line %zu is not a cell", job->line_count + 1);
    cell.row = unescaped(job, row);
    cell.qualifier = unescaped(job, qualifier);
    cell.timestamp = strtoll(timestamp, NULL, 10);
    cell.value = unescaped(job, value);
    cell.tags = text ? parse_tags(job, text) : cell.tags;
    job->options.has_tags |= cell.tags.len > 0;
    *ARENA_PUSH(&job->arena, job->lines, job->line_count) =
        (struct line){find_family(job, unescaped(job, family)), cell};
    return 0;
}

static int read_lines(struct job *job, struct error *err)
{
    char *text = NULL;
    int rc = 0;
    for (size_t capacity = 0; rc == 0 && getline(&text, &capacity, stdin) > 0;) {
        text[strcspn(text, "\n")] = 0;
        rc = parse_line(job, text, err);
    }
    free(text);
    return rc;
}

static void cut_slices(struct job *job)
{
    for (size_t i = 0, rows = 0; i < job->line_count; i++) {
        bool new_row = !i || !bytes_equal(job->lines[i - 1].cell.row, job->lines[i].cell.row);
        if (new_row && rows++ % job->slice_rows == 0)
            *ARENA_PUSH(&job->arena, job->slice_starts, job->slice_count) = i;
    }
}

static int write_slice(void *context, struct task *task, struct error *err)
{
    const struct job *job = context;
    size_t next = task->index + 1;
    size_t end = next < job->slice_count ? job->slice_starts[next] : job->line_count;
    struct slice_writer *slice = table_writer_begin_slice(job->writer, task, 0);
    for (size_t i = job->slice_starts[task->index]; i < end; i++)
        if (slice_writer_add(slice, job->lines[i].family, &job->lines[i].cell, err) < 0)
            return -1;
    return slice_writer_end(slice, err);
}

static int run(struct job *job, int argc, char **argv, struct error *err)
{
    if (argc < 2)
        return error_set(err, ERROR_USAGE, "usage: write_cells FOLDER [NAME=VALUE]... <cells");
    for (int i = 2; i < argc; i++)
        if (set_option(job, argv[i], err) < 0)
            return -1;
    if (hfile_settings_check(&job->settings, err) < 0 || read_lines(job, err) < 0)
        return -1;
    cut_slices(job);
    job->options.root = argv[1];
    job->options.families = job->families;
    job->writer = table_writer_new(&job->options);

    struct parallel_work work = {job->options.threads, job, job->slice_count, .run = write_slice};
    struct file_record *files;
    size_t count;
    if (parallel_run(&work, err) < 0 ||
        table_writer_finish(job->writer, &job->arena, &files, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        printf("%s%s\n", argv[1], files[i].path + strlen(job->options.dir));
    return 0;
}

int main(int argc, char **argv)
{
    struct job job = {
        .settings = hfile_default_settings,
        .slice_rows = 1000,
        .options = {.dir = ".", .load_time = 1700000000000, .threads = 2, .worker_memory = MIB},
    };
    struct error err;
    int rc = run(&job, argc, argv, &err);
    if (rc < 0)
        fprintf(stderr, "write_cells: %s\n", err.text);
    table_writer_free(job.writer);
    arena_release(&job.arena);
    return rc < 0;
}
