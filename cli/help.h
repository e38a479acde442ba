/* The help pages, made from the table of commands. */
#pragma once

#include "cli/commands.h"

/* Prints the page of the command that the words name, or with none the list of commands. */
int help_print(char **words, size_t count, struct error *err);
