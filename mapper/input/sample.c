#include "mapper/input/sample.h"

#include "mapper/input/chunks.h"

int sample_files(const char *input, const struct input_spec *spec, size_t head_size, size_t limit,
                 struct arena *arena, struct sample_file **files, size_t *count, struct error *err)
{
    const struct walk_options options = {.spec = spec, .memory = SIZE_MAX};
    struct input_list list = {0};
    struct walk walk = {0};
    *files = NULL;
    *count = 0;
    int rc = paths_add(&list, input, spec, NULL, err);
    for (size_t i = 0; rc >= 0 && i < list.count && *count < limit; i++) {
        struct plain_file file;
        struct bytes head;
        walk_start(&walk, &options, &list.inputs[i], false);
        while (*count < limit && (rc = walk_next(&walk, &file, err)) > 0) {
            if (stream_peek(file.stream, head_size + 1, &head, err) < 0) {
                rc = error_wrap(err, "%s", file.title);
                break;
            }
            *ARENA_PUSH(arena, *files, *count) = (struct sample_file){
                .name = arena_string(arena, file.name),
                .is_member = file.is_member,
                .head = arena_bytes(arena, bytes_of(head.data, size_min(head.len, head_size))),
                .whole = head.len <= head_size,
            };
            if (!walk.path_at)
                break; /* it is no archive, so there is no need to read on to its end */
        }
        walk_stop(&walk);
    }
    walk_release(&walk);
    paths_release(&list);
    return rc < 0 ? -1 : 0;
}

static ssize_t give_head(struct stream *self, uint8_t *out, size_t len, struct error *err)
{
    (void)err;
    struct bytes *rest = self->state;
    len = size_min(len, rest->len);
    store_bytes(out, bytes_of(rest->data, len));
    *rest = bytes_after(*rest, len);
    return (ssize_t)len;
}

static struct raw_field *copy_fields(const struct raw_field *fields, size_t count,
                                     struct arena *arena)
{
    struct raw_field *copy = ARENA_ARRAY(arena, struct raw_field, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = field_of(arena_bytes(arena, field_bytes(fields[i])), fields[i].form);
    return copy;
}

static struct source copy_source(struct source source, const struct input_spec *spec,
                                 struct arena *arena)
{
    const char **columns = ARENA_ARRAY(arena, const char *, source.column_count);
    for (size_t i = 0; i < source.column_count; i++)
        columns[i] = arena_string(arena, source.columns[i]);
    source.columns = columns;
    source.places = (const size_t *)arena_bytes(
                        arena, bytes_of(source.places, spec->column_count * sizeof(size_t)))
                        .data;
    source.name = arena_bytes(arena, source.name);
    source.preamble = arena_bytes(arena, source.preamble);
    source.labelled = copy_fields(source.labelled, spec->label_count, arena);
    return source;
}

/* JSON gains columns as it is read, so a first pass only finds them all. */
static int take_records(struct records *records, const struct passage *passage, struct arena *arena,
                        struct sample_records *out, struct error *err)
{
    for (int pass = records->jsonl ? 0 : 1; pass < 2; pass++) {
        const struct raw_field *fields;
        struct rejection why;
        enum split split;
        records_start(records, passage);
        while ((split = records_next(records, &fields, &why, err)) > SPLIT_END) {
            if (pass == 0)
                continue;
            if (split == SPLIT_MALFORMED)
                out->malformed++;
            else
                *ARENA_PUSH(arena, out->records, out->count) =
                    copy_fields(fields, records->source.column_count, arena);
        }
        if (split == SPLIT_FAILED)
            return error_wrap(err, "line %llu", (unsigned long long)records->row.line);
    }
    return 0;
}

int sample_records(const struct sample_file *file, const struct input_spec *spec,
                   struct arena *arena, struct sample_records *out, struct error *err)
{
    /* Cut after a line end, so that no character is cut in two. */
    struct bytes rest = file->head;
    while (!file->whole && spec->format != INPUT_BLOB && rest.len &&
           rest.data[rest.len - 1] != '\n' && rest.data[rest.len - 1] != '\r')
        rest.len--;
    if (!file->whole && rest.len % 2 && rest.len < file->head.len && !rest.data[rest.len])
        rest.len++; /* the other half of a line end in UTF-16 */

    _Atomic size_t oversize = 0;
    const struct chunk_options options = {spec, 4 * rest.len + 1, UINT32_MAX, &oversize};
    struct stream stream = {.fill = give_head, .state = &rest};
    const struct plain_file plain = {.stream = &stream, .title = file->name, .name = file->name};
    struct chunk chunk = {0};
    struct records records;
    records_init(&records, spec, options.record_limit);
    *out = (struct sample_records){0};

    struct cutter *cutter = cutter_open(&plain, 0, &options, NULL, &records.rows, err);
    int rc = cutter ? chunk_claim(&chunk, cutter, err) : -1;
    /* In a head, a quote that is still open at the end is no fault. */
    if (rc == 0 && chunk_settle(&chunk, cutter, err) < 0 && file->whole)
        rc = error_wrap(err, "line %llu", (unsigned long long)chunk.end_line);
    if (rc == 0)
        rc = take_records(&records, &chunk.passage, arena, out, err);
    if (rc == 0)
        out->source = copy_source(records.source, spec, arena);

    records_release(&records);
    chunk_release(&chunk);
    cutter_let_go(cutter);
    stream_release(&stream);
    return rc < 0 ? error_wrap(err, "%s", file->name) : 0;
}
