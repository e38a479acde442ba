/* The `input` section. */
#include "base/memory.h"
#include "base/text.h"
#include "mapper/job/spec.h"

const char *const input_format_names[INPUT_BLOB + 1] = {"csv", "whitespace", "fixed", "jsonl",
                                                        "blob"};

int read_character(const struct node *node, char *out, struct arena *arena, struct error *err)
{
    static const struct {
        const char *name;
        char character;
    } named[] = {{"tab", '\t'},  {"\\t", '\t'}, {"comma", ','}, {"semicolon", ';'},
                 {"space", ' '}, {"bar", '|'},  {"pipe", '|'}};
    if (!node)
        return 0;
    if (node_check_text(node, err) < 0)
        return -1;
    struct bytes text = node_unescaped(node, arena);
    *out = text.len == 1 && text.data[0] < 0x80 ? (char)text.data[0] : '\0';
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (word_equal(node->text, named[i].name))
            *out = named[i].character;
    if (!*out || *out == '\n' || *out == '\r')
        return node_error(node, err, "%s is not one ASCII character, such as \";\", tab or \\x01",
                          text_quote(bytes_of_string(node->text)).text);
    return 0;
}

static int read_punctuation(struct job *job, const struct node *input, struct error *err)
{
    struct input_spec *spec = &job->input;
    const struct node *delimiter = node_get(input, "delimiter");
    const struct node *quote = node_get(input, "quote");
    spec->unquoted = quote && word_equal(quote->text, "none");
    if (read_character(delimiter, &spec->delimiter, &job->arena, err) < 0 ||
        read_character(spec->unquoted ? NULL : quote, &spec->quote, &job->arena, err) < 0)
        return -1;
    if (delimiter && spec->format != INPUT_CSV)
        return node_error(delimiter, err, "only the csv format has a delimiter");
    if (delimiter && !spec->unquoted && spec->delimiter == (quote ? spec->quote : '"'))
        return node_error(delimiter, err, "the delimiter cannot be the quote too");
    if (spec->manner && (!delimiter || !spec->name_count))
        return node_error(input, err, "another tool's manner needs names and a delimiter");
    if (spec->escape && spec->manner != MANNER_CSVBULKLOAD)
        return node_error(input, err, "only the manner csvbulkload has an escape");
    return 0;
}

static int read_names(struct job *job, const struct node *node, struct error *err)
{
    struct texts names = {0};
    if (node_read_names(node, &job->arena, &names, err) < 0)
        return -1;
    if (node && job->input.format != INPUT_CSV && job->input.format != INPUT_WHITESPACE)
        return node_error(node, err, "names are for the csv and whitespace formats");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i]->text;
        for (size_t earlier = 0; *name && earlier < i; earlier++)
            if (!strcmp(name, names.items[earlier]->text))
                return node_error(names.items[i], err,
                                  "two columns are named %s; leave a name "
                                  "empty to pass over its column",
                                  text_quote(bytes_of_string(name)).text);
    }
    job->input.names = names.count ? texts_strings(names, &job->arena) : NULL;
    job->input.name_count = names.count;
    return 0;
}

static int read_unpack(struct input_spec *spec, const struct node *node, struct error *err)
{
    static const char *const choices[] = {"all", "archives", "none"};
    int unpack = UNPACK_ALL;
    if (node_read_choice(node, choices, COUNT_OF(choices), &unpack, err) < 0)
        return -1;
    if (unpack != UNPACK_ALL && spec->format != INPUT_BLOB)
        return node_error(node, err, "only blobs can stay packed; give --format blob");
    spec->unpack = unpack;
    return 0;
}

int job_read_input(struct job *job, const struct node *input, struct error *err)
{
    static const char *const words[] = {
        "format",    "names",    "delimiter", "quote",   "skip",        "encoding",
        "members",   "missing",  "trim",      "decimal", "date-format", "zone",
        "ambiguous", "truncate", "manner",    "escape",  "unpack",      NULL};
    static const char *const manners[] = {"hbulk", "importtsv", "csvbulkload"};
    struct input_spec *spec = &job->input;
    int format = INPUT_CSV;
    int manner = MANNER_OWN;
    int64_t skip = 0;
    struct texts members = {0};
    if ((input && node_check_map(input, "input", words, err) < 0) ||
        node_read_choice(node_get(input, "format"), input_format_names,
                         COUNT_OF(input_format_names), &format, err) < 0 ||
        node_read_choice(node_get(input, "manner"), manners, COUNT_OF(manners), &manner, err) < 0 ||
        read_character(node_get(input, "escape"), &spec->escape, &job->arena, err) < 0 ||
        node_read_int(node_get(input, "skip"), 0, INT32_MAX, &skip, err) < 0 ||
        node_read_text(node_get(input, "encoding"), &spec->encoding, err) < 0 ||
        node_read_texts(node_get(input, "members"), &job->arena, &members, err) < 0 ||
        node_read_text(node_get(input, "date-format"), &job->defaults.format, err) < 0 ||
        read_value_settings(input, &job->defaults, &job->arena, err) < 0)
        return -1;
    spec->format = format;
    spec->manner = manner;
    spec->skip = (size_t)skip;
    spec->members = texts_strings(members, &job->arena);
    spec->member_count = members.count;
    if (read_names(job, node_get(input, "names"), err) < 0 ||
        read_unpack(spec, node_get(input, "unpack"), err) < 0)
        return -1;
    return read_punctuation(job, input, err);
}
