#include "cli/output.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#define PAGE_WIDTH 100
#define LABEL_WIDTH 14
#define ERASE_LINE "\r\033[K"

static struct buffer held;

static pthread_mutex_t stderr_lock = PTHREAD_MUTEX_INITIALIZER;
static bool transient_shown;

static void append_line(struct buffer *out, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) >= 0) {
        text_printable(out, bytes_of_string(text));
        free(text);
    }
    buffer_append_byte(out, '\n');
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_line(&held, format, arguments);
    va_end(arguments);
}

void print_blank(void)
{
    buffer_append_byte(&held, '\n');
}

void print_safe_line(struct bytes line)
{
    buffer_append(&held, line);
    print_blank();
}

void print_field(const char *label, const char *format, ...)
{
    buffer_append_string(&held, "  ");
    size_t start = held.len;
    text_printable(&held, bytes_of_string(label));
    size_t width = printed_width(bytes_after(buffer_bytes(&held), start));
    buffer_printf(&held, "%*s ", width < LABEL_WIDTH ? (int)(LABEL_WIDTH - width) : 0, "");
    va_list arguments;
    va_start(arguments, format);
    append_line(&held, format, arguments);
    va_end(arguments);
}

static void append_lines(struct buffer *out, struct bytes text, const char *later_indent)
{
    for (const char *indent = ""; text.len; indent = later_indent) {
        const uint8_t *end = memchr(text.data, '\n', text.len);
        size_t len = end ? (size_t)(end - text.data) : text.len;
        buffer_append_string(out, indent);
        text_printable(out, bytes_of(text.data, len));
        buffer_append_byte(out, '\n');
        text = bytes_after(text, len + (end != NULL));
    }
}

void print_text(struct bytes text)
{
    append_lines(&held, text, "");
}

void print_wrapped(const char *lead, int indent, const char *words)
{
    if (*lead && (int)strlen(lead) + 2 > indent) {
        print_line("%s", lead);
        lead = "";
    }
    size_t room = (size_t)(PAGE_WIDTH - indent);
    while (*words) {
        size_t len = strlen(words);
        const char *gap = len > room ? memrchr(words, ' ', room + 1) : NULL;
        len = gap ? (size_t)(gap - words) : len;
        print_line("%-*s%.*s", indent, lead, (int)len, words);
        words += len + (gap != NULL);
        lead = "";
    }
}

int output_write(struct bytes data, struct error *err)
{
    while (data.len) {
        ssize_t written = write(STDOUT_FILENO, data.data, data.len);
        if (written >= 0) {
            data = bytes_after(data, (size_t)written);
        } else if (errno == EAGAIN) { /* whoever shares the pipe has made it non-blocking */
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE || errno == EINTR) {
            if (errno == EPIPE && !interrupt_signal())
                interrupt_request(SIGPIPE);
            if (interrupt_check(err) < 0)
                return -1;
        } else {
            return error_system(err, "cannot write to standard output");
        }
    }
    return 0;
}

int output_flush(struct error *err)
{
    int rc = output_write(buffer_bytes(&held), err);
    buffer_release(&held);
    return rc;
}

bool output_is_terminal(void)
{
    return isatty(STDOUT_FILENO);
}

bool output_is_file(void)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

/* A failure here has nowhere to be reported. */
static void write_stderr(const char *text, bool transient)
{
    pthread_mutex_lock(&stderr_lock);
    fprintf(stderr, "%s%s", transient_shown ? ERASE_LINE : "", text);
    transient_shown = transient;
    pthread_mutex_unlock(&stderr_lock);
}

void print_notice(const char *format, ...)
{
    struct buffer line = {0};
    buffer_append_string(&line, "hbulk: ");
    va_list arguments;
    va_start(arguments, format);
    append_line(&line, format, arguments);
    va_end(arguments);
    write_stderr(buffer_string(&line), false);
    buffer_release(&line);
}

void print_error(const char *text)
{
    struct buffer lines = {0};
    buffer_append_string(&lines, "hbulk: ");
    append_lines(&lines, bytes_of_string(text), "  ");
    write_stderr(buffer_string(&lines), false);
    buffer_release(&lines);
}

void print_transient(const char *line)
{
    write_stderr(line, *line != '\0');
}

static locale_t unicode;

static void load_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

size_t printed_width(struct bytes text)
{
    size_t at = 0;
    while (at < text.len && text.data[at] < 0x80)
        at++;
    if (at == text.len)
        return at;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode);
    locale_t before = uselocale(unicode);
    size_t width = at;
    while (at < text.len) {
        wchar_t character = '?';
        size_t len =
            mbrtowc(&character, (const char *)text.data + at, text.len - at, &(mbstate_t){0});
        width += (size_t)abs(wcwidth(character));
        at += len && len <= MB_CUR_MAX ? len : 1;
    }
    uselocale(before);
    return width;
}
