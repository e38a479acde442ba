/* Standard output and standard error. Text for people is printed a line at a time, and each line is
 * made safe for a terminal, so a caller may format users' bytes into it as they are. */
#pragma once

#include "base/buffer.h"

/* Adds a line to the results. They are held until output_flush, so that they never cross the
 * progress bar, and a failure to write them has one place to be noticed. */
void print_line(const char *format, ...) PRINTF_LIKE(1);
void print_blank(void);
/* For a line that has been through text_printable. */
void print_safe_line(struct bytes line);
/* A line of two columns: an indented label, and what it says. */
void print_field(const char *label, const char *format, ...) PRINTF_LIKE(2);
/* Adds text of several lines, such as a job file. */
void print_text(struct bytes text);
/* Adds words, broken into lines at `indent`. The first line begins with `lead`. */
void print_wrapped(const char *lead, int indent, const char *words);

/* Writes the lines that are held. */
int output_flush(struct error *err);
/* Writes bytes as they are, at once. A closed pipe is a request to stop, by SIGPIPE. */
int output_write(struct bytes data, struct error *err);
bool output_is_terminal(void);
bool output_is_file(void);

/* Writes "hbulk: " and a line to standard error, at once. Any thread may call it. */
void print_notice(const char *format, ...) PRINTF_LIKE(1);
/* The same for the text of an error, which may have several lines. */
void print_error(const char *text);
/* Shows a line on standard error in the place of the last such line; "" takes it away. */
void print_transient(const char *line);

/* How many columns of a terminal some printable UTF-8 takes. */
size_t printed_width(struct bytes text);
