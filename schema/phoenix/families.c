/* The options of CREATE TABLE that Phoenix hands on to HBase. Those that do not bear on the files
 * are passed over, since HBase takes any name. */
#include "schema/phoenix/definition.h"

#include <stdlib.h>
#include <strings.h>

static bool choose(const char *value, const char *const *names, int count, int *out)
{
    for (*out = 0; *out < count; ++*out)
        if (!strcasecmp(value, names[*out]))
            return true;
    return false;
}

static bool parse_number(const char *value, int32_t least, int32_t *out)
{
    char *end = NULL;
    long number = strtol(value, &end, 10);
    *out = (int32_t)number;
    return *value && !*end && number >= least && number <= INT32_MAX;
}

static bool set_file_option(struct hfile_settings *files, const char *name, const char *value)
{
    int32_t number = 0;
    bool ok = true;
    if (!strcmp(name, "COMPRESSION")) {
        ok = choose(value, codec_names, CODEC_COUNT, &number);
        files->codec = number;
    } else if (!strcmp(name, "DATA_BLOCK_ENCODING")) {
        ok = choose(value, block_encoding_names, ENCODING_COUNT, &number);
        files->encoding = number;
    } else if (!strcmp(name, "BLOOMFILTER")) {
        ok = choose(value, bloom_type_names, BLOOM_COUNT, &number);
        files->bloom = number;
    } else if (!strcmp(name, "RowPrefixBloomFilter.prefix_length")) {
        ok = parse_number(value, 1, &number);
        files->bloom_prefix = (uint32_t)number;
    } else if (!strcmp(name, "BLOCKSIZE")) {
        ok = parse_number(value, 1, &number);
        files->block_size = (uint32_t)number;
    }
    return ok && strcmp(name, "ENCRYPTION") != 0;
}

static bool set_option(struct family_layout *family, const char *name, const char *value)
{
    if (!strcmp(name, "VERSIONS"))
        return parse_number(value, 1, &family->versions);
    if (!strcmp(name, "MIN_VERSIONS"))
        return parse_number(value, 0, &family->min_versions);
    if (!strcmp(name, "TTL"))
        return !strcasecmp(value, "FOREVER") || !strcasecmp(value, "NONE") ||
               parse_number(value, 1, &family->ttl);
    if (!strcmp(name, "KEEP_DELETED_CELLS"))
        family->keep_deleted = strcasecmp(value, "false") != 0;
    return set_file_option(&family->files, name, value);
}

int family_of_definition(const struct table_def *table, const char *name,
                         struct family_layout *family, struct error *err)
{
    *family = family_defaults(name);
    family->files.codec = CODEC_NONE;
    /* A family's own options count over those for all. */
    for (int own = 0; own < 2; own++) {
        for (size_t i = 0; i < table->option_count; i++) {
            const struct family_option *option = &table->options[i];
            bool applies = own ? option->family && !strcmp(option->family, name) : !option->family;
            if (applies && !set_option(family, option->name, option->value))
                return error_set(err, ERROR_USAGE, "hbulk does not write files with %s=%s",
                                 option->name, text_quote(bytes_of_string(option->value)).text);
        }
    }
    return hfile_settings_check(&family->files, err) < 0 ? error_wrap(err, "family %s", name) : 0;
}
