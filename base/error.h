/* Errors as values. A function that can fail takes a `struct error *` last, and returns -1 or NULL
 * after filling it. Each caller prefixes what only it knows, giving for instance
 *   obs.csv: line 812: column temp: "12,5" is not a double */
#pragma once

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum error_code {
    ERROR_FAILED = 1,  /* I/O, a damaged file, a mismatch */
    ERROR_USAGE,       /* the command line or job is wrong, or disagrees with the table */
    ERROR_REFUSED,     /* the input is bad */
    ERROR_IN_DOUBT,    /* the target may or may not have changed */
    ERROR_INTERRUPTED, /* a signal asked us to stop */
};

/* The text may quote users' bytes as they are; whoever prints it makes it safe for a terminal. */
struct error {
    enum error_code code;
    int sys_errno; /* 0 unless a system call failed */
    char text[2048];
};

/* error_set(err, code, format, ...) starts an error.
 * error_system(err, format, ...) starts an ERROR_FAILED, with the reason from errno at its end.
 * error_wrap(err, format, ...) puts the text and a colon before the message that is there.
 * All three give -1, and are macros so that compilers and analyzers can see that. */
#define error_set(...) (error_record(__VA_ARGS__), error_result())
#define error_system(...) (error_record_errno(__VA_ARGS__), error_result())
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_result())

void error_record(struct error *err, enum error_code code, const char *format, ...) PRINTF_LIKE(3);
void error_record_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline int error_result(void)
{
    return -1;
}
