/* How a new table is stored: the settings of its families, and its regions. Any entry that names a
 * table may state these, as long as no two disagree. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/job/spec.h"
#include "schema/splits.h"

#include <stdlib.h>

static const char *const family_words[] = {FAMILY_WORDS, NULL};

static int read_int32(const struct node *node, int32_t low, int32_t high, int32_t *out,
                      struct error *err)
{
    int64_t number = *out;
    int rc = node_read_int(node, low, high, &number, err);
    *out = (int32_t)number;
    return rc;
}

static int read_block_size(const struct node *node, uint32_t *out, struct error *err)
{
    uint64_t size = *out;
    if (node && (!text_parse_size(node->text, &size) || size > INT32_MAX))
        return node_error(node, err, "%s is not a block size, such as 64K",
                          text_quote(bytes_of_string(node->text)).text);
    *out = (uint32_t)size;
    return 0;
}

static int read_error_rate(const struct node *node, double *out, struct error *err)
{
    if (!node)
        return 0;
    char *end = NULL;
    *out = strtod(node->text, &end);
    if (*end)
        return node_error(node, err, "%s is not a rate, such as 0.01",
                          text_quote(bytes_of_string(node->text)).text);
    return 0;
}

static int apply_compression(const struct node *const *stated, struct hfile_settings *files,
                             struct error *err)
{
    const struct node *name = stated[SETTING_COMPRESSION];
    int codec = (int)files->codec;
    if (name && word_equal(name->text, "gzip"))
        codec = CODEC_GZ;
    else if (node_read_choice(name, codec_names, CODEC_COUNT, &codec, err) < 0)
        return -1;
    files->codec = codec;
    return read_int32(stated[SETTING_LEVEL], 1, 99, &files->level, err);
}

static int apply_bloom(const struct node *const *stated, struct hfile_settings *files,
                       struct error *err)
{
    const struct node *name = stated[SETTING_BLOOM];
    const struct node *length = stated[SETTING_BLOOM_PREFIX];
    int bloom = length ? BLOOM_ROWPREFIX : (int)files->bloom;
    int32_t prefix = (int32_t)files->bloom_prefix;
    if (node_read_choice(name, bloom_type_names, BLOOM_COUNT, &bloom, err) < 0 ||
        read_int32(length, 1, ROW_MAX_SIZE, &prefix, err) < 0)
        return -1;
    files->bloom = bloom;
    files->bloom_prefix = bloom == BLOOM_ROWPREFIX ? (uint32_t)prefix : 0;
    return read_error_rate(stated[SETTING_BLOOM_ERROR_RATE], &files->bloom_error_rate, err);
}

static int apply_retention(const struct node *const *stated, struct family_layout *family,
                           struct error *err)
{
    const struct node *versions = stated[SETTING_VERSIONS];
    const struct node *ttl = stated[SETTING_TTL];
    int64_t seconds = family->ttl;
    if (versions && word_equal(versions->text, "all"))
        family->versions = INT32_MAX;
    else if (read_int32(versions, 1, INT32_MAX, &family->versions, err) < 0)
        return -1;
    if (ttl && word_equal(ttl->text, "forever"))
        seconds = TTL_FOREVER;
    else if (node_read_seconds(ttl, &seconds, err) < 0)
        return -1;
    family->ttl = (int32_t)seconds;
    if (read_int32(stated[SETTING_MIN_VERSIONS], 0, family->versions, &family->min_versions, err) <
        0)
        return -1;
    return node_read_bool(stated[SETTING_KEEP_DELETED], &family->keep_deleted, err);
}

const struct node *table_spec_setting(const struct table_spec *table, const char *family,
                                      enum family_setting setting)
{
    for (size_t i = 0; i < table->family_count; i++)
        if (!strcmp(table->families[i].name->text, family) && table->families[i].stated[setting])
            return table->families[i].stated[setting];
    return table->all_families.stated[setting];
}

int table_spec_apply(const struct table_spec *table, struct family_layout *family,
                     struct error *err)
{
    const struct node *stated[SETTING_COUNT];
    for (int i = 0; i < SETTING_COUNT; i++)
        stated[i] = table_spec_setting(table, family->name, i);
    struct hfile_settings *files = &family->files;
    int encoding = (int)files->encoding;
    if (apply_compression(stated, files, err) < 0 || apply_bloom(stated, files, err) < 0 ||
        node_read_choice(stated[SETTING_ENCODING], block_encoding_names, ENCODING_COUNT, &encoding,
                         err) < 0 ||
        read_block_size(stated[SETTING_BLOCK_SIZE], &files->block_size, err) < 0 ||
        read_block_size(stated[SETTING_INDEX_BLOCK_SIZE], &files->index_block_size, err) < 0)
        return -1;
    files->encoding = encoding;
    return apply_retention(stated, family, err);
}

int table_spec_apply_all(const struct table_spec *table, struct table_layout *layout,
                         struct error *err)
{
    for (size_t i = 0; i <= layout->index_count; i++) {
        struct table_layout *each = i ? layout->indexes[i - 1].table : layout;
        for (size_t f = 0; f < each->family_count; f++)
            if (table_spec_apply(table, &each->families[f], err) < 0 ||
                hfile_settings_check(&each->families[f].files, err) < 0)
                return -1;
    }
    return 0;
}

static int gather_settings(struct family_spec *family, const struct node *map, struct error *err)
{
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct node *node = node_get(map, family_words[i]);
        const struct node *earlier = family->stated[i];
        if (!node)
            continue;
        if (node_check_text(node, err) < 0)
            return -1;
        if (earlier && !word_equal(earlier->text, node->text))
            return node_error(node, err, "%s is %s here, but %s on line %zu", family_words[i],
                              node->text, earlier->text, earlier->line);
        family->stated[i] = node;
    }
    return 0;
}

static int read_family(struct table_spec *table, struct member member, struct arena *arena,
                       struct error *err)
{
    bool is_bare = member.value->kind == NODE_TEXT && !*member.value->text;
    if (!is_bare && node_check_map(member.value, "a family", family_words, err) < 0)
        return -1;
    size_t i = 0;
    while (i < table->family_count && strcmp(table->families[i].name->text, member.key->text) != 0)
        i++;
    if (i == table->family_count)
        ARENA_PUSH(arena, table->families, table->family_count)->name = member.key;
    return gather_settings(&table->families[i], member.value, err);
}

int read_families(struct table_spec *table, const struct node *entry, struct arena *arena,
                  struct error *err)
{
    const struct node *families = node_get(entry, "families");
    if (families && families->kind != NODE_MAP)
        return node_error(families, err,
                          "families must be names with their settings, such as "
                          "{d: {compression: zstd}}");
    for (size_t i = 0; families && i < families->count; i++)
        if (read_family(table, families->members[i], arena, err) < 0)
            return -1;
    return gather_settings(&table->all_families, entry, err);
}

static int read_split_list(const struct node *list, struct splits *out, struct arena *arena,
                           struct error *err)
{
    struct texts keys = {0};
    if (node_read_names(list, arena, &keys, err) < 0)
        return -1;
    if (splits_from_list(texts_strings(keys, arena), keys.count, arena, out, err) < 0)
        return node_blame(list, err);
    return 0;
}

static int read_split_file(const struct node *file, struct splits *out, struct arena *arena,
                           struct error *err)
{
    if (node_check_text(file, err) < 0)
        return -1;
    return splits_from_file(node_path(file, arena), arena, out, err) < 0 ? node_blame(file, err)
                                                                         : 0;
}

static int read_boundaries(struct region_spec *out, const struct node *map, struct arena *arena,
                           struct error *err)
{
    const struct node *count = node_get(map, "regions");
    const struct node *list = node_get(map, "splits");
    const struct node *file = node_get(map, "splits-file");
    const struct node *algorithm = node_get(map, "split-algorithm");
    if ((count || algorithm) + !!list + !!file > 1)
        return node_error(list ? list : file, err,
                          "give only one of regions, splits and splits-file");
    if (algorithm && !count)
        return node_error(algorithm, err, "a split algorithm needs the number of regions");
    out->stated = count || list || file ? map : NULL;
    out->has_splits = list || file || algorithm;
    if (list)
        return read_split_list(list, &out->splits, arena, err);
    if (file)
        return read_split_file(file, &out->splits, arena, err);
    if (node_read_int(count, 1, SPLITS_MAX_REGIONS, &out->regions, err) < 0)
        return -1;
    if (algorithm &&
        splits_by_algorithm(algorithm->text, (size_t)out->regions, arena, &out->splits, err) < 0)
        return node_blame(algorithm, err);
    return 0;
}

static bool regions_equal(const struct region_spec *a, const struct region_spec *b)
{
    bool equal = a->regions == b->regions && a->splits.count == b->splits.count;
    for (size_t i = 0; equal && i < a->splits.count; i++)
        equal = bytes_equal(a->splits.keys[i], b->splits.keys[i]);
    return equal;
}

int read_regions(struct region_spec *regions, const struct node *map, struct arena *arena,
                 struct error *err)
{
    struct region_spec read = {0};
    if (read_boundaries(&read, map, arena, err) < 0)
        return -1;
    if (read.stated && regions->stated && !regions_equal(&read, regions))
        return node_error(map, err, "the table's regions differ from those on line %zu",
                          regions->stated->line);
    if (read.stated)
        *regions = read;
    return 0;
}
