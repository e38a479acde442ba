#include "cli/help.h"

#include "base/memory.h"
#include "cli/arguments.h"
#include "cli/output.h"

#define COMMAND_INDENT 19
#define OPTION_INDENT 29

static void start_section(const char *section, const char **current)
{
    if (!*current || strcmp(section, *current) != 0) {
        print_blank();
        print_line("%s:", section);
    }
    *current = section;
}

static void list_commands(const char *prefix, struct arena *arena)
{
    const char *section = NULL;
    for (size_t i = 0; i < command_count; i++) {
        if (strncmp(commands[i].name, prefix, strlen(prefix)) != 0)
            continue;
        start_section(commands[i].section, &section);
        print_wrapped(arena_format(arena, "  %s", commands[i].name), COMMAND_INDENT,
                      commands[i].summary);
    }
    print_blank();
    print_line("\"hbulk COMMAND --help\" gives a command's options, with examples.");
}

static void print_overview(struct arena *arena)
{
    print_text(bytes_of_string("hbulk loads files into HBase tables, by writing their HFiles.\n"
                               "\n"
                               "Usage: hbulk COMMAND [OPTIONS]\n"
                               "\n"
                               "To begin:\n"
                               "  hbulk import obs.csv --store s --table obs --key station,time\n"
                               "  hbulk scan obs --store s --limit 5\n"
                               "  hbulk verify s\n"));
    list_commands("", arena);
    print_text(bytes_of_string("\n"
                               "Exit codes:\n"
                               "  0  done, or this very load was there already\n"
                               "  1  failed; nothing changed\n"
                               "  2  the command line or the job is wrong; nothing changed\n"
                               "  3  the input is refused; nothing changed\n"
                               "  4  done, but for rejects within the allowance\n"
                               "  5  the outcome is unknown; run the same command again\n"));
}

static void print_command(const struct command *command, struct arena *arena)
{
    print_line("hbulk %s: %s", command->name, command->summary);
    print_blank();
    print_line("Usage: hbulk %s %s%s[OPTIONS]", command->name,
               command->max_operands ? command->operands : "", command->max_operands ? " " : "");
    if (command->description) {
        print_blank();
        print_wrapped("", 0, command->description);
    }

    const char *section = NULL;
    for (size_t i = 0; i < COUNT_OF(command->examples) && command->examples[i].purpose; i++) {
        start_section("Examples", &section);
        print_line("  # %s", command->examples[i].purpose);
        print_text(
            bytes_of_string(arena_format(arena, "  hbulk %s", command->examples[i].arguments)));
    }

    size_t count;
    const struct option_info *options = command_options(command, arena, &count);
    for (const struct option_info *o = options; o < options + count; o++) {
        start_section(o->section, &section);
        print_wrapped(arena_format(arena, "  --%s %s", o->name, o->value_name ? o->value_name : ""),
                      OPTION_INDENT, o->help);
    }
}

/* Whether some commands begin with those characters. */
static bool begins_commands(const char *prefix)
{
    for (size_t i = 0; i < command_count; i++)
        if (!strncmp(commands[i].name, prefix, strlen(prefix)))
            return true;
    return false;
}

int help_print(char **words, size_t count, struct error *err)
{
    struct arena arena = {0};
    int rc = 0;
    if (!count || *words[0] == '-') {
        print_overview(&arena);
    } else {
        size_t used;
        const struct command *command = arguments_find_command(words, count, &used, err);
        const char *first_word = arena_format(&arena, "%s ", words[0]);
        if (command)
            print_command(command, &arena);
        else if (begins_commands(first_word))
            list_commands(first_word, &arena);
        else
            rc = -1;
    }
    arena_release(&arena);
    return rc;
}
