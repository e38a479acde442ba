/* libarchive reads the formats. It takes an archive that stops between two members for a whole one,
 * so the ends are checked here. */
#include "mapper/input/members.h"

#include "base/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#define READ_STEP (64 * KIB)
#define TAR_BLOCK 512
#define ZIP_END_SIZE 22
#define ZIP_END_REACH (ZIP_END_SIZE + 64 * KIB) /* a comment may follow the end record */

struct members {
    struct archive *archive;
    enum archive_kind kind;
    uint64_t count;

    struct stream *below;
    const struct stored *file;
    uint64_t offset;     /* in `file` */
    struct buffer block; /* the bytes read last */
    bool read_failed;
    struct error read_error;
};

static bool is_tar_header(struct bytes start)
{
    const size_t sum_at = 148, sum_len = 8, magic_at = 257;
    if (start.len < TAR_BLOCK || !memchr(start.data, 0, TAR_BLOCK))
        return false;
    if (!memcmp(start.data + magic_at, "ustar", 5))
        return true;
    unsigned long sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += i >= sum_at && i < sum_at + sum_len ? ' ' : start.data[i];
    char stated[9] = {0};
    memcpy(stated, start.data + sum_at, sum_len);
    return strtoul(stated, NULL, 8) == sum;
}

enum archive_kind archive_detect(struct bytes start)
{
    if (bytes_has_prefix(start, bytes_of_string("PK\3\4")) ||
        bytes_has_prefix(start, bytes_of_string("PK\5\6")))
        return ARCHIVE_ZIP;
    return is_tar_header(start) ? ARCHIVE_TAR : ARCHIVE_NONE;
}

/* Appends the next bytes of the archive to the block, keeping enough to find a zip's end in. */
static ssize_t read_block(struct members *m, struct error *err)
{
    struct buffer *block = &m->block;
    size_t kept = m->kind == ARCHIVE_ZIP && !m->file ? size_min(block->len, ZIP_END_REACH) : 0;
    if (kept)
        memmove(block->data, block->data + block->len - kept, kept);
    block->len = kept;
    uint8_t *out = buffer_reserve(block, READ_STEP);

    ssize_t got;
    if (m->file) {
        got = (ssize_t)size_min(READ_STEP, m->file->size - m->offset);
        if (file_read_at(&m->file->file, m->offset, out, (size_t)got, err) < 0)
            return -1;
        m->offset += (uint64_t)got;
    } else if ((got = stream_read(m->below, out, READ_STEP, err)) < 0) {
        return -1;
    }
    block->len += (size_t)got;
    return got;
}

static la_ssize_t on_read(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct members *m = context;
    ssize_t got = m->read_failed ? -1 : read_block(m, &m->read_error);
    m->read_failed = got < 0;
    if (got >= 0)
        *data = m->block.data + m->block.len - got;
    return got;
}

static la_int64_t on_seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct members *m = context;
    uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? m->offset : m->file->size;
    if (from + (uint64_t)offset > m->file->size)
        return ARCHIVE_FATAL;
    m->offset = from + (uint64_t)offset;
    return (la_int64_t)m->offset;
}

static la_int64_t on_skip(struct archive *archive, void *context, la_int64_t len)
{
    (void)archive;
    struct members *m = context;
    size_t skipped = size_min((size_t)len, m->file->size - m->offset);
    m->offset += skipped;
    return (la_int64_t)skipped;
}

static int damaged(const struct members *m, const char *detail, struct error *err)
{
    if (m->read_failed) {
        *err = m->read_error;
        return -1;
    }
    detail = detail ? detail : "unreadable";
    return error_set(err, ERROR_FAILED,
                     "the %s archive is damaged or cut short (%.*s); fetch the file again",
                     m->kind == ARCHIVE_ZIP ? "zip" : "tar", (int)strcspn(detail, "\n"), detail);
}

static ssize_t members_fill(struct stream *self, uint8_t *out, size_t len, struct error *err)
{
    struct members *m = self->state;
    la_ssize_t got = archive_read_data(m->archive, out, len);
    return got < 0 ? damaged(m, archive_error_string(m->archive), err) : got;
}

static void members_free(void *state)
{
    struct members *m = state;
    archive_read_free(m->archive);
    buffer_release(&m->block);
    free(m);
}

int members_open(struct stream *stream, struct stream *below, enum archive_kind kind,
                 const struct stored *file, struct error *err)
{
    struct members *m = NEW(struct members);
    m->archive = memory_checked(archive_read_new());
    m->kind = kind;
    m->below = below;
    m->file = file;
    stream->fill = members_fill;
    stream->free_state = members_free;
    stream->state = m;
    stream->below = below;

    if (kind == ARCHIVE_TAR) {
        archive_read_support_format_tar(m->archive);
        /* Otherwise a block of zeros would hide all that follows it. */
        archive_read_set_options(m->archive, "tar:read_concatenated_archives");
    } else if (file) {
        archive_read_support_format_zip_seekable(m->archive);
    } else {
        archive_read_support_format_zip_streamable(m->archive);
    }
    if (file) {
        archive_read_set_seek_callback(m->archive, on_seek);
        archive_read_set_skip_callback(m->archive, on_skip);
    }
    archive_read_set_read_callback(m->archive, on_read);
    archive_read_set_callback_data(m->archive, m);
    if (archive_read_open1(m->archive) != ARCHIVE_OK)
        return damaged(m, kind == ARCHIVE_ZIP ? "no list of members" : "bad first header", err);
    return 0;
}

static int check_tar_end(const struct members *m, struct error *err)
{
    la_int64_t zeros =
        archive_filter_bytes(m->archive, 0) - archive_read_header_position(m->archive);
    return zeros < TAR_BLOCK ? damaged(m, "no end mark", err) : 0;
}

/* A zip ends with the number of its members, in 16 bits. */
static int check_zip_end(struct members *m, struct error *err)
{
    if (m->file)
        m->offset = m->file->size - size_min(m->file->size, READ_STEP);
    for (ssize_t got = 1; got > 0 && !(m->file && m->offset == m->file->size);)
        if ((got = read_block(m, err)) < 0)
            return -1;
    for (size_t end = m->block.len; end >= ZIP_END_SIZE; end--) {
        const uint8_t *record = m->block.data + end - ZIP_END_SIZE;
        if (memcmp(record, "PK\5\6", 4) != 0)
            continue;
        uint16_t stated = (uint16_t)load_le32(record + 10);
        bool agrees = stated == UINT16_MAX || stated == (uint16_t)m->count;
        return agrees ? 0 : damaged(m, "members are missing", err);
    }
    return damaged(m, "no end mark", err);
}

static locale_t utf8_locale;

static void make_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* libarchive gives names in the thread's locale, and drops one that it cannot spell there. */
static int read_header(struct members *m, struct archive_entry **entry, const char **path)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, make_utf8_locale);
    locale_t before = uselocale(utf8_locale);
    int result = archive_read_next_header(m->archive, entry);
    /* In a tar a warning is about a name or an attribute; in a zip it may be about damage. */
    bool usable = result == ARCHIVE_OK || (result == ARCHIVE_WARN && m->kind == ARCHIVE_TAR);
    *path = usable ? archive_entry_pathname(*entry) : NULL;
    uselocale(before);
    return result;
}

int members_next(struct stream *stream, struct member *member, struct error *err)
{
    struct members *m = stream->state;
    stream->ahead.len = stream->taken = 0;
    stream->ended = false;

    struct archive_entry *entry;
    if (read_header(m, &entry, &member->path) == ARCHIVE_EOF)
        return m->kind == ARCHIVE_TAR ? check_tar_end(m, err) : check_zip_end(m, err);
    if (!member->path)
        return damaged(m, archive_error_string(m->archive), err);
    if (archive_entry_is_encrypted(entry))
        return error_set(err, ERROR_REFUSED, "%s is encrypted; unpack it first", member->path);
    m->count++;

    mode_t type = archive_entry_filetype(entry);
    bool has_data = archive_entry_size(entry) > 0 && type != AE_IFLNK;
    member->kind = type == AE_IFREG || has_data ? MEMBER_FILE : MEMBER_OTHER;
    if (!has_data && (type == AE_IFLNK || archive_entry_hardlink(entry)))
        member->kind = MEMBER_LINK;
    member->modified = (int64_t)((uint64_t)archive_entry_mtime(entry) * 1000 +
                                 (uint64_t)archive_entry_mtime_nsec(entry) / 1000000);
    return 1;
}

uint64_t members_position(const struct stream *stream)
{
    const struct members *m = stream->state;
    return (uint64_t)archive_filter_bytes(m->archive, 0);
}
