/* Finding separators and line ends, 64 bytes at a time.
 *
 * A quote opens only at the start of a field; anywhere else outside quotes it is text. A CR or an
 * LF outside quotes ends a row. For counting, a line ends at LF, and at a CR that is not the start
 * of CR LF or CR CR LF. Text must be followed by BYTES_SLACK readable bytes. */
#pragma once

#include "base/bytes.h"

struct dialect {
    uint8_t separator; /* LF for none, so that each line is one field */
    uint8_t quote;     /* 0 for none */
    bool spaced;       /* a blank follows each separator, and belongs to it */
    bool by_blanks;    /* runs of blanks separate the fields */
};

#define DIALECT_LINES ((struct dialect){.separator = '\n'})

/* Whether a line ends with the byte at `at`. Looks at up to SCAN_LOOKAHEAD bytes after it. */
#define SCAN_LOOKAHEAD 2
static inline bool scan_ends_line(const uint8_t *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n' && (at[1] != '\r' || at[2] != '\n'));
}

/* The length of the first line with its end, or 0 if it has none. */
size_t scan_first_line(struct bytes text);

/* What it takes to cut text into whole rows. */
struct survey {
    size_t end;     /* after the last line end that is outside quotes; 0 if there is none */
    uint64_t lines; /* line ends in all of the text, in quotes or not */
    bool in_quotes; /* at the end of the text */
    bool ascii;
};

/* The text starts a line, and the SCAN_LOOKAHEAD bytes after it are those that follow it. */
struct survey scan_survey(struct dialect dialect, struct bytes text, bool in_quotes);

/* Where the fields of some rows end. */
struct marks {
    uint32_t *field_ends; /* offsets of separators and of the CRs and LFs that end rows */
    uint32_t *row_ends;   /* for each row, the index of its last field end */
    size_t row_count;
    bool quoted;    /* some field is in quotes */
    bool irregular; /* some quotes hold a quote or a line end, or have text after them */
};

void marks_init(struct marks *marks);
void marks_release(struct marks *marks);

/* Marks the rows in about the first `window` bytes, at most SCAN_WINDOW, or the first row if that
 * is longer. The text starts a row. No row is marked if the first has no end or too many fields. */
#define SCAN_WINDOW 8192
void scan_marks(struct dialect dialect, struct bytes text, size_t window, struct marks *marks);

/* Keeps to the portable code from now on, so that tests can run it on any machine. */
void scan_use_portable_code(void);
