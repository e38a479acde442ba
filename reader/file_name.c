#include "reader/file_name.h"

#include <stdlib.h>
#include <string.h>

#define SEQUENCE_MARK "_SeqId_"
#define REGION_NAME_SIZE 32

static size_t hex_digits(const char *text)
{
    return strspn(text, "0123456789abcdef");
}

/* What follows a leading HFile name, or NULL if there is none. */
static const char *after_hfile_name(const char *name)
{
    const char *rest = name + hex_digits(name);
    if (rest == name)
        return NULL;
    if (strncmp(rest, SEQUENCE_MARK, strlen(SEQUENCE_MARK)) != 0)
        return rest;
    rest += strlen(SEQUENCE_MARK);
    return rest + strspn(rest, "0123456789_");
}

enum file_name_kind file_name_kind(const char *path)
{
    const char *name = basename(path);
    const char *rest = after_hfile_name(name);
    if (rest && !*rest)
        return NAME_HFILE;
    if (rest && *rest == '.' && hex_digits(rest + 1) == REGION_NAME_SIZE)
        return NAME_REFERENCE;
    rest = strrchr(name, '=');
    if (rest && hex_digits(rest + 1) == REGION_NAME_SIZE && rest[1 + REGION_NAME_SIZE] == '-')
        return NAME_LINK;
    return NAME_OTHER;
}

bool file_name_sequence(const char *path, int64_t *sequence)
{
    const char *mark = strstr(basename(path), SEQUENCE_MARK);
    if (mark)
        *sequence = strtoll(mark + strlen(SEQUENCE_MARK), NULL, 10);
    return mark != NULL;
}
