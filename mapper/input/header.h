/* A file's columns, from its header or the spec's names, and where the wanted ones are. */
#pragma once

#include "mapper/input/header_search.h"
#include "mapper/input/name_table.h"

struct header {
    struct dialect dialect;
    size_t start, end; /* in the text; both 0 if the spec's names stand in for a header */
    bool commented;    /* it stands behind a '#' */
    size_t width;      /* its fields, with empty ones at the end */

    const char **names;
    size_t count;
    struct name_table exact, folded; /* to the places of the names */
    size_t *places;                  /* of the spec's columns; not for fixed width */
};

/* `text` is the whole lines that follow those to skip. The arena holds the result. */
int header_read(struct header *header, const struct input_spec *spec, struct bytes text,
                struct rows *rows, struct arena *arena, struct error *err);

/* The place of the column with this name in any spelling, or NO_COLUMN. */
size_t header_place(const struct header *header, struct bytes name, struct buffer *scratch);

/* Spells its names as another header does. */
void header_respell(struct header *header, const struct header *model, struct arena *arena);

/* Ends the message about a missing column, if no name comes near it. */
#define ADVISE_NAMES "; if the file has no header, give --names"

/* What to say about bytes that should be text, after quoting them. */
#define NOT_UTF8 "is not UTF-8 text; name the file's encoding, as in --encoding latin1"
