#include "loader/cluster/cluster.h"

#include "base/memory.h"
#include "base/text.h"
#include "loader/cluster/hbase_command.h"

#include <strings.h>

struct buffer *cluster_request(struct cluster *cluster, const char *operation, const char *word)
{
    return exchange_begin(&cluster->exchange, operation, word);
}

int cluster_ask(struct cluster *cluster, struct error *err)
{
    return bridge_ask(cluster->bridge, &cluster->exchange, err);
}

int cluster_open(struct cluster *cluster, const struct cluster_options *options, struct error *err)
{
    struct arena *arena = &cluster->arena;
    cluster->options = options;
    const char *state =
        options->state ? options->state : user_folder("XDG_STATE_HOME", ".local/state", arena, err);
    if (!state || !(cluster->bridge = bridge_start(options->hadoop, options->hadoop_count, err)))
        return -1;
    cluster_request(cluster, "connect", NULL);
    if (cluster_ask(cluster, err) < 0)
        return error_wrap(err, "cannot reach the cluster");
    const char *id = words_take_text(&cluster->exchange.answer, arena);
    if (!*id || strpbrk(id, "/."))
        return error_set(err, ERROR_FAILED, "the cluster gives %s as its id",
                         text_quote(bytes_of_string(id)).text);
    cluster->state = arena_format(arena, "%s/%s", state, id);
    return 0;
}

void cluster_close(struct cluster *cluster)
{
    bridge_stop(cluster->bridge);
    buffer_release(&cluster->exchange.words);
    arena_release(&cluster->arena);
    *cluster = (struct cluster){0};
}

/* A setting that is newer than hbulk gives way to `otherwise`; files need not match their family.
 */
static int take_choice(struct bytes *words, const char *const *names, int count, int otherwise)
{
    struct bytes word = words_take(words);
    for (int i = 0; i < count; i++)
        if (word.len == strlen(names[i]) &&
            !strncasecmp(names[i], (const char *)word.data, word.len))
            return i;
    return otherwise;
}

int cluster_adapt_codec(struct cluster *cluster, enum codec *codec, struct error *err)
{
    if (*codec == CODEC_NONE)
        return 0;
    cluster_request(cluster, "codec", codec_names[*codec]);
    if (cluster_ask(cluster, err) < 0)
        return -1;
    *codec = take_choice(&cluster->exchange.answer, codec_names, CODEC_COUNT, (int)*codec);
    return 0;
}

static struct family_layout take_family(struct bytes *words, struct arena *arena)
{
    struct family_layout family = family_defaults(words_take_text(words, arena));
    struct hfile_settings *files = &family.files;
    files->codec = take_choice(words, codec_names, CODEC_COUNT, CODEC_GZ);
    files->encoding = take_choice(words, block_encoding_names, ENCODING_COUNT, ENCODING_NONE);
    files->bloom = take_choice(words, bloom_type_names, BLOOM_COUNT, BLOOM_NONE);
    int64_t prefix = words_take_number(words);
    files->bloom_prefix = files->bloom == BLOOM_ROWPREFIX ? (uint32_t)prefix : 0;
    files->block_size = (uint32_t)words_take_number(words);
    struct error beyond_us;
    if (hfile_settings_check(files, &beyond_us) < 0)
        files->block_size = hfile_default_settings.block_size;
    family.versions = (int32_t)words_take_number(words);
    family.min_versions = (int32_t)words_take_number(words);
    family.ttl = (int32_t)words_take_number(words);
    family.keep_deleted = words_take_number(words);
    return family;
}

static void add_family(struct buffer *words, const struct family_layout *family)
{
    const struct hfile_settings *files = &family->files;
    words_add_text(words, family->name);
    words_add_text(words, codec_names[files->codec]);
    words_add_text(words, block_encoding_names[files->encoding]);
    words_add_text(words, bloom_type_names[files->bloom]);
    const int64_t numbers[] = {files->bloom_prefix,  files->block_size, family->versions,
                               family->min_versions, family->ttl,       family->keep_deleted};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        words_add_number(words, numbers[i]);
}

static int take_table(struct cluster *cluster, struct bytes words, struct table_layout *layout,
                      struct splits *splits, struct error *err)
{
    struct arena *arena = &cluster->arena;
    for (struct bytes keys = words_take(&words); keys.len;)
        *ARENA_PUSH(arena, splits->keys, splits->count) = words_take(&keys);
    while (words.len) {
        struct family_layout family = take_family(&words, arena);
        if (words_take_number(&words))
            return error_set(err, ERROR_USAGE,
                             "family %s is encrypted, and hbulk's files would not be", family.name);
        if (cluster_adapt_codec(cluster, &family.files.codec, err) < 0 ||
            hfile_settings_check(&family.files, err) < 0 ||
            !layout_add_family(layout, &family, arena, err))
            return error_wrap(err, "family %s", family.name);
    }
    return 0;
}

int cluster_describe(struct cluster *cluster, const char *name, struct existing_table *table,
                     struct error *err)
{
    *table = (struct existing_table){0};
    cluster_request(cluster, "describe", name);
    if (cluster_ask(cluster, err) < 0)
        return error_wrap(err, "table %s", name);
    if (!cluster->exchange.answer.len)
        return 0;
    struct table_layout *layout = ARENA_NEW(&cluster->arena, struct table_layout);
    table->layout = layout;
    struct bytes words = arena_bytes(&cluster->arena, cluster->exchange.answer);
    if (table_name_parse(name, &cluster->arena, &layout->name, err) < 0 ||
        take_table(cluster, words, layout, &table->splits, err) < 0)
        return error_wrap(err, "table %s", name);
    return 0;
}

int cluster_create(struct cluster *cluster, const struct existing_table *table, struct error *err)
{
    const struct table_layout *layout = table->layout;
    struct buffer *request = cluster_request(cluster, "create", layout->name.full);
    struct buffer keys = {0};
    for (size_t i = 0; i < table->splits.count; i++)
        words_add(&keys, table->splits.keys[i]);
    words_add(request, buffer_bytes(&keys));
    buffer_release(&keys);
    for (size_t i = 0; i < layout->family_count; i++)
        add_family(request, &layout->families[i]);
    return cluster_ask(cluster, err) < 0 ? error_wrap(err, "cannot create %s", layout->name.full)
                                         : 0;
}

int cluster_download(struct cluster *cluster, const char *path, const char *scratch,
                     const char ***files, size_t *count, struct error *err)
{
    words_add_text(cluster_request(cluster, "download", scratch), path);
    if (cluster_ask(cluster, err) < 0) {
        if (err->code == ERROR_USAGE)
            err->code = ERROR_REFUSED; /* as for a local file that is not there */
        return -1;
    }
    while (cluster->exchange.answer.len)
        *ARENA_PUSH(&cluster->arena, *files, *count) =
            words_take_text(&cluster->exchange.answer, &cluster->arena);
    return 0;
}
