#include "mapper/input/rejects_folder.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "mapper/input/name_table.h"
#include "mapper/input/paths.h"
#include "mapper/input/recode.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define WRITE_SIZE (256 * KIB)

/* A file that is being written. */
struct output {
    struct file file;
    uint64_t written;
    struct buffer pending;
};

static int output_flush(struct output *out, size_t from_size, struct error *err)
{
    if (out->pending.len < from_size)
        return 0;
    int rc = file_write_at(&out->file, out->written, buffer_bytes(&out->pending), err);
    out->written += out->pending.len;
    out->pending.len = 0;
    return rc;
}

static int output_finish(struct output *out, struct error *err)
{
    if (!out->file.path)
        return 0;
    char *folder = path_parent(out->file.path);
    bool failed = output_flush(out, 0, err) < 0 || file_sync(&out->file, err) < 0 ||
                  path_sync_dir(folder, err) < 0;
    free(folder);
    file_close(&out->file);
    out->written = 0;
    return failed ? -1 : 0;
}

struct rejects_folder {
    const char *dir;
    struct arena arena;
    struct name_table names_taken;
    struct output list, records;
    const char *saved_as; /* the path of `records` within the folder */
    uint64_t file_origin;
    struct encoder *encoder;
};

static int save_text(struct rejects_folder *folder, struct bytes text, struct error *err)
{
    if (!folder->encoder)
        buffer_append(&folder->records.pending, text);
    else if (encoder_append(folder->encoder, &folder->records.pending, text, err) < 0)
        return -1;
    return output_flush(&folder->records, WRITE_SIZE, err);
}

/* A file keeps its name, so one whose name is taken goes in a folder of its own. */
static int begin_file(struct rejects_folder *folder, const struct reject *reject, struct error *err)
{
    if (output_finish(&folder->records, err) < 0)
        return -1;
    const char *name = strcmp(reject->name, "-") != 0 ? reject->name : "stdin";
    const char *subfolder = "";
    if (name_table_find(&folder->names_taken, bytes_of_string(name)) != NAME_UNKNOWN)
        subfolder = arena_format(&folder->arena, "~%06zu/", folder->names_taken.count);
    folder->saved_as = arena_format(&folder->arena, "%s%s", subfolder, name);
    name_table_add(&folder->names_taken, &folder->arena, bytes_of_string(folder->saved_as), 0);
    folder->file_origin = reject->file_origin;

    encoder_free(folder->encoder);
    folder->encoder = NULL;
    if ((*reject->encoding && !(folder->encoder = encoder_open(reject->encoding, err))) ||
        path_make_dirs(arena_format(&folder->arena, "%s/%s", folder->dir, subfolder), err) < 0 ||
        file_create(&folder->records.file,
                    arena_format(&folder->arena, "%s/%s", folder->dir, folder->saved_as), err) < 0)
        return -1;
    return save_text(folder, reject->head, err);
}

static void list_field(struct buffer *out, const char *text, uint8_t after)
{
    struct buffer shown = {0};
    text_printable(&shown, bytes_of_string(text));
    bool quoted = strpbrk(buffer_string(&shown), ",\"");
    if (quoted)
        buffer_append_byte(out, '"');
    for (size_t i = 0; i < shown.len; i++)
        buffer_append(out,
                      shown.data[i] == '"' ? bytes_of("\"\"", 2) : bytes_of(shown.data + i, 1));
    if (quoted)
        buffer_append_byte(out, '"');
    buffer_append_byte(out, after);
    buffer_release(&shown);
}

int rejects_folder_add(struct rejects_folder *folder, const struct reject *reject,
                       struct error *err)
{
    bool same_file = folder->saved_as && folder->file_origin == reject->file_origin;
    if ((!same_file && begin_file(folder, reject, err) < 0) ||
        save_text(folder, reject->raw, err) < 0)
        return -1;
    struct buffer *list = &folder->list.pending;
    list_field(list, reject->title, ',');
    buffer_printf(list, "%" PRIu64 ",", reject->line);
    list_field(list, reject->column, ',');
    list_field(list, reject->reason, ',');
    list_field(list, folder->saved_as, '\n');
    return output_flush(&folder->list, WRITE_SIZE, err);
}

/* Creating the list claims a folder, even against another load that is saving there now. */
static int claim_folder(struct rejects_folder *folder, const char *dir, struct error *err)
{
    struct arena *arena = &folder->arena;
    for (unsigned run = 1;; run++) {
        folder->dir = run == 1 ? dir : arena_format(arena, "%s/load-%06u", dir, run);
        char **names;
        size_t count;
        if (path_make_dirs(folder->dir, err) < 0 ||
            path_list(folder->dir, arena, &names, &count, err) < 0)
            return -1;
        if (count)
            continue;
        if (file_create(&folder->list.file,
                        arena_format(arena, "%s/" REJECTS_LIST_NAME, folder->dir), err) == 0)
            return 0;
        if (err->sys_errno != EEXIST)
            return -1;
    }
}

struct rejects_folder *rejects_folder_open(const char *dir, struct error *err)
{
    struct rejects_folder *folder = NEW(struct rejects_folder);
    name_table_add(&folder->names_taken, &folder->arena, bytes_of_string(REJECTS_LIST_NAME), 0);
    buffer_append_string(&folder->list.pending, "file,line,column,reason,saved_in\n");
    if (claim_folder(folder, dir, err) == 0)
        return folder;
    rejects_folder_free(folder);
    return NULL;
}

const char *rejects_folder_finish(struct rejects_folder *folder, struct error *err)
{
    bool failed = output_finish(&folder->records, err) < 0 || output_finish(&folder->list, err) < 0;
    return failed ? NULL : folder->dir;
}

void rejects_folder_free(struct rejects_folder *folder)
{
    if (!folder)
        return;
    file_close(&folder->list.file);
    file_close(&folder->records.file);
    buffer_release(&folder->list.pending);
    buffer_release(&folder->records.pending);
    encoder_free(folder->encoder);
    arena_release(&folder->arena);
    free(folder);
}
