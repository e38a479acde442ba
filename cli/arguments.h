/* The command line, read by the table of commands. Options go before, between or after operands, as
 * --name VALUE or --name=VALUE. No name may be shortened, so that a new option breaks no script. */
#pragma once

#include "cli/call.h"

/* `words` is argv without the program's name. Fills in the call's command, line, operands and
 * options. */
int arguments_parse(struct call *call, char **words, size_t count, struct error *err);

/* The command that the first one or two words name; `used` is how many. */
const struct command *arguments_find_command(char **words, size_t count, size_t *used,
                                             struct error *err);

/* Whether a word before any "--" is exactly `option`. It works on a line that does not parse. */
bool arguments_include(char **words, size_t count, const char *option);
