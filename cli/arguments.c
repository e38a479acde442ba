#include "cli/arguments.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define LONGEST_LINE 4096

struct parser {
    struct call *call;
    const struct option_info *known;
    size_t known_count;
    char **next;
    char **end;
    const struct option_info *collecting; /* the option that operands now go to, if any */
};

bool arguments_include(char **words, size_t count, const char *option)
{
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (!strcmp(words[i], option))
            return true;
    return false;
}

static int refuse_command(const char *word, const char *both, struct error *err)
{
    const char **names = NEW_ARRAY(const char *, command_count);
    struct buffer seconds = {0};
    size_t len = strlen(word);
    for (size_t i = 0; i < command_count; i++) {
        names[i] = commands[i].name;
        if (!strncmp(names[i], word, len) && names[i][len] == ' ')
            buffer_printf(&seconds, "%s%s", seconds.len ? "," : "", names[i] + len);
    }
    struct phrase hint = text_suggest(both, names, command_count);
    if (!*hint.text && !seconds.len)
        hint = text_suggest(word, names, command_count);

    if (seconds.len)
        error_record(err, ERROR_USAGE, "%s needs one of these after it:%s%s", word,
                     buffer_string(&seconds), hint.text);
    else if (*word == '-')
        error_record(err, ERROR_USAGE, "the command comes first, and options such as %s after it",
                     text_quote(bytes_of_string(word)).text);
    else
        error_record(err, ERROR_USAGE, "there is no command %s%s",
                     text_quote(bytes_of_string(word)).text,
                     *hint.text ? hint.text : "; \"hbulk --help\" lists them");
    buffer_release(&seconds);
    free(names);
    return -1;
}

const struct command *arguments_find_command(char **words, size_t count, size_t *used,
                                             struct error *err)
{
    char *both = memory_format("%s %s", words[0], count > 1 ? words[1] : "");
    const struct command *found = NULL;
    for (size_t i = 0; i < command_count && !found; i++) {
        *used = strcmp(commands[i].name, both) ? 1 : 2;
        if (*used == 2 || !strcmp(commands[i].name, words[0]))
            found = &commands[i];
    }
    if (!found)
        refuse_command(words[0], both, err);
    free(both);
    return found;
}

/* "-" is standard input, and "-5" a number. */
static bool looks_like_option(const char *word)
{
    return word[0] == '-' && word[1] && !isdigit((uint8_t)word[1]);
}

static const struct option_info *find_option(const struct option_info *known, size_t count,
                                             const char *word)
{
    if (!strcmp(word, "-q"))
        word = "--quiet";
    if (strncmp(word, "--", 2) != 0)
        return NULL;
    struct bytes name = bytes_of(word + 2, strcspn(word + 2, "="));
    for (size_t i = 0; i < count; i++)
        if (bytes_equal(name, bytes_of_string(known[i].name)))
            return &known[i];
    return NULL;
}

static int refuse_option(const struct parser *p, const char *word, struct error *err)
{
    struct arena *arena = &p->call->arena;
    const char *name = arena_format(arena, "%.*s", (int)strcspn(word, "="), word);
    const char *command = p->call->command->name;
    for (size_t i = 0; i < command_count; i++) {
        size_t count;
        const struct option_info *others = command_options(&commands[i], arena, &count);
        if (find_option(others, count, word))
            return error_set(err, ERROR_USAGE, "%s is an option of %s, but not of %s", name,
                             commands[i].name, command);
    }
    const char **names = ARENA_ARRAY(arena, const char *, p->known_count);
    for (size_t i = 0; i < p->known_count; i++)
        names[i] = arena_format(arena, "--%s", p->known[i].name);
    struct phrase hint = text_suggest(name, names, p->known_count);
    return error_set(
        err, ERROR_USAGE, "%s has no option %s%s", command, text_quote(bytes_of_string(name)).text,
        *hint.text ? hint.text : arena_format(arena, "; \"hbulk %s --help\" lists them", command));
}

static void add_option(struct call *call, const struct option_info *info, const char *value)
{
    *ARENA_PUSH(&call->arena, call->options, call->option_count) =
        (struct given_option){info, value};
}

/* An empty path is nearly always a variable that a script forgot to set. */
static bool is_empty_path(const struct option_info *info, const char *value)
{
    return !*value && (!strcmp(info->value_name, "DIR") || !strcmp(info->value_name, "FILE"));
}

static int take_option(struct parser *p, const char *word, struct error *err)
{
    const struct option_info *info = find_option(p->known, p->known_count, word);
    if (!info)
        return refuse_option(p, word, err);
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : NULL;
    if (!info->value_name && value)
        return error_set(err, ERROR_USAGE, "--%s takes no value", info->name);
    if (info->value_name) {
        if (!value && p->next < p->end && !find_option(p->known, p->known_count, *p->next))
            value = *p->next++;
        if (!value || is_empty_path(info, value))
            return error_set(err, ERROR_USAGE, "--%s needs a value: --%s %s", info->name,
                             info->name, info->value_name);
    }
    add_option(p->call, info, value ? value : "");
    if (info->takes_operands)
        p->collecting = info;
    return 0;
}

static int check_operands(const struct call *call, struct error *err)
{
    const struct command *command = call->command;
    if (call->operand_count < command->min_operands)
        return error_set(err, ERROR_USAGE, "%s needs %s; \"hbulk %s --help\" has examples",
                         command->name, command->operands, command->name);
    if (call->operand_count > command->max_operands)
        return error_set(err, ERROR_USAGE, "%s takes %s, so %s is one word too many", command->name,
                         command->max_operands ? command->operands : "only options",
                         text_quote(bytes_of_string(call->operands[command->max_operands])).text);
    return 0;
}

static void append_shell_word(struct buffer *line, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((uint8_t)*c) || strchr("%+,-./:=@_", *c);
    buffer_append_string(line, plain ? " " : " '");
    for (const char *c = word; *c; c++)
        buffer_append(line, *c == '\'' ? bytes_of_string("'\\''") : bytes_of(c, 1));
    buffer_append_string(line, plain ? "" : "'");
}

/* A glob may have become 100,000 words, and the line is only for people. */
static const char *join_line(char **words, size_t count, struct arena *arena)
{
    struct buffer line = {0};
    size_t shown = 0;
    while (shown < count && line.len < LONGEST_LINE)
        append_shell_word(&line, words[shown++]);
    char *kept =
        arena_format(arena, "hbulk%s%s", buffer_string(&line), shown < count ? " ..." : "");
    buffer_release(&line);
    return kept;
}

int arguments_parse(struct call *call, char **words, size_t count, struct error *err)
{
    size_t used;
    call->command = arguments_find_command(words, count, &used, err);
    if (!call->command)
        return -1;
    call->line = join_line(words, count, &call->arena);

    struct parser p = {.call = call, .next = words + used, .end = words + count};
    p.known = command_options(call->command, &call->arena, &p.known_count);
    /* After a mistake the rest is still read, so that --metrics can tell of it. */
    struct error later;
    bool failed = false;
    for (bool options_ended = false; p.next < p.end;) {
        const char *word = *p.next++;
        bool is_for_tool = call->command->as_tool && (strncmp(word, "--", 2) != 0 ||
                                                      !find_option(p.known, p.known_count, word));
        if (options_ended || !looks_like_option(word) || is_for_tool) {
            if (p.collecting)
                add_option(call, p.collecting, word);
            else
                *ARENA_PUSH(&call->arena, call->operands, call->operand_count) = word;
        } else if (!strcmp(word, "--")) {
            options_ended = true;
        } else if (take_option(&p, word, failed ? &later : err) < 0) {
            failed = true;
        }
    }
    return failed ? -1 : check_operands(call, err);
}
