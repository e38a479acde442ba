#include "mapper/input/walk.h"

#include "base/interrupt.h"
#include "mapper/input/decompress.h"
#include "mapper/input/members.h"

#define SMALLEST_TAR_MEMBER 512
#define SMALLEST_ZIP_MEMBER 46

static struct layer *top(struct walk *walk)
{
    return &walk->layers[walk->depth - 1];
}

static const char *current_path(struct walk *walk)
{
    return buffer_string(&walk->title) + walk->path_at;
}

void walk_start(struct walk *walk, const struct walk_options *options, struct input *input,
                bool is_guest)
{
    walk->options = *options;
    walk->input = input;
    walk->is_guest = is_guest;
    walk->started = false;
    walk->member_limit = walk->member_number = 0;
    walk->title.len = walk->path_at = 0;
    buffer_append_string(&walk->title, path_as_named(input->record.name));
}

static int open_stored(struct walk *walk, struct error *err)
{
    walk->started = true;
    walk->depth = 1;
    top(walk)->kind = LAYER_STORED;
    walk->stored = stored_open(&top(walk)->stream, walk->input->record.name,
                               walk->is_guest ? NULL : walk->options.progress, err);
    if (!walk->stored)
        return -1;
    walk->modified = walk->stored->modified;
    return 1;
}

static bool is_stored_file(const struct walk *walk)
{
    return walk->depth == 1 && walk->stored->seekable;
}

/* An archive that is read by offset leaves the stored stream behind, and the digest with it.
 * Keeping it close reads each part of the file while that is still in the cache. */
static int keep_digest_up(struct walk *walk, struct error *err)
{
    if (walk->is_guest || !walk->stored->seekable)
        return 0;
    uint64_t position = members_position(&walk->layers[1].stream);
    uint64_t passed = walk->stored->passed;
    return position > passed ? stream_drain(&walk->layers[0].stream, position - passed, err) : 0;
}

/* Steps to the next member that is this walk's to read. */
static int claim_member(struct walk *walk, struct member *member, struct error *err)
{
    struct stream *stream = &top(walk)->stream;
    if (walk->depth > 2)
        return members_next(stream, member, err); /* within something else, so not shared */
    uint64_t claimed = walk->member_limit ? ++walk->input->members_claimed : 0;
    uint64_t number = walk->member_number;
    walk->member_number = claimed;
    int found;
    do
        found = members_next(stream, member, err);
    while (found > 0 && ++number < claimed);
    return found > 0 && keep_digest_up(walk, err) < 0 ? -1 : found;
}

static int next_member(struct walk *walk, struct error *err)
{
    const struct input_spec *spec = walk->options.spec;
    for (;;) {
        struct member member;
        walk->title.len = top(walk)->title_len;
        int found = interrupt_check(err) < 0 ? -1 : claim_member(walk, &member, err);
        if (found <= 0)
            return found;
        if (spec->format != INPUT_BLOB && !strcmp(member.path, "[Content_Types].xml"))
            return error_set(err, ERROR_REFUSED,
                             "this is a spreadsheet or a document; save it as CSV");
        if (member.kind == MEMBER_OTHER || !path_is_chosen(member.path, true, spec))
            continue;
        buffer_append_string(&walk->title, ": ");
        walk->path_at = walk->title.len;
        buffer_append_string(&walk->title, member.path);
        walk->modified = member.modified;
        if (member.kind == MEMBER_FILE)
            return 1;
        /* Its records are another member's, and would only be repeats, unless its name matters. */
        if (spec->uses_file_facts)
            return error_set(err, ERROR_REFUSED,
                             "this member is only a link; leave it out with --members, or pack the "
                             "archive with tar --dereference --hard-dereference");
    }
}

/* Leaves each layer that has nothing more to give. Gives 1 if it comes to another member. */
static int ascend(struct walk *walk, struct error *err)
{
    for (; walk->depth > 1; walk->depth--) {
        if (top(walk)->kind == LAYER_MEMBER) {
            int found = next_member(walk, err);
            if (found != 0)
                return found;
        }
        stream_close(&top(walk)->stream);
    }
    return walk->is_guest ? 0 : stored_finish(&top(walk)->stream, &walk->input->record, err);
}

static int open_archive(struct walk *walk, struct stream *below, enum archive_kind kind,
                        struct error *err)
{
    struct stored *file = is_stored_file(walk) ? walk->stored : NULL;
    if (file) {
        uint64_t smallest = kind == ARCHIVE_TAR ? SMALLEST_TAR_MEMBER : SMALLEST_ZIP_MEMBER;
        uint64_t limit = file->size / smallest + 1;
        walk->member_limit = limit <= walk->options.most_shared ? limit : 0;
    }
    walk->depth++;
    top(walk)->kind = LAYER_MEMBER;
    top(walk)->title_len = walk->title.len;
    return members_open(&top(walk)->stream, below, kind, file, err);
}

/* A browser may unpack a download and leave it its name, so a name alone proves nothing. */
static bool is_text(struct bytes start)
{
    for (size_t i = 0; i < start.len; i++)
        if (start.data[i] < ' ' && (!start.data[i] || !strchr("\t\n\r\f\x1A", start.data[i])))
            return false;
    return memchr(start.data, '\n', start.len) || start.len >= ARCHIVE_DETECT_SIZE ||
           memchr(start.data, '\r', start.len);
}

/* Whether to look for a first layer around the current file. Many formats are zips inside, and a
 * blob in one of them is to be stored whole, so for blobs it takes a name that says so, or a pipe.
 */
static bool may_unpack(struct walk *walk)
{
    const struct input_spec *spec = walk->options.spec;
    if (spec->format != INPUT_BLOB)
        return true;
    if (!may_open_archive(spec, walk->depth > 1))
        return false;
    const char *path = current_path(walk);
    return (walk->depth == 1 && walk->input->is_pipe) ||
           (spec->unpack == UNPACK_ALL ? path_is_packed(path) : path_is_archive(path));
}

/* Opens layers until the top one gives a plain file (1), or is an archive with no more (0). */
static int descend(struct walk *walk, struct error *err)
{
    const char *path = current_path(walk);
    bool promised = path_is_packed(path);
    bool unpack = may_unpack(walk);
    while (unpack) {
        struct stream *stream = &top(walk)->stream;
        struct bytes start;
        if (stream_peek(stream, ARCHIVE_DETECT_SIZE, &start, err) < 0)
            return -1;
        start.len = size_min(start.len, ARCHIVE_DETECT_SIZE);
        const struct compression *compression = compression_detect(start);
        enum archive_kind archive = compression ? ARCHIVE_NONE : archive_detect(start);
        if (!compression && !archive) {
            if (bytes_has_prefix(start, bytes_of("\x1F\x9D", 2)))
                return error_set(err, ERROR_REFUSED,
                                 "this is the .Z format of compress, which has no checksum and is "
                                 "not read; pipe it through zcat");
            if (walk->options.spec->unpack == UNPACK_ARCHIVES && walk->depth > 1)
                return error_set(err, ERROR_REFUSED,
                                 "this is compressed, but is no tar or zip; give --unpack none to "
                                 "store it as it came, or --unpack all to store what it holds");
            if (promised && !is_text(start))
                return error_set(err, ERROR_FAILED,
                                 "it is not the kind of file that its name says, or is damaged or "
                                 "cut short; fetch the file again");
            break;
        }
        if (walk->depth > MAX_NESTING)
            return error_set(err, ERROR_REFUSED,
                             "it lies within more than %d archives and compressions", MAX_NESTING);
        if (archive)
            return open_archive(walk, stream, archive, err);
        walk->depth++;
        top(walk)->kind = LAYER_DECOMPRESSED;
        decompress_open(&top(walk)->stream, stream, compression, walk->options.memory);
        promised = path_is_archive(path);
        unpack = walk->options.spec->format != INPUT_BLOB || promised || walk->input->is_pipe;
    }
    return 1;
}

int walk_next(struct walk *walk, struct plain_file *file, struct error *err)
{
    int rc = walk->started ? ascend(walk, err) : open_stored(walk, err);
    while (rc > 0 && (rc = descend(walk, err)) == 0)
        rc = ascend(walk, err);
    if (rc <= 0)
        return rc < 0 ? error_wrap(err, "%s", buffer_string(&walk->title)) : 0;
    *file = (struct plain_file){
        .stream = &top(walk)->stream,
        .stored = is_stored_file(walk) ? walk->stored : NULL,
        .title = buffer_string(&walk->title),
        .name = path_base_name(current_path(walk)),
        .is_member = walk->path_at || walk->input->in_folder,
        .modified = walk->modified,
    };
    return 1;
}

int walk_check_ahead(struct walk *walk, uint64_t len, struct error *err)
{
    for (size_t depth = walk->depth; depth > 1; depth--) {
        struct stream *stream = &walk->layers[depth - 1].stream;
        if (stream_drain(stream, len, err) < 0)
            return error_wrap(err, "%s", buffer_string(&walk->title));
        if (!stream->ended)
            break;
    }
    return 0;
}

size_t walk_memory(const struct walk *walk)
{
    size_t memory = 0;
    for (size_t i = 0; i < walk->depth; i++)
        if (walk->layers[i].kind == LAYER_DECOMPRESSED)
            memory += decompress_memory(&walk->layers[i].stream);
    return memory;
}

void walk_stop(struct walk *walk)
{
    for (; walk->depth > 0; walk->depth--)
        stream_close(&top(walk)->stream);
}

void walk_release(struct walk *walk)
{
    walk_stop(walk);
    for (size_t i = 0; i < COUNT_OF(walk->layers); i++)
        stream_release(&walk->layers[i].stream);
    buffer_release(&walk->title);
}
