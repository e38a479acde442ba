#include "mapper/input/rejects.h"

#include "base/text.h"
#include "mapper/input/rejects_folder.h"

#include <inttypes.h>
#include <stdlib.h>

#define GROUP_SIZE (256 * KIB)
#define REPORTED 10
#define PERCENT_SCALE 1000000 /* a share is held in millionths of a per cent */

struct group_place {
    uint64_t origin;
    uint64_t offset;
    size_t len;
};

struct rejects {
    uint64_t most; /* UINT64_MAX if the allowance is a share */
    uint64_t share;
    const char *tmp;

    pthread_mutex_t lock;
    _Atomic uint64_t count;
    uint64_t last_origin;
    struct group_place *groups;
    size_t group_count;
    struct file spool; /* the groups' bytes are those in here, then those that are pending */
    uint64_t spooled;
    struct buffer pending;
};

/* A group is its file's facts, then its rejects: numbers, and texts after their lengths. */

static void pack_number(struct buffer *out, uint64_t number)
{
    buffer_commit(out, store_varint(buffer_reserve(out, VARINT_MAX_SIZE), number));
}

static void pack_text(struct buffer *out, struct bytes text)
{
    pack_number(out, text.len);
    buffer_append(out, text);
    buffer_append_byte(out, 0);
}

static uint64_t unpack_number(struct bytes *in)
{
    uint64_t number;
    const uint8_t *end = load_varint(in->data, in->data + in->len, &number);
    *in = bytes_after(*in, (size_t)(end - in->data));
    return number;
}

static struct bytes unpack_text(struct bytes *in)
{
    size_t len = unpack_number(in);
    struct bytes text = bytes_of(in->data, len);
    *in = bytes_after(*in, len + 1);
    return text;
}

void reject_group_add(struct reject_group *group, const struct cutter *file, uint64_t line,
                      struct bytes raw, const struct rejection *why)
{
    struct buffer *out = &group->packed;
    group->last_origin = file->origin + line;
    if (group->count++ == 0) {
        /* What is saved unpacked loses its ending, unless the name goes into cells. */
        struct bytes name = file->shape.source.name;
        if (!file->options.spec->uses_file_facts && file->options.spec->unpack == UNPACK_ALL)
            name.len = path_unpacked_length((const char *)name.data);
        group->origin = group->last_origin;
        pack_number(out, file->origin);
        pack_text(out, bytes_of_string(file->title));
        pack_text(out, name);
        pack_text(out, bytes_of_string(file->encoding ? file->encoding : ""));
        pack_text(out, file->shape.head);
    }
    pack_number(out, line);
    pack_text(out, bytes_of_string(why->column ? why->column : ""));
    pack_text(out, bytes_of_string(why->reason));
    pack_text(out, raw);
}

static bool parse_allowance(struct rejects *rejects, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits > 18 || (!digits && text[0] != '.'))
        return false;
    uint64_t whole = strtoull(text, NULL, 10);
    const char *at = text + digits;
    if (!*at) {
        rejects->most = whole;
        return true;
    }
    rejects->most = UINT64_MAX;
    rejects->share = size_min(whole, 101) * PERCENT_SCALE;
    if (*at == '.')
        for (uint64_t unit = PERCENT_SCALE / 10; *++at >= '0' && *at <= '9'; unit /= 10)
            rejects->share += unit * (uint64_t)(*at - '0');
    return !strcmp(at, "%") && rejects->share <= 100 * (uint64_t)PERCENT_SCALE;
}

struct rejects *rejects_new(const char *allowance, const char *tmp, struct error *err)
{
    struct rejects *rejects = NEW(struct rejects);
    rejects->tmp = tmp ? tmp : path_temp_dir();
    pthread_mutex_init(&rejects->lock, NULL);
    if (!allowance || parse_allowance(rejects, allowance))
        return rejects;
    error_record(err, ERROR_USAGE,
                 "--max-rejects takes a count or a share, such as 100 or 0.5%%, not %s",
                 text_quote(bytes_of_string(allowance)).text);
    rejects_free(rejects);
    return NULL;
}

void rejects_free(struct rejects *rejects)
{
    if (!rejects)
        return;
    pthread_mutex_destroy(&rejects->lock);
    free(rejects->groups);
    file_close(&rejects->spool);
    buffer_release(&rejects->pending);
    free(rejects);
}

bool rejects_due(const struct rejects *rejects, const struct reject_group *group)
{
    return group->packed.len >= GROUP_SIZE || rejects->count + group->count > rejects->most;
}

static int spool_pending(struct rejects *rejects, struct error *err)
{
    if (!rejects->spool.path && file_create_unnamed(&rejects->spool, rejects->tmp, err) < 0)
        return -1;
    if (file_write_at(&rejects->spool, rejects->spooled, buffer_bytes(&rejects->pending), err) < 0)
        return -1;
    rejects->spooled += rejects->pending.len;
    buffer_release(&rejects->pending);
    return 0;
}

int rejects_hand_in(struct rejects *rejects, struct reject_group *group, uint64_t *enough,
                    struct error *err)
{
    pthread_mutex_lock(&rejects->lock);
    *ARRAY_PUSH(rejects->groups, rejects->group_count) = (struct group_place){
        group->origin, rejects->spooled + rejects->pending.len, group->packed.len};
    buffer_append(&rejects->pending, buffer_bytes(&group->packed));
    rejects->count += group->count;
    rejects->last_origin = size_max(rejects->last_origin, group->last_origin);
    if (rejects->count > rejects->most)
        *enough = group->count > rejects->most ? group->last_origin : rejects->last_origin;
    int rc = rejects->pending.len >= GROUP_SIZE ? spool_pending(rejects, err) : 0;
    pthread_mutex_unlock(&rejects->lock);
    buffer_release(&group->packed);
    group->count = 0;
    return rc;
}

/* Goes through the rejects in input order. */
struct replay {
    struct rejects *rejects;
    size_t next_group;
    struct buffer group;
    struct bytes rest;
    struct reject reject;
};

static int replay_next(struct replay *replay, struct error *err)
{
    const struct rejects *rejects = replay->rejects;
    struct reject *reject = &replay->reject;
    struct bytes *in = &replay->rest;
    if (!in->len) {
        if (replay->next_group == rejects->group_count)
            return 0;
        struct group_place place = rejects->groups[replay->next_group++];
        *in = bytes_of(buffer_reserve(&replay->group, place.len), place.len);
        if (place.offset >= rejects->spooled)
            in->data = rejects->pending.data + (place.offset - rejects->spooled);
        else if (file_read_at(&rejects->spool, place.offset, replay->group.data, place.len, err) <
                 0)
            return -1;
        reject->file_origin = unpack_number(in);
        reject->title = (const char *)unpack_text(in).data;
        reject->name = (const char *)unpack_text(in).data;
        reject->encoding = (const char *)unpack_text(in).data;
        reject->head = unpack_text(in);
    }
    reject->line = unpack_number(in);
    reject->column = (const char *)unpack_text(in).data;
    reject->reason = (const char *)unpack_text(in).data;
    reject->raw = unpack_text(in);
    return 1;
}

static int compare_groups(const void *a, const void *b)
{
    uint64_t first = ((const struct group_place *)a)->origin;
    uint64_t second = ((const struct group_place *)b)->origin;
    return (first > second) - (first < second);
}

static const char *describe(const struct reject *reject, struct arena *arena)
{
    bool named = *reject->column;
    return arena_format(arena, "%s: line %" PRIu64 ": %s%s%s%s", reject->title, reject->line,
                        named ? "column " : "", reject->column, named ? ": " : "", reject->reason);
}

int rejects_sum_up(struct rejects *rejects, uint64_t end, uint64_t read, struct arena *arena,
                   struct reject_summary *summary, struct error *err)
{
    if (rejects->group_count)
        qsort(rejects->groups, rejects->group_count, sizeof *rejects->groups, compare_groups);
    *summary = (struct reject_summary){.messages = ARENA_ARRAY(arena, const char *, REPORTED)};
    struct replay replay = {.rejects = rejects};
    int rc = 0;
    while (!summary->too_many && (rc = replay_next(&replay, err)) > 0 &&
           replay.reject.file_origin + replay.reject.line < end) {
        if (summary->message_count < REPORTED)
            summary->messages[summary->message_count++] = describe(&replay.reject, arena);
        summary->too_many = ++summary->count > rejects->most;
    }
    buffer_release(&replay.group);
    if (rejects->most == UINT64_MAX && end == UINT64_MAX)
        summary->too_many = (unsigned __int128)summary->count * 100 * PERCENT_SCALE >
                            (unsigned __int128)read * rejects->share;
    return rc < 0 ? -1 : 0;
}

const char *rejects_save(struct rejects *rejects, uint64_t count, const char *dir,
                         struct arena *arena, struct error *err)
{
    struct replay replay = {.rejects = rejects};
    struct rejects_folder *folder = rejects_folder_open(dir, err);
    bool failed = !folder;
    for (uint64_t i = 0; !failed && i < count; i++)
        failed =
            replay_next(&replay, err) < 0 || rejects_folder_add(folder, &replay.reject, err) < 0;
    const char *path = failed ? NULL : rejects_folder_finish(folder, err);
    if (path)
        path = arena_string(arena, path);
    else
        error_prefix(err, "saving the rejects");
    rejects_folder_free(folder);
    buffer_release(&replay.group);
    return path;
}
