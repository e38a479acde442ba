/* The manifest is indented JSON. Its last member is "checksum", the digest of every byte before
 * that member's value; the few bytes after the value are fixed. */
#include "loader/manifest.h"

#include "base/file.h"
#include "base/memory.h"
#include "loader/placement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define MANIFEST_FORMAT 1
#define MANIFEST_MAX_SIZE GIB
#define CHECKSUM_LEN (sizeof(struct digest_text) - 1)

static const char ending[] = "\"\n}\n";

static void put_digest(struct json_writer *w, const char *key, struct digest digest)
{
    json_put_string(w, key, digest_hex(digest).text);
}

static void put_counts(struct json_writer *w, const struct manifest *manifest)
{
    json_begin_object(w, "records");
    json_put_count(w, "read", manifest->records.read);
    json_put_count(w, "loaded", manifest->records.loaded);
    json_put_count(w, "rejected", manifest->records.rejected);
    json_put_count(w, "skipped", manifest->records.skipped);
    json_end_object(w);
    json_begin_object(w, "cells");
    json_put_count(w, "written", manifest->cells.written);
    json_put_count(w, "duplicates", manifest->cells.duplicates);
    json_put_count(w, "surplus_versions", manifest->cells.surplus_versions);
    json_end_object(w);
}

static void put_input(struct json_writer *w, const struct input_record *input)
{
    json_begin_object(w, NULL);
    json_put_bytes(w, "name", bytes_of_string(input->name));
    json_put_count(w, "size", input->size);
    put_digest(w, "digest", input->digest);
    json_end_object(w);
}

static void put_file(struct json_writer *w, const struct file_record *file)
{
    json_begin_object(w, NULL);
    json_put_bytes(w, "path", bytes_of_string(file->path));
    json_put_bytes(w, "family", bytes_of_string(file->family));
    json_put_count(w, "region", file->region);
    json_put_count(w, "size", file->size);
    put_digest(w, "digest", file->digest);
    json_put_count(w, "cells", file->cells);
    json_put_count(w, "rows", file->rows);
    json_put_bytes(w, "first_row", file->first_row);
    json_put_bytes(w, "last_row", file->last_row);
    json_end_object(w);
}

static void put_table(struct json_writer *w, const struct manifest_table *table)
{
    json_begin_object(w, NULL);
    layout_write_json(table->layout, w, "layout");
    json_put_count(w, "rows", table->rows);
    json_begin_array(w, "splits");
    for (size_t i = 0; i < table->splits.count; i++)
        json_put_bytes(w, NULL, table->splits.keys[i]);
    json_end_array(w);
    json_begin_array(w, "files");
    for (size_t i = 0; i < table->file_count; i++)
        put_file(w, &table->files[i]);
    json_end_array(w);
    json_end_object(w);
}

static void put_manifest(struct json_writer *w, const struct manifest *manifest)
{
    json_begin_object(w, NULL);
    json_put_int(w, "format", MANIFEST_FORMAT);
    put_digest(w, "job", manifest->job);
    put_digest(w, "identity", manifest->identity);
    json_put_int(w, "timestamp", manifest->timestamp);
    put_counts(w, manifest);
    json_begin_array(w, "inputs");
    for (size_t i = 0; i < manifest->input_count; i++)
        put_input(w, &manifest->inputs[i]);
    json_end_array(w);
    json_begin_array(w, "tables");
    for (size_t i = 0; i < manifest->table_count; i++)
        put_table(w, &manifest->tables[i]);
    json_end_array(w);
    put_digest(w, "checksum", (struct digest){0});
    json_end_object(w);
}

/* How many bytes the checksum covers, in a text that is long enough to have one. */
static size_t checked_len(size_t len)
{
    return len - strlen(ending) - CHECKSUM_LEN;
}

int manifest_write(const struct manifest *manifest, const char *dir, struct error *err)
{
    struct buffer text = {0};
    struct json_writer *w = json_writer_new(&text, true);
    put_manifest(w, manifest);
    json_writer_free(w);

    text.len = checked_len(text.len);
    buffer_append_string(&text, digest_hex(digest_of(buffer_bytes(&text))).text);
    buffer_append_string(&text, ending);

    char *path = memory_format("%s/" MANIFEST_NAME, dir);
    int rc = path_write(path, buffer_bytes(&text), err);
    free(path);
    buffer_release(&text);
    return rc;
}

bool manifest_exists(const char *dir)
{
    char *path = memory_format("%s/" MANIFEST_NAME, dir);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool checksum_holds(struct bytes text)
{
    if (text.len < CHECKSUM_LEN + strlen(ending))
        return false;
    size_t len = checked_len(text.len);
    return !memcmp(text.data + len, digest_hex(digest_of(bytes_of(text.data, len))).text,
                   CHECKSUM_LEN) &&
           bytes_equal(bytes_after(text, len + CHECKSUM_LEN), bytes_of_string(ending));
}

static uint64_t get_count(struct json_reader *r, yajl_val object, const char *key)
{
    int64_t count = json_get_int(r, object, key);
    if (count < 0)
        json_reject(r, key);
    return (uint64_t)count;
}

static struct digest get_digest(struct json_reader *r, yajl_val object, const char *key)
{
    struct digest digest = {0};
    if (!digest_parse(json_get_string(r, object, key), &digest))
        json_reject(r, key);
    return digest;
}

static const char *get_name(struct json_reader *r, yajl_val object, const char *key)
{
    return (const char *)json_get_bytes(r, object, key).data;
}

static void get_counts(struct json_reader *r, struct manifest *manifest)
{
    yajl_val records = json_find(r->root, "records");
    manifest->records.read = get_count(r, records, "read");
    manifest->records.loaded = get_count(r, records, "loaded");
    manifest->records.rejected = get_count(r, records, "rejected");
    manifest->records.skipped = get_count(r, records, "skipped");
    yajl_val cells = json_find(r->root, "cells");
    manifest->cells.written = get_count(r, cells, "written");
    manifest->cells.duplicates = get_count(r, cells, "duplicates");
    manifest->cells.surplus_versions = get_count(r, cells, "surplus_versions");
}

static struct file_record get_file(struct json_reader *r, yajl_val object,
                                   const struct manifest_table *table)
{
    struct file_record file = {0};
    file.path = get_name(r, object, "path");
    file.family = get_name(r, object, "family");
    file.region = get_count(r, object, "region");
    file.size = get_count(r, object, "size");
    file.digest = get_digest(r, object, "digest");
    file.cells = get_count(r, object, "cells");
    file.rows = get_count(r, object, "rows");
    file.first_row = json_get_bytes(r, object, "first_row");
    file.last_row = json_get_bytes(r, object, "last_row");

    if (!path_stays_inside(file.path))
        json_reject(r, "path");
    if (r->bad_key || !layout_find_family(table->layout, bytes_of_string(file.family)))
        json_reject(r, "family");
    if (region_of_row(&table->splits, file.first_row) != file.region ||
        !file_fits_one_region(&file, &table->splits))
        json_reject(r, "region");
    return file;
}

static void get_table(struct json_reader *r, yajl_val object, struct manifest_table *table)
{
    table->layout = layout_read_json(r, json_find(object, "layout"));
    table->rows = get_count(r, object, "rows");

    yajl_val *splits = json_get_array(r, object, "splits", &table->splits.count);
    struct bytes *keys = ARENA_ARRAY(r->arena, struct bytes, table->splits.count);
    for (size_t i = 0; i < table->splits.count; i++) {
        keys[i] = json_get_bytes(r, splits[i], NULL);
        if (bytes_compare(i ? keys[i - 1] : (struct bytes){0}, keys[i]) >= 0)
            json_reject(r, "splits");
    }
    table->splits.keys = keys;

    yajl_val *files = json_get_array(r, object, "files", &table->file_count);
    table->files = ARENA_ARRAY(r->arena, struct file_record, table->file_count);
    for (size_t i = 0; i < table->file_count; i++)
        table->files[i] = get_file(r, files[i], table);
}

static void get_tables(struct json_reader *r, struct manifest *manifest)
{
    size_t count;
    yajl_val *objects = json_get_array(r, r->root, "tables", &count);
    struct manifest_table *tables = ARENA_ARRAY(r->arena, struct manifest_table, count);
    for (size_t i = 0; i < count && !r->bad_key; i++) {
        get_table(r, objects[i], &tables[i]);
        for (size_t earlier = 0; earlier < i && !r->bad_key; earlier++)
            if (!strcmp(tables[earlier].layout->name.full, tables[i].layout->name.full))
                json_reject(r, "tables");
    }
    manifest->tables = tables;
    manifest->table_count = r->bad_key ? 0 : count;
}

static void get_manifest(struct json_reader *r, struct manifest *manifest)
{
    manifest->job = get_digest(r, r->root, "job");
    manifest->identity = get_digest(r, r->root, "identity");
    manifest->timestamp = (int64_t)get_count(r, r->root, "timestamp");
    get_counts(r, manifest);

    yajl_val *inputs = json_get_array(r, r->root, "inputs", &manifest->input_count);
    manifest->inputs = ARENA_ARRAY(r->arena, struct input_record, manifest->input_count);
    for (size_t i = 0; i < manifest->input_count; i++) {
        manifest->inputs[i].name = get_name(r, inputs[i], "name");
        manifest->inputs[i].size = get_count(r, inputs[i], "size");
        manifest->inputs[i].digest = get_digest(r, inputs[i], "digest");
    }
    get_tables(r, manifest);
}

static int parse_manifest(struct buffer *text, struct manifest *manifest, struct error *err)
{
    if (!checksum_holds(buffer_bytes(text)))
        return error_set(err, ERROR_FAILED,
                         "the checksum does not match, so the file was damaged or edited; "
                         "copy or build it again");
    struct json_reader r;
    if (json_reader_open(&r, buffer_string(text), &manifest->arena, err) < 0)
        return -1;
    int64_t format = json_get_int(&r, r.root, "format");
    if (format == MANIFEST_FORMAT)
        get_manifest(&r, manifest);
    if (json_reader_close(&r, err) < 0)
        return -1;
    if (format != MANIFEST_FORMAT)
        return error_set(err, ERROR_FAILED,
                         "it has format %" PRId64 ", and this hbulk reads format %d; "
                         "use a newer hbulk",
                         format, MANIFEST_FORMAT);
    return 0;
}

int manifest_read(const char *dir, struct manifest *manifest, struct error *err)
{
    const char *path = arena_format(&manifest->arena, "%s/" MANIFEST_NAME, dir);
    struct buffer text = {0};
    int rc = path_read(path, MANIFEST_MAX_SIZE, &text, err);
    if (rc == 0 && parse_manifest(&text, manifest, err) < 0)
        rc = error_wrap(err, "%s", path);
    buffer_release(&text);
    return rc;
}
