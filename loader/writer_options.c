#include "loader/writer_options.h"

#include <stdarg.h>
#include <stdio.h>

void writer_notify(const struct writer_options *options, enum notice_kind kind, const char *format,
                   ...)
{
    if (!options->notify)
        return;
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    options->notify(options->context, kind, text);
}
