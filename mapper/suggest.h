/* A job to start from, guessed from the start of an input. Nothing else in hbulk guesses. */
#pragma once

#include "base/buffer.h"
#include "mapper/job.h"

/* Appends a commented job file for a file, folder, archive or "-". Flags settle what would be
 * guessed: --table, and --format, --names, --delimiter, --skip, --encoding and --members. Any other
 * is ERROR_USAGE. The text is printable UTF-8, whatever the input holds. */
int job_suggest(const char *input, const struct job_flag *flags, size_t flag_count,
                struct buffer *out, struct error *err);
